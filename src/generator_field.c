#include "generator_field.h"

/* No lattice resolves a steep slope, so a rate levels off at about twice this
 * multiple of the level one. The reverse jump is slowed alike. */
static const double steepest = 2;

void field_weights(const lattice_shape *shape, const double diffusion[3],
                   double weight[MOST_WAYS], double slopes[MOST_WAYS][3]) {
  const double correlation = tanh(diffusion[2]);
  const double size = shape->slant * sqrt(diffusion[0] * diffusion[1]);
  weight[2] = size * correlation;
  slopes[2][0] = slopes[2][1] = weight[2] / 2;
  slopes[2][2] = size * (1 - correlation * correlation);
  for (int way = 0; way < AXES; way++) {
    weight[way] = diffusion[way] - weight[2];
    for (int k = 0; k < 3; k++)
      slopes[way][k] = (k == way) * diffusion[way] - slopes[2][k];
  }
}

field_rates field_allocate(const lattice_shape *shape) {
  const size_t cells = (size_t)lattice_size(shape);
  const size_t jumps = 2 * MOST_WAYS * cells;
  double *all = workspace(5 * jumps + 3 * cells, sizeof(double));
  double *rest = all + 5 * jumps;
  return (field_rates){
      all,  all + jumps,  all + 2 * jumps, all + 3 * jumps, all + 4 * jumps,
      rest, rest + cells, rest + 2 * cells};
}

/* The energy's part of a rate is exp(fall / 2), as on one axis. The rotation's
 * is about 1 +- its work, which is exact for the move's mean and variance; a
 * work near 1 or beyond keeps the mean and adds to the variance. */
void field_fill(const field_process *process, int cell,
                const field_rates *out) {
  const ptrdiff_t cells = lattice_size(&process->shape);
  double total = 0, speed = 0, rotation = 0;
  for (int way = 0; way < MOST_WAYS; way++) {
    double work = 0, net = 0;
    for (int axis = 0; axis < AXES; axis++)
      work += process->turn[axis * MOST_WAYS + way] *
              process->field[STREAM + axis][cell];
    const double cube = work * work * work, seventh = cube * cube * work;
    const double power = 1 + seventh * work, level = sqrt(sqrt(sqrt(power)));
    for (int jump = 2 * way; jump < 2 * way + 2; jump++) {
      const ptrdiff_t k = jump * cells + cell;
      const int end = lattice_neighbour(&process->shape, cell, jump);
      if (end < 0)
        continue;
      const double sign = jump % 2 ? -1 : 1;
      const double fall = field_energy(process, cell) -
                          field_energy(process, end) +
                          (process->work ? process->work[k] : 0);
      const double gain = exp(fmax(fmin(fall, 200), -200) / 2);
      const double excess = ((gain + 1 / gain) / 2 - 1) / steepest;
      const double kept = 1 / (1 + excess * excess);
      const double *log_scale = process->field[LOG_SCALE];
      double scale = exp((log_scale[cell] + log_scale[end]) / 2);
      const double pace = process->fastest > 0
                              ? scale * field_trace(process) / process->fastest
                              : 0;
      const double free = 1 / (1 + pace * pace * pace * pace);
      scale *= sqrt(sqrt(free));
      const double reversible = scale * gain * sqrt(kept);
      out->by_weight[k] = reversible * (level + sign * work);
      out->rate[k] = process->weight[way] * out->by_weight[k];
      out->by_scale[k] = free * out->rate[k] / 2;
      out->by_energy[k] =
          out->rate[k] / 2 *
          (1 - kept * excess * (gain - 1 / gain) / 2 / steepest);
      out->by_turn[k] =
          process->weight[way] * reversible * (seventh * level / power + sign);
      total += fabs(out->rate[k]);
      net += sign * out->rate[k];
      rotation += fabs(process->weight[way] * work) * scale;
    }
    speed += fabs(net);
  }
  out->total[cell] = total;
  out->speed[cell] = speed;
  out->rotation[cell] = rotation;
}

INLINE void adjoint_body(const field_process *process, const field_rates *rates,
                         const law_work *work, lanes *by_weight) {
  const chain_window w = work->window;
  const ptrdiff_t cells = lattice_size(&w.shape);
  lanes *const *by = work->array;
  for (int field = 0; field < FIELDS; field++)
    chain_clear(&w, by[field]);
  quad slowed[2] = {{0}};
  for (int jump = 0; jump < 2 * MOST_WAYS; jump++) {
    const int way = jump / 2, step = (jump % 2 ? -1 : 1) * chain_step(&w, way);
    const double turn[AXES] = {process->turn[way],
                               process->turn[MOST_WAYS + way]};
    quad sum[2] = {{0}};
    for (int row = 0; row < w.box.width[1]; row++)
      for (int i = 0; i < w.box.width[0]; i++) {
        const int j = row * chain_stride(&w.box) + i;
        const ptrdiff_t k =
            jump * cells +
            lattice_cell(&w.shape, w.box.first[0] + i, w.box.first[1] + row);
        const double by_energy = rates->by_energy[k], half = rates->by_scale[k];
        const double by_turn = rates->by_turn[k], unit = rates->by_weight[k];
        const double lost = 2 * half - rates->rate[k];
        BOTH_HALVES {
          const quad slope = work->by_rate[jump][j].half[h];
          by[ENERGY][j].half[h] += by_energy * slope;
          by[ENERGY][j + step].half[h] -= by_energy * slope;
          by[LOG_SCALE][j].half[h] += half * slope;
          by[LOG_SCALE][j + step].half[h] += half * slope;
          by[STREAM][j].half[h] += turn[0] * by_turn * slope;
          by[STREAM + 1][j].half[h] += turn[1] * by_turn * slope;
          sum[h] += unit * slope;
          slowed[h] += lost * slope;
        }
      }
    BOTH_HALVES by_weight[way].half[h] += sum[h];
  }
  for (int way = 0; way < MOST_WAYS; way++)
    BOTH_HALVES by_weight[way].half[h] +=
        (1 + (way == AXES)) / field_trace(process) * slowed[h];
}
VECTORISED(adjoint,
           (const field_process *process, const field_rates *rates,
            const law_work *work, lanes *by_weight),
           (process, rates, work, by_weight))

void field_adjoint(const field_process *process, const field_rates *rates,
                   const law_work *work, lanes by_weight[MOST_WAYS]) {
  adjoint(process, rates, work, by_weight);
}

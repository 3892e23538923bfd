#include "likelihood_field.h"

#include <string.h>

#include "information_field.h"
#include "kept_information.h"

typedef struct {
  field_law *law;
  field_control control;
  law_room room;
  lanes *slopes; /* for each part */
  count_sums *sums;
  double moves, outliers;
  kept_information kept;
  double *margins;
} field_state;

/* Adds the slopes of each block's moves from a window's starts, in a lane for
 * the block. The work's `extra` gathers those in the rates. */
static void add_blocks(const field_state *f, const law_window *window,
                       const law_work *work, count_sums *sums, lanes *slopes) {
  const field_table *table = f->law->now;
  const ptrdiff_t size = chain_size(&window->box, AXES);
  const int length = chain_length(&window->box);
  law_work gathered = *work;
  lanes by_blur[AXES] = {{{{0}}}}, own[AXES] = {{{{0}}}};
  for (int k = 0; k < 2 * MOST_WAYS; k++)
    gathered.by_rate[k] = memset((lanes *)work->extra + k * size, 0,
                                 (size_t)length * sizeof(lanes));
  for (int block = 0; block < f->control.blocks; block++) {
    if (!counts_score(&table->counts, &table->chain, window, work, block, sums))
      continue;
    law_backward(&table->chain, work, f->law->model.noisy ? own : NULL);
    for (int k = 0; k < 2 * MOST_WAYS; k++)
      chain_gather(length, work->by_rate[k], gathered.by_rate[k], block);
    chain_gather(AXES, own, by_blur, block);
  }
  field_project(f->law, &gathered, by_blur, slopes);
}

static void score_part(const void *context, ptrdiff_t part, int thread) {
  const field_state *f = context;
  const field_table *table = f->law->now;
  lanes *slopes = f->slopes + part * f->law->terms;
  count_sums sums = {0, 0};
  memset(slopes, 0, (size_t)f->law->terms * sizeof(lanes));
  for (ptrdiff_t k = part; k < table->tiles.count; k += COUNT_PARTS) {
    const law_window *window = table->tiles.windows + k;
    const law_work work = law_forward(&table->chain, window, &f->room, thread);
    if (f->control.blocks > 1)
      add_blocks(f, window, &work, &sums, slopes);
    else if (counts_score(&table->counts, &table->chain, window, &work, 0,
                          &sums))
      field_slopes(f->law, &work, slopes);
  }
  f->sums[part] = sums;
}

static bool score(void *context, const double *x, double *log_likelihood,
                  double *gradient) {
  field_state *f = context;
  field_law *law = f->law;
  const int blocks = f->control.blocks;
  memset(gradient, 0, (size_t)(blocks * law->terms) * sizeof(double));
  double check = *log_likelihood = f->outliers = 0;
  field_set(law, x);
  for (field_table *table = law->tables; table < law->tables + law->model.count;
       table++) {
    const double size = field_prepare(law, table, &table->tiles, &f->room,
                                      (blocks > 1) * 2 * MOST_WAYS * LANES),
                 weight = table->data->weight;
    if (size == 0)
      return false;
    machine_run(score_part, f, COUNT_PARTS,
                (6 + 14 * blocks) * size / COUNT_PARTS);
    for (int part = 0; part < COUNT_PARTS; part++) {
      *log_likelihood += weight * f->sums[part].log_likelihood;
      f->outliers += weight * f->sums[part].outliers;
      for (int j = 0; j < blocks * law->terms; j++) {
        const lanes *own = f->slopes + part * law->terms + j % law->terms;
        check += gradient[j] +=
            weight * (blocks > 1 ? own->lane[j / law->terms] : lanes_sum(own));
      }
    }
  }
  return isfinite(check + *log_likelihood);
}

static bool information(void *context, const double *x, double *matrix) {
  field_state *f = context;
  if (kept_stands(&f->kept, x, f->control.divergence * f->moves, matrix))
    return true;
  field_set(f->law, x);
  if (!field_information(f->law, &f->room, f->control.functions, matrix))
    return false;
  kept_store(&f->kept, x, matrix);
  return true;
}

/* Of the work over a jump where there are data, and of any log variance. */
static double largest_change(void *context, const double *step) {
  const field_state *f = context;
  field_law *law = f->law;
  const lattice_shape *shape = &law->model.shape;
  double *const *field = law->process.field, most = 0;
  field_set(law, step);
  for (int j = law->terms - 3 - AXES; j < law->terms; j++)
    most = fmax(most, fabs(step[j]));
  for (int k = 0; k < law->model.count; k++) {
    const field_table *table = law->tables + k;
    for (const int *cell = table->cells; cell < table->cells + table->covered;
         cell++) {
      most = fmax(most, fabs(field[LOG_SCALE][*cell]));
      for (int way = 0; table->data->observed[*cell] > 0 && way < AXES; way++) {
        const int end = lattice_neighbour(shape, *cell, 2 * way);
        double work = end < 0 ? 0 : field[ENERGY][*cell] - field[ENERGY][end];
        for (int axis = 0; axis < AXES; axis++)
          work += 2 * law->model.turn[axis * MOST_WAYS + way] *
                  field[STREAM + axis][*cell];
        most = fmax(most, fabs(work));
      }
    }
  }
  return most;
}

likelihood field_likelihood(const field_model *model, field_control control,
                            const double *start) {
  field_state *f = workspace(1, sizeof(field_state));
  *f = (field_state){field_start(model, start), control,
                     .sums = workspace(COUNT_PARTS, sizeof(count_sums))};
  const size_t n = (size_t)f->law->terms;
  f->slopes = workspace(COUNT_PARTS * n, sizeof(lanes));
  f->kept = kept_allocate(f->law->terms);
  if (control.information)
    kept_store(&f->kept, start, control.information);
  for (int k = 0; k < model->count; k++)
    f->moves += model->tables[k].weight * f->law->tables[k].counts.total;
  return (likelihood){(int)n, f, score, information, largest_change};
}

double field_outliers(const likelihood *model) {
  const field_state *f = model->context;
  return f->outliers / f->moves;
}

/* Writes the running sums of a lane's law along an axis, from 0 to 1. */
static void marginal_law(const law_work *work, int lane, int axis,
                         double *below) {
  const chain_box *box = &work->window.box;
  const int along = axis ? chain_stride(box) : 1;
  const int across = axis ? 1 : chain_stride(box), width = box->width[axis];
  below[0] = 0;
  for (int i = 0; i < width; i++) {
    below[i + 1] = below[i];
    for (int k = 0; k < box->width[1 - axis]; k++)
      below[i + 1] += fmax(work->seen[i * along + k * across].lane[lane], 0);
  }
  for (int i = 0; i <= width; i++)
    below[i] /= below[width] + 1e-300;
}

static void margin_task(const void *context, ptrdiff_t index, int thread) {
  const field_state *f = context;
  const field_table *table = f->law->now;
  const lattice_shape *shape = &table->chain.shape;
  const law_window *window = table->tiles.windows + index;
  const law_work work = law_forward(&table->chain, window, &f->room, thread);
  double *below = (double *)work.array[0];
  for (int lane = 0; lane < LANES; lane++) {
    const int cell = counts_start(window, shape, lane);
    for (int axis = 0; cell >= 0 && axis < AXES; axis++) {
      marginal_law(&work, lane, axis, below);
      for (ptrdiff_t k = table->counts.first[cell];
           k < table->counts.first[cell + 1]; k++) {
        int end[AXES];
        counts_end(&table->counts, shape, k, end);
        const int i = law_place(&table->chain, &window->box, axis, end[axis]);
        double *out = f->margins + 2 * (AXES * k + axis);
        out[0] = i < 0 ? end[axis] > window->cell[axis] : below[i];
        out[1] = i < 0 ? out[0] : below[i + 1];
      }
    }
  }
}

bool field_margins(const likelihood *model, const double *x, double *out) {
  field_state *f = model->context;
  field_law *law = f->law;
  bool done = true;
  field_set(law, x);
  f->margins = out;
  for (int k = 0; done && k < law->model.count; k++) {
    field_table *table = law->tables + k;
    const double size = field_prepare(law, table, &table->tiles, &f->room, 0);
    done = size > 0;
    if (done)
      machine_run(margin_task, f, table->tiles.count,
                  6 * size / table->tiles.count);
    f->margins += 2 * AXES * table->counts.moves.entries;
  }
  return done;
}

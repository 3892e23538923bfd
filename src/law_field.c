#include "law_field.h"

#include <string.h>

/* A window's starts are a tile of groups, this many along the first axis. */
enum { TILE = 4 };

/* A Brownian bridge leaves its window with probability exp(-bridge_depth). A
 * move this many of the chain's standard deviations long is not wild; and every
 * start has room for one as long as `usual_move`, whatever was observed. */
static const double bridge_depth = 8, longest_move = 6, usual_move = 2.5;

static int first_matrix_term(const field_law *law) {
  return law->terms - 3 - AXES;
}

bool field_set(field_law *law, const double *x) {
  const field_model *m = &law->model;
  const double *matrix = x + first_matrix_term(law);
  for (int field = 0; field < FIELDS; field++)
    tensor_values(&m->basis, law->series[field], &m->shape, x,
                  law->process.field[field]);
  for (int axis = 0; axis < AXES; axis++)
    law->noise[axis] = m->noise[axis] * exp(matrix[3 + axis]);
  const double diffusion[3] = {m->diffusion[0] * exp(matrix[0]),
                               m->diffusion[1] * exp(matrix[1]),
                               m->diffusion[2] + matrix[2]};
  return field_weights(&m->shape, diffusion, law->weight, law->weight_slopes);
}

static void error_variance(const field_law *law, double blur[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    blur[axis] = law->model.blur[axis] + law->noise[axis];
}

/* Widens the `ends` along an axis for a move from a group's centre. */
static void hold_bridge(double centre, double move, double variance,
                        double ends[2]) {
  const double reach = sqrt(move * move / 4 + bridge_depth / 2 * variance);
  ends[0] = fmin(ends[0], centre + move / 2 - reach);
  ends[1] = fmax(ends[1], centre + move / 2 + reach);
}

static void hold_start(const field_law *law, const field_table *table, int cell,
                       double ends[AXES][2]) {
  const lattice_shape *shape = &law->model.shape;
  const int start[AXES] = {cell % shape->cells[0], cell / shape->cells[0]};
  const double time =
      table->data->time * exp(law->process.field[LOG_SCALE][cell]);
  double centre[AXES], variance[AXES], limit[AXES], moves[AXES][2];
  error_variance(law, variance);
  for (int axis = 0; axis < AXES; axis++) {
    const int group = table->data->group[axis];
    centre[axis] = start[axis] + (group - 1) / 2.0;
    variance[axis] = 2 * variance[axis] + group * group / 12.0 +
                     2 * time * (law->weight[axis] + law->weight[2]);
    const double deviation = sqrt(variance[axis]);
    limit[axis] = fmax(table->data->limit[axis], longest_move * deviation);
    moves[axis][0] = -(moves[axis][1] = usual_move * deviation);
  }
  for (ptrdiff_t k = table->counts.first[cell];
       k < table->counts.first[cell + 1]; k++) {
    int end[AXES];
    double move[AXES];
    counts_end(&table->counts, shape, k, end);
    for (int axis = 0; axis < AXES; axis++) {
      move[axis] = end[axis] - centre[axis];
      if (shape->periodic[axis])
        move[axis] -=
            shape->cells[axis] * rint(move[axis] / shape->cells[axis]);
    }
    if (fabs(move[0]) > limit[0] || fabs(move[1]) > limit[1])
      continue;
    for (int axis = 0; axis < AXES; axis++) {
      double *longest = moves[axis] + (move[axis] > 0);
      *longest = fabs(move[axis]) > fabs(*longest) ? move[axis] : *longest;
    }
  }
  for (int axis = 0; axis < AXES; axis++)
    for (int side = 0; side < 2; side++)
      hold_bridge(centre[axis], moves[axis][side], variance[axis], ends[axis]);
}

/* False if the tile has no start. */
static bool place_window(const field_law *law, const field_table *table,
                         law_window *window) {
  const lattice_shape *shape = &law->model.shape;
  double ends[AXES][2] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
  for (int lane = 0; lane < LANES; lane++) {
    const int cell = counts_start(window, shape, lane);
    if (cell >= 0 && table->counts.starts[cell] > 0)
      hold_start(law, table, cell, ends);
  }
  if (!(ends[0][0] < ends[0][1]))
    return false;
  for (int axis = 0; axis < AXES; axis++) {
    const double far = 2.0 * shape->cells[axis];
    law_bound(&table->chain, window, axis, (int)ceil(fmax(ends[axis][0], -far)),
              (int)floor(fmin(ends[axis][1], far)));
  }
  return true;
}

static void place_windows(const field_law *law, field_table *table) {
  const lattice_shape *shape = &law->model.shape;
  const int *group = table->data->group, cells = lattice_size(shape);
  const int tile[AXES] = {TILE * group[0], LANES / TILE * group[1]};
  const int most =
      (shape->cells[0] / tile[0] + 1) * (shape->cells[1] / tile[1] + 1);
  table->windows = workspace((size_t)most, sizeof(law_window));
  table->cells = workspace((size_t)cells, sizeof(int));
  for (int line = 0; line < shape->cells[1]; line += tile[1])
    for (int column = 0; column < shape->cells[0]; column += tile[0]) {
      law_window window = {
          {column, line}, {group[0], group[1]}, LANES, .columns = TILE};
      if (!place_window(law, table, &window))
        continue;
      table->windows[table->count++] = window;
      const chain_box box = window.box;
      for (int row = 0; row < box.width[1]; row++)
        for (int i = 0; i < box.width[0]; i++)
          table->cells[lattice_cell(shape, box.first[0] + i,
                                    box.first[1] + row)] = 1;
    }
  for (int cell = 0; cell < cells; cell++)
    if (table->cells[cell])
      table->cells[table->covered++] = cell;
}

int field_window_of(const field_table *table, const int start[AXES]) {
  const law_window *w = table->windows;
  while (start[0] >= w->cell[0] + TILE * w->spacing[0] ||
         start[1] >= w->cell[1] + LANES / TILE * w->spacing[1])
    w++;
  return (int)(w - table->windows);
}

field_law *field_start(const field_model *model, const double *start) {
  field_law *law = workspace(1, sizeof(field_law));
  const int *terms = model->series, cells = lattice_size(&model->shape);
  *law = (field_law){*model,
                     terms[0] + terms[1] + terms[2] + 3 + AXES,
                     {[ENERGY] = {0, terms[0], {0, 0}},
                      [STREAM] = {terms[0], terms[1], {1, 0}},
                      [STREAM + 1] = {terms[0], terms[1], {0, 1}},
                      [LOG_SCALE] = {terms[0] + terms[1], terms[2], {0, 0}}},
                     workspace((size_t)model->count, sizeof(field_table)),
                     .process = {model->shape, .turn = model->turn},
                     .rates = field_allocate(&model->shape)};
  for (int field = 0; field < FIELDS; field++)
    law->process.field[field] = workspace((size_t)cells, sizeof(double));
  field_set(law, start);
  double blur[AXES];
  error_variance(law, blur);
  for (int k = 0; k < model->count; k++) {
    const field_moves *data = model->tables + k;
    field_table *table = law->tables + k;
    *table = (field_table){
        data, counts_index(data->moves, cells, model->wild),
        .chain = law_allocate(model->shape, law->rates.rate, true)};
    table->chain.observed = data->observed;
    memcpy(table->chain.group, data->group, sizeof data->group);
    law_find_origins(&table->chain, blur);
    place_windows(law, table);
  }
  return law;
}

static void measure_window(const field_law *law, law_window *window) {
  const lattice_shape *shape = &law->model.shape;
  const chain_box box = window->box;
  const double *bias = law->process.bias;
  double lowest = INFINITY, start = -INFINITY, rotation = 0;
  window->rate = 1e-12;
  window->speed = window->fall = 0;
  for (int row = 0; row < box.width[1]; row++)
    for (int i = 0; i < box.width[0]; i++) {
      const int place[AXES] = {box.first[0] + i, box.first[1] + row};
      const int cell = lattice_cell(shape, place[0], place[1]);
      const double energy =
          law->process.field[ENERGY][cell] + (bias ? bias[cell] : 0);
      if (!(law->rates.total[cell] <= window->rate))
        window->rate = law->rates.total[cell];
      if (law->rates.speed[cell] > window->speed)
        window->speed = law->rates.speed[cell];
      if (law->rates.rotation[cell] > rotation)
        rotation = law->rates.rotation[cell];
      lowest = energy < lowest ? energy : lowest;
      if (energy > start && law->now->data->observed[cell] > 0 &&
          (unsigned)(place[0] - window->cell[0]) <
              (unsigned)(TILE * window->spacing[0]) &&
          (unsigned)(place[1] - window->cell[1]) <
              (unsigned)(LANES / TILE * window->spacing[1]))
        start = energy;
    }
  law_use_symmetry(&law->now->chain, window, fmax(start - lowest, 0), rotation);
}

static void fill_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const field_law *law = context;
  field_fill(&law->process, law->now->cells[index], &law->rates);
}

static void measure_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const field_law *law = context;
  measure_window(law, law->now->windows + index);
}

bool field_prepare(field_law *law, field_table *table) {
  double blur[AXES];
  error_variance(law, blur);
  if (!law_prepare(&table->chain, blur, law->model.depth))
    return false;
  law->now = table;
  law->process.bias = table->data->bias;
  for (int way = 0; way < MOST_WAYS; way++)
    law->process.weight[way] = law->weight[way] * table->data->time;
  machine_run(fill_task, law, table->covered, 500);
  machine_run(measure_task, law, table->count, 1e4);
  return true;
}

void field_slopes(const field_law *law, const law_work *work, lanes *slopes) {
  lanes by_blur[AXES] = {{{{0}}}}, by_weight[MOST_WAYS] = {{{{0}}}};
  law_backward(&law->now->chain, work, law->model.noisy ? by_blur : NULL);
  field_adjoint(&law->process, &law->rates, work, by_weight);
  for (int field = 0; field < FIELDS; field++)
    tensor_project(&law->model.basis, law->series[field], &work->window,
                   work->array[field], slopes);
  lanes *matrix = slopes + first_matrix_term(law);
  for (int way = 0; way < MOST_WAYS; way++)
    for (int k = 0; k < 3; k++)
      BOTH_HALVES matrix[k].half[h] += law->now->data->time *
                                       law->weight_slopes[way][k] *
                                       by_weight[way].half[h];
  for (int axis = 0; axis < AXES; axis++)
    BOTH_HALVES matrix[3 + axis].half[h] +=
        law->noise[axis] * by_blur[axis].half[h];
}

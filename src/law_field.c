#include "law_field.h"

#include <string.h>

#include "windows_field.h"

/* The information neglects probabilities below exp(-sample_depth). */
static const double sample_depth = 7;

static int first_matrix_term(const field_law *law) {
  return law->terms - 3 - AXES;
}

void field_set(field_law *law, const double *x) {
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
  field_weights(&m->shape, diffusion, law->weight, law->weight_slopes);
}

field_law *field_start(const field_model *model, const double *start) {
  field_law *law = workspace(1, sizeof(field_law));
  const int *terms = model->series, cells = lattice_size(&model->shape);
  const field_law first = {
      *model,
      terms[0] + terms[1] + terms[2] + 3 + AXES,
      {[ENERGY] = {0, terms[0], {0, 0}},
       [STREAM] = {terms[0], terms[1], {1, 0}},
       [STREAM + 1] = {terms[0], terms[1], {0, 1}},
       [LOG_SCALE] = {terms[0] + terms[1], terms[2], {0, 0}}},
      workspace((size_t)model->count, sizeof(field_table)),
      .process = {model->shape, .turn = model->turn},
      .rates = field_allocate(&model->shape)};
  *law = first;
  for (int field = 0; field < FIELDS; field++)
    law->process.field[field] = workspace((size_t)cells, sizeof(double));
  field_set(law, start);
  for (int k = 0; k < model->count; k++) {
    const field_moves *data = model->tables + k;
    field_table *table = law->tables + k;
    *table = (field_table){
        data, counts_index(data->moves, cells, model->wild),
        .chain = law_allocate(model->shape, law->rates.rate, true)};
    table->chain.observed = data->observed;
    memcpy(table->chain.group, data->group, sizeof data->group);
    law_find_origins(&table->chain, (double[]){field_error(law, table, 0),
                                               field_error(law, table, 1)});
    windows_place(law, table);
  }
  return law;
}

static void fill_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const field_law *law = context;
  field_fill(&law->process, law->now->cells[index], &law->rates);
}

static void measure_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const field_law *law = context;
  windows_measure(law, law->followed->windows + index);
}

double field_prepare(field_law *law, field_table *table, const window_set *set,
                     law_room *room, int extra) {
  const double depth = set == &table->tiles ? law->model.depth : sample_depth;
  const double error[AXES] = {field_error(law, table, 0),
                              field_error(law, table, 1)};
  if (!law_prepare(&table->chain, error, depth))
    return 0;
  law->now = table;
  law->followed = set;
  law->process.bias = table->data->bias;
  law->process.fastest = table->data->fastest;
  for (int way = 0; way < MOST_WAYS; way++)
    law->process.weight[way] = law->weight[way] * table->data->time;
  machine_run(fill_task, law, table->covered, 500);
  machine_run(measure_task, law, set->count, 1e4);
  const double size = law_reserve(room, &table->chain, set->windows, set->count,
                                  extra, law->model.largest);
  return size > law->model.largest * law->model.windows ? 0 : size;
}

void field_slopes(const field_law *law, const law_work *work, lanes *slopes) {
  lanes by_blur[AXES] = {{{{0}}}};
  law_backward(&law->now->chain, work, law->model.noisy ? by_blur : NULL);
  field_project(law, work, by_blur, slopes);
}

void field_project(const field_law *law, const law_work *work,
                   const lanes by_blur[AXES], lanes *slopes) {
  lanes by_weight[MOST_WAYS] = {{{{0}}}};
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

/* The law of the counted moves of a diffusion on two axes, and its slopes in
 * the parameters: the coefficients of the energy, of the stream function and of
 * the log scale; the changes in the logs of the diffusion matrix's diagonal and
 * in Fisher's z of its correlation; and in the log of each axis's noise
 * variance.
 */
#ifndef SERIESBAYES_LAW_FIELD_H
#define SERIESBAYES_LAW_FIELD_H

#include "counts.h"
#include "generator_field.h"
#include "tensor.h"

/* The moves of one duration under one bias. */
typedef struct {
  counted_moves moves;
  const double *observed, *bias; /* for each cell; the second may be NULL */
  int group[AXES];
  double time, weight; /* the latter in the composite likelihood */
  double fastest;      /* see generator_field.h */
  const double *blur;  /* the known part of an error's variance, in cells */
  const double *limit; /* along each axis, a longer move may be wild */
} field_moves;

typedef struct {
  lattice_shape shape;
  tensor_basis basis;
  int series[3];                  /* the terms of each */
  const double *turn, *diffusion; /* see generator_field.h */
  const double *noise;            /* its learnt part */
  bool noisy;
  double wild, depth, largest; /* see counts.h and law.h */
  double windows;        /* a table may be as large as so many of the largest */
  const double *samples; /* the information's starts along each axis */
  int count;
  const field_moves *tables;
} field_model;

typedef struct {
  law_window *windows;
  int count;
} window_set;

/* See windows_field.h. The `tiles` follow every start, and each of the
 * `samples` one start, in all its lanes, that stands for so many `sampled`
 * moves. */
typedef struct {
  const field_moves *data;
  count_table counts;
  observed_chain chain;
  window_set tiles, samples;
  double *sampled;
  int *cells, covered; /* the cells in some window */
} field_table;

typedef struct {
  field_model model;
  int terms;
  tensor_series series[FIELDS];
  field_table *tables;
  /* Set by field_set() and field_prepare(). */
  field_process process;
  double weight[MOST_WAYS], weight_slopes[MOST_WAYS][3], noise[AXES];
  field_rates rates;
  field_table *now;
  const window_set *followed;
} field_law;

/* Lays the windows, and estimates the true starts' density, with the parameters
 * of `start`. Main thread only. */
field_law *field_start(const field_model *model, const double *start);

/* Evaluates the fields. */
void field_set(field_law *law, const double *x);

INLINE double field_error(const field_law *law, const field_table *table,
                          int axis) {
  return table->data->blur[axis] + law->noise[axis];
}

/* Then fills one table's rates, and makes room for a set of its windows, with
 * `extra` and the result as for law_reserve(). Main thread only. */
double field_prepare(field_law *law, field_table *table, const window_set *set,
                     law_room *room, int extra);

/* After law_forward(): adds the slopes of sum(weight * seen) in the parameters
 * to `slopes`, which has an element for each. */
void field_slopes(const field_law *law, const law_work *work, lanes *slopes);

/* Its second half, from the slopes that law_backward() gives. */
void field_project(const field_law *law, const law_work *work,
                   const lanes by_blur[AXES], lanes *slopes);

#endif

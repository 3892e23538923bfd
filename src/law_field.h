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
  const double *limit; /* along each axis, a longer move may be wild */
  /* The information takes one start for this many groups along each axis. */
  int stretch[AXES];
} field_moves;

typedef struct {
  lattice_shape shape;
  tensor_basis basis;
  int series[3];                  /* the terms of each */
  const double *turn, *diffusion; /* see generator_field.h */
  /* Known and learnt parts of an error's variance, in cells. */
  const double *blur, *noise;
  bool noisy;
  double wild, depth, largest; /* see counts.h and law.h */
  int count;
  const field_moves *tables;
} field_model;

/* A table's windows hold the bridges between its observed starts and ends, and
 * stay as they are while the parameters change. */
typedef struct {
  const field_moves *data;
  count_table counts;
  observed_chain chain;
  law_window *windows;
  int count;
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
} field_law;

/* Lays the windows, and estimates the true starts' density, with the parameters
 * of `start`. Main thread only. */
field_law *field_start(const field_model *model, const double *start);

/* Evaluates the fields. False if the parameters give no chain. */
bool field_set(field_law *law, const double *x);

/* Then fills one table's rates, and sets its windows' expansions. */
bool field_prepare(field_law *law, field_table *table);

/* The index of the window that holds a start, given as its two places. */
int field_window_of(const field_table *table, const int start[AXES]);

/* After law_forward(): adds the slopes of sum(weight * seen) in the parameters
 * to `slopes`, which has an element for each. */
void field_slopes(const field_law *law, const law_work *work, lanes *slopes);

#endif

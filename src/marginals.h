/* A curve's law at some points under each component of the posterior. */
#ifndef SERIESBAYES_MARGINALS_H
#define SERIESBAYES_MARGINALS_H

#include "posterior.h"

typedef struct {
  ptrdiff_t points;
  const double *design;     /* points x the model's size */
  const double *rest;       /* the variance of further terms at each point */
  double *mean, *deviation; /* points x components */
  /* Unless `counts` is NULL, that many draws from each component, less its
   * mean: a column for each. The counts are even. The draws do not depend on
   * the number of threads. */
  const double *counts;
  double *draws;
  double *squares; /* their sum at each point, which starts at zero */
} curve_marginals;

/* Returns false if G is far from positive semidefinite. */
bool marginals_fill(const series_model *model, const component *mixture,
                    int components, const curve_marginals *out);

#endif

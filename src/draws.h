/* Draws from the posterior, which do not depend on the number of threads. */
#ifndef SERIESBAYES_DRAWS_H
#define SERIESBAYES_DRAWS_H

#include "posterior.h"

typedef struct {
  int count;
  const int *chosen; /* each draw's component, from 1; all are chosen */
  uint64_t seed;
  double *draws; /* count x terms */
  /* Unless this is NULL it takes the components' means, terms x components, and
   * the draws are deviations from those. */
  double *means;
} draw_plan;

/* Returns false if G is far from positive semidefinite. */
bool draw_mixture(const series_model *model, const component *mixture,
                  int components, const draw_plan *plan);

#endif

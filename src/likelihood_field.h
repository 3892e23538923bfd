/* The likelihood of the counted moves of a diffusion on two axes, in the
 * parameters of law_field.h. */
#ifndef SERIESBAYES_LIKELIHOOD_FIELD_H
#define SERIESBAYES_LIKELIHOOD_FIELD_H

#include "laplace.h"
#include "law_field.h"

typedef struct {
  int blocks; /* up to LANES; the score writes their gradients end to end */
  double functions; /* see information_field.h */
  /* The information is found again once a move's law has changed by this
   * Kullback-Leibler divergence. */
  double divergence;
  const double *information; /* at the start, if it is known */
} field_control;

/* Main thread only. */
likelihood field_likelihood(const field_model *model, field_control control,
                            const double *start);

/* The share of moves that the diffusion did not explain in the last score. */
double field_outliers(const likelihood *model);

/* For each entry of the tables, end to end: the probability of ending below its
 * cell along the first axis, and in or below it, and likewise for the second.
 * False if the law cannot be evaluated. */
bool field_margins(const likelihood *model, const double *x, double *out);

#endif

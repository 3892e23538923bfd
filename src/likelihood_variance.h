/* The likelihood of log(sigma^2) from the squared moves of a finely sampled
 * path: a gamma regression with a log link. */
#ifndef SERIESBAYES_LIKELIHOOD_VARIANCE_H
#define SERIESBAYES_LIKELIHOOD_VARIANCE_H

#include "laplace.h"

typedef struct {
  int nodes, terms;
  const double *design;         /* nodes x terms */
  const double *count, *square; /* the moves, and the sums of move^2 / step */
  const double *information;    /* it does not depend on the parameters */
} variance_model;

likelihood variance_likelihood(variance_model *model);

#endif

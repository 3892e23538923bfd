/* A likelihood that is Gaussian already, for which a Laplace step is exact. */
#ifndef SERIESBAYES_LIKELIHOOD_GAUSSIAN_H
#define SERIESBAYES_LIKELIHOOD_GAUSSIAN_H

#include "laplace.h"

/* Its value, gradient and information at `x`. */
typedef struct {
  int terms;
  double log_likelihood;
  const double *x, *gradient, *information;
} gaussian_model;

likelihood gaussian_likelihood(gaussian_model *model);

#endif

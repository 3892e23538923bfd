/* A curve's design matrix times many draws of its coefficients. */
#ifndef SERIESBAYES_DESIGN_H
#define SERIESBAYES_DESIGN_H

#include "machine.h"

typedef struct {
  ptrdiff_t points, draws;
  int terms;
  const double *design;       /* points x at least so many terms */
  const double *coefficients; /* draws x terms */
  double *values;             /* points x draws */
} design_product;

/* Neighbouring draws come from one component, and so lack the same features.
 * This passes over those terms, which the BLAS would not. Main thread only. */
void design_multiply(const design_product *product);

#endif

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

/* What makes draws of a curve from the product's values. */
typedef struct {
  const double *offset,
      *rest; /* at each point: a shift, and a noise's variance */
  /* The noise of each block of so many draws has one of the `seeds`. */
  const uint64_t *seeds;
  int block;
  /* Unless NULL, each draw's time scale multiplies it, and counts as one more
   * point in the noise's stream. */
  const double *time_scale;
} draw_parts;

/* After design_multiply(). With no `seeds` there is no noise. */
void design_finish(const design_product *product, const draw_parts *parts);

#endif

/* How wide a band must be to hold a given posterior mass. */
#ifndef SERIESBAYES_BAND_H
#define SERIESBAYES_BAND_H

#include <stdint.h>

#include "machine.h"

/* Draws of a curve from a mixture of Gaussians, which `scale` and `offsets`
 * bring to units of the band's shape. Component c has mean offsets[, c] and
 * counts[c] >= 4 columns of `deviations`. */
typedef struct {
  int points, components;
  const double *offsets, *deviations, *counts, *weights;
  const double *scale; /* of the deviations at each point */
  const double *slack; /* the band is this much wider at each point */
} curve_sample;

/* The multiple of the shape that holds mass `level` at all points at once.
 * Half the signed sum of four deviations is again an exact draw and costs far
 * less than a new one, so the quantile is taken over `combinations` of those.
 */
double band_multiplier(const curve_sample *sample, int combinations,
                       double level);

/* The marginals of a mixture of Gaussians: points x components. */
typedef struct {
  ptrdiff_t points;
  int components;
  const double *mean, *deviation, *weights;
  /* For band_limits(), unless NULL: the last component's weight at each
   * point, which the others' `weights` make room for. */
  const double *chance;
} marginals;

/* The same multiple when, given the component, the points are independent.
 * Point i stands for count[i] like it. */
double band_independent(const marginals *mixture, const double *count,
                        double level);

/* Each point's lower quantile, and then each one's upper; `z` is the standard
 * normal's. The last step starts from a log mass within `near` (1 + z^4) of the
 * wanted one. */
void band_limits(const marginals *mixture, double z, double near, double *out);

#endif

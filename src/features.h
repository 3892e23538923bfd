/* Local features: functions of the standard coordinate u that are added to a
 * series, one coefficient each. R/features.R states their prior. */
#ifndef SERIESBAYES_FEATURES_H
#define SERIESBAYES_FEATURES_H

#include "vectors.h"

/* Lengths this close are equal, so that rounding in the units of x decides
 * nothing. */
#define SAME_LENGTH 1e-6

/* With d = u - place and t = d / width, on the line:
 *   JUMP   1 for d > 0
 *   KINK   d for d > 0
 *   BUMP   a pseudo-Voigt peak: a Gaussian and a Lorentzian, whose share is
 *          `shape`
 *   SPIKE  a cusp (1 + shape a |t|)^(-1 / shape): a triangle for a `shape` of
 *          -1, two exponentials for 0, and heavier tails above
 *   WAVE   cos(2 pi ((u - 1/2) / width - place))
 *   BURST  the derivative in 2 pi t of the chirplet
 *          (1 - v^2)^4 sin(2 pi (t + skew t v / 2 - phase)), which ends where
 *          v = t / exp(shape) reaches 1
 * Peaks are 1 high, and `width` across at half that; their right side is
 * stretched by 1 + skew, and their left by 1 - skew. On the circle a jump and a
 * kink are the Bernoulli polynomials with the same break, d goes the short way
 * round, and a wave's frequency is rounded. */
enum { JUMP, KINK, BUMP, SPIKE, WAVE, BURST, KINDS };

/* LOG_SIZE is that of the coefficient's prior standard deviation. */
enum { PLACE, LOG_WIDTH, LOG_SIZE, SHAPE, PHASE, SKEW, PARAMETERS };

typedef struct {
  int kind;
  double at[PARAMETERS];
} feature;

/* Where functions are evaluated. Each site stands for the mean over a stretch
 * of length bin[i * stride], which may be 0. */
typedef struct {
  ptrdiff_t count, stride;
  const double *u, *bin;
  bool periodic;
} feature_sites;

/* A feature with the constants that its values need. */
typedef struct {
  feature f;
  bool periodic;
  double width, rate, reach; /* beyond `reach` it is a straight line */
} feature_curve;

feature_curve feature_prepare(const feature *f, bool periodic);

/* `order` is 0 for values, 1 for derivatives and -1 for antiderivatives. */
void feature_values(const feature_curve *curve, const feature_sites *sites,
                    int order, double *out);

/* Whether a straight line will not do for the feature between two positions.
 * Lines may be `resolution` times as long as the scale on which it bends. */
INLINE bool feature_bends(const feature_curve *c, double from, double to,
                          double resolution) {
  const double length = to - from;
  double d = (from + to) / 2 - c->f.at[PLACE], w = c->width;
  d = c->periodic ? d - rint(d) : d;
  if (c->f.kind != BURST)
    w *= 1 + (d < 0 ? -c->f.at[SKEW] : c->f.at[SKEW]);
  d = fabs(d) - length / 2 * (1 + SAME_LENGTH);
  switch (c->f.kind) {
  case JUMP:
    return d <= c->reach;
  case KINK:
    return d <= 0 || (c->periodic && length > resolution / 8);
  case WAVE:
    return length * c->rate > resolution;
  case BURST:
    return d < c->reach && length > resolution * w / 8;
  default:
    /* One peak can hold all of a signal, and its shape has no error to spare.
     */
    if (d <= 0)
      return c->f.kind == SPIKE ||
             length > resolution * c->width * (1 - fabs(c->f.at[SKEW])) / 6;
    return d < c->reach &&
           length > resolution * (w + d * (d < 3 * w ? d / w : 3)) / 6;
  }
}

#endif

/* The posterior of a sequence whose coordinates are zero past a random point.
 */
#ifndef SERIESBAYES_TRUNCATION_H
#define SERIESBAYES_TRUNCATION_H

#include "posterior.h"

/* The mixture over the components that have been added so far. The arrays are
 * the caller's and start at zero; the two logs start at -INFINITY. */
typedef struct {
  const series_model *model; /* with no head */
  ptrdiff_t points;          /* at least as many as the model has terms */
  const double *log_prior;   /* of the truncation points 1, 2, ... */
  double *mean, *variance;
  double log_evidence; /* relative to a perfect fit */
  double log_whole;    /* its part in which every coordinate is kept */
} truncated_posterior;

/* Adds a component, with its prior weight. Writes the posterior of the point
 * given it to `mass`, and returns the log of its weight times its evidence. */
double truncation_add(truncated_posterior *mixture, const component *prior,
                      double *mass);

#endif

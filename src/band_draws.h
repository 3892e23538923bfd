/* A band from the draws at each of its points. */
#ifndef SERIESBAYES_BAND_DRAWS_H
#define SERIESBAYES_BAND_DRAWS_H

#include "machine.h"

typedef struct {
  ptrdiff_t points;
  int count;
  const double *values; /* points x count */
} point_draws;

/* A column for each of so many `ranks`, from 1: the draw that has it at each
 * point. Main thread only. */
void order_statistics(const point_draws *draws, const double *ranks, int count,
                      double *out);

/* For each draw, the least stretch about its centre that makes a band hold it.
 * The first columns of `limits` are the band's lower edge, centre and upper
 * edge. Main thread only. */
void band_excess(const point_draws *draws, const double *limits,
                 double *excess);

#endif

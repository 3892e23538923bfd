/* Weighted points reduced to one for each bin. A bin is a run of equal cells.
 */
#ifndef SERIESBAYES_BINS_H
#define SERIESBAYES_BINS_H

#include "machine.h"

typedef struct {
  ptrdiff_t count, stride; /* a stride of 0 repeats the weight */
  const double *x, *y, *weight;
  double origin, span;
  bool periodic;
  int cells;
  const int *bin; /* of each cell, rising from 1 */
} bin_points;

/* A bin's total weight; its weighted means, of x as a share of the span; and
 * the squares about its own least squares line, with their degrees of freedom.
 */
enum { BIN_WEIGHT, BIN_X, BIN_Y, BIN_SQUARES, BIN_DOF, BIN_COLUMNS };

/* `out` is bins x BIN_COLUMNS and starts at zero. Main thread only. */
void bins_fill(const bin_points *points, int bins, double *out);

#endif

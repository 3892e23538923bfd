#include "band_draws.h"

#include <R_ext/Utils.h>

#include "vectors.h"

/* A cache line holds so many `ROWS`. */
enum { BINS = 256, ROWS = 8 };

/* The values are put in the order of a histogram's bins, so that only the few
 * in one bin need be compared. */
static void select_ranks(const double *x, int size, const double *ranks,
                         int count, double *scratch, double *out,
                         ptrdiff_t stride) {
  double lowest = x[0], highest = x[0];
  for (int i = 1; i < size; i++) {
    lowest = x[i] < lowest ? x[i] : lowest;
    highest = x[i] > highest ? x[i] : highest;
  }
  const double scale = BINS / (highest - lowest);
  double *bins = scratch + size;
  int ends[BINS + 1] = {0};
  for (int i = 0; i < size; i++) {
    const double place = (x[i] - lowest) * scale;
    bins[i] = place < BINS - 1 ? place : BINS - 1;
    ends[(int)bins[i] + 1]++;
  }
  for (int bin = 0; bin < BINS; bin++)
    ends[bin + 1] += ends[bin];
  for (int i = 0; i < size; i++)
    scratch[ends[(int)bins[i]]++] = x[i];
  for (int k = 0; k < count; k++) {
    const int rank = (int)ranks[k] - 1;
    int bin = 0, first = 0;
    while (ends[bin] <= rank)
      first = ends[bin++];
    rPsort(scratch + first, ends[bin] - first, rank - first);
    out[k * stride] = scratch[rank];
  }
}

void order_statistics(const point_draws *draws, const double *ranks, int count,
                      double *out) {
  const ptrdiff_t size = draws->count, points = draws->points;
  double *scratch = doubles((2 + block_size(points, ROWS)) * size),
         *rows = scratch + 2 * size;
  for (ptrdiff_t first = 0; first < points; first += ROWS) {
    const int taken = block_size(points - first, ROWS);
    for (ptrdiff_t k = 0; k < size; k++)
      for (int i = 0; i < taken; i++)
        rows[i * size + k] = draws->values[k * points + first + i];
    for (int i = 0; i < taken; i++)
      select_ranks(rows + i * size, draws->count, ranks, count, scratch,
                   out + first + i, points);
  }
}

void band_excess(const point_draws *draws, const double *limits,
                 double *excess) {
  const ptrdiff_t points = draws->points;
  const double *centre = limits + points;
  double *down = doubles(2 * points), *up = down + points;
  for (ptrdiff_t i = 0; i < points; i++) {
    down[i] = -1 / (centre[i] - limits[i] + 1e-300);
    up[i] = 1 / (centre[points + i] - centre[i] + 1e-300);
  }
  for (ptrdiff_t k = 0; k < draws->count; k++) {
    const double *x = draws->values + k * points;
    double most = 0;
    for (ptrdiff_t i = 0; i < points; i++)
      most = larger(
          larger((x[i] - centre[i]) * up[i], (x[i] - centre[i]) * down[i]),
          most);
    excess[k] = most;
  }
}

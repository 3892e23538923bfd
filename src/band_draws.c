#include "band_draws.h"

#include <R_ext/Utils.h>

enum { BINS = 256 };

/* The values are put in the order of a histogram's bins, so that only the few
 * in one bin need be compared. */
void order_statistics(const double *x, int size, const double *ranks, int count,
                      double *scratch, double *out) {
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
    out[k] = scratch[rank];
  }
}

void band_excess(const double *x, int size, const double limits[3],
                 double *excess) {
  const double centre = limits[1];
  const double down = -1 / (centre - limits[0] + 1e-300);
  const double up = 1 / (limits[2] - centre + 1e-300);
  for (int i = 0; i < size; i++) {
    const double above = (x[i] - centre) * up, below = (x[i] - centre) * down;
    const double own = above > below ? above : below;
    excess[i] = own > excess[i] ? own : excess[i];
  }
}

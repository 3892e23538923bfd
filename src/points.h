/* Curves at a group of points, whose sums stay in registers. */
#ifndef SERIESBAYES_POINTS_H
#define SERIESBAYES_POINTS_H

#include <string.h>

#include "machine.h"

enum { QUADS = 4, GROUP = 4 * QUADS };

typedef struct {
  quad at[QUADS];
} point_values;

/* Adds a weighted sum of `count` curves to each of one or two `sums`, whose
 * weights are `stride` apart. Two at a time keep the multipliers busy. */
INLINE void points_combine(const point_values *curves, int count,
                           const double *weight, ptrdiff_t stride,
                           const int sets, point_values *sums) {
  point_values own[2] = {sums[0], sums[sets - 1]};
  for (int j = 0; j < count; j++)
#pragma GCC unroll 2
    for (int k = 0; k < sets; k++)
#pragma GCC unroll 4
      for (int q = 0; q < QUADS; q++)
        own[k].at[q] += weight[k * stride + j] * curves[j].at[q];
  for (int k = 0; k < sets; k++)
    sums[k] = own[k];
}

/* A copy of known length is much the faster. */
INLINE void points_copy(void *to, const void *from, size_t used) {
  if (used == GROUP)
    memcpy(to, from, sizeof(point_values));
  else
    memcpy(to, from, used * sizeof(double));
}

#endif

/* For vectors too short to repay a call of the BLAS. */
#ifndef SERIESBAYES_VECTORS_H
#define SERIESBAYES_VECTORS_H

#include "machine.h"

INLINE double larger(double a, double b) { return a > b ? a : b; }
INLINE double smaller(double a, double b) { return a < b ? a : b; }

INLINE double inner_product(ptrdiff_t size, const double *a, const double *b) {
  quad sums = {0};
  ptrdiff_t i = 0;
  for (; i + 4 <= size; i += 4)
    sums += *(const quad *)(a + i) * *(const quad *)(b + i);
  double sum = quad_sum(&sums);
  for (; i < size; i++)
    sum += a[i] * b[i];
  return sum;
}

INLINE void add_multiple(ptrdiff_t size, double factor, const double *x,
                         double *to) {
  ptrdiff_t i = 0;
  for (; i + 4 <= size; i += 4)
    *(quad *)(to + i) += factor * *(const quad *)(x + i);
  for (; i < size; i++)
    to[i] += factor * x[i];
}

#endif

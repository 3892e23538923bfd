#include "quadrature.h"

#include <R_ext/Lapack.h>

#include "vectors.h"

/* A polynomial whose squared norm is under this share of the squared range is
 * lost to rounding: the distribution has no more points. */
static const double least_square = 1e-14;

/* Lanczos's recurrence gives the Jacobi matrix. */
int gauss_rule(int count, const double *x, const double *mass, int size,
               double *node, double *weight) {
  double *basis = doubles((size + 1) * count), *side = doubles(size);
  double total = 0, centre = 0, widest = 0;
  for (int i = 0; i < count; i++)
    total += mass[i];
  for (int i = 0; i < count; i++) {
    basis[i] = sqrt(mass[i] / total);
    centre += mass[i] / total * x[i];
  }
  for (int i = 0; i < count; i++)
    widest = fmax(widest, fabs(x[i] - centre));
  int found = 0;
  while (found < size) {
    const double *last = basis + found * count;
    double *next = basis + (found + 1) * count;
    for (int i = 0; i < count; i++)
      next[i] = (x[i] - centre) * last[i];
    node[found] = inner_product(count, last, next);
    for (int k = found; k >= 0; k--) {
      const double *earlier = basis + k * count;
      add_multiple(count, -inner_product(count, earlier, next), earlier, next);
    }
    const double square = inner_product(count, next, next);
    side[found++] = sqrt(square);
    if (!(square > least_square * widest * widest))
      break;
    for (int i = 0; i < count; i++)
      next[i] /= side[found - 1];
  }
  double *vectors = doubles(found * found);
  int status;
  F77_CALL(dstev)
  ("V", &found, node, side, vectors, &found, doubles(2 * found), &status FCONE);
  for (int k = 0; k < found; k++) {
    node[k] += centre;
    weight[k] = vectors[k * found] * vectors[k * found];
  }
  return found;
}

#include "markov.h"

#include <math.h>
#include <stddef.h>

enum { COUNT, PLACE, A, B, AB, AA, BB, AABB, EFFECTIVE, ROWS };

/* A straight line through the moves a and b of some cells. */
typedef struct {
  double count, u, uu, sum[2], product[2];
} segment;

/* Adds the line's share of the sums of aa, ab and bb. */
static void explain(const segment *s, double explained[3]) {
  if (s->count == 0)
    return;
  const double spread = s->uu - s->u * s->u / s->count;
  const double weight = spread > 1e-9 * s->uu ? 1 / spread : 0;
  double slope[2];
  for (int k = 0; k < 2; k++)
    slope[k] = s->product[k] - s->u * s->sum[k] / s->count;
  for (int k = 0; k < 3; k++)
    explained[k] += s->sum[k / 2] * s->sum[(k + 1) / 2] / s->count +
                    weight * slope[k / 2] * slope[(k + 1) / 2];
}

markov_test markov_correlation(const double *sums, int cells, double least) {
  const markov_test unknown = {0, INFINITY, NAN, 1};
  double total[ROWS] = {0}, length = 0;
  for (ptrdiff_t i = 0; i < cells; i++) {
    for (int row = 0; row < ROWS; row++)
      total[row] += sums[i * ROWS + row];
    length += cbrt(sums[i * ROWS]);
  }
  if (total[EFFECTIVE] < least)
    return unknown;

  /* The segments lie between equal widths and equal counts, since barriers are
   * steep and seldom seen. */
  const double segments = fmin(ceil(sqrt(total[EFFECTIVE]) / 3), 128);
  double explained[3] = {0}, passed = 0, index = -1, origin = 0;
  segment now = {0};
  for (const double *c = sums; c < sums + (ptrdiff_t)cells * ROWS; c += ROWS) {
    const double share = cbrt(c[COUNT]) / length * segments;
    if (floor(passed + share / 2) > index) {
      explain(&now, explained);
      now = (segment){0};
      index = floor(passed + share / 2);
      origin = c[PLACE] / c[COUNT];
    }
    passed += share;
    const double u = c[PLACE] / c[COUNT] - origin;
    now.count += c[COUNT];
    now.u += c[COUNT] * u;
    now.uu += c[COUNT] * u * u;
    for (int k = 0; k < 2; k++) {
      now.sum[k] += c[A + k];
      now.product[k] += u * c[A + k];
    }
  }
  explain(&now, explained);

  const double before = fmax(total[AA] - explained[0], 0);
  const double after = fmax(total[BB] - explained[2], 0);
  const double variance = sqrt(before) * sqrt(after);
  if (variance <= 1e-9 * total[BB] || total[AABB] == 0)
    return unknown;
  const double whole = total[BB] - total[B] * total[B] / total[COUNT];
  return (markov_test){(total[AB] - explained[1]) / variance,
                       sqrt(total[AABB] * total[COUNT] / total[EFFECTIVE]) /
                           sqrt(total[AA]) / sqrt(total[BB]),
                       variance / total[COUNT], fmax(2 * after / whole - 1, 0)};
}

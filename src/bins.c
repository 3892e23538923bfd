#include "bins.h"

#include <R_ext/Utils.h>

/* About the bin's first point, which keeps the digits. */
typedef struct {
  double count, first_x, first_y, weight, x, y, xx, xy, yy;
} bin_sums;

/* Positions that differ by less than this share of a cell are ties. */
static const double tie = 1e-5;

void bins_fill(const bin_points *p, int bins, double *out) {
  bin_sums *sums = workspace((size_t)bins, sizeof(bin_sums));
  const double scale = 1 / p->span;
  for (ptrdiff_t i = 0; i < p->count; i++) {
    const double share = (p->x[i] - p->origin) * scale;
    const double place =
        (p->periodic ? share - floor(share) : share) * p->cells;
    bin_sums *s =
        sums + p->bin[place < p->cells ? (int)place : p->cells - 1] - 1;
    if (s->count++ == 0) {
      s->first_x = place;
      s->first_y = p->y[i];
    }
    const double w = p->weight[i * p->stride];
    const double x = place - s->first_x, y = p->y[i] - s->first_y;
    s->weight += w;
    s->x += w * x;
    s->y += w * y;
    s->xx += w * x * x;
    s->xy += w * x * y;
    s->yy += w * y * y;
    if (i % (1 << 22) == 0)
      R_CheckUserInterrupt();
  }
  for (int bin = 0; bin < bins; bin++) {
    const bin_sums *s = sums + bin;
    if (s->count == 0)
      continue;
    const double x = s->x / s->weight, y = s->y / s->weight;
    const double xx = s->xx - x * s->x, xy = s->xy - x * s->y;
    const bool sloped = xx > tie * tie * s->weight;
    out[BIN_WEIGHT * bins + bin] = s->weight;
    out[BIN_X * bins + bin] = (s->first_x + x) / p->cells;
    out[BIN_Y * bins + bin] = s->first_y + y;
    out[BIN_SQUARES * bins + bin] =
        fmax(s->yy - y * s->y - (sloped ? xy * xy / xx : 0), 0);
    out[BIN_DOF * bins + bin] = s->count - 1 - sloped;
  }
}

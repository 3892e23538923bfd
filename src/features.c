#include "features.h"

#include <string.h>

#include <R_ext/Constants.h>
#include <R_ext/Memory.h>

#include "fourier.h"

enum { SITE_BLOCK = 32 };

static double break_value(int degree, double t, bool periodic) {
  if (!periodic)
    return t <= 0 || degree < 0 ? 0
           : degree == 0        ? 1
           : degree == 1        ? t
                                : t * t / 2;
  t -= floor(t);
  return degree < 0    ? -1
         : degree == 0 ? 0.5 - t
         : degree == 1 ? t * (1 - t) / 2 - 1.0 / 12
                       : t * (t * (3 - 2 * t) - 1) / 12;
}

/* For a width of 1; the antiderivative is odd. */
static double bump_value(int kind, double t, int order) {
  if (kind == BUMP)
    return order < 0     ? sqrt(M_PI) / 4 * erf(2 * t)
           : fabs(t) > 2 ? 0
                         : exp(-4 * t * t) * (order > 0 ? -8 * t : 1);
  const double rest = fabs(t) < 1 ? 1 - fabs(t) : 0, cube = rest * rest * rest;
  return order == 0  ? cube * rest
         : order > 0 ? copysign(4 * cube, -t)
                     : copysign((1 - cube * rest * rest) / 5, t);
}

void feature_values(const feature *f, const feature_sites *sites, int order,
                    ptrdiff_t first, ptrdiff_t end, double *out) {
  const double width = exp(f->log_width), *u = sites->u, bin = sites->bin;
  if (f->kind == WAVE) {
    const double speed =
        2 * M_PI * (sites->periodic ? round(1 / width) : 1 / width);
    const double half = speed * bin / 2;
    const double factor = pow(speed, order) * (half > 0 ? sin(half) / half : 1);
    const double phase = M_PI * (order / 2.0 - 2 * f->place);
    for (ptrdiff_t i = first; i < end; i++)
      out[i] = factor * cos(speed * (u[i] - 0.5) + phase);
  } else if (f->kind == BUMP || f->kind == SPIKE) {
    const double factor = pow(width, -order), inverse = 1 / width;
    const double area = order < 0 ? 2 * bump_value(f->kind, 2, order) : 0;
    for (ptrdiff_t i = first; i < end; i++) {
      const double t = u[i] - f->place, turns = sites->periodic ? round(t) : 0;
      out[i] = factor * (bump_value(f->kind, (t - turns) * inverse, order) +
                         turns * area);
    }
  } else {
    const int degree = f->kind - JUMP - order;
    for (ptrdiff_t i = first; i < end; i++) {
      const double t = u[i] - f->place;
      out[i] = degree == 0 && bin > 0
                   ? (break_value(1, t + bin / 2, sites->periodic) -
                      break_value(1, t - bin / 2, sites->periodic)) /
                         bin
                   : break_value(degree, t, sites->periodic);
    }
  }
}

static ptrdiff_t count_blocks(const feature_sites *sites) {
  return (sites->count + SITE_BLOCK - 1) / SITE_BLOCK;
}

static void sum_blocks(const feature_sites *sites, site_column *column) {
  const ptrdiff_t blocks = count_blocks(sites);
  if (!column->level) {
    column->level = workspace(2 * (size_t)blocks + 2, sizeof(double));
    column->slope = column->level + blocks + 1;
  }
  double level = 0, slope = 0;
  for (ptrdiff_t b = blocks - 1, i = sites->count - 1; b >= 0; b--) {
    for (; i >= b * SITE_BLOCK; i--) {
      level += column->value[i];
      slope += column->value[i] * sites->u[i];
    }
    column->level[b] = level;
    column->slope[b] = slope;
  }
}

static double dot(const double *a, const double *b, ptrdiff_t i,
                  ptrdiff_t end) {
  quad sums = {0};
  for (; i + 4 <= end; i += 4)
    sums += *(const quad *)(a + i) * *(const quad *)(b + i);
  double sum = sums[0] + sums[1] + sums[2] + sums[3];
  for (; i < end; i++)
    sum += a[i] * b[i];
  return sum;
}

static void weigh_by_root(const site_likelihood *l, double *value) {
  const ptrdiff_t count = l->sites.count;
  const void *const kept = vmaxget();
  double *share = workspace((size_t)l->rank, sizeof(double));
  for (int k = 0; k < l->rank; k++)
    share[k] = dot(l->root + k * count, value, 0, count);
  memset(value, 0, (size_t)count * sizeof(double));
  for (int k = 0; k < l->rank; k++)
    for (ptrdiff_t i = 0; i < count; i++)
      value[i] += share[k] * l->root[k * count + i];
  vmaxset(kept);
}

/* Multiplies a column's values by Q, in place. */
static void weigh_column(const site_likelihood *l, site_column *column) {
  double before = 0, *value = column->value;
  if (l->rank > 0)
    weigh_by_root(l, value);
  for (ptrdiff_t i = 0; l->rank == 0 && i < l->sites.count; i++) {
    const double own = value[i];
    value[i] = l->main[i] * own + l->side[i] * before;
    if (i + 1 < l->sites.count)
      value[i] += l->side[i + 1] * value[i + 1];
    before = own;
  }
  sum_blocks(&l->sites, column);
}

feature_products products_allocate(const site_likelihood *l) {
  const ptrdiff_t count = l->sites.count;
  const size_t terms = (size_t)(l->trend + l->waves);
  double *table = workspace((terms + 2) * (size_t)count, sizeof(double));
  feature_products products = {l, workspace(terms, sizeof(site_column)),
                               .values = table + (terms + 1) * (size_t)count};
  for (ptrdiff_t i = 0; i < l->trend * count; i++)
    table[i] = i < count ? 1 : l->sites.u[i - count] - 0.5;
  fourier_design(l->waves, l->sites.u, count, table + l->trend * count);
  for (size_t j = 0; j < terms; j++) {
    products.series[j].value = table + j * (size_t)count;
    weigh_column(l, products.series + j);
  }
  products.response.value = memcpy(table + terms * (size_t)count, l->response,
                                   (size_t)count * sizeof(double));
  sum_blocks(&l->sites, &products.response);
  return products;
}

static ptrdiff_t sites_below(const feature_sites *sites, double u) {
  ptrdiff_t low = 0, high = sites->count;
  while (low < high) {
    const ptrdiff_t middle = (low + high) / 2;
    if (sites->u[middle] <= u)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

double products_load(feature_products *p, const feature *f) {
  const site_likelihood *l = p->likelihood;
  const feature_sites *sites = &l->sites;
  p->first = 0;
  p->end = p->last = sites->count;
  p->level = p->slope = 0;
  if (!sites->periodic && f->kind != WAVE) {
    const bool bump = f->kind == BUMP || f->kind == SPIKE;
    const double reach =
        bump ? exp(f->log_width) * (f->kind == BUMP ? 2 : 1) : sites->bin;
    p->first = sites_below(sites, f->place - reach);
    p->end = sites_below(sites, f->place + reach);
    if (bump) {
      p->last = p->end;
    } else {
      p->end = (p->end / SITE_BLOCK + 1) * SITE_BLOCK;
      p->end = p->end < sites->count ? p->end : sites->count;
      p->level = f->kind == JUMP ? 1 : -f->place;
      p->slope = f->kind == KINK;
    }
  }
  feature_values(f, sites, 0, p->first, p->end, p->values);
  for (ptrdiff_t i = p->end; i < p->last; i++)
    p->values[i] = p->level + p->slope * sites->u[i];
  double square = 0, before = 0;
  for (int k = 0; k < l->rank; k++) {
    const double share =
        dot(l->root + k * sites->count, p->values, p->first, p->last);
    square += share * share;
  }
  for (ptrdiff_t i = p->first; l->rank == 0 && i < p->last; i++) {
    square +=
        p->values[i] * (l->main[i] * p->values[i] + 2 * l->side[i] * before);
    before = p->values[i];
  }
  return square;
}

double products_with(const feature_products *p, const site_column *other) {
  double sum = dot(p->values, other->value, p->first, p->end);
  if (p->end < p->last)
    sum += p->level * other->level[p->end / SITE_BLOCK] +
           p->slope * other->slope[p->end / SITE_BLOCK];
  return sum;
}

void products_store(const feature_products *p, site_column *column) {
  const ptrdiff_t count = p->likelihood->sites.count;
  if (!column->value)
    column->value = workspace((size_t)count, sizeof(double));
  for (ptrdiff_t i = 0; i < count; i++)
    column->value[i] = i >= p->first && i < p->last ? p->values[i] : 0;
  weigh_column(p->likelihood, column);
}

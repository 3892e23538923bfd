#include "features.h"

#include <R_ext/Constants.h>

/* 4 log(2): a Gaussian that is 1 across at half its height. */
static const double gaussian_rate = 2.772588722239781;
/* This many widths from its top, a Gaussian is lost to rounding. */
static const double gaussian_reach = 3.6;
/* A spike's formula loses its digits at a shape of 0. */
static const double least_shape = 1e-6;

feature_curve feature_prepare(const feature *f, bool periodic) {
  feature_curve c = {*f, periodic, exp(f->at[LOG_WIDTH]), 0, INFINITY};
  double *shape = c.f.at + SHAPE;
  if (f->kind == JUMP) {
    c.reach = 0;
  } else if (f->kind == SPIKE) {
    *shape = fabs(*shape) < least_shape ? least_shape : *shape;
    c.rate = 2 * (exp2(*shape) - 1) / *shape;
    c.reach = *shape > 0
                  ? INFINITY
                  : c.width * (1 + fabs(f->at[SKEW])) / (-*shape * c.rate);
  } else if (f->kind == WAVE) {
    c.rate = 2 * M_PI * (periodic ? round(1 / c.width) : 1 / c.width);
  } else if (f->kind == BURST) {
    c.rate = exp(-*shape);
    c.reach = c.width / c.rate;
    if (periodic && c.reach > 0.5) {
      c.reach = 0.5;
      c.rate = 2 * c.width;
    }
  }
  return c;
}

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

/* These three are in t, and their antiderivatives are odd or end at 0. */
INLINE double bump_value(const feature_curve *c, double t, int order) {
  const double share = c->f.at[SHAPE], root = sqrt(gaussian_rate);
  if (order < 0)
    return (1 - share) * sqrt(M_PI) / (2 * root) * erf(root * t) +
           share * atan(2 * t) / 2;
  const double lorentzian = 1 / (1 + 4 * t * t);
  const double gaussian =
      fabs(t) < gaussian_reach ? (1 - share) * exp(-gaussian_rate * t * t) : 0;
  return order == 0 ? gaussian + share * lorentzian
                    : -2 * t *
                          (gaussian_rate * gaussian +
                           4 * share * lorentzian * lorentzian);
}

INLINE double spike_value(const feature_curve *c, double t, int order) {
  const double shape = c->f.at[SHAPE], base = 1 + shape * c->rate * fabs(t);
  const double value = base > 0 ? exp(-log(base) / shape) : 0;
  return order == 0  ? value
         : order > 0 ? copysign(base > 0 ? c->rate * value / base : 0, -t)
                     : copysign((1 - base * value) / c->rate / (1 - shape), t);
}

INLINE double burst_value(const feature_curve *c, double t, int order) {
  const double v = t * c->rate, rest = 1 - v * v, chirp = c->f.at[SKEW];
  if (rest <= 0)
    return 0;
  const double turns = t * (1 + chirp * v / 2) - c->f.at[PHASE];
  const double angle = 2 * M_PI * (turns - rint(turns));
  const double sine = sin(angle), cosine = cos(angle);
  /* The envelope and the angle, with their derivatives in t. */
  const double e0 = rest * rest * rest * rest;
  const double e1 = -8 * c->rate * v * rest * rest * rest;
  const double e2 = 8 * c->rate * c->rate * rest * rest * (7 * v * v - 1);
  const double a1 = 2 * M_PI * (1 + chirp * v), a2 = 2 * M_PI * chirp * c->rate;
  return (order < 0 ? e0 * sine
          : order == 0
              ? e1 * sine + e0 * a1 * cosine
              : (e2 - e0 * a1 * a1) * sine + (2 * e1 * a1 + e0 * a2) * cosine) *
         (0.5 / M_PI);
}

INLINE double local_value(const feature_curve *c, double t, int order) {
  if (c->f.kind == BURST)
    return burst_value(c, t, order);
  const double side = 1 + (t < 0 ? -c->f.at[SKEW] : c->f.at[SKEW]);
  const double value = c->f.kind == BUMP ? bump_value(c, t / side, order)
                                         : spike_value(c, t / side, order);
  return order == 0 ? value : order > 0 ? value / side : value * side;
}

INLINE void local_values(const feature_curve *c, const feature_sites *sites,
                         int order, double *out) {
  const double inverse = 1 / c->width;
  const double factor = order == 0 ? 1 : order > 0 ? inverse : c->width;
  const double area = order < 0 ? local_value(c, inverse / 2, order) -
                                      local_value(c, -inverse / 2, order)
                                : 0;
  for (ptrdiff_t i = 0; i < sites->count; i++) {
    const double d = sites->u[i] - c->f.at[PLACE];
    const double turns = c->periodic ? rint(d) : 0;
    out[i] =
        factor * (local_value(c, (d - turns) * inverse, order) + turns * area);
  }
}

static void wave_values(const feature_curve *c, const feature_sites *sites,
                        int order, double *out) {
  const double phase = M_PI * (order / 2.0 - 2 * c->f.at[PLACE]);
  double bin = 0, factor = pow(c->rate, order), damping = 1;
  for (ptrdiff_t i = 0; i < sites->count; i++) {
    if (sites->bin[i * sites->stride] != bin) {
      bin = sites->bin[i * sites->stride];
      damping = bin > 0 ? sin(c->rate * bin / 2) / (c->rate * bin / 2) : 1;
    }
    out[i] = factor * damping * cos(c->rate * (sites->u[i] - 0.5) + phase);
  }
}

static void break_values(const feature_curve *c, const feature_sites *sites,
                         int order, double *out) {
  const int degree = c->f.kind - JUMP - order;
  for (ptrdiff_t i = 0; i < sites->count; i++) {
    const double d = sites->u[i] - c->f.at[PLACE];
    const double bin = sites->bin[i * sites->stride];
    const bool split =
        degree == 0 && fabs(c->periodic ? d - rint(d) : d) < bin / 2;
    out[i] = split ? (break_value(1, d + bin / 2, c->periodic) -
                      break_value(1, d - bin / 2, c->periodic)) /
                         bin
                   : break_value(degree, d, c->periodic);
  }
}

INLINE void all_values_body(const feature_curve *c, const feature_sites *sites,
                            int order, double *out) {
  if (c->f.kind == JUMP || c->f.kind == KINK)
    break_values(c, sites, order, out);
  else if (c->f.kind == WAVE)
    wave_values(c, sites, order, out);
  else if (order == 0) /* The sampler's case gets a loop of its own. */
    local_values(c, sites, 0, out);
  else
    local_values(c, sites, order, out);
}
VECTORISED(all_values,
           (const feature_curve *c, const feature_sites *sites, int order,
            double *out),
           (c, sites, order, out))

void feature_values(const feature_curve *curve, const feature_sites *sites,
                    int order, double *out) {
  all_values(curve, sites, order, out);
}

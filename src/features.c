#include "features.h"

#include <R_ext/Constants.h>

#include "quad_math.h"

/* 4 log(2): a Gaussian that is 1 across at half its height. */
static const double gaussian_rate = 2.772588722239781;
/* This many widths from its top, a Gaussian is lost to rounding. */
static const double gaussian_reach = 3.6;
/* A spike's formula loses its digits at a shape of 0. */
static const double least_shape = 1e-6;
/* Below this, an exponential is not a normal number. */
static const double least_exponent = -700;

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

INLINE double break_value(int degree, double t, bool periodic) {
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

/* These three replace t by the value there. Their antiderivatives are odd or
 * end at 0. */
INLINE void bump_value(const feature_curve *c, quad *at, int order) {
  const double share = c->f.at[SHAPE], root = sqrt(gaussian_rate);
  const quad t = *at, square = t * t, lorentzian = 1 / (1 + 4 * square);
  const quad_bits near = (quad_bits)(square < gaussian_reach * gaussian_reach);
  quad gaussian = WHERE(near, -gaussian_rate * square);
  quad_exp(&gaussian);
  gaussian = WHERE(near, (1 - share) * gaussian);
  if (order == 0)
    *at = gaussian + share * lorentzian;
  else
    *at = -2 * t *
          (gaussian_rate * gaussian + 4 * share * lorentzian * lorentzian);
  for (int i = 0; order < 0 && i < 4; i++)
    (*at)[i] = (1 - share) * sqrt(M_PI) / (2 * root) * erf(root * t[i]) +
               share * atan(2 * t[i]) / 2;
}

INLINE void spike_value(const feature_curve *c, quad *at, int order) {
  const double shape = c->f.at[SHAPE];
  const quad_bits sign = (quad_bits)*at & ~(UINT64_MAX >> 1);
  quad base = 1 + shape * c->rate * (quad)((quad_bits)*at ^ sign);
  const quad_bits inside = (quad_bits)(base > 0);
  quad value = base = WHERE(inside, base) + WHERE(~inside, 1 + (quad){0});
  quad_log(&value);
  value *= -1 / shape;
  const quad_bits shown = inside & (quad_bits)(value > least_exponent);
  value = WHERE(shown, value);
  quad_exp(&value);
  value = WHERE(shown, value);
  if (order > 0)
    value *= -c->rate / base;
  if (order < 0)
    value = (1 - base * value) / (c->rate * (1 - shape));
  *at = order == 0 ? value : (quad)((quad_bits)value ^ sign);
}

INLINE void burst_value(const feature_curve *c, quad *at, int order) {
  const double chirp = c->f.at[SKEW];
  const quad t = *at, v = t * c->rate, rest = WHERE(v * v < 1, 1 - v * v);
  const quad turns = WHERE(rest > 0, t * (1 + chirp * v / 2) - c->f.at[PHASE]);
  quad sine, cosine;
  quad_turn(&turns, &cosine, &sine);
  /* The envelope and the angle, with their derivatives in t. */
  const quad e0 = rest * rest * rest * rest;
  const quad e1 = -8 * c->rate * v * rest * rest * rest;
  const quad e2 = 8 * c->rate * c->rate * rest * rest * (7 * v * v - 1);
  const quad a1 = 2 * M_PI * (1 + chirp * v);
  const double a2 = 2 * M_PI * chirp * c->rate;
  if (order < 0)
    *at = e0 * sine;
  else if (order == 0)
    *at = e1 * sine + e0 * a1 * cosine;
  else
    *at = (e2 - e0 * a1 * a1) * sine + (2 * e1 * a1 + e0 * a2) * cosine;
  *at *= 0.5 / M_PI;
}

INLINE void local_value(const feature_curve *c, quad *at, int order) {
  if (c->f.kind == BURST) {
    burst_value(c, at, order);
    return;
  }
  const double skew = c->f.at[SKEW];
  const quad side = 1 + skew - WHERE(*at < 0, 2 * skew + (quad){0});
  *at /= side;
  if (c->f.kind == BUMP)
    bump_value(c, at, order);
  else
    spike_value(c, at, order);
  if (order > 0)
    *at /= side;
  if (order < 0)
    *at *= side;
}

INLINE void local_values(const feature_curve *c, const feature_sites *sites,
                         int order, double *out) {
  const double inverse = 1 / c->width;
  const double factor = order == 0 ? 1 : order > 0 ? inverse : c->width;
  quad ends = {-inverse / 2, inverse / 2};
  if (order < 0)
    local_value(c, &ends, order);
  const double area = order < 0 ? ends[1] - ends[0] : 0;
  for (ptrdiff_t i = 0; i < sites->count; i += 4) {
    quad d;
    quad_load(&d, sites->u + i, sites->count - i);
    quad near = d -= c->f.at[PLACE];
    if (c->periodic)
      quad_fold(&near);
    quad value = near * inverse;
    local_value(c, &value, order);
    value = factor * (value + (d - near) * area);
    quad_store(out + i, &value, sites->count - i);
  }
}

INLINE void wave_values(const feature_curve *c, const feature_sites *sites,
                        int order, double *out) {
  const double frequency = c->rate / (2 * M_PI);
  for (ptrdiff_t i = 0; i < sites->count; i += 4) {
    quad turns, cosine, sine;
    quad_load(&turns, sites->u + i, sites->count - i);
    turns = frequency * (turns - 0.5) + (order / 4.0 - c->f.at[PLACE]);
    quad_turn(&turns, &cosine, &sine);
    quad_store(out + i, &cosine, sites->count - i);
  }
  const double size = order == 0 ? 1 : pow(c->rate, order);
  double bin = 0, factor = size;
  for (ptrdiff_t i = 0; i < sites->count; i++) {
    if (sites->bin[i * sites->stride] != bin) {
      bin = sites->bin[i * sites->stride];
      factor =
          size * (bin > 0 ? sin(c->rate * bin / 2) / (c->rate * bin / 2) : 1);
    }
    out[i] *= factor;
  }
}

INLINE void break_values(const feature_curve *c, const feature_sites *sites,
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

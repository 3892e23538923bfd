#include "search.h"

#include <math.h>

/* The evidence varies on a scale of 1/2 in the log scale, so this grid
 * separates its maxima. */
static const double grid_step = 0.25;
/* Mass more than exp(-depth) below the peak is left out. */
static const double depth = 12;
enum { MOST_STEPS = 2048 };

/* Nearer to a curve through every point, the residual is lost to rounding. */
static const double least_spare = 0.01;

/* An absent series has an exponential law of degrees of freedom with this mean.
 * They grow there as the square of the scale. */
static const double absent_df = 0.05;

double search_log_prior(const scale_range *range, double effective_df) {
  const double f = fmax(effective_df, 1e-300);
  const double left = range->spare > 0 ? 1 - f / range->spare : 1;
  if (left < least_spare)
    return -INFINITY;
  const double present = range->power * log(f) + range->reward * sqrt(f);
  const double absent =
      range->absent > 0 && f < 30 * absent_df
          ? 2 * range->absent * f / absent_df * exp(-f / absent_df - present)
          : 0;
  return present + log(left * (1 + absent));
}

static double log_posterior(const scale_range *range, evidence_value value) {
  return isfinite(value.log_evidence)
             ? value.log_evidence + search_log_prior(range, value.effective_df)
             : -INFINITY;
}

static double objective(const evidence_slice *slice, const scale_range *range,
                        double log_scale) {
  return log_posterior(range, evidence_at(slice, log_scale));
}

/* As the scale grows, the degrees of freedom rise and the residual falls no
 * faster than the prior's precision. If not, rounding has taken over. */
static bool swamped(evidence_value last, evidence_value next, double step) {
  return next.effective_df < 0.99 * last.effective_df ||
         next.residual < 0.99 * exp(-2 * step) * last.residual;
}

static double golden_section(const evidence_slice *slice,
                             const scale_range *range, double a, double b) {
  const double ratio = (sqrt(5.0) - 1) / 2;
  double left = b - ratio * (b - a), right = a + ratio * (b - a);
  double at_left = objective(slice, range, left);
  double at_right = objective(slice, range, right);
  while (b - a > 1e-6)
    if (at_left >= at_right) {
      b = right;
      right = left;
      at_right = at_left;
      left = b - ratio * (b - a);
      at_left = objective(slice, range, left);
    } else {
      a = left;
      left = right;
      at_left = at_right;
      right = a + ratio * (b - a);
      at_right = objective(slice, range, right);
    }
  return (a + b) / 2;
}

static void consider(const evidence_slice *slice, const scale_range *range,
                     double log_scale, scale_profile *out) {
  const double value = objective(slice, range, log_scale);
  if (value > out->objective) {
    out->objective = value;
    out->log_scale = log_scale;
  }
}

/* Offers the allowed scales on either side of a local maximum. */
static void consider_near(const evidence_slice *slice, const scale_range *range,
                          double log_scale, scale_profile *out) {
  if (!range->multiples) {
    consider(slice, range, log_scale, out);
    return;
  }
  const double most = floor(exp(range->upper - range->lower) * (1 + 1e-12));
  const double below = fmax(1, floor(exp(log_scale - range->lower)));
  consider(slice, range, range->lower + log(fmin(below, most)), out);
  consider(slice, range, range->lower + log(fmin(below + 1, most)), out);
}

/* Where the objective falls to `level`, between a point above and one below. */
static double crossing(const evidence_slice *slice, const scale_range *range,
                       double above, double below, double level) {
  for (int i = 0; i < 8 && above != below; i++) {
    const double middle = (above + below) / 2;
    *(objective(slice, range, middle) > level ? &above : &below) = middle;
  }
  return below;
}

static void fill_posterior(const evidence_slice *slice,
                           const scale_range *range, double from, double to,
                           scale_profile *out) {
  const double step = (to - from) / (SCALE_NODES - 1);
  double top = -INFINITY, total = 0;
  for (int k = 0; k < SCALE_NODES; k++) {
    out->node[k] = from + k * step;
    out->mass[k] = k > 0 && step == 0 ? out->mass[0]
                                      : objective(slice, range, out->node[k]);
    top = fmax(top, out->mass[k]);
  }
  for (int k = 0; k < SCALE_NODES; k++) {
    const bool end = k == 0 || k == SCALE_NODES - 1;
    total += out->mass[k] =
        (end ? 0.5 : 1) * (isfinite(top) ? exp(out->mass[k] - top) : 1);
  }
  for (int k = 0; k < SCALE_NODES; k++)
    out->mass[k] /= total;
  out->log_total = top + log(total * (step > 0 ? step : 1));
}

/* The degrees of freedom rise with the scale. */
static void end_where_trusted(const evidence_slice *slice, scale_range *range) {
  const double most = slice->problem->most_df;
  if (most == 0 || evidence_at(slice, range->upper).effective_df <= most)
    return;
  double below = range->lower, above = range->upper;
  while (above - below > 0.01) {
    const double middle = (below + above) / 2;
    *(evidence_at(slice, middle).effective_df <= most ? &below : &above) =
        middle;
  }
  range->upper = below;
}

void search_scale(const evidence_slice *slice, scale_range range, bool whole,
                  scale_profile *out) {
  if (!isfinite(range.lower))
    range.lower = slice->lowest;
  if (!isfinite(range.upper))
    range.upper = fmax(slice->highest, range.lower);
  end_where_trusted(slice, &range);
  const double span = range.upper - range.lower;
  int steps = span > 0 ? (int)fmin(ceil(span / grid_step), MOST_STEPS) : 0;
  const double step = steps ? span / steps : 0;
  double value[MOST_STEPS + 1];
  evidence_value last = {0};
  for (int k = 0; k <= steps; k++) {
    const evidence_value own = evidence_at(slice, range.lower + k * step);
    value[k] = log_posterior(&range, own);
    if (range.spare > 0 && k > 1 &&
        (!isfinite(value[k]) || swamped(last, own, step))) {
      steps = k - 2;
      range.upper = range.lower + steps * step;
    }
    last = own;
  }

  out->objective = -INFINITY;
  out->log_scale = range.lower;
  for (int k = 0; k <= steps; k++) {
    const int left = k > 0 ? k - 1 : k, right = k < steps ? k + 1 : k;
    if ((left < k && value[k] <= value[left]) || value[k] < value[right])
      continue;
    consider_near(slice, &range, range.lower + k * step, out);
    consider_near(slice, &range,
                  golden_section(slice, &range, range.lower + left * step,
                                 range.lower + right * step),
                  out);
  }
  out->best = evidence_at(slice, out->log_scale);
  if (!whole)
    return;
  const double level = out->objective - depth;
  double from = out->log_scale, to = from;
  for (int k = 0; k <= steps; k++)
    if (value[k] > level) {
      from = fmin(from, range.lower + k * step);
      to = fmax(to, range.lower + k * step);
    }
  fill_posterior(
      slice, &range,
      crossing(slice, &range, from, fmax(from - step, range.lower), level),
      crossing(slice, &range, to, fmin(to + step, range.upper), level), out);
}

#include "band.h"

#include <math.h>

#include <R_ext/Constants.h>
#include <R_ext/Utils.h>

#include "random.h"

enum { TASK = 256 };

typedef struct {
  const curve_sample *sample;
  int combinations;
  double *largest;
} supremum_job;

INLINE double supremum(int points, const double *offset, const double *scale,
                       const double *slack, const double *const column[4],
                       const double sign[4]) {
  /* Several maxima, so that none waits for the last. */
  quad most[4];
  for (int q = 0; q < 4; q++)
    most[q] = (quad){-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  int i = 0;
  while (i + 16 <= points)
#pragma GCC unroll 4
    for (int q = 0; q < 4; q++, i += 4) {
      quad value = {0};
#pragma GCC unroll 4
      for (int k = 0; k < 4; k++)
        value += sign[k] * *(const quad *)(column[k] + i);
      value = value * *(const quad *)(scale + i) + *(const quad *)(offset + i);
      value = (quad)((quad_bits)value & INT64_MAX) - *(const quad *)(slack + i);
      quad_raise(most + q, &value);
    }
  quad_raise(most, most + 1);
  quad_raise(most + 2, most + 3);
  quad_raise(most, most + 2);
  double largest = quad_largest(most);
  for (; i < points; i++) {
    double value = 0;
    for (int k = 0; k < 4; k++)
      value += sign[k] * column[k][i];
    value = fabs(value * scale[i] + offset[i]) - slack[i];
    largest = value > largest ? value : largest;
  }
  return largest;
}

INLINE void supremum_task_body(const void *context, ptrdiff_t index,
                               int thread) {
  (void)thread;
  const supremum_job *job = context;
  const curve_sample *s = job->sample;
  ptrdiff_t c = 0, first = 0;
  double passed = s->weights[0];
  for (ptrdiff_t k = index * TASK;
       k < (index + 1) * TASK && k < job->combinations; k++) {
    while (c + 1 < s->components &&
           passed * job->combinations < (double)k + 0.5) {
      first += (ptrdiff_t)s->counts[c];
      passed += s->weights[++c];
    }
    /* One draw from each quarter, so that the four are distinct. */
    const double quarter = floor(s->counts[c] / 4);
    const double *column[4];
    double sign[4];
    for (int q = 0; q < 4; q++) {
      const ptrdiff_t pick =
          (ptrdiff_t)(2 * quarter * random_hash((uint64_t)(4 * k + q)));
      column[q] = s->deviations +
                  (first + q * (ptrdiff_t)quarter + pick / 2) * s->points;
      sign[q] = pick % 2 ? 0.5 : -0.5;
    }
    job->largest[k] = supremum(s->points, s->offsets + c * s->points, s->scale,
                               s->slack, column, sign);
  }
}
VECTORISED_TASK(supremum_task)

double band_multiplier(const curve_sample *sample, int combinations,
                       double level) {
  double *largest = workspace((size_t)combinations, sizeof(double));
  machine_run(supremum_task, &(supremum_job){sample, combinations, largest},
              count_blocks(combinations, TASK), TASK * (60.0 + sample->points));
  const int rank = (int)(level * combinations);
  rPsort(largest, combinations, rank);
  return largest[rank];
}

/* The mass above `x` of N(mean, deviation^2), which may be a point mass. */
static double mass_above(double x, double mean, double deviation) {
  if (deviation > 0)
    return 0.5 * erfc((x - mean) / (deviation * sqrt(2.0)));
  return mean > x;
}

typedef struct {
  const marginals *mixture;
  const double *count;
  double multiple;
  double *inside;
} inside_job;

static void inside_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const inside_job *job = context;
  const marginals *m = job->mixture;
  const double *mean = m->mean + index * m->points;
  const double *deviation = m->deviation + index * m->points;
  double log_mass = 0;
  for (ptrdiff_t i = 0; i < m->points; i++) {
    const double outside = mass_above(job->multiple, mean[i], deviation[i]) +
                           mass_above(job->multiple, -mean[i], deviation[i]);
    log_mass += job->count[i] * log1p(-fmin(outside, 1));
  }
  job->inside[index] = m->weights[index] * exp(log_mass);
}

double band_independent(const marginals *mixture, const double *count,
                        double level) {
  double *inside = workspace((size_t)mixture->components, sizeof(double));
  double low = 0, high = INFINITY;
  for (int i = 0; i < 200 && !(high - low < 1e-4 * low); i++) {
    const double multiple = isfinite(high) ? (low + high) / 2 : 2 * low + 6;
    machine_run(inside_task, &(inside_job){mixture, count, multiple, inside},
                mixture->components, 50 * (double)mixture->points);
    double mass = 0;
    for (int c = 0; c < mixture->components; c++)
      mass += inside[c];
    *(mass < level ? &low : &high) = multiple;
  }
  return high;
}

static double point_weight(const marginals *m, ptrdiff_t i, int c) {
  if (!m->chance)
    return m->weights[c];
  return c + 1 < m->components ? m->weights[c] * (1 - m->chance[i])
                               : m->chance[i];
}

/* Newton's method on the log of the mass beyond the quantile, which is nearly
 * linear, kept between the components' own quantiles. */

static double point_quantile(const marginals *m, ptrdiff_t i, double z,
                             double near) {
  const double side = z < 0 ? -1 : 1, wanted = mass_above(fabs(z), 0, 1);
  double low = INFINITY, high = -INFINITY, centre = 0, spread = 0, variance = 0;
  for (int c = 0; c < m->components; c++) {
    const ptrdiff_t k = c * m->points + i;
    const double own = m->mean[k] + z * m->deviation[k];
    const double weight = point_weight(m, i, c);
    low = own < low ? own : low;
    high = own > high ? own : high;
    centre += weight * m->mean[k];
    spread += weight * m->deviation[k];
    variance +=
        weight * (m->mean[k] * m->mean[k] + m->deviation[k] * m->deviation[k]);
  }
  double x = centre + z * sqrt(fmax(variance - centre * centre, 0));
  x = fmin(fmax(x, low), high);
  for (int step = 0; step < 60 && high - low > 1e-9 * spread; step++) {
    double mass = 0, density = 0;
    for (int c = 0; c < m->components; c++) {
      const double gap = side * (x - m->mean[c * m->points + i]);
      const double deviation = m->deviation[c * m->points + i];
      mass += point_weight(m, i, c) * mass_above(gap, 0, deviation);
      if (deviation > 0) {
        const double score = gap / deviation;
        density += point_weight(m, i, c) * exp(-score * score / 2) / deviation;
      }
    }
    const double excess = log(mass / wanted);
    *(side * excess > 0 ? &low : &high) = x;
    const double next = x + side * excess * mass * sqrt(2 * M_PI) / density;
    const bool inside = next >= low && next <= high;
    x = inside ? next : (low + high) / 2;
    if (inside && fabs(excess) < near * (1 + z * z * z * z))
      break;
  }
  /* A quantile that falls on a point mass is that point. */
  for (int c = 0; c < m->components; c++)
    if (m->deviation[c * m->points + i] == 0 &&
        fabs(m->mean[c * m->points + i] - x) <= 1e-8 * spread)
      return m->mean[c * m->points + i];
  return x;
}

typedef struct {
  const marginals *mixture;
  double z, near;
  double *out;
} quantile_job;

/* The work at a point grows with the components, so a task takes few. */
enum { QUANTILE_TASK = 16 };

static void quantile_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const quantile_job *job = context;
  const ptrdiff_t points = job->mixture->points;
  for (ptrdiff_t i = index * QUANTILE_TASK;
       i < (index + 1) * QUANTILE_TASK && i < points; i++) {
    job->out[i] = point_quantile(job->mixture, i, -job->z, job->near);
    job->out[points + i] = point_quantile(job->mixture, i, job->z, job->near);
  }
}

void band_limits(const marginals *mixture, double z, double near, double *out) {
  machine_run(quantile_task, &(quantile_job){mixture, z, near, out},
              count_blocks(mixture->points, QUANTILE_TASK),
              200.0 * QUANTILE_TASK * mixture->components);
}

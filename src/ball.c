#include "ball.h"

#include <complex.h>
#include <math.h>

#include <R_ext/Constants.h>

#include "machine.h"

/* The Laplace transform is inverted along a vertical line, with Euler's
 * acceleration of the alternating series (Abate and Whitt). The error is about
 * exp(-damping). */
static const double damping = 20;
enum { EULER = 14, MOST_NODES = 256 };

typedef struct {
  int nodes;
  double certain; /* the distribution function, if there are no nodes */
  double complex node[MOST_NODES], term[MOST_NODES];
} inversion;

static void form_moments(const quadratic_form *f, double *mean,
                         double *deviation) {
  double variance = 0;
  *mean = f->shift;
  for (ptrdiff_t j = 0; j < f->terms; j++) {
    *mean += f->count[j] * f->variance[j] + f->offset[j];
    variance +=
        f->variance[j] * (2 * f->count[j] * f->variance[j] + 4 * f->offset[j]);
  }
  *deviation = sqrt(fmax(variance, 0));
}

static double complex log_transform(const quadratic_form *f, double complex s) {
  double real = 0, angle = 0;
  double complex moved = 0;
  for (ptrdiff_t j = 0; j < f->terms; j++) {
    const double a = 2 * f->variance[j] * creal(s);
    const double b = 2 * f->variance[j] * cimag(s);
    const double excess = a * (2 + a) + b * b;
    real += f->count[j] * log1p(excess);
    angle += f->count[j] * atan(b / (1 + a));
    moved += f->offset[j] / (1 + excess) * (1 + a - b * I);
  }
  return -real / 4 - angle / 2 * I - s * moved;
}

/* After this, the sum of Re(term * g(node)) inverts the transform times g. The
 * origin moves up to the bulk, so that a concentrated form needs few nodes; the
 * lower tail is lighter than a normal's. */
static void invert(const quadratic_form *f, double x, inversion *out) {
  double mean, deviation;
  form_moments(f, &mean, &deviation);
  out->nodes = 0;
  out->certain = x > mean;
  if (x <= fmax(f->shift, mean - 7 * deviation) || x >= mean + 45 * deviation)
    return;
  const double origin = fmax(f->shift, mean - 10 * deviation), y = x - origin;
  const int plain = 20 + (int)(2.5 * y / deviation);
  out->nodes = plain + EULER;
  double share = 1, binomial = pow(2, -EULER);
  for (int k = 0; k < out->nodes; k++) {
    if (k >= plain) {
      share -= binomial;
      binomial *= (double)(EULER - (k - plain)) / (k - plain + 1);
    }
    const double complex s = (damping / 2 + M_PI * k * I) / y;
    out->node[k] = s;
    out->term[k] = share * (k == 0 ? 0.5 : 1) / y *
                   cexp(s * (x - f->shift) + log_transform(f, s));
  }
}

typedef struct {
  const quadratic_form *forms;
  double x;
  double *mass, *density;
} mass_job;

static void mass_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const mass_job *job = context;
  inversion series;
  invert(job->forms + index, job->x, &series);
  job->mass[index] = series.nodes ? 0 : series.certain;
  job->density[index] = 0;
  for (int k = 0; k < series.nodes; k++) {
    job->mass[index] += creal(series.term[k] / series.node[k]);
    job->density[index] += creal(series.term[k]);
  }
}

double ball_quantile(const quadratic_form *forms, int count, double level) {
  double low = 0, high = 0, x = 0;
  for (int c = 0; c < count; c++) {
    double mean, deviation;
    form_moments(forms + c, &mean, &deviation);
    high = fmax(high, mean + 45 * deviation);
    x += forms[c].weight * (mean + (2 * level - 1) * deviation / 2);
  }
  mass_job job = {forms, x, workspace((size_t)count, sizeof(double)),
                  workspace((size_t)count, sizeof(double))};
  for (int step = 0; step < 200 && high - low > 1e-12 * high; step++) {
    machine_run(mass_task, &job, count, 2000 * (double)forms->terms);
    double excess = -level, density = 0;
    for (int c = 0; c < count; c++) {
      excess += forms[c].weight * job.mass[c];
      density += forms[c].weight * job.density[c];
    }
    *(excess < 0 ? &low : &high) = job.x;
    const double next = job.x - excess / density;
    const bool inside = next >= low && next <= high;
    job.x = inside ? next : (low + high) / 2;
    if (inside && fabs(excess) < 1e-6 * fmin(level, 1 - level))
      break;
  }
  return job.x;
}

void ball_slopes(const quadratic_form *form, double x, const double *probe,
                 int probes, double *slope) {
  inversion series;
  invert(form, x, &series);
  for (int i = 0; i < probes; i++) {
    slope[i] = 0;
    for (int k = 0; k < series.nodes; k++)
      slope[i] += creal(series.term[k] / (1 + 2 * probe[i] * series.node[k]));
  }
}

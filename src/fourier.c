#include "fourier.h"

#include <math.h>
#include <string.h>

#include <R_ext/Constants.h>

#include "machine.h"

void fourier_gram(fourier_moments moments, int terms, double *gram) {
  const double *c = moments.cosine, *s = moments.sine;
  for (int j = 0; j < terms; j++)
    for (int i = j; i < terms; i++) {
      const int sum = i / 2 + j / 2 + 2, gap = i / 2 - j / 2;
      const double entry = i % 2 == j % 2 ? c[gap] + (i % 2 ? c[sum] : -c[sum])
                                          : s[sum] + (i % 2 ? -s[gap] : s[gap]);
      gram[(ptrdiff_t)j * terms + i] = gram[(ptrdiff_t)i * terms + j] = entry;
    }
}

enum { QUADS = 4, GROUP = 4 * QUADS };

typedef struct {
  fourier_series series;
  const double *u;
  ptrdiff_t count;
  double *out;
} points_job;

/* Up to GROUP points, with the cosine and sine of 2 pi u. */
typedef struct {
  size_t used;
  quad u[QUADS], c[QUADS], s[QUADS];
} point_group;

INLINE void read_points(const points_job *job, ptrdiff_t first,
                        point_group *g) {
  g->used = job->count - first < GROUP ? (size_t)(job->count - first) : GROUP;
  for (int q = 0; q < QUADS; q++) {
    const ptrdiff_t at = first + 4 * q < job->count ? first + 4 * q : first;
    quad_load(g->u + q, job->u + at, job->count - at);
    for (int i = 0; i < 4; i++) {
      /* Half the angle keeps the library on its fastest path. */
      const double half = M_PI * (g->u[q][i] - rint(g->u[q][i]));
      const double c = cos(half), s = sin(half);
      g->c[q][i] = (c - s) * (c + s);
      g->s[q][i] = 2 * c * s;
    }
  }
}

/* A copy of known length is much the faster. */
INLINE void write_points(const point_group *g, const quad *values,
                         double *out) {
  if (g->used == GROUP)
    memcpy(out, values, GROUP * sizeof(double));
  else
    memcpy(out, values, g->used * sizeof(double));
}

/* Multiplies (real + i imaginary) + (a + i b) by exp(2 pi i u). */
INLINE void turn(const point_group *g, double a, double b, quad *real,
                 quad *imaginary) {
#pragma GCC unroll 4
  for (int q = 0; q < QUADS; q++) {
    const quad x = real[q] + a, y = imaginary[q] + b;
    real[q] = x * g->c[q] - y * g->s[q];
    imaginary[q] = x * g->s[q] + y * g->c[q];
  }
}

INLINE ptrdiff_t count_groups(ptrdiff_t count) {
  return (count + GROUP - 1) / GROUP;
}

/* Horner's rule in exp(2 pi i u), which is stable at any number of terms. A
 * task takes a group of points and a group of series. */
INLINE void values_task_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const points_job *job = context;
  const fourier_series f = job->series;
  const ptrdiff_t point = index % count_groups(job->count) * GROUP;
  const ptrdiff_t first = index / count_groups(job->count) * GROUP;
  point_group g;
  read_points(job, point, &g);
  for (ptrdiff_t k = first; k < first + GROUP && k < f.count; k++) {
    const double *b = f.coefficients + k * f.terms;
    quad real[QUADS] = {{0}}, imaginary[QUADS] = {{0}}, values[QUADS];
    for (ptrdiff_t j = (f.terms + 1) / 2 * 2 - 2; j >= 0; j -= 2)
      turn(&g, j + 1 < f.terms ? b[j + 1] : 0, -b[j], real, imaginary);
#pragma GCC unroll 4
    for (int q = 0; q < QUADS; q++) {
      const quad v = g.u[q] - 0.5;
      values[q] =
          sqrt(2.0) * real[q] + f.trend[0] + v * (f.trend[1] + v * f.trend[2]);
    }
    write_points(&g, values, job->out + k * job->count + point);
  }
}
VECTORISED_TASK(values_task)

void fourier_values(const fourier_series *series, const double *u,
                    ptrdiff_t count, double *out) {
  const double each =
      fmin((double)series->count, GROUP) * (double)series->terms;
  machine_run(values_task, &(points_job){*series, u, count, out},
              count_groups(count) * count_groups(series->count),
              GROUP * (25 + 0.12 * each));
}

INLINE void design_task_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const points_job *job = context;
  point_group g;
  read_points(job, index * GROUP, &g);
  quad real[QUADS] = {{0}}, imaginary[QUADS] = {{0}};
  for (ptrdiff_t j = 0; j < job->series.terms; j++) {
    if (j % 2 == 0)
      turn(&g, j == 0 ? sqrt(2.0) : 0, 0, real, imaginary);
    write_points(&g, j % 2 ? real : imaginary,
                 job->out + j * job->count + index * GROUP);
  }
}
VECTORISED_TASK(design_task)

void fourier_design(int terms, const double *u, ptrdiff_t count, double *out) {
  machine_run(design_task, &(points_job){{.terms = terms}, u, count, out},
              count_groups(count), GROUP * (25.0 + terms));
}

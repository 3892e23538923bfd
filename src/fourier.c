#include "fourier.h"

#include <math.h>

#include <R_ext/Constants.h>

#include "points.h"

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

/* Writes the next `count` waves, rounded up to even, at the points. `last`
 * holds the cosine and sine before them, times the root of 2, and is moved on.
 */
INLINE void next_waves(const point_group *g, int count, point_values last[2],
                       point_values *waves) {
  for (int j = 0; j < count; j += 2)
#pragma GCC unroll 4
    for (int q = 0; q < QUADS; q++) {
      const quad x = last[0].at[q], y = last[1].at[q];
      waves[j + 1].at[q] = last[0].at[q] = x * g->c[q] - y * g->s[q];
      waves[j].at[q] = last[1].at[q] = x * g->s[q] + y * g->c[q];
    }
}

INLINE void before_waves(point_values last[2]) {
  for (int q = 0; q < QUADS; q++) {
    last[0].at[q] = sqrt(2.0) + (quad){0};
    last[1].at[q] = (quad){0};
  }
}

/* A task holds so many waves and series at a time. */
enum { WAVES = 64, SERIES = 64 };

INLINE int waves_left(ptrdiff_t terms, ptrdiff_t first) {
  return terms - first < WAVES ? (int)(terms - first) : WAVES;
}

INLINE ptrdiff_t count_groups(ptrdiff_t count) {
  return (count + GROUP - 1) / GROUP;
}

/* A task takes a group of points and some series. */
INLINE void values_task_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const points_job *job = context;
  const fourier_series f = job->series;
  const ptrdiff_t point = index % count_groups(job->count) * GROUP;
  const ptrdiff_t first = index / count_groups(job->count) * SERIES;
  const int count = f.count - first < SERIES ? (int)(f.count - first) : SERIES;
  point_group g;
  point_values last[2], waves[WAVES], sums[SERIES];
  read_points(job, point, &g);
  before_waves(last);
  for (int k = 0; k < count; k++)
    for (int q = 0; q < QUADS; q++) {
      const quad v = g.u[q] - 0.5;
      sums[k].at[q] = f.trend[0] + v * (f.trend[1] + v * f.trend[2]);
    }
  for (ptrdiff_t j = 0; j < f.terms; j += WAVES) {
    const int size = waves_left(f.terms, j);
    const double *b = f.coefficients + first * f.terms + j;
    next_waves(&g, size, last, waves);
    for (int k = 0; k + 1 < count; k += 2)
      points_combine(waves, size, b + k * f.terms, f.terms, 2, sums + k);
    if (count % 2)
      points_combine(waves, size, b + (count - 1) * f.terms, 0, 1,
                     sums + count - 1);
  }
  for (int k = 0; k < count; k++)
    points_copy(job->out + (first + k) * job->count + point, sums + k, g.used);
}
VECTORISED_TASK(values_task)

void fourier_values(const fourier_series *series, const double *u,
                    ptrdiff_t count, double *out) {
  const double each =
      (fmin((double)series->count, SERIES) + 3) * (double)series->terms;
  machine_run(values_task, &(points_job){*series, u, count, out},
              count_groups(count) * ((series->count + SERIES - 1) / SERIES),
              GROUP * (25 + 0.06 * each));
}

INLINE void design_task_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const points_job *job = context;
  point_group g;
  read_points(job, index * GROUP, &g);
  point_values last[2], waves[WAVES];
  before_waves(last);
  for (ptrdiff_t j = 0; j < job->series.terms; j += WAVES) {
    const int size = waves_left(job->series.terms, j);
    next_waves(&g, size, last, waves);
    for (int k = 0; k < size; k++)
      points_copy(job->out + (j + k) * job->count + index * GROUP, waves + k,
                  g.used);
  }
}
VECTORISED_TASK(design_task)

void fourier_design(int terms, const double *u, ptrdiff_t count, double *out) {
  machine_run(design_task, &(points_job){{.terms = terms}, u, count, out},
              count_groups(count), GROUP * (25.0 + terms));
}

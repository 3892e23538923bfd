#include "fourier.h"

#include <math.h>

#include <R_ext/Constants.h>

#include "points.h"
#include "quad_math.h"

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
  g->used = (size_t)block_size(job->count - first, GROUP);
  for (int q = 0; q < QUADS; q++) {
    const ptrdiff_t at = first + 4 * q < job->count ? first + 4 * q : first;
    quad_load(g->u + q, job->u + at, job->count - at);
    quad_turn(g->u + q, g->c + q, g->s + q);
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

/* A task takes a group of points, and holds so many waves at a time. */
enum { WAVES = 64 };

INLINE void values_task_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const points_job *job = context;
  const fourier_series f = job->series;
  point_group g;
  point_values last[2], waves[WAVES], sum;
  read_points(job, index * GROUP, &g);
  before_waves(last);
  for (int q = 0; q < QUADS; q++) {
    const quad v = g.u[q] - 0.5;
    sum.at[q] = f.trend[0] + v * (f.trend[1] + v * f.trend[2]);
  }
  for (ptrdiff_t j = 0; j < f.terms; j += WAVES) {
    const int size = block_size(f.terms - j, WAVES);
    next_waves(&g, size, last, waves);
    points_combine(waves, size, f.coefficients + j, 0, 1, &sum);
  }
  points_copy(job->out + index * GROUP, &sum, g.used);
}
VECTORISED_TASK(values_task)

void fourier_values(const fourier_series *series, const double *u,
                    ptrdiff_t count, double *out) {
  machine_run(values_task, &(points_job){*series, u, count, out},
              count_blocks(count, GROUP),
              GROUP * (25 + 0.25 * (double)series->terms));
}

INLINE void design_task_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const points_job *job = context;
  point_group g;
  read_points(job, index * GROUP, &g);
  point_values last[2], waves[WAVES];
  before_waves(last);
  for (ptrdiff_t j = 0; j < job->series.terms; j += WAVES) {
    const int size = block_size(job->series.terms - j, WAVES);
    next_waves(&g, size, last, waves);
    for (int k = 0; k < size; k++)
      points_copy(job->out + (j + k) * job->count + index * GROUP, waves + k,
                  g.used);
  }
}
VECTORISED_TASK(design_task)

void fourier_design(int terms, const double *u, ptrdiff_t count, double *out) {
  machine_run(design_task, &(points_job){{.terms = terms}, u, count, out},
              count_blocks(count, GROUP), GROUP * (25.0 + terms));
}

/* Paths of dX = drift(X) dt + sigma(X) dW, in slices of bounded work, so that
 * the caller can take interrupts and replace the table between slices. */
#ifndef SERIESBAYES_SIMULATE_H
#define SERIESBAYES_SIMULATE_H

#include "random.h"
#include "simulate_table.h"

#define SIMULATE_BATCH 128

/* The numbers are shared with R. */
typedef enum {
  SIMULATE_DONE = 0,
  SIMULATE_UNDEFINED = 1, /* the path crossed an END_UNDEFINED */
  SIMULATE_TOO_STIFF = 2, /* one interval took more than `most_inner` steps */
  SIMULATE_OUTSIDE = 3,   /* needs a table that holds `x` and `wanted` */
  SIMULATE_PAUSED = 4
} simulate_status;

typedef struct {
  double interval, most_inner;
  double *out;
  size_t points, written;
  double x, turns; /* on a circle, the position is x + turns * period */
  double wanted;
  double remaining, inner; /* time to go and steps taken in this interval */
  random_stream stream;
  double normal[SIMULATE_BATCH];
  size_t used;
} simulate_path;

/* Sets a path, whose `interval`, `most_inner` and `points` are given, at its
 * first point. `out` takes `points` values, `interval` apart in time. */
void simulate_begin(simulate_path *path, double start, random_stream stream,
                    double *out);

/* The next normals; the caller adds those that it takes to `used`. */
static inline const double *simulate_normals(simulate_path *path) {
  if (path->used == SIMULATE_BATCH) {
    random_normals(&path->stream, SIMULATE_BATCH, path->normal);
    path->used = 0;
  }
  return path->normal + path->used;
}

/* The share of an interval that is put down to rounding of the steps. */
#define CLOCK_SLACK 1e-13

/* Counts a step that leaves this time `remaining`. If it ends the interval, the
 * value last written stands. */
static inline simulate_status simulate_tick(simulate_path *path,
                                            double *remaining) {
  if (*remaining > CLOCK_SLACK * path->interval)
    return ++path->inner > path->most_inner ? SIMULATE_TOO_STIFF
                                            : SIMULATE_PAUSED;
  *remaining = path->interval;
  path->inner = 0;
  return ++path->written == path->points ? SIMULATE_DONE : SIMULATE_PAUSED;
}

/* Takes at most *budget steps and subtracts their number from it. */
simulate_status simulate_advance(simulate_path *path,
                                 const diffusion_table *table, int *budget);

#endif

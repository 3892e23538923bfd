/* Observed paths, read in place, and the passes that summarise them. */
#ifndef SERIESBAYES_PATHS_H
#define SERIESBAYES_PATHS_H

#include <math.h>

#include "cells.h"

/* Consecutive observations with no gap among them. */
typedef struct {
  const double *x;
  const double *time; /* NULL if the steps are equal */
  ptrdiff_t length;
  ptrdiff_t before; /* the points in earlier runs */
} run;

typedef struct {
  const run *runs;
  ptrdiff_t count, points;
  double step;      /* time per step, or per unit of `time` if that is given */
  double period;    /* moves are taken the short way round; 0 if not */
  double frequency; /* 1 / period, or 0 */
} path_set;

INLINE double path_move(const path_set *paths, double from, double to) {
  const double move = to - from;
  return move - paths->period * rint(move * paths->frequency);
}

INLINE double path_time(const path_set *paths, const run *piece, ptrdiff_t i,
                        ptrdiff_t lag) {
  return paths->step *
         (piece->time ? piece->time[i + lag] - piece->time[i] : (double)lag);
}

/* The cost of one part, for machine_run(). */
double path_cost(const path_set *paths, double per_point);

typedef struct {
  const path_set *paths;
  ptrdiff_t next, first, end, reach;
} path_cursor;

/* Walks over the points of one part that have `reach` more after them. Each
 * piece holds `length` such points and may be read `reach` further. */
path_cursor path_walk(const path_set *paths, ptrdiff_t part, ptrdiff_t reach);
bool path_next(path_cursor *cursor, run *piece);

/* How many leading values are plainly within the limits: whole blocks only, so
 * a few more may be. */
ptrdiff_t paths_within(const double *x, ptrdiff_t length, double lower,
                       double upper);

typedef struct {
  double lowest, highest;   /* values */
  double longest_move;      /* as the values stand */
  double longest_wrapped;   /* the short way round */
  double shortest, longest; /* time steps */
  double duration, squared_steps, log_steps;
  bool gaps; /* some value is not finite, which voids the rest */
} path_extent;

path_extent paths_extent(const path_set *paths);

/* A move is ordinary if it is within `limit` of `centre`. Both hold for a step
 * of length `step`, and grow with a longer one as a diffusion's would. */
typedef struct {
  double centre, limit, step;
} ordinary_moves;

typedef struct {
  double lowest, highest; /* of the ends of ordinary moves that are not zero */
  double
      spikes; /* points whose two moves are not ordinary, while their sum is */
} path_outliers;

path_outliers paths_outliers(const path_set *paths, ordinary_moves ordinary);

/* Adds (dt, dx, dx^2 / dt, 1) of every step at its starting point. */
void paths_deposit(const path_set *paths, const cell_table *table);

#endif

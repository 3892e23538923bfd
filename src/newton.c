/* Limited-memory BFGS that starts from the Fisher information, with Armijo's
 * backtracking. Coordinates are in units of the prior's standard deviations. */
#include "newton.h"

#include <string.h>

#include <R_ext/Lapack.h>

#include "vectors.h"

enum { MOST_STEPS = 12, MOST_BACKTRACKS = 10, SPARE_VECTORS = 6 };
static const double backtrack = 0.3, sufficient_rise = 0.1;

void newton_allocate(newton_room *room, int terms) {
  const size_t n = (size_t)terms;
  room->model = (series_model){.head = terms, .size = terms};
  room->head = posterior_allocate(&room->model, NULL, 1);
  room->vectors =
      workspace(n * (2 * MOST_STEPS + SPARE_VECTORS), sizeof(double));
}

static bool factorise(newton_room *room, const laplace_point *point) {
  room->model.gram = point->information;
  room->model.fixed = point->variance;
  room->model.shift = point->gradient;
  return posterior_heads(&room->head, &(component){0}, 1);
}

/* The two-loop recursion over the `pairs` steps and changes of slope so far. */
static void find_direction(const newton_room *room, const double *history,
                           int pairs, double *direction) {
  const int n = room->model.head, one = 1;
  double share[MOST_STEPS] = {0}, curvature[MOST_STEPS] = {0};
  int status;
  for (int k = pairs - 1; k >= 0; k--) {
    const double *step = history + 2 * k * n, *change = step + n;
    curvature[k] = inner_product(n, step, change);
    share[k] = inner_product(n, step, direction) / curvature[k];
    add_multiple(n, -share[k], change, direction);
  }
  F77_CALL(dpotrs)
  ("U", &n, &one, room->head.factors.entries, &n, direction, &n, &status FCONE);
  for (int k = 0; k < pairs; k++) {
    const double *step = history + 2 * k * n, *change = step + n;
    const double rest =
        share[k] - inner_product(n, change, direction) / curvature[k];
    add_multiple(n, rest, step, direction);
  }
}

/* Sets the terms with no variance to zero, and says whether any was not. */
static bool standardise(int n, const double *deviation, double *x, double *z) {
  bool moved = false;
  for (int i = 0; i < n; i++) {
    z[i] = deviation[i] > 0 ? x[i] / deviation[i] : 0;
    if (deviation[i] == 0 && x[i] != 0) {
      x[i] = 0;
      moved = true;
    }
  }
  return moved;
}

newton_status newton_ascend(newton_room *room, const likelihood *model,
                            double decrement, laplace_point *point) {
  const int n = model->terms;
  const size_t bytes = (size_t)n * sizeof(double);
  double *z = room->vectors, *slope = z + n, *direction = slope + n;
  double *next_z = direction + n, *next_x = next_z + n, *gradient = next_x + n;
  double *history = gradient + n;
  if (!factorise(room, point))
    return NEWTON_FAILED;
  const double *deviation = room->head.deviations;
  if (standardise(n, deviation, point->x, z) &&
      !model->score(model->context, point->x, &point->log_likelihood,
                    point->gradient))
    return NEWTON_FAILED;

  for (int step = 0, pairs = 0; step < MOST_STEPS; step++) {
    for (int i = 0; i < n; i++)
      direction[i] = slope[i] = deviation[i] * point->gradient[i] - z[i];
    find_direction(room, history, pairs, direction);
    const double rise = inner_product(n, direction, slope);
    if (!(rise > decrement))
      return NEWTON_STOPPED;
    const double before = point->log_likelihood - inner_product(n, z, z) / 2;
    double length = 1, value = 0;
    for (int i = 0; i < n; i++)
      next_x[i] = direction[i] * deviation[i];
    length /= fmax(model->change(model->context, next_x), 1);
    int tries = 0;
    for (; tries < MOST_BACKTRACKS; tries++, length *= backtrack) {
      for (int i = 0; i < n; i++) {
        next_z[i] = z[i] + length * direction[i];
        next_x[i] = next_z[i] * deviation[i];
      }
      if (model->score(model->context, next_x, &value, gradient) &&
          value - inner_product(n, next_z, next_z) / 2 >
              before + sufficient_rise * length * rise)
        break;
    }
    if (tries == MOST_BACKTRACKS)
      return NEWTON_STOPPED;
    double *moved = history + 2 * pairs * n, *change = moved + n;
    for (int i = 0; i < n; i++) {
      moved[i] = next_z[i] - z[i];
      change[i] = slope[i] - (deviation[i] * gradient[i] - next_z[i]);
    }
    pairs += inner_product(n, moved, change) > 0;
    memcpy(z, next_z, bytes);
    memcpy(point->x, next_x, bytes);
    memcpy(point->gradient, gradient, bytes);
    point->log_likelihood = value;
  }
  return NEWTON_RISING;
}

double newton_evidence(newton_room *room, const laplace_point *point) {
  const ptrdiff_t n = room->model.head;
  if (!factorise(room, point))
    return -INFINITY;
  double value = point->log_likelihood;
  for (ptrdiff_t i = 0; i < n; i++)
    if (point->variance[i] > 0)
      value -= point->x[i] * point->x[i] / point->variance[i] / 2 +
               log(room->head.factors.entries[i * (n + 1)]);
  return value;
}

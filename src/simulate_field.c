#include "simulate_field.h"

/* The four nodes around a position along an axis, and Lagrange's weights. */
INLINE void stencil(const simulate_grid *grid, int axis, double x, int node[4],
                    double weight[4]) {
  const int nodes = grid->shape.cells[axis];
  double place = (x - grid->origin[axis]) / grid->spacing[axis];
  if (grid->shape.periodic[axis])
    place -= nodes * floor(place / nodes);
  else
    place = place > nodes - 2.001 ? nodes - 2.001 : place;
  place =
      place > !grid->shape.periodic[axis] ? place : !grid->shape.periodic[axis];
  const int below = (int)place;
  const double t = place - below;
  for (int k = 0; k < 4; k++)
    node[k] = lattice_wrap(below - 1 + k, nodes);
  weight[0] = -t * (t - 1) * (t - 2) * (1.0 / 6);
  weight[1] = (t + 1) * (t - 1) * (t - 2) / 2;
  weight[2] = -(t + 1) * t * (t - 2) / 2;
  weight[3] = (t + 1) * t * (t - 1) * (1.0 / 6);
}

/* Returns the time step there. */
INLINE double interpolate(const simulate_grid *grid, const double x[AXES],
                          quad *value) {
  int node[AXES][4];
  double weight[AXES][4];
  for (int axis = 0; axis < AXES; axis++)
    stencil(grid, axis, x[axis], node[axis], weight[axis]);
  *value = (quad){0};
  for (int k = 0; k < 4; k++) {
    const quad *line = grid->values + node[1][k] * grid->shape.cells[0];
    *value +=
        weight[1][k] *
        (weight[0][0] * line[node[0][0]] + weight[0][1] * line[node[0][1]] +
         weight[0][2] * line[node[0][2]] + weight[0][3] * line[node[0][3]]);
  }
  return grid->step[node[1][1] * grid->shape.cells[0] + node[0][1]];
}

/* Heun's scheme, which has weak order 2 if the scales are constant. Returns the
 * time taken. */
INLINE double take_step(const simulate_grid *grid, double x[AXES],
                        double longest, const double normal[AXES]) {
  quad here, there;
  const double step = fmin(interpolate(grid, x, &here), longest);
  const double root_step = sqrt(step);
  for (int axis = 0; axis < AXES; axis++)
    x[axis] += here[axis] * step + here[AXES + axis] * root_step *
                                       (grid->root[axis] * normal[0] +
                                        grid->root[AXES + axis] * normal[1]);
  interpolate(grid, x, &there);
  for (int axis = 0; axis < AXES; axis++)
    x[axis] += (there[axis] - here[axis]) * step / 2;
  return step;
}

/* Reflects at walls, and otherwise says whether the table still answers. */
INLINE bool keep_inside(const simulate_grid *grid, double x[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    const double *limits = grid->limits + 2 * axis;
    if (grid->shape.periodic[axis] ||
        (x[axis] >= limits[0] && x[axis] <= limits[1]))
      continue;
    if (!grid->walls)
      return false;
    const double width = limits[1] - limits[0];
    x[axis] = limits[0] + fabs(remainder(x[axis] - limits[0], 2 * width));
  }
  return true;
}

INLINE void advance_body(field_path *path, const simulate_grid *grid,
                         int *budget, simulate_status *status) {
  simulate_path *clock = &path->clock;
  for (; *budget > 0 && *status == SIMULATE_PAUSED; --*budget) {
    if (!keep_inside(grid, path->x)) {
      *status = SIMULATE_OUTSIDE;
      return;
    }
    double x[AXES] = {path->x[0], path->x[1]};
    const double step =
        take_step(grid, x, clock->remaining, simulate_normals(clock));
    clock->used += AXES;
    if (!isfinite(x[0] + x[1])) {
      *status = SIMULATE_UNDEFINED;
      return;
    }
    keep_inside(grid, x);
    for (size_t axis = 0; axis < AXES; axis++)
      clock->out[clock->written + axis * path->column] = path->x[axis] =
          x[axis];
    clock->remaining -= step;
    *status = simulate_tick(clock, &clock->remaining);
  }
}
VECTORISED(advance,
           (field_path * path, const simulate_grid *grid, int *budget,
            simulate_status *status),
           (path, grid, budget, status))

simulate_status simulate_field(field_path *path, const simulate_grid *grid,
                               int *budget) {
  simulate_status status = SIMULATE_PAUSED;
  advance(path, grid, budget, &status);
  return status;
}

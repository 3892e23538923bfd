/* Paths of a diffusion on two axes, in slices of bounded work as in simulate.h.
 * The noise is diag(scales(X)) root dW. */
#ifndef SERIESBAYES_SIMULATE_FIELD_H
#define SERIESBAYES_SIMULATE_FIELD_H

#include "lattice.h"
#include "simulate.h"

/* At each node of an even grid: the drift's two components and the two scales,
 * which cubics interpolate, and the longest accurate time step. */
typedef struct {
  lattice_shape shape;
  const double *origin, *spacing, *root, *step;
  const quad *values;
  /* Along an axis that is not periodic, the lower and upper limit of what the
   * table answers for. They reflect if they are `walls`. */
  const double *limits;
  bool walls;
} simulate_grid;

typedef struct {
  simulate_path clock; /* its `out` takes the first coordinate */
  double x[AXES];
  size_t column; /* the distance in `out` to the second coordinate */
} field_path;

simulate_status simulate_field(field_path *path, const simulate_grid *grid,
                               int *budget);

#endif

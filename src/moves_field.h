/* The passes over paths of two coordinates. Each takes a path_set for each
 * axis, and the two have the same runs. */
#ifndef SERIESBAYES_MOVES_FIELD_H
#define SERIESBAYES_MOVES_FIELD_H

#include "lattice.h"
#include "moves.h"

/* What lies beyond an axis that is not periodic counts in its last cell. */
typedef struct {
  lattice_shape shape;
  double origin[AXES], width[AXES];
} field_grid;

enum { STEP_SUMS = 7, FIELD_TRIPLE_SUMS = 11 };

/* Adds 1, dt, dx, dy, dx^2 / dt, dx dy / dt and dy^2 / dt of every step to the
 * cell of its start, unless its move is beyond `limit` times the root of dt. */
void field_steps(const path_set paths[AXES], const field_grid *grid,
                 const double limit[AXES], double *sums);

/* For the move a into each of the plan's points and the move b out of it, adds
 * 1, and for each axis a, b, ab, a^2 and b^2, to the point's cell, and (ab)^2
 * to `fourth`. The plans' cells are not used. */
void field_triples(const path_set paths[AXES], const field_grid *grid,
                   const triple_plan plan[AXES], double *sums,
                   double fourth[AXES]);

typedef struct {
  field_grid grid;
  ptrdiff_t lag;
  double rounding[AXES], shortest; /* as in a move_plan */
  int classes;
} field_plan;

/* The moves of one class of durations, as counts.h wants them but unsorted, and
 * the number of starts in each cell. */
typedef struct {
  int group[AXES];
  move_table table;
  double *observed, pairs, duration;
} field_class;

/* Fills each class, given its `group`. Main thread only. */
void field_count(const path_set paths[AXES], const field_plan *plan,
                 field_class *classes);

#endif

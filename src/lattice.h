/* A lattice of one or two axes, and the jumps between its cells. */
#ifndef SERIESBAYES_LATTICE_H
#define SERIESBAYES_LATTICE_H

#include "machine.h"

enum { AXES = 2, MOST_WAYS = 3 };

/* Cells are numbered along the first axis; with one axis the second has one
 * cell. A chain jumps up or down each of its ways: along the first axis, along
 * the second, and along the diagonal (1, slant), which correlates the two.
 * Jump 2 * way goes up and the next one down, and an array of rates holds all
 * cells' values for one jump after another. */
typedef struct {
  int axes, cells[AXES], slant;
  bool periodic[AXES];
} lattice_shape;

INLINE lattice_shape lattice_line(int cells, bool periodic) {
  return (lattice_shape){1, {cells, 1}, 0, {periodic, false}};
}

INLINE int lattice_size(const lattice_shape *shape) {
  return shape->cells[0] * shape->cells[1];
}

INLINE int lattice_ways(const lattice_shape *shape) {
  return 2 * shape->axes - 1;
}

/* How many cells along an axis the jump up a way goes. */
INLINE int lattice_step(const lattice_shape *shape, int way, int axis) {
  return way < AXES ? way == axis : axis == 0 ? 1 : shape->slant;
}

INLINE int lattice_wrap(int place, int cells) {
  if (place >= 0 && place < cells)
    return place;
  const int rest = place % cells;
  return rest < 0 ? rest + cells : rest;
}

/* The place's mirror image, if it lies beyond an end. */
INLINE int lattice_mirror(int place, int cells) {
  const int folded = lattice_wrap(place, 2 * cells);
  return folded < cells ? folded : 2 * cells - 1 - folded;
}

/* The place on an axis that stands for one that may lie beyond it. */
INLINE int lattice_fold(const lattice_shape *shape, int axis, int place) {
  if (place >= 0 && place < shape->cells[axis])
    return place;
  return shape->periodic[axis] ? lattice_wrap(place, shape->cells[axis])
                               : lattice_mirror(place, shape->cells[axis]);
}

/* The cell at two places, each taken round its axis. */
INLINE int lattice_cell(const lattice_shape *shape, int first, int second) {
  return lattice_wrap(first, shape->cells[0]) +
         shape->cells[0] * lattice_wrap(second, shape->cells[1]);
}

/* The cell in which a jump ends, or -1 if that is beyond a wall. */
INLINE int lattice_neighbour(const lattice_shape *shape, int cell, int jump) {
  int place[AXES] = {cell % shape->cells[0], cell / shape->cells[0]};
  for (int axis = 0; axis < AXES; axis++) {
    place[axis] += (jump % 2 ? -1 : 1) * lattice_step(shape, jump / 2, axis);
    if (!shape->periodic[axis] &&
        (place[axis] < 0 || place[axis] >= shape->cells[axis]))
      return -1;
  }
  return lattice_cell(shape, place[0], place[1]);
}

#endif

/* Counts of the moves between cells, and sums over consecutive moves. */
#ifndef SERIESBAYES_MOVES_H
#define SERIESBAYES_MOVES_H

#include "paths.h"

/* The moves whose duration falls in one class. Its cells are 2^coarsen of the
 * plan's. Moves of up to `reach` of them are counted, and longer ones listed.
 */
typedef struct {
  int coarsen;
  int64_t reach;
  uint32_t *counts; /* (2 reach + 1) x cells */
  ptrdiff_t long_moves;
  int64_t *listed; /* the starting cell and the move of each */
  double pairs, duration;
} move_class;

typedef struct {
  ptrdiff_t lag;
  int64_t cells; /* a power of two; starting cells wrap around */
  double origin, width;
  double rounding; /* values are spread evenly over an interval this long */
  /* Class k holds durations from shortest 2^(k/2) to shortest 2^((k+1)/2). */
  double shortest;
  int classes;
  bool follow; /* add up wrapped steps, so that a move keeps its whole turns */
} move_plan;

/* Fills each class, given its `coarsen` and `reach`. */
void moves_count(const path_set *paths, const move_plan *plan,
                 move_class *classes);

/* Counts of moves from cells 0, 1, ... */
typedef struct {
  ptrdiff_t entries;
  double *from, *move, *count;
} move_table;

/* Sorts the entries by their start and adds up those that are alike, in place.
 */
void moves_collect(move_table *table);

enum { TRIPLE_SUMS = 8 };

typedef struct {
  ptrdiff_t lag, stride;
  int64_t cells;
  double origin, width;
  double centre, limit; /* moves further than `limit` from `centre` are left */
} triple_plan;

/* For a move a into a point and the move b out of it, adds 1, the point's
 * position in cells, a, b, ab, a^2, b^2 and (ab)^2 to the point's cell. */
void moves_triples(const path_set *paths, const triple_plan *plan,
                   double *sums);

#endif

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

/* A triple starts at every `stride`th point. Of their batches of TRIPLE_BATCH,
 * one in `thinning` is taken, so that most of a long path is not read. */
enum { TRIPLE_BATCH = 256 };

typedef struct {
  ptrdiff_t lag, stride, thinning;
  int64_t cells;
  double origin, width;
  double centre, limit; /* moves further than `limit` from `centre` are left */
} triple_plan;

typedef struct {
  ptrdiff_t at,
      left; /* the point in its piece; the triples left in its batch */
} triple_cursor;

INLINE triple_cursor triple_walk(const triple_plan *plan, const run *piece) {
  const ptrdiff_t cycle = TRIPLE_BATCH * plan->thinning;
  ptrdiff_t first = (piece->before + plan->stride - 1) / plan->stride;
  if (first % cycle >= TRIPLE_BATCH)
    first += cycle - first % cycle;
  return (triple_cursor){first * plan->stride - piece->before,
                         TRIPLE_BATCH - first % cycle};
}

/* Asks for the point that stands as `x` does in the next batch. */
INLINE void triple_fetch(const triple_plan *plan, const double *x) {
  fetch_later(x, TRIPLE_BATCH * plan->thinning * plan->stride);
}

INLINE void triple_next(const triple_plan *plan, triple_cursor *cursor) {
  cursor->at += plan->stride;
  if (--cursor->left == 0) {
    cursor->at += TRIPLE_BATCH * (plan->thinning - 1) * plan->stride;
    cursor->left = TRIPLE_BATCH;
  }
}

/* For a move a into a point and the move b out of it, adds 1, the point's
 * position in cells, a, b, ab, a^2, b^2 and (ab)^2 to the point's cell. */
void moves_triples(const path_set *paths, const triple_plan *plan,
                   double *sums);

#endif

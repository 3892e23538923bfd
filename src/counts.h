/* The probability of counted moves under the law of law.h. Each observation is
 * wild with a given probability, and then lies anywhere on the lattice. */
#ifndef SERIESBAYES_COUNTS_H
#define SERIESBAYES_COUNTS_H

#include "law.h"

/* Sums over windows are kept by part, so as not to depend on the threads. */
enum { COUNT_PARTS = 4 };

/* `from` is the first cell of a group of starts, in rising order. On one axis
 * `move` counts cells; on two it is the cell in which the move ends. */
typedef struct {
  ptrdiff_t entries;
  const double *from, *move, *count;
  const double *block; /* of each entry, from 1; or NULL */
} counted_moves;

typedef struct {
  counted_moves moves;
  ptrdiff_t *first;      /* each cell's first entry */
  double *starts, total; /* the moves `from` each cell, and in all */
  double wild;
} count_table;

/* Main thread only. */
count_table counts_index(counted_moves moves, int cells, double wild);

/* The cell at which a lane's entries start, or -1 if it is beyond the lattice.
 */
INLINE int counts_start(const law_window *window, const lattice_shape *shape,
                        int lane) {
  const int column = law_start(window, lane, 0);
  const int line = law_start(window, lane, 1);
  return column < shape->cells[0] && line < shape->cells[1]
             ? lattice_cell(shape, column, line)
             : -1;
}

/* The places at which the move of an entry ends. */
INLINE void counts_end(const count_table *table, const lattice_shape *shape,
                       ptrdiff_t entry, int end[AXES]) {
  const int move = (int)table->moves.move[entry];
  end[0] = shape->axes > 1 ? move % shape->cells[0]
                           : (int)table->moves.from[entry] + move;
  end[1] = shape->axes > 1 ? move / shape->cells[0] : 0;
}

/* The probability of a move is `kept` times the chain's, plus `wild_end`, plus
 * `wild_start` times the number of starts in the cell where it ends. */
typedef struct {
  double kept, wild_end, wild_start;
} wild_mixture;

wild_mixture counts_mixture(const count_table *table,
                            const observed_chain *chain, int cell);

INLINE double counts_wild(const observed_chain *chain, wild_mixture mixture,
                          const int end[AXES]) {
  return mixture.wild_end +
         mixture.wild_start *
             chain->observed[lattice_cell(&chain->shape, end[0], end[1])];
}

typedef struct {
  double log_likelihood;
  double outliers; /* the moves that the chain does not explain */
} count_sums;

/* After law_forward(): adds to the sums for one block's moves from the window's
 * starts, and leaves the log likelihood's slope in each probability as the
 * `weight` of the work. False if there are no such moves. */
bool counts_score(const count_table *table, const observed_chain *chain,
                  const law_window *window, const law_work *work, int block,
                  count_sums *sums);

#endif

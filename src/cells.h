/* Sums of weighted points, kept in a form that integrates any smooth function.
 *
 * Each point adds the first powers of its offset from its cell's centre. The
 * powers of a cell are then turned into weights on Chebyshev nodes, such that
 * the sum of a polynomial over the points equals its sum over the nodes. */
#ifndef SERIESBAYES_CELLS_H
#define SERIESBAYES_CELLS_H

#include <stdint.h>

#include "machine.h"

enum { CELL_NODES = 8, CELL_BLOCK = 256, CELL_WEIGHTS = 4 };

typedef struct {
  int64_t cells; /* a power of two; positions wrap around */
  double origin, width;
  quad *sums; /* cells x CELL_NODES: four weights at once */
} cell_table;

/* How many of `left` points the next block holds. */
INLINE int cell_block(ptrdiff_t left) {
  return left < CELL_BLOCK ? (int)left : CELL_BLOCK;
}

void cells_add(const cell_table *table, int count, const double *position,
               const quad *weight);
/* Turns the power sums into weights on the nodes, in place. */
void cells_to_nodes(const cell_table *table);
/* Where a node lies in its cell, between 0 and 1. */
double cell_node(int node);

#endif

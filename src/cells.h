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
  /* Each point is taken at the centre of its part of a cell, one of CELL_NODES
   * equal ones, which is several times faster. */
  bool centred;
} cell_table;

/* For a block of points: each one's cell, plus a large multiple of any table's
 * size that keeps it positive, and its offset from the cell's centre unless
 * that is NULL. */
INLINE void cell_locate(double origin, double width, int count, const double *x,
                        int64_t *cell, double *offset) {
  const double scale = 1 / width;
  for (int i = 0; i < count; i += 4) {
    quad place;
    quad_load(&place, x + i, count - i);
    place = (place - origin) * scale;
    const quad nearest = place + ROUND_OFF;
    const quad_bits below =
        (quad_bits)nearest + (quad_bits)(nearest - ROUND_OFF > place);
    *(quad_bits *)(cell + i) = below;
    if (offset)
      *(quad *)(offset + i) = place - ((quad)below - ROUND_OFF) - 0.5;
  }
}

/* Adds up to CELL_BLOCK points. */
void cells_add(const cell_table *table, int count, const double *position,
               const quad *weight);
/* Adds `points` points in machine_parts(), each of which `add_part` puts in a
 * table of its own. Main thread only. */
typedef void (*cell_source)(const void *context, ptrdiff_t part,
                            const cell_table *table);
void cells_fill(const cell_table *table, cell_source add_part,
                const void *context, ptrdiff_t points);

/* Points with up to CELL_WEIGHTS weights; a stride of 0 repeats a weight. */
typedef struct {
  ptrdiff_t count;
  int weights;
  const double *position, *weight[CELL_WEIGHTS];
  ptrdiff_t stride[CELL_WEIGHTS];
} cell_points;

void cells_deposit(const cell_points *points, const cell_table *table);

/* Turns the power sums into weights on the nodes, in place. */
void cells_to_nodes(const cell_table *table);
/* Where a node lies in its cell, between 0 and 1. */
double cell_node(int node);

#endif

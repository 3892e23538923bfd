/* Weighted points to weighted nodes, and weighted counts. */
#include "r_glue.h"
#include "r_routines.h"

cell_table read_cells(SEXP grid) {
  const int64_t cells = (int64_t)list_number(grid, "cells");
  return (cell_table){cells, list_number(grid, "origin"),
                      list_number(grid, "width"),
                      workspace((size_t)cells * CELL_NODES, sizeof(quad)),
                      Rf_asLogical(list_element(grid, "centred")) == TRUE};
}

SEXP node_weights(const cell_table *table) {
  const int nodes = (int)table->cells * CELL_NODES;
  cells_to_nodes(table);
  SEXP out = zero_matrix(nodes, CELL_WEIGHTS);
  double *weight = REAL(out);
  for (int k = 0; k < CELL_WEIGHTS; k++)
    for (int i = 0; i < nodes; i++)
      *weight++ = table->sums[i][k];
  return out;
}

SEXP r_cell_nodes(void) {
  SEXP out = Rf_allocVector(REALSXP, CELL_NODES);
  for (int r = 0; r < CELL_NODES; r++)
    REAL(out)[r] = cell_node(r);
  return out;
}

/* `weights` is a list of up to four vectors, each as long as `positions` or of
 * length one. */
SEXP r_point_nodes(SEXP positions, SEXP weights, SEXP grid) {
  const cell_table table = read_cells(grid);
  cell_points points = {XLENGTH(positions), LENGTH(weights),
                        .position = REAL_RO(positions)};
  for (int k = 0; k < points.weights; k++) {
    points.weight[k] = REAL_RO(VECTOR_ELT(weights, k));
    points.stride[k] = XLENGTH(VECTOR_ELT(weights, k)) > 1;
  }
  cells_deposit(&points, &table);
  return node_weights(&table);
}

/* The total weight at each index from 0 to size - 1; others are ignored. */
SEXP r_tally(SEXP indices, SEXP weights, SEXP size) {
  const double *index = REAL_RO(indices), *weight = REAL_RO(weights);
  const int length = Rf_asInteger(size);
  SEXP out = zero_matrix(length, 1);
  double *total = REAL(out);
  for (R_xlen_t i = 0; i < XLENGTH(indices); i++)
    if (index[i] >= 0 && index[i] < length)
      total[(R_xlen_t)index[i]] += weight[i];
  return out;
}

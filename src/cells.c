#include "cells.h"

#include <math.h>
#include <string.h>

#include <R_ext/Constants.h>

INLINE void add_points_body(const cell_table *table, int count,
                            const double *position, const quad *weight) {
  double offset[CELL_BLOCK];
  int64_t cell[CELL_BLOCK];
  quad *const sums = table->sums;
  if (table->centred) {
    const int64_t mask = table->cells * CELL_NODES - 1;
    cell_locate(table->origin, table->width / CELL_NODES, count, position, cell,
                NULL);
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
      fetch_ahead(position + i);
      sums[cell[i] & mask] += weight[i];
    }
    return;
  }
  const int64_t mask = table->cells - 1;
  cell_locate(table->origin, table->width, count, position, cell, offset);
  for (int i = 0; i < count; i++) {
    fetch_ahead(position + i);
    const quad u = {offset[i], offset[i], offset[i], offset[i]};
    const quad u2 = u * u, u4 = u2 * u2;
    quad *sum = sums + (cell[i] & mask) * CELL_NODES;
    const quad w0 = weight[i], w1 = w0 * u, w2 = w0 * u2, w3 = w1 * u2;
    sum[0] += w0;
    sum[1] += w1;
    sum[2] += w2;
    sum[3] += w3;
    sum[4] += w0 * u4;
    sum[5] += w1 * u4;
    sum[6] += w2 * u4;
    sum[7] += w3 * u4;
  }
}
VECTORISED(add_points,
           (const cell_table *table, int count, const double *position,
            const quad *weight),
           (table, count, position, weight))

void cells_add(const cell_table *table, int count, const double *position,
               const quad *weight) {
  add_points(table, count, position, weight);
}

typedef struct {
  cell_source add_part;
  const void *context;
  const cell_table *tables;
} fill_job;

static void fill_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const fill_job *job = context;
  job->add_part(job->context, index, job->tables + index);
}

void cells_fill(const cell_table *table, cell_source add_part,
                const void *context, ptrdiff_t points) {
  const int parts = machine_parts(points);
  const size_t size = (size_t)table->cells * CELL_NODES;
  cell_table tables[MOST_PARTS];
  for (int part = 0; part < parts; part++) {
    tables[part] = *table;
    if (part > 0)
      tables[part].sums = workspace(size, sizeof(quad));
  }
  machine_run(fill_task, &(fill_job){add_part, context, tables}, parts,
              6 * (double)points / parts);
  for (int part = 1; part < parts; part++)
    for (size_t i = 0; i < size; i++)
      table->sums[i] += tables[part].sums[i];
}

static void deposit_part(const void *context, ptrdiff_t part,
                         const cell_table *table) {
  const cell_points *p = context;
  const ptrdiff_t parts = machine_parts(p->count);
  const ptrdiff_t end = p->count * (part + 1) / parts;
  quad block[CELL_BLOCK] = {{0}};
  for (ptrdiff_t first = p->count * part / parts; first < end;
       first += CELL_BLOCK) {
    const int count = block_size(end - first, CELL_BLOCK);
    for (int k = 0; k < p->weights; k++)
      for (int i = 0; i < count; i++)
        block[i][k] = p->weight[k][(first + i) * p->stride[k]];
    cells_add(table, count, p->position + first, block);
  }
}

void cells_deposit(const cell_points *points, const cell_table *table) {
  cells_fill(table, deposit_part, points, points->count);
}

double cell_node(int node) {
  return 0.5 - 0.5 * cos(M_PI * (node + 0.5) / CELL_NODES);
}

/* The coefficients of each node's Lagrange polynomial in the offset. */
static void lagrange_polynomials(double out[CELL_NODES][CELL_NODES]) {
  double offset[CELL_NODES];
  for (int r = 0; r < CELL_NODES; r++)
    offset[r] = cell_node(r) - 0.5;
  for (int r = 0; r < CELL_NODES; r++) {
    for (int j = 0; j < CELL_NODES; j++)
      out[r][j] = j == 0;
    for (int other = 0; other < CELL_NODES; other++)
      for (int j = CELL_NODES - 1; j >= 0 && other != r; j--)
        out[r][j] = ((j ? out[r][j - 1] : 0) - offset[other] * out[r][j]) /
                    (offset[r] - offset[other]);
  }
}

/* Replaces each polynomial by its values at the centres of a cell's parts. */
static void at_centres(double polynomials[CELL_NODES][CELL_NODES]) {
  for (int r = 0; r < CELL_NODES; r++) {
    double values[CELL_NODES] = {0};
    for (int part = 0; part < CELL_NODES; part++)
      for (int j = CELL_NODES - 1; j >= 0; j--)
        values[part] = values[part] * ((part + 0.5) / CELL_NODES - 0.5) +
                       polynomials[r][j];
    memcpy(polynomials[r], values, sizeof values);
  }
}

INLINE void to_nodes_body(const cell_table *table) {
  double lagrange[CELL_NODES][CELL_NODES];
  lagrange_polynomials(lagrange);
  if (table->centred)
    at_centres(lagrange);
  for (int64_t cell = 0; cell < table->cells; cell++) {
    quad *sum = table->sums + cell * CELL_NODES;
    quad node[CELL_NODES] = {{0}};
    for (int j = 0; j < CELL_NODES; j++)
#pragma GCC unroll 8
      for (int r = 0; r < CELL_NODES; r++)
        node[r] += lagrange[r][j] * sum[j];
    for (int r = 0; r < CELL_NODES; r++)
      sum[r] = node[r];
  }
}
VECTORISED(to_nodes, (const cell_table *table), (table))

void cells_to_nodes(const cell_table *table) { to_nodes(table); }

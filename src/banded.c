#include "banded.h"

#include <stdlib.h>

#include <R_ext/Lapack.h>

/* A periodic second axis is taken from its two ends in turn, which keeps
 * neighbours within two lines of each other. */
static int row_of(const lattice_shape *shape, int cell) {
  const int lines = shape->cells[1];
  int line = cell / shape->cells[0];
  if (shape->periodic[1])
    line = 2 * line < lines ? 2 * line : 2 * (lines - line) - 1;
  return line * shape->cells[0] + cell % shape->cells[0];
}

typedef struct {
  const banded_system *system;
  int order, band, height;
  double *factors, *values, *spare;
  int *pivots;
} banded_job;

static void solve_task(const void *context, ptrdiff_t column, int thread) {
  const banded_job *job = context;
  const lattice_shape *shape = &job->system->shape;
  double *own = job->values + column * job->order;
  double *sorted = job->spare + (ptrdiff_t)thread * job->order;
  const int one = 1;
  int status;
  for (int cell = 0; cell < job->order; cell++)
    sorted[row_of(shape, cell)] = own[cell];
  F77_CALL(dgbtrs)
  (job->system->transposed ? "N" : "T", &job->order, &job->band, &job->band,
   &one, job->factors, &job->height, job->pivots, sorted, &job->order,
   &status FCONE);
  for (int cell = 0; cell < job->order; cell++)
    own[cell] = sorted[row_of(shape, cell)];
}

/* The transpose is factorised, since its diagonal dominates each column and no
 * rows need be exchanged. */
bool banded_solve(const banded_system *system, int columns, double *values) {
  const lattice_shape *shape = &system->shape;
  const int n = lattice_size(shape), jumps = 2 * lattice_ways(shape);
  banded_job job = {system, n, .values = values};
  for (int pass = 0; pass < 2; pass++) {
    job.height = 3 * job.band + 1;
    if (pass == 1)
      job.factors = workspace((size_t)job.height * (size_t)n, sizeof(double));
    for (int cell = 0; cell < n; cell++) {
      const int row = row_of(shape, cell);
      const ptrdiff_t diagonal = (ptrdiff_t)row * job.height + 2 * job.band;
      if (pass == 1)
        job.factors[diagonal] = system->diagonal[cell];
      for (int jump = 0; jump < jumps; jump++) {
        const int end = lattice_neighbour(shape, cell, jump);
        const int offset = end < 0 ? 0 : row_of(shape, end) - row;
        if (abs(offset) > job.band)
          job.band = abs(offset);
        if (pass == 1 && end >= 0)
          job.factors[diagonal + offset] -= system->rates[jump * n + cell];
      }
    }
  }
  job.pivots = workspace((size_t)n, sizeof(int));
  job.spare = workspace((size_t)(machine_threads(columns) * n), sizeof(double));
  int status;
  F77_CALL(dgbtrf)
  (&n, &n, &job.band, &job.band, job.factors, &job.height, job.pivots, &status);
  if (status == 0)
    machine_run_blas(solve_task, &job, columns, 3.0 * n * job.band);
  return status == 0;
}

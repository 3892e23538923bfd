#include "dense.h"

#include <math.h>
#include <string.h>

#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>
#include <R_ext/Utils.h>

/* Up to order SMALL a whole factorisation is one short step. The reference BLAS
 * is twice as fast down columns as across them, which decides the triangles. */
enum { PANEL = 32, SMALL = 300, MOST_MATRICES = 16 };
static const double one = 1, minus_one = -1, zero = 0;

/* A panel's columns, and the tridiagonal form's reflections after them. */
static ptrdiff_t scratch_size(int order) { return (PANEL + 1) * order; }

dense_batch dense_allocate(int wanted, int order) {
  const int most = order > SMALL ? machine_threads(wanted) : MOST_MATRICES;
  const int count = wanted < most ? wanted : most;
  const size_t columns = (size_t)count * (size_t)order;
  return (dense_batch){
      count, order, workspace(columns * (size_t)order, sizeof(double)),
      workspace((size_t)(count * scratch_size(order)), sizeof(double))};
}

typedef struct sweep_job {
  const dense_batch *batch;
  /* Works on `width` columns of matrix `index`, from column `first` on. */
  void (*panel)(const struct sweep_job *job, ptrdiff_t index, int first,
                int width);
  int first, end;
  bool *failed;
  double *inverses, *main, *side;
} sweep_job;

static void sweep_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const sweep_job *job = context;
  for (int first = job->first; first < job->end; first += PANEL)
    job->panel(job, index, first,
               job->end - first < PANEL ? job->end - first : PANEL);
}

/* The whole sweep takes about `cubic` times the order's cube in operations. */
static void sweep(sweep_job job, double cubic) {
  const int order = job.batch->order, step = order > SMALL ? PANEL : order;
  for (; job.first < order; job.first = job.end) {
    job.end = job.first + step < order ? job.first + step : order;
    machine_run_blas(sweep_task, &job, job.batch->count,
                     cubic * step * order * order);
  }
}

static void cholesky_panel(const sweep_job *job, ptrdiff_t index, int first,
                           int width) {
  const int n = job->batch->order, rest = n - first - width;
  double *corner = dense_matrix(job->batch, index) + (ptrdiff_t)first * (n + 1);
  int status = job->failed[index];
  if (status == 0)
    F77_CALL(dpotrf)("L", &width, corner, &n, &status FCONE);
  job->failed[index] = status != 0;
  if (status == 0 && rest > 0) {
    F77_CALL(dtrsm)
    ("R", "L", "T", "N", &rest, &width, &one, corner, &n, corner + width,
     &n FCONE FCONE FCONE FCONE);
    F77_CALL(dsyrk)
    ("L", "N", &rest, &width, &minus_one, corner + width, &n, &one,
     corner + width * (n + 1), &n FCONE FCONE);
  }
  for (ptrdiff_t i = 1; i < n - first; i++)
    for (ptrdiff_t j = 0; j < width && j < i; j++)
      corner[i * n + j] = corner[j * n + i];
}

bool dense_cholesky(const dense_batch *batch, dense_source source,
                    const void *context) {
  double jitter[MOST_MATRICES] = {0};
  for (bool again = true; again;) {
    bool *failed = workspace((size_t)batch->count, sizeof(bool));
    for (int i = 0; i < batch->count; i++)
      source(context, i, jitter[i], dense_matrix(batch, i));
    sweep((sweep_job){batch, cholesky_panel, .failed = failed}, 0.1);
    again = false;
    for (int i = 0; i < batch->count; i++) {
      if (failed[i] && (jitter[i] = 1e-14 + 100 * jitter[i]) >= 1e-3)
        return false;
      again |= failed[i];
    }
  }
  return true;
}

/* Adds the outer products of these columns of the factor's inverse. */
static void inverse_panel(const sweep_job *job, ptrdiff_t index, int first,
                          int width) {
  const int n = job->batch->order, rows = first + width;
  double *columns = job->batch->scratch + index * scratch_size(n);
  double *inverse = job->inverses + index * n * n;
  memset(columns, 0, (size_t)(rows * width) * sizeof(double));
  for (int j = 0; j < width; j++) {
    columns[j * rows + first + j] = 1;
    memset(inverse + (ptrdiff_t)(first + j) * n, 0,
           (size_t)rows * sizeof(double));
  }
  F77_CALL(dtrsm)
  ("L", "U", "N", "N", &rows, &width, &one, dense_matrix(job->batch, index), &n,
   columns, &rows FCONE FCONE FCONE FCONE);
  F77_CALL(dsyrk)
  ("U", "N", &rows, &width, &one, columns, &rows, &one, inverse,
   &n FCONE FCONE);
}

void dense_inverse(const dense_batch *batch, double *inverses) {
  sweep((sweep_job){batch, inverse_panel, .inverses = inverses}, 0.2);
}

static void tridiagonal_panel(const sweep_job *job, ptrdiff_t index, int first,
                              int width) {
  const int n = job->batch->order, left = n - first, rest = left - width;
  double *corner = dense_matrix(job->batch, index) + (ptrdiff_t)first * (n + 1);
  double *update = job->batch->scratch + index * scratch_size(n);
  double *reflections = update + PANEL * n + first;
  double *main = job->main + index * n + first;
  double *side = job->side + index * n + first;
  F77_CALL(dlatrd)
  ("L", &left, &width, corner, &n, side, reflections, update, &n FCONE);
  if (rest > 0) {
    F77_CALL(dsyr2k)
    ("L", "N", &rest, &width, &minus_one, corner + width, &n, update + width,
     &n, &one, corner + width * (n + 1), &n FCONE FCONE);
  }
  for (int j = 0; j < width; j++)
    main[j] = corner[j * (n + 1)];
}

void dense_tridiagonalise(const dense_batch *batch, double *main,
                          double *side) {
  sweep((sweep_job){batch, tridiagonal_panel, .main = main, .side = side}, 0.4);
}

static void transpose(double *matrix, ptrdiff_t order) {
  for (ptrdiff_t j = 0; j < order; j++)
    for (ptrdiff_t i = 0; i < j; i++) {
      const double entry = matrix[j * order + i];
      matrix[j * order + i] = matrix[i * order + j];
      matrix[i * order + j] = entry;
    }
}

bool dense_eigen(const dense_batch *batch, double *values, double *axes,
                 double *of, int columns) {
  /* R declares the arguments of dstevr without const. */
  int n = batch->order, room = 20 * n + 8192, integers = 10 * n;
  double unused = 0;
  double *main = workspace(2 * (size_t)n, sizeof(double)), *side = main + n;
  double *work = workspace((size_t)room, sizeof(double));
  int *support = workspace(12 * (size_t)n, sizeof(int)), found, status;
  dense_tridiagonalise(batch, main, side);
  for (int first = 0; first < columns; first += PANEL) {
    const int width = columns - first < PANEL ? columns - first : PANEL;
    F77_CALL(dormtr)
    ("L", "L", "T", &n, &width, batch->entries, &n, batch->scratch + PANEL * n,
     of + (ptrdiff_t)first * n, &n, work, &room, &status FCONE FCONE FCONE);
    R_CheckUserInterrupt();
  }
  F77_CALL(dstevr)
  ("V", "A", &n, main, side, &unused, &unused, &n, &n, &unused, &found, values,
   axes, &n, support, work, &room, support + 2 * n, &integers,
   &status FCONE FCONE);
  transpose(axes, n);
  return status == 0;
}

/* A task fills one tile, whose part of `left` stays in the cache. */
enum { TILE_ROWS = 256, TILE_COLUMNS = 96 };

static ptrdiff_t row_tiles(const dense_factors *f) {
  return count_blocks(f->rows, TILE_ROWS);
}

static void product_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const dense_factors *f = context;
  const ptrdiff_t row = index % row_tiles(f) * TILE_ROWS;
  const ptrdiff_t column = index / row_tiles(f) * TILE_COLUMNS;
  const int rows = (int)fmin((double)(f->rows - row), TILE_ROWS);
  const int columns = (int)fmin((double)(f->columns - column), TILE_COLUMNS);
  F77_CALL(dgemm)
  ("N", f->transposed ? "T" : "N", &rows, &columns, &f->inner, &one,
   f->left + row, &f->rows, f->right + column * (f->transposed ? 1 : f->inner),
   f->transposed ? &f->columns : &f->inner, &zero,
   f->out + column * f->rows + row, &f->rows FCONE FCONE);
}

void dense_product(const dense_factors *f) {
  const ptrdiff_t tasks = row_tiles(f) * count_blocks(f->columns, TILE_COLUMNS);
  if (f->inner > 0 && tasks > 0)
    machine_run_blas(product_task, f, tasks,
                     0.6 * f->rows * f->inner * f->columns / (double)tasks);
}

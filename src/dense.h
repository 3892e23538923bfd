/* Factorisations of symmetric matrices. LAPACK's own drivers can run for many
 * seconds, so these call it a panel at a time: between panels R can be
 * interrupted, and the matrices of a batch are shared among threads. Main
 * thread only. */
#ifndef SERIESBAYES_DENSE_H
#define SERIESBAYES_DENSE_H

#include "machine.h"

/* Matrices of one order, end to end. Only their lower triangles are read. */
typedef struct {
  int count, order;
  double *entries, *scratch;
} dense_batch;

/* Room for as many of `wanted` matrices as are worth holding at once. */
dense_batch dense_allocate(int wanted, int order);

INLINE double *dense_matrix(const dense_batch *batch, ptrdiff_t index) {
  return batch->entries + index * batch->order * batch->order;
}

/* Writes matrix `index` of a batch, with its diagonal times 1 + jitter. */
typedef void (*dense_source)(const void *context, int index, double jitter,
                             double *matrix);

/* Leaves in each upper triangle the U with U'U equal to the source's matrix,
 * with jitter if rounding has made it indefinite. False if one is far from
 * semidefinite. */
bool dense_cholesky(const dense_batch *batch, dense_source source,
                    const void *context);

/* After dense_cholesky(): the inverses' upper triangles, end to end. */
void dense_inverse(const dense_batch *batch, double *inverses);

/* Reduces each matrix to Q'AQ, whose diagonal and subdiagonal take `order`
 * places each in `main` and `side`. Q leaves the first axis alone. */
void dense_tridiagonalise(const dense_batch *batch, double *main, double *side);

/* The rising eigenvalues of the batch's one matrix, and its eigenvectors in two
 * steps: `columns` vectors `of` go to the tridiagonal's coordinates, in which
 * the eigenvectors are the rows of `axes`. False if LAPACK fails. */
bool dense_eigen(const dense_batch *batch, double *values, double *axes,
                 double *of, int columns);

/* out = left right, or left right' if `transposed`. */
typedef struct {
  const double *left, *right;
  int rows, inner, columns;
  bool transposed;
  double *out;
} dense_factors;

void dense_product(const dense_factors *factors);

#endif

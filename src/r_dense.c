/* Matrix work that is shared among threads and can be interrupted. */
#include <string.h>

#include "dense.h"
#include "design.h"
#include "r_glue.h"
#include "r_routines.h"

SEXP r_product(SEXP left, SEXP right, SEXP transposed) {
  const bool turned = Rf_asLogical(transposed);
  const int rows = Rf_nrows(left);
  const int columns = turned ? Rf_nrows(right) : Rf_ncols(right);
  SEXP out = PROTECT(zero_matrix(rows, columns));
  dense_product(&(dense_factors){REAL_RO(left), REAL_RO(right), rows,
                                 Rf_ncols(left), columns, turned, REAL(out)});
  UNPROTECT(1);
  return out;
}

/* With `parts`, the product becomes draws of a curve. Their noise's seeds count
 * on by the draws from its `seed`, or for NULL come from R's generator. */
SEXP r_times_design(SEXP design, SEXP rows, SEXP parts) {
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, Rf_nrows(design), Rf_nrows(rows)));
  const design_product product = {Rf_nrows(design), Rf_nrows(rows),
                                  Rf_ncols(rows),   REAL_RO(design),
                                  REAL_RO(rows),    REAL(out)};
  design_multiply(&product);
  if (!Rf_isNull(parts)) {
    SEXP seed = list_element(parts, "seed");
    const int block = (int)list_number(parts, "block");
    const ptrdiff_t blocks = count_blocks(product.draws, block);
    uint64_t *seeds = list_number(parts, "noisy") != 0
                          ? workspace((size_t)blocks, sizeof(uint64_t))
                          : NULL;
    for (ptrdiff_t k = 0; seeds && k < blocks; k++)
      seeds[k] = read_seed(seed) + (uint64_t)(k * block);
    design_finish(&product,
                  &(draw_parts){list_reals(parts, "offset"),
                                list_reals(parts, "rest"), seeds, block,
                                list_reals(parts, "time_scale")});
  }
  UNPROTECT(1);
  return out;
}

static void copy_matrix(const void *context, int index, double jitter,
                        double *matrix) {
  (void)index;
  const SEXP *source = context;
  const size_t order = (size_t)Rf_nrows(*source);
  memcpy(matrix, REAL_RO(*source), order * order * sizeof(double));
  for (size_t j = 0; j < order; j++)
    matrix[j * order + j] *= 1 + jitter;
}

/* NULL if the matrix is far from semidefinite. */
SEXP r_cholesky(SEXP matrix) {
  const dense_batch batch = dense_allocate(1, Rf_nrows(matrix));
  if (!dense_cholesky(&batch, copy_matrix, &matrix))
    return R_NilValue;
  SEXP out = zero_matrix(batch.order, batch.order);
  const size_t order = (size_t)batch.order;
  for (size_t j = 0; j < order; j++)
    memcpy(REAL(out) + j * order, batch.entries + j * order,
           (j + 1) * sizeof(double));
  return out;
}

/* list(values, axes, of) as dense_eigen() leaves them, or NULL. */
SEXP r_eigen(SEXP matrix, SEXP of) {
  const dense_batch batch = dense_allocate(1, Rf_nrows(matrix));
  copy_matrix(&matrix, 0, 0, batch.entries);
  const char *names[] = {"values", "axes", "of", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *values = new_reals(out, 0, batch.order);
  double *axes = new_matrix(out, 1, batch.order, batch.order);
  SET_VECTOR_ELT(out, 2, Rf_duplicate(of));
  const bool done =
      dense_eigen(&batch, values, axes, REAL(VECTOR_ELT(out, 2)), Rf_ncols(of));
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

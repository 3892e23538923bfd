#include "r_glue.h"
#include "r_routines.h"
#include "stationary.h"

static column_grid read_grid(SEXP values, SEXP spacing) {
  return (column_grid){Rf_nrows(values), Rf_ncols(values), Rf_asReal(spacing)};
}

SEXP r_cumulate(SEXP values, SEXP spacing, SEXP logarithms) {
  const column_grid grid = read_grid(values, spacing);
  SEXP out = PROTECT(zero_matrix(grid.rows, grid.columns));
  cumulate(grid, REAL_RO(values), Rf_asLogical(logarithms), REAL(out));
  UNPROTECT(1);
  return out;
}

/* `walls` holds the numbers of rows below and above them, or is NULL on a free
 * circle. */
SEXP r_stationary(SEXP sample, SEXP spacing, SEXP walls) {
  const column_grid grid = read_grid(list_element(sample, "pull"), spacing);
  const bool periodic = Rf_isNull(walls);
  const dynamics process = {
      list_reals(sample, "pull"), list_reals(sample, "log_variance"), periodic,
      periodic ? 0 : INTEGER_RO(walls)[0], periodic ? 0 : INTEGER_RO(walls)[1]};
  SEXP out = PROTECT(zero_matrix(grid.rows, grid.columns));
  stationary_density(grid, &process, REAL(out));
  UNPROTECT(1);
  return out;
}

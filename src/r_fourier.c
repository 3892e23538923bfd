#include <string.h>

#include "fourier.h"
#include "r_glue.h"
#include "r_routines.h"

SEXP r_fourier_gram(SEXP cosine, SEXP sine, SEXP terms) {
  const int size = Rf_asInteger(terms);
  SEXP out = zero_matrix(size, size);
  fourier_gram((fourier_moments){REAL_RO(cosine), REAL_RO(sine)}, size,
               REAL(out));
  return out;
}

/* `by_cell` has a column for each node of a cell: the inverse discrete Fourier
 * transform of its weights. Turns each to its place, and adds them up. */
SEXP r_fourier_sums(SEXP by_cell, SEXP grid, SEXP top) {
  const int cells = Rf_nrows(by_cell), last = Rf_asInteger(top);
  SEXP out = PROTECT(Rf_allocVector(CPLXSXP, last + 1));
  double *sums = memset(COMPLEX(out), 0, (size_t)(last + 1) * sizeof(Rcomplex));
  double places[CELL_NODES], *waves = doubles(CELL_NODES * 2 * last);
  for (int r = 0; r < CELL_NODES; r++)
    places[r] =
        list_number(grid, "origin") + cell_node(r) * list_number(grid, "width");
  fourier_design(2 * last, places, CELL_NODES, waves);
  for (ptrdiff_t k = 0; k <= last; k++)
    for (int r = 0; r < CELL_NODES; r++) {
      const Rcomplex own = COMPLEX_RO(by_cell)[r * cells + k % cells];
      const double sine =
          k ? waves[(2 * k - 2) * CELL_NODES + r] / sqrt(2.0) : 0;
      const double cosine =
          k ? waves[(2 * k - 1) * CELL_NODES + r] / sqrt(2.0) : 1;
      sums[2 * k] += own.r * cosine - own.i * sine;
      sums[2 * k + 1] += own.r * sine + own.i * cosine;
    }
  UNPROTECT(1);
  return out;
}

SEXP r_fourier_values(SEXP coefficients, SEXP polynomial, SEXP u) {
  const double *trend = REAL_RO(polynomial);
  const fourier_series series = {REAL_RO(coefficients),
                                 XLENGTH(coefficients),
                                 {trend[0], trend[1], trend[2]}};
  SEXP out = PROTECT(Rf_allocVector(REALSXP, XLENGTH(u)));
  fourier_values(&series, REAL_RO(u), XLENGTH(u), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_fourier_design(SEXP terms, SEXP u) {
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, LENGTH(u), Rf_asInteger(terms)));
  fourier_design(Rf_ncols(out), REAL_RO(u), XLENGTH(u), REAL(out));
  UNPROTECT(1);
  return out;
}

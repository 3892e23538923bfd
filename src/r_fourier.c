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

SEXP r_fourier_values(SEXP coefficients, SEXP polynomial, SEXP u) {
  const double *trend = REAL_RO(polynomial);
  const fourier_series series = {REAL_RO(coefficients),
                                 Rf_nrows(coefficients),
                                 Rf_ncols(coefficients),
                                 {trend[0], trend[1], trend[2]}};
  SEXP out = PROTECT(zero_matrix(LENGTH(u), (int)series.count));
  fourier_values(&series, REAL_RO(u), XLENGTH(u), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_fourier_design(SEXP terms, SEXP u) {
  SEXP out = PROTECT(zero_matrix(LENGTH(u), Rf_asInteger(terms)));
  fourier_design(Rf_ncols(out), REAL_RO(u), XLENGTH(u), REAL(out));
  UNPROTECT(1);
  return out;
}

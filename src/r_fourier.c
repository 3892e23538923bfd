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

SEXP r_fourier_values(SEXP coefficients, SEXP u) {
  SEXP out = PROTECT(Rf_allocVector(REALSXP, XLENGTH(u)));
  fourier_values(REAL_RO(coefficients), XLENGTH(coefficients), REAL_RO(u),
                 XLENGTH(u), REAL(out));
  UNPROTECT(1);
  return out;
}

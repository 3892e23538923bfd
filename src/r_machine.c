#include "machine.h"
#include "r_routines.h"

SEXP r_threads(void) { return Rf_ScalarInteger(machine_threads(PTRDIFF_MAX)); }

SEXP r_blas_threads(SEXP threads) {
  return Rf_ScalarInteger(machine_blas_threads(Rf_asInteger(threads)));
}

#include "r_glue.h"

#include <string.h>

SEXP list_element(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++)
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
      return VECTOR_ELT(list, i);
  return R_NilValue;
}

double list_number(SEXP list, const char *name) {
  return Rf_asReal(list_element(list, name));
}

const double *list_reals(SEXP list, const char *name) {
  SEXP element = list_element(list, name);
  return Rf_isNull(element) ? NULL : REAL_RO(element);
}

static double *store_zeroed(SEXP list, int slot, SEXP value) {
  SET_VECTOR_ELT(list, slot, value);
  if (XLENGTH(value) > 0)
    memset(REAL(value), 0, (size_t)XLENGTH(value) * sizeof(double));
  return REAL(value);
}

double *new_reals(SEXP list, int slot, R_xlen_t length) {
  return store_zeroed(list, slot, Rf_allocVector(REALSXP, length));
}

double *new_matrix(SEXP list, int slot, int rows, int columns) {
  return store_zeroed(list, slot, Rf_allocMatrix(REALSXP, rows, columns));
}

#include "r_glue.h"

#include <string.h>

#include "random.h"

SEXP list_element(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  const R_xlen_t count = Rf_xlength(names);
  const SEXP *each = count > 0 ? STRING_PTR_RO(names) : NULL;
  for (R_xlen_t i = 0; i < count; i++)
    if (strcmp(CHAR(each[i]), name) == 0)
      return VECTOR_ELT(list, i);
  return R_NilValue;
}

double list_number(SEXP list, const char *name) {
  const double value = Rf_asReal(list_element(list, name));
  if (isnan(value))
    Rf_error("internal fault: `%s` is not a number", name);
  return value;
}

const double *list_reals(SEXP list, const char *name) {
  SEXP element = list_element(list, name);
  return Rf_isNull(element) ? NULL : REAL_RO(element);
}

static SEXP zeroed(SEXP value) {
  if (XLENGTH(value) > 0)
    memset(REAL(value), 0, (size_t)XLENGTH(value) * sizeof(double));
  return value;
}

SEXP zero_matrix(int rows, int columns) {
  return zeroed(Rf_allocMatrix(REALSXP, rows, columns));
}

double *new_reals(SEXP list, int slot, R_xlen_t length) {
  SET_VECTOR_ELT(list, slot, zeroed(Rf_allocVector(REALSXP, length)));
  return REAL(VECTOR_ELT(list, slot));
}

void copy_reals(SEXP list, int slot, const double *from, R_xlen_t length) {
  double *to = new_reals(list, slot, length);
  if (length > 0)
    memcpy(to, from, (size_t)length * sizeof(double));
}

double *new_matrix(SEXP list, int slot, int rows, int columns) {
  SET_VECTOR_ELT(list, slot, zero_matrix(rows, columns));
  return REAL(VECTOR_ELT(list, slot));
}

uint64_t read_seed(SEXP seed) {
  return Rf_isNull(seed) ? random_seed_from_r() : (uint64_t)Rf_asReal(seed);
}

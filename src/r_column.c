/* One column of a matrix of doubles, as a vector that shares its memory until
 * it is written to. The first datum is list(matrix, index), and the second any
 * copy. */
#include <string.h>

#include "r_routines.h"

#include <R_ext/Altrep.h>

static R_altrep_class_t column_class;

static R_xlen_t column_length(SEXP x) {
  return Rf_nrows(VECTOR_ELT(R_altrep_data1(x), 0));
}

static const void *column_values(SEXP x) {
  SEXP source = R_altrep_data1(x), copy = R_altrep_data2(x);
  if (!Rf_isNull(copy))
    return REAL_RO(copy);
  return REAL_RO(VECTOR_ELT(source, 0)) +
         column_length(x) * (Rf_asInteger(VECTOR_ELT(source, 1)) - 1);
}

static void *column_pointer(SEXP x, Rboolean writeable) {
  if (writeable && Rf_isNull(R_altrep_data2(x))) {
    SEXP copy = PROTECT(Rf_allocVector(REALSXP, column_length(x)));
    memcpy(REAL(copy), column_values(x),
           (size_t)column_length(x) * sizeof(double));
    R_set_altrep_data2(x, copy);
    UNPROTECT(1);
  }
  return (void *)column_values(x);
}

static double column_element(SEXP x, R_xlen_t i) {
  return ((const double *)column_values(x))[i];
}

void column_init(DllInfo *dll) {
  column_class = R_make_altreal_class("column", "seriesbayes", dll);
  R_set_altrep_Length_method(column_class, column_length);
  R_set_altreal_Elt_method(column_class, column_element);
  R_set_altvec_Dataptr_method(column_class, column_pointer);
  R_set_altvec_Dataptr_or_null_method(column_class, column_values);
}

SEXP r_column(SEXP source) {
  MARK_NOT_MUTABLE(VECTOR_ELT(source, 0));
  return R_new_altrep(column_class, source, R_NilValue);
}

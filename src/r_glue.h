/* What every r_*.c file needs to read and build R lists. */
#ifndef SERIESBAYES_R_GLUE_H
#define SERIESBAYES_R_GLUE_H

#include <Rinternals.h>

/* The element called `name`, or R_NilValue. */
SEXP list_element(SEXP list, const char *name);
double list_number(SEXP list, const char *name);
/* The doubles of an element, or NULL if the list has no such element. */
const double *list_reals(SEXP list, const char *name);

/* Put a zeroed vector or matrix at list[slot] and return its doubles. */
double *new_reals(SEXP list, int slot, R_xlen_t length);
double *new_matrix(SEXP list, int slot, int rows, int columns);

#endif

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>
#include <Rinternals.h>

static const R_CallMethodDef routines[] = {{NULL, NULL, 0}};

attribute_visible void R_init_seriesbayes(DllInfo *dll);
attribute_visible void R_init_seriesbayes(DllInfo *dll) {
  R_registerRoutines(dll, NULL, routines, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}

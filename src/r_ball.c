#include "ball.h"
#include "r_glue.h"
#include "r_routines.h"

static quadratic_form read_form(SEXP form) {
  return (quadratic_form){Rf_xlength(list_element(form, "variance")),
                          list_reals(form, "variance"),
                          list_reals(form, "count"),
                          list_reals(form, "offset"),
                          list_number(form, "shift"),
                          list_number(form, "weight")};
}

SEXP r_ball_quantile(SEXP mixture, SEXP level) {
  const int count = LENGTH(mixture);
  quadratic_form *forms = workspace((size_t)count, sizeof(quadratic_form));
  for (int c = 0; c < count; c++)
    forms[c] = read_form(VECTOR_ELT(mixture, c));
  return Rf_ScalarReal(ball_quantile(forms, count, Rf_asReal(level)));
}

SEXP r_ball_slopes(SEXP form, SEXP x, SEXP probes) {
  const quadratic_form f = read_form(form);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, XLENGTH(probes)));
  ball_slopes(&f, Rf_asReal(x), REAL_RO(probes), LENGTH(probes), REAL(out));
  UNPROTECT(1);
  return out;
}

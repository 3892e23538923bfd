#include "quadrature.h"
#include "r_glue.h"
#include "r_routines.h"

SEXP r_gauss_rule(SEXP x, SEXP mass, SEXP size) {
  const int most = Rf_asInteger(size);
  double *node = doubles(2 * most);
  const int found =
      gauss_rule(LENGTH(x), REAL_RO(x), REAL_RO(mass), most, node, node + most);
  const char *names[] = {"node", "weight", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  copy_reals(out, 0, node, found);
  copy_reals(out, 1, node + most, found);
  UNPROTECT(1);
  return out;
}

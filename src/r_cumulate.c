/* Running integrals down the columns of a matrix. */
#include <math.h>

#include "r_glue.h"
#include "r_routines.h"

static double log_add(double a, double b) {
  return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

/* The trapezoid rule with unit spacing, from 0 in the first row. If
 * `logarithms`, both the values and the result are logarithms. */
SEXP r_cumulate(SEXP values, SEXP logarithms) {
  const int rows = Rf_nrows(values), columns = Rf_ncols(values);
  const bool logs = Rf_asLogical(logarithms);
  SEXP out = zero_matrix(rows, columns);
  for (ptrdiff_t j = 0; j < columns; j++) {
    const double *f = REAL_RO(values) + j * rows;
    double *total = REAL(out) + j * rows;
    total[0] = logs ? -INFINITY : 0;
    for (int i = 1; i < rows; i++)
      total[i] = logs ? log_add(total[i - 1], log_add(f[i - 1], f[i]) - log(2))
                      : total[i - 1] + (f[i - 1] + f[i]) / 2;
  }
  return out;
}

/* Running integrals down the columns of a matrix. */
#include <math.h>

#include "r_glue.h"
#include "r_routines.h"

/* The sum is kept as sum * exp(top), with top the largest value so far. */
static void cumulate_logs(const double *f, int rows, double *total) {
  double top = f[0], sum = 0, before = 1;
  total[0] = -INFINITY;
  for (int i = 1; i < rows; i++) {
    double now = 1;
    if (f[i] > top) {
      const double shrink = exp(top - f[i]);
      sum *= shrink;
      before *= shrink;
      top = f[i];
    } else
      now = exp(f[i] - top);
    sum += (before + now) / 2;
    before = now;
    total[i] = top + log(sum);
  }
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
    if (logs)
      cumulate_logs(f, rows, total);
    else
      for (int i = 1; i < rows; i++)
        total[i] = total[i - 1] + (f[i - 1] + f[i]) / 2;
  }
  return out;
}

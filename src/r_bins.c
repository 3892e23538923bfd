#include "bins.h"
#include "r_glue.h"
#include "r_routines.h"

/* For list(x, y, weights) and list(origin, span, periodic), with each cell's
 * `bin`. */
SEXP r_bin_means(SEXP points, SEXP grid, SEXP bin) {
  const bin_points p = {Rf_xlength(list_element(points, "x")),
                        Rf_xlength(list_element(points, "weights")) > 1,
                        list_reals(points, "x"),
                        list_reals(points, "y"),
                        list_reals(points, "weights"),
                        list_number(grid, "origin"),
                        list_number(grid, "span"),
                        list_number(grid, "periodic") != 0,
                        LENGTH(bin),
                        INTEGER_RO(bin)};
  const int bins = p.bin[p.cells - 1];
  SEXP out = PROTECT(zero_matrix(bins, BIN_COLUMNS));
  bins_fill(&p, bins, REAL(out));
  UNPROTECT(1);
  return out;
}

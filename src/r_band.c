#include "band.h"
#include "band_draws.h"
#include "r_glue.h"
#include "r_routines.h"
#include "random.h"

SEXP r_band_multiplier(SEXP draws, SEXP combinations, SEXP level) {
  SEXP offsets = list_element(draws, "offsets");
  const curve_sample sample = {Rf_nrows(offsets),
                               Rf_ncols(offsets),
                               REAL_RO(offsets),
                               list_reals(draws, "deviations"),
                               list_reals(draws, "counts"),
                               list_reals(draws, "weights"),
                               list_reals(draws, "scale"),
                               list_reals(draws, "slack")};
  return Rf_ScalarReal(
      band_multiplier(&sample, Rf_asInteger(combinations), Rf_asReal(level)));
}

static marginals read_marginals(SEXP mixture) {
  SEXP mean = list_element(mixture, "mean");
  return (marginals){Rf_nrows(mean),
                     Rf_ncols(mean),
                     REAL_RO(mean),
                     list_reals(mixture, "deviation"),
                     list_reals(mixture, "weights"),
                     list_reals(mixture, "chance")};
}

SEXP r_band_independent(SEXP mixture, SEXP count, SEXP level) {
  const marginals m = read_marginals(mixture);
  return Rf_ScalarReal(band_independent(&m, REAL_RO(count), Rf_asReal(level)));
}

SEXP r_band_limits(SEXP mixture, SEXP z, SEXP near) {
  const marginals m = read_marginals(mixture);
  SEXP out = PROTECT(zero_matrix((int)m.points, 2));
  band_limits(&m, Rf_asReal(z), Rf_asReal(near), REAL(out));
  UNPROTECT(1);
  return out;
}

/* A column for each of the `ranks`, from 1, in each row of `draws`. A vector is
 * one row. */
SEXP r_order_statistics(SEXP draws, SEXP ranks) {
  const int rows = Rf_isMatrix(draws) ? Rf_nrows(draws) : 1;
  SEXP out = PROTECT(zero_matrix(rows, LENGTH(ranks)));
  order_statistics(
      &(point_draws){rows, (int)(XLENGTH(draws) / rows), REAL_RO(draws)},
      REAL_RO(ranks), LENGTH(ranks), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_band_excess(SEXP draws, SEXP limits) {
  SEXP out = PROTECT(zero_matrix(Rf_ncols(draws), 1));
  band_excess(&(point_draws){Rf_nrows(draws), Rf_ncols(draws), REAL_RO(draws)},
              REAL_RO(limits), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_normals(SEXP count, SEXP seed) {
  random_stream stream = random_start(read_seed(seed), LONE_STREAM);
  SEXP out = Rf_allocVector(REALSXP, (R_xlen_t)Rf_asReal(count));
  random_normals(&stream, (size_t)XLENGTH(out), REAL(out));
  return out;
}

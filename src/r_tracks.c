/* Sorts a tracker's table by track in one pass over each column. `track`
 * numbers the rows' tracks from 0, and rows keep their order within a track. */
#include <math.h>

#include "r_glue.h"
#include "r_routines.h"

enum { SIZES, SHORTEST, AT, STEPS };

/* A step is a row's time since the row before in its track. Returns list(sizes,
 * shortest, at, steps): each track's number of rows, the shortest step, and
 * the rows with a longer one, from 1, with those steps. `time` may be NULL. */
SEXP r_track_steps(SEXP time, SEXP track, SEXP tracks) {
  const char *names[] = {"sizes", "shortest", "at", "steps", ""};
  const SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  const int count = Rf_asInteger(tracks), *const own = INTEGER_RO(track);
  const double *const times = Rf_isNull(time) ? NULL : REAL_RO(time);
  double *const sizes = new_reals(result, SIZES, count), shortest = INFINITY;
  double *const latest = (double *)R_alloc((size_t)count, sizeof(double));
  const R_xlen_t rows = XLENGTH(track);
  R_xlen_t moves = 0, equal = 0;
  for (R_xlen_t i = 0; i < rows; i++) {
    if (sizes[own[i]]++ > 0 && times) {
      const double step = times[i] - latest[own[i]];
      equal = step < shortest ? 1 : equal + (step == shortest);
      shortest = step < shortest ? step : shortest;
      moves++;
    }
    latest[own[i]] = times ? times[i] : 0;
  }
  *new_reals(result, SHORTEST, 1) = shortest;
  double *const at = new_reals(result, AT, moves - equal);
  double *const steps = new_reals(result, STEPS, moves - equal);
  for (int k = 0; k < count; k++)
    latest[k] = INFINITY;
  for (R_xlen_t i = 0, found = 0; times && i < rows && found < moves - equal;
       i++) {
    const double step = times[i] - latest[own[i]];
    if (step > shortest) {
      at[found] = (double)i + 1;
      steps[found++] = step;
    }
    latest[own[i]] = times[i];
  }
  UNPROTECT(1);
  return result;
}

/* `values` by track, with gaps$missed rows added before each of the rising rows
 * gaps$at. They count up to its value by `step`, or are NA if that is. Track k
 * then has sizes[k] rows. */
SEXP r_sort_by_track(SEXP values, SEXP track, SEXP sizes, SEXP gaps,
                     SEXP step) {
  const R_xlen_t rows = XLENGTH(values), count = XLENGTH(sizes);
  const R_xlen_t gap_count = XLENGTH(list_element(gaps, "at"));
  const int *const own = INTEGER_RO(track);
  const double *const from = REAL_RO(values), *const at =
                                                  list_reals(gaps, "at");
  const double *const missed = list_reals(gaps, "missed"), by = Rf_asReal(step);
  R_xlen_t *const next = (R_xlen_t *)R_alloc((size_t)count, sizeof(R_xlen_t));
  R_xlen_t total = 0;
  for (R_xlen_t k = 0; k < count; k++) {
    next[k] = total;
    total += (R_xlen_t)REAL_RO(sizes)[k];
  }
  const SEXP result = Rf_allocVector(REALSXP, total);
  double *const to = REAL(result);
  for (R_xlen_t i = 0, gap = 0; i < rows; i++) {
    if (gap < gap_count && at[gap] == (double)i + 1)
      for (int j = (int)missed[gap++]; j > 0; j--)
        to[next[own[i]]++] = ISNAN(by) ? NA_REAL : from[i] - j * by;
    to[next[own[i]]++] = from[i];
  }
  return result;
}

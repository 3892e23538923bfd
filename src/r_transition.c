/* `lattice` holds the counts (see R/transition-lattice.R) and `chain` the
 * rates. A routine returns NULL if the rates are too high to follow. */
#include "r_glue.h"
#include "r_routines.h"
#include "transition.h"

static transition_model read_model(SEXP lattice, SEXP chain) {
  SEXP counts = list_element(lattice, "counts");
  return (transition_model){Rf_ncols(counts),
                            Rf_nrows(counts),
                            (int)list_number(lattice, "lowest"),
                            list_number(lattice, "wraps") != 0,
                            REAL_RO(counts),
                            list_reals(lattice, "starts"),
                            list_reals(lattice, "origins"),
                            list_reals(chain, "up"),
                            list_reals(chain, "down"),
                            list_number(chain, "blur"),
                            list_number(chain, "stray")};
}

SEXP r_transition_score(SEXP lattice, SEXP chain, SEXP keep_law) {
  const transition_model model = read_model(lattice, chain);
  const char *names[] = {"log_likelihood", "strays", "by_blur", "by_up",
                         "by_down",        "law",    "work",    ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  transition_score score = {0};
  score.by_up = new_reals(out, 3, model.cells);
  score.by_down = new_reals(out, 4, model.cells);
  if (Rf_asLogical(keep_law))
    score.law = new_matrix(out, 5, model.rows, model.cells);
  const bool done = transition_likelihood(&model, &score);
  *new_reals(out, 0, 1) = score.log_likelihood;
  *new_reals(out, 1, 1) = score.strays;
  *new_reals(out, 2, 1) = score.by_blur;
  *new_reals(out, 6, 1) = score.work;
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

SEXP r_transition_information(SEXP lattice, SEXP chain, SEXP changes) {
  const transition_model model = read_model(lattice, chain);
  const transition_design design = {
      Rf_length(list_element(lattice, "group_starts")),
      Rf_ncols(list_element(changes, "up")),
      list_reals(lattice, "group_starts"),
      list_reals(lattice, "group_moves"),
      list_reals(changes, "up"),
      list_reals(changes, "down")};
  const int order = design.directions + 1;
  SEXP out = PROTECT(zero_matrix(order, order));
  double *information = REAL(out);
  const bool done = transition_information(&model, &design, information);
  for (ptrdiff_t j = 0; j < order; j++)
    for (ptrdiff_t i = 0; i < j; i++)
      information[i * order + j] = information[j * order + i];
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

SEXP r_transition_origins(SEXP starts, SEXP blur) {
  SEXP out = PROTECT(Rf_allocVector(REALSXP, XLENGTH(starts)));
  transition_origins(REAL_RO(starts), LENGTH(starts), Rf_asReal(blur),
                     REAL(out));
  UNPROTECT(1);
  return out;
}

/* From R's likelihoods and priors (see R/engine-laplace.R) to the engine. */
#include <string.h>

#include "likelihood_field.h"
#include "likelihood_gaussian.h"
#include "likelihood_transition.h"
#include "likelihood_variance.h"
#include "r_field.h"
#include "r_glue.h"
#include "r_routines.h"

counted_moves read_moves(SEXP table) {
  return (counted_moves){XLENGTH(list_element(table, "count")),
                         list_reals(table, "from"), list_reals(table, "move"),
                         list_reals(table, "count"),
                         list_reals(table, "block")};
}

static likelihood read_transition(SEXP settings, const double *start) {
  SEXP all = list_element(settings, "lattices");
  move_lattice *lattices = workspace((size_t)LENGTH(all), sizeof(move_lattice));
  for (int k = 0; k < LENGTH(all); k++) {
    SEXP one = VECTOR_ELT(all, k);
    lattices[k] = (move_lattice){read_generator(one),
                                 list_number(one, "wraps") != 0,
                                 list_reals(one, "drift_design"),
                                 list_reals(one, "sigma_design"),
                                 list_reals(one, "known"),
                                 read_moves(one),
                                 list_number(one, "weight"),
                                 list_number(one, "blur"),
                                 list_number(one, "noise"),
                                 list_reals(one, "stretch"),
                                 list_reals(one, "smooth_starts")};
  }
  SEXP first = VECTOR_ELT(all, 0);
  const transition_model model = {Rf_ncols(list_element(first, "drift_design")),
                                  Rf_ncols(list_element(first, "sigma_design")),
                                  list_number(settings, "timed") != 0,
                                  list_number(settings, "noisy") != 0,
                                  list_number(settings, "wild"),
                                  list_number(settings, "largest"),
                                  (int)list_number(settings, "blocks"),
                                  LENGTH(all),
                                  lattices};
  return transition_likelihood(&model, start);
}

static likelihood read_variance(SEXP settings) {
  SEXP design = list_element(settings, "design");
  variance_model *model = workspace(1, sizeof(variance_model));
  *model = (variance_model){Rf_nrows(design),
                            Rf_ncols(design),
                            REAL_RO(design),
                            list_reals(settings, "count"),
                            list_reals(settings, "square"),
                            list_reals(settings, "information")};
  return variance_likelihood(model);
}

static likelihood read_gaussian(SEXP settings) {
  gaussian_model *model = workspace(1, sizeof(gaussian_model));
  *model = (gaussian_model){
      LENGTH(list_element(settings, "x")),
      list_number(settings, "log_likelihood"), list_reals(settings, "x"),
      list_reals(settings, "gradient"), list_reals(settings, "information")};
  return gaussian_likelihood(model);
}

static likelihood read_likelihood(SEXP settings, const double *start) {
  if (Rf_inherits(settings, "transition"))
    return read_transition(settings, start);
  if (Rf_inherits(settings, "field"))
    return read_field(settings, start);
  return Rf_inherits(settings, "gaussian") ? read_gaussian(settings)
                                           : read_variance(settings);
}

static gaussian_prior read_prior(SEXP prior) {
  SEXP all = list_element(prior, "series");
  gaussian_prior out = {list_reals(prior, "fixed"),
                        list_reals(prior, "log_index"), .count = LENGTH(all)};
  for (int s = 0; s < out.count; s++) {
    SEXP set = VECTOR_ELT(all, s);
    out.series[s] = (series_prior){(int)list_number(set, "first") - 1,
                                   (int)list_number(set, "terms"),
                                   LENGTH(list_element(set, "smoothness")),
                                   list_reals(set, "smoothness"),
                                   list_reals(set, "log_weight"),
                                   read_scales(set),
                                   list_number(set, "log_odds")};
  }
  return out;
}

/* The log likelihood at `x`, set up as for a search from `start`, with its
 * `gradient` in each of so many `blocks`, and if there is one block the
 * `information`. NULL if they cannot be evaluated. */
SEXP r_likelihood(SEXP settings, SEXP start, SEXP x) {
  const likelihood model = read_likelihood(settings, REAL_RO(start));
  const int blocks = (int)list_number(settings, "blocks");
  const char *names[] = {"log_likelihood", "gradient", "information", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *value = new_reals(out, 0, 1);
  const bool done =
      model.score(model.context, REAL_RO(x), value,
                  new_matrix(out, 1, model.terms, blocks)) &&
      (blocks > 1 ||
       model.information(model.context, REAL_RO(x),
                         new_matrix(out, 2, model.terms, model.terms)));
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

/* `start` and the result hold `x` and `choice`, a column for each series of its
 * index (0 if absent), log scale, log prior and effective degrees of freedom.
 * NULL if nothing can be fitted.
 */
SEXP r_laplace(SEXP settings, SEXP priors, SEXP start, SEXP tolerances) {
  const likelihood model = read_likelihood(settings, list_reals(start, "x"));
  const gaussian_prior prior = read_prior(priors);
  const laplace_control control = {
      (int)list_number(tolerances, "rounds"), list_number(tolerances, "gain"),
      list_number(tolerances, "loss"), list_number(tolerances, "decrement")};
  const char *names[] = {
      "x",         "gradient",       "variance",     "information",
      "choice",    "log_likelihood", "log_evidence", "most_df",
      "converged", "outliers",       "peclet",       ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  const int terms = model.terms;
  laplace_point mode = {.x = new_reals(out, 0, terms)};
  mode.gradient = new_reals(out, 1, terms);
  mode.variance = new_reals(out, 2, terms);
  mode.information = new_matrix(out, 3, terms, terms);
  memcpy(mode.x, list_reals(start, "x"), (size_t)terms * sizeof(double));
  const double *given = list_reals(start, "choice");
  for (int s = 0; s < prior.count; s++, given += 4)
    mode.choice[s] =
        (series_choice){(int)given[0] - 1, given[1], given[2], given[3]};
  const laplace_status status = laplace_fit(&model, &prior, control, &mode);

  double *choice = new_matrix(out, 4, 4, prior.count);
  for (int s = 0; s < prior.count; s++) {
    *choice++ = mode.choice[s].index + 1;
    *choice++ = mode.choice[s].log_scale;
    *choice++ = mode.choice[s].log_prior;
    *choice++ = mode.choice[s].effective_df;
  }
  *new_reals(out, 5, 1) = mode.log_likelihood;
  *new_reals(out, 6, 1) = mode.log_evidence;
  *new_reals(out, 7, 1) = laplace_most_df(mode.choice[0], mode.radius);
  SET_VECTOR_ELT(out, 8, Rf_ScalarLogical(status == LAPLACE_CONVERGED));
  if (status != LAPLACE_FAILED && Rf_inherits(settings, "transition")) {
    const transition_summary summary = transition_summarise(&model, mode.x);
    *new_reals(out, 9, 1) = summary.outliers;
    *new_reals(out, 10, 1) = summary.peclet;
  }
  if (Rf_inherits(settings, "field"))
    *new_reals(out, 9, 1) = field_outliers(&model);
  UNPROTECT(1);
  return status == LAPLACE_FAILED ? R_NilValue : out;
}

/* A posterior in R is a list of `model` and `components`; see R/posterior.R.
 * Each routine returns NULL if the likelihood is not positive semidefinite. */
#include "posterior.h"
#include "r_glue.h"
#include "r_routines.h"
#include "random.h"

static series_model read_model(SEXP model) {
  return (series_model){Rf_length(list_element(model, "fixed")),
                        Rf_xlength(list_element(model, "shift")),
                        list_reals(model, "gram"),
                        list_reals(model, "information"),
                        Rf_xlength(list_element(model, "information")) > 1,
                        list_reals(model, "shift"),
                        list_reals(model, "log_index"),
                        list_reals(model, "fixed")};
}

static int count_components(SEXP components) {
  return Rf_length(list_element(components, "weight"));
}

static const component *read_components(SEXP components) {
  const int count = count_components(components);
  component *mixture = workspace((size_t)count, sizeof(component));
  for (int c = 0; c < count; c++)
    mixture[c] = (component){list_reals(components, "smoothness")[c],
                             list_reals(components, "scale")[c],
                             list_reals(components, "terms")[c],
                             list_reals(components, "weight")[c]};
  return mixture;
}

SEXP r_posterior_moments(SEXP likelihood, SEXP components) {
  const series_model model = read_model(likelihood);
  const char *names[] = {"mean", "covariance", "variance", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *mean = new_reals(out, 0, model.size);
  double *covariance = new_matrix(out, 1, model.head, model.head);
  double *variance = new_reals(out, 2, model.size - model.head);
  const bool done = posterior_moments(&model, read_components(components),
                                      count_components(components), mean,
                                      covariance, variance);
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

/* `seed` is a number, or NULL to take one from R's generator. */
SEXP r_posterior_deviations(SEXP likelihood, SEXP components, SEXP counts,
                            SEXP terms, SEXP seed) {
  const series_model model = read_model(likelihood);
  const int size = Rf_asInteger(terms), count = count_components(components);
  int draws = 0;
  for (int c = 0; c < count; c++)
    draws += (int)REAL_RO(counts)[c];
  const char *names[] = {"means", "deviations", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *means = new_matrix(out, 0, size, count);
  double *deviations = new_matrix(out, 1, size, draws);
  const bool done = posterior_deviations(&model, read_components(components),
                                         count, REAL_RO(counts), size,
                                         read_seed(seed), means, deviations);
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

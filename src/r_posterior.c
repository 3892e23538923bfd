/* A posterior in R is a list of `model` and `components`; see R/posterior.R.
 * Each routine returns NULL if the likelihood is not positive semidefinite. */
#include "draws.h"
#include "r_glue.h"
#include "r_routines.h"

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

/* list(draws, means) for list(chosen, terms, seed, apart); see src/draws.h.
 * `seed` is a number, or NULL to take one from R's generator. */
SEXP r_posterior_draws(SEXP likelihood, SEXP components, SEXP request) {
  series_model model = read_model(likelihood);
  model.size = (ptrdiff_t)list_number(request, "terms");
  SEXP chosen = list_element(request, "chosen");
  const int count = count_components(components), size = (int)model.size;
  const char *names[] = {"draws", "means", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  draw_plan plan = {LENGTH(chosen), INTEGER_RO(chosen),
                    read_seed(list_element(request, "seed")), NULL, NULL};
  plan.draws = new_matrix(out, 0, plan.count, size);
  if (list_number(request, "apart") != 0)
    plan.means = new_matrix(out, 1, size, count);
  const bool done =
      draw_mixture(&model, read_components(components), count, &plan);
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

/* A posterior in R is a list of `model` and `components`; see
 * R/engine-posterior.R. Each routine returns NULL if the likelihood is not
 * positive semidefinite. */
#include <float.h>
#include <string.h>

#include <R_ext/Utils.h>

#include "conjugate_gradients.h"
#include "draws.h"
#include "marginals.h"
#include "r_glue.h"
#include "r_routines.h"
#include "truncation.h"

series_model read_model(SEXP model) {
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

static const model_variant *read_variants(SEXP model) {
  SEXP list = list_element(model, "variants");
  SEXP blocks = list_element(model, "blocks");
  model_variant *variants =
      workspace((size_t)Rf_length(list), sizeof(model_variant));
  for (int v = 0; v < Rf_length(list); v++) {
    SEXP own = VECTOR_ELT(list, v);
    variants[v].fixed = list_reals(own, "fixed");
    if (Rf_isNull(blocks))
      continue;
    SEXP block = VECTOR_ELT(blocks, (int)list_number(own, "block") - 1);
    variants[v].gram = list_reals(block, "gram");
    variants[v].shift = list_reals(block, "shift");
    variants[v].leading = Rf_length(list_element(block, "shift"));
  }
  return variants;
}

static const component *read_components(SEXP components, SEXP model) {
  const int count = count_components(components);
  component *mixture = workspace((size_t)count, sizeof(component));
  const double *log_dispersion = list_reals(components, "log_dispersion");
  SEXP numbers =
      PROTECT(Rf_coerceVector(list_element(components, "variant"), INTSXP));
  const model_variant *variants = read_variants(model);
  for (int c = 0; c < count; c++) {
    const int variant = c < LENGTH(numbers) ? INTEGER_RO(numbers)[c] : 0;
    mixture[c] = (component){list_reals(components, "smoothness")[c],
                             list_reals(components, "scale")[c],
                             list_reals(components, "terms")[c],
                             list_reals(components, "weight")[c],
                             log_dispersion ? log_dispersion[c] : 0,
                             variant > 0 ? variants + variant - 1 : NULL};
  }
  UNPROTECT(1);
  return mixture;
}

SEXP r_posterior_moments(SEXP likelihood, SEXP components) {
  const series_model model = read_model(likelihood);
  const char *names[] = {"mean", "covariance", "variance", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *mean = new_reals(out, 0, model.size);
  double *covariance = new_matrix(out, 1, model.head, model.head);
  double *variance = new_reals(out, 2, model.size - model.head);
  const bool done = posterior_moments(
      &model, read_components(components, likelihood),
      count_components(components), mean, covariance, variance);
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
  const bool done = draw_mixture(
      &model, read_components(components, likelihood), count, &plan);
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

/* list(mean, deviation, draws, squares) for list(design, rest, counts); see
 * src/marginals.h. */
SEXP r_curve_marginals(SEXP likelihood, SEXP components, SEXP curve) {
  series_model model = read_model(likelihood);
  SEXP design = list_element(curve, "design");
  model.size = Rf_ncols(design);
  const int count = count_components(components), points = Rf_nrows(design);
  const double *counts = list_reals(curve, "counts");
  int draws = 0;
  for (int c = 0; counts && c < count; c++)
    draws += (int)counts[c];
  const char *names[] = {"mean", "deviation", "draws", "squares", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  const curve_marginals marginals = {points,
                                     REAL_RO(design),
                                     list_reals(curve, "rest"),
                                     new_matrix(out, 0, points, count),
                                     new_matrix(out, 1, points, count),
                                     counts,
                                     new_matrix(out, 2, points, draws),
                                     new_reals(out, 3, points)};
  const bool done = marginals_fill(
      &model, read_components(components, likelihood), count, &marginals);
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

/* The prior standard deviation of each term under the first component. */
SEXP r_prior_deviations(SEXP likelihood, SEXP components) {
  const series_model model = read_model(likelihood);
  const component *prior = read_components(components, likelihood);
  const R_xlen_t size = XLENGTH(list_element(likelihood, "log_index"));
  SEXP out = Rf_allocVector(REALSXP, size);
  for (R_xlen_t j = 0; j < size; j++)
    REAL(out)[j] = posterior_prior_deviation(&model, prior, j);
  return out;
}

static void call_product(void *context, const double *in, double *out) {
  SEXP call = context, argument = CADR(call);
  const size_t bytes = (size_t)XLENGTH(argument) * sizeof(double);
  memcpy(REAL(argument), in, bytes);
  memcpy(out, REAL_RO(PROTECT(Rf_eval(call, R_BaseEnv))), bytes);
  UNPROTECT(1);
}

/* `product` is an R function, since only R has a Fourier transform. */
SEXP r_exact_mean(SEXP likelihood, SEXP components, SEXP product) {
  const series_model model = read_model(likelihood);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, model.size));
  SEXP argument = PROTECT(Rf_allocVector(REALSXP, model.size));
  SEXP call = PROTECT(Rf_lang2(product, argument));
  const bool done =
      conjugate_gradients(&model, read_components(components, likelihood),
                          call_product, call, REAL(out));
  UNPROTECT(3);
  return done ? out : R_NilValue;
}

/* For each component, `points` holds the truncation points with a share of its
 * posterior that a number can hold, and `mass` those shares. */
SEXP r_truncated_posterior(SEXP likelihood, SEXP components, SEXP log_prior) {
  const series_model model = read_model(likelihood);
  const component *mixture = read_components(components, likelihood);
  const int count = count_components(components);
  const char *names[] = {"mean",   "variance", "log_mass", "log_whole",
                         "points", "mass",     ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  truncated_posterior posterior = {&model,
                                   XLENGTH(log_prior),
                                   REAL_RO(log_prior),
                                   new_reals(out, 0, model.size),
                                   new_reals(out, 1, model.size),
                                   -INFINITY,
                                   -INFINITY};
  double *log_mass = new_reals(out, 2, count);
  double *mass = workspace((size_t)posterior.points, sizeof(double));
  SET_VECTOR_ELT(out, 4, Rf_allocVector(VECSXP, count));
  SET_VECTOR_ELT(out, 5, Rf_allocVector(VECSXP, count));
  for (int c = 0; c < count; c++) {
    log_mass[c] = -INFINITY;
    if (mixture[c].weight == 0)
      continue;
    log_mass[c] = truncation_add(&posterior, mixture + c, mass);
    R_xlen_t likely = 0;
    for (ptrdiff_t j = 0; j < posterior.points; j++)
      likely += mass[j] > DBL_EPSILON / 2;
    double *point = new_reals(VECTOR_ELT(out, 4), c, likely);
    double *share = new_reals(VECTOR_ELT(out, 5), c, likely);
    for (ptrdiff_t j = 0; j < posterior.points; j++)
      if (mass[j] > DBL_EPSILON / 2) {
        *point++ = (double)j + 1;
        *share++ = mass[j];
      }
    R_CheckUserInterrupt();
  }
  *new_reals(out, 3, 1) = posterior.log_whole - posterior.log_evidence;
  UNPROTECT(1);
  return out;
}

/* In R, features are the rows of a matrix with a column for the kind (from 1)
 * and one for each parameter; see R/features.R. */
#include <string.h>

#include <R_ext/Utils.h>

#include "feature_chains.h"
#include "feature_sum.h"
#include "r_glue.h"
#include "r_routines.h"

static const feature *read_features(SEXP matrix) {
  const int rows = Rf_nrows(matrix);
  const double *x = REAL_RO(matrix);
  feature *features = workspace((size_t)rows, sizeof(feature));
  for (int i = 0; i < rows; i++) {
    features[i].kind = (int)x[i] - 1;
    for (int p = 0; p < PARAMETERS; p++)
      features[i].at[p] = x[(p + 1) * rows + i];
  }
  return features;
}

static feature_sites read_sites(SEXP sites) {
  return (feature_sites){Rf_xlength(list_element(sites, "u")),
                         Rf_xlength(list_element(sites, "bin")) > 1,
                         list_reals(sites, "u"), list_reals(sites, "bin"),
                         list_number(sites, "periodic") != 0};
}

/* From list(likelihood, series). */
static feature_set read_set(SEXP choice, double resolution) {
  SEXP sites = list_element(choice, "likelihood");
  SEXP root = list_element(sites, "low_rank");
  const series_model model = read_model(list_element(choice, "series"));
  const double *absent = list_reals(sites, "absent");
  const int trend = (int)list_number(sites, "trend");
  return (feature_set){
      .likelihood = {read_sites(sites), list_reals(sites, "main"),
                     list_reals(sites, "side"), list_reals(sites, "response"),
                     trend, model.head - trend,
                     Rf_isNull(root) ? 0 : Rf_ncols(root),
                     list_reals(sites, "low_rank"), resolution},
      .model = model,
      .absent = absent ? *absent : 1,
      .residual = list_number(sites, "residual"),
      .dof = list_number(sites, "dof")};
}

/* A column for each feature, or with `coefficients` their one sum. */
SEXP r_feature_values(SEXP matrix, SEXP where, SEXP order, SEXP coefficients) {
  const feature *features = read_features(matrix);
  const feature_sites sites = read_sites(where);
  const bool summed = !Rf_isNull(coefficients);
  const int count = Rf_nrows(matrix);
  SEXP out = PROTECT(zero_matrix((int)sites.count, summed ? 1 : count));
  if (summed)
    feature_sum(features, REAL_RO(coefficients), count, &sites,
                Rf_asInteger(order), REAL(out));
  for (int k = 0; !summed && k < count; k++) {
    const feature_curve curve = feature_prepare(features + k, sites.periodic);
    feature_values(&curve, &sites, Rf_asInteger(order),
                   REAL(out) + k * sites.count);
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return out;
}

/* The features' entries of G and m. They come in sets of these `sizes`, and G
 * is left at zero between sets. */
SEXP r_feature_products(SEXP choice, SEXP matrix, SEXP sizes, SEXP resolution) {
  const feature *features = read_features(matrix);
  feature_set set = read_set(choice, Rf_asReal(resolution));
  const int count = Rf_nrows(matrix), n = set.model.head;
  const char *names[] = {"cross", "gram", "shift", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *cross = new_matrix(out, 0, n, count);
  double *gram = new_matrix(out, 1, count, count);
  double *shift = new_reals(out, 2, count);
  for (int g = 0, first = 0; g < LENGTH(sizes); g++, first += set.count) {
    search_fill(&set, features + first, INTEGER_RO(sizes)[g]);
    for (int k = 0, j = first; k < set.count; k++, j++) {
      const feature_slot *slot = set.slot[k];
      shift[j] = slot->column.products[n];
      memcpy(cross + j * n, slot->column.products, (size_t)n * sizeof(double));
      for (int i = 0; i < set.count; i++)
        gram[j * count + first + i] = slot->gram[set.slot[i]->number];
    }
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return out;
}

/* At the `start`, list(features, smoothness, scale, chosen), among the `sets`.
 * `plan` holds the parts of a feature_prior, `least_step`, `least_bin` and
 * `also`. */
static feature_search read_search(feature_set *sets, SEXP start, SEXP plan) {
  SEXP matrix = list_element(start, "features");
  SEXP also = list_element(plan, "also");
  feature_search s = {
      .prior = {read_features(list_element(plan, "lower")),
                read_features(list_element(plan, "upper")),
                list_reals(plan, "log_count"),
                Rf_length(list_element(plan, "log_count")) - 1,
                list_reals(plan, "shares"), list_number(plan, "roughest"),
                list_number(plan, "smoothest"), list_number(plan, "tilt"),
                *read_scales(list_element(plan, "scales"))},
      .set = sets + (int)list_number(start, "chosen") - 1,
      .factor = {list_number(start, "smoothness"),
                 log(list_number(start, "scale"))},
      .least_step = list_number(plan, "least_step"),
      .least_bin = list_number(plan, "least_bin"),
      .also = read_features(also),
      .also_count = Rf_nrows(also)};
  search_start(&s, read_features(matrix), Rf_nrows(matrix));
  return s;
}

static feature_set *read_sets(SEXP choices, SEXP plan) {
  feature_set *sets = workspace((size_t)LENGTH(choices), sizeof(feature_set));
  for (int k = 0; k < LENGTH(choices); k++) {
    SEXP choice = VECTOR_ELT(choices, k);
    sets[k] = read_set(choice, list_number(plan, "resolution"));
    sets[k].log_weight = list_number(choice, "log_weight");
  }
  return sets;
}

static SEXP write_state(const search_state *s, double odds) {
  const char *names[] = {
      "features",     "smoothness", "scale",    "effective_df", "residual",
      "log_evidence", "chosen",     "log_mass", "odds",         ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  const int count = s->count;
  double *x = new_matrix(out, 0, count, PARAMETERS + 1);
  for (int k = 0; k < count; k++) {
    const feature *f = s->features + k;
    x[k] = f->kind + 1;
    for (int p = 0; p < PARAMETERS; p++)
      x[(p + 1) * count + k] = f->at[p];
  }
  const double numbers[] = {s->factor.smoothness,
                            exp(s->factor.log_scale),
                            s->factor.effective_df,
                            s->value.residual,
                            s->value.log_evidence,
                            s->chosen + 1,
                            s->log_mass,
                            odds};
  for (int j = 0; j + 1 < LENGTH(out); j++)
    *new_reals(out, j + 1, 1) = numbers[j];
  UNPROTECT(1);
  return out;
}

/* The state after a pursuit of the plan's `most` and `smoothness`. */
SEXP r_pursue_features(SEXP choices, SEXP start, SEXP plan) {
  feature_set *sets = read_sets(choices, plan);
  feature_search s = read_search(sets, start, plan);
  const double odds = isfinite(s.value.log_evidence)
                          ? search_pursue(&s, (int)list_number(plan, "most"),
                                          list_number(plan, "smoothness"))
                          : 0;
  const search_state state = search_record(&s, sets);
  return write_state(&state, odds);
}

/* A list of the states of a sampler_plan. */
SEXP r_sample_features(SEXP choices, SEXP start, SEXP plan) {
  feature_set *sets = read_sets(choices, plan);
  feature_search s = read_search(sets, start, plan);
  const sampler_plan own = {sets,
                            LENGTH(choices),
                            (int)list_number(plan, "warmup"),
                            (int)list_number(plan, "states"),
                            (int)list_number(plan, "moves"),
                            list_number(plan, "series_share"),
                            (uint64_t)list_number(plan, "seed")};
  search_state *states = workspace((size_t)own.states, sizeof(search_state));
  sampler_run(&s, &own, states);
  SEXP out = PROTECT(Rf_allocVector(VECSXP, own.states));
  for (int k = 0; k < own.states; k++)
    SET_VECTOR_ELT(out, k, write_state(states + k, NA_REAL));
  UNPROTECT(1);
  return out;
}

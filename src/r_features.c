/* In R, features are the rows of a matrix with the columns kind (from 1),
 * place, log_width and log_size; see R/features.R. */
#include <string.h>

#include <R_ext/Utils.h>

#include "feature_sampler.h"
#include "r_glue.h"
#include "r_routines.h"

static const feature *read_features(SEXP matrix) {
  const int rows = Rf_nrows(matrix);
  const double *x = REAL_RO(matrix);
  feature *features = workspace((size_t)rows, sizeof(feature));
  for (int i = 0; i < rows; i++)
    features[i] =
        (feature){(int)x[i] - 1, x[rows + i], x[2 * rows + i], x[3 * rows + i]};
  return features;
}

static feature_sites read_sites(SEXP sites) {
  return (feature_sites){
      Rf_xlength(list_element(sites, "u")), list_reals(sites, "u"),
      list_number(sites, "periodic") != 0, list_number(sites, "bin")};
}

static feature_set *read_set(SEXP sites, SEXP series) {
  site_likelihood *likelihood = workspace(1, sizeof(site_likelihood));
  series_model *model = workspace(1, sizeof(series_model));
  const int trend = (int)list_number(sites, "trend");
  SEXP root = list_element(sites, "low_rank");
  *model = read_model(series);
  *likelihood = (site_likelihood){read_sites(sites),
                                  list_reals(sites, "main"),
                                  list_reals(sites, "side"),
                                  list_reals(sites, "response"),
                                  trend,
                                  model->head - trend,
                                  Rf_isNull(root) ? 0 : Rf_ncols(root),
                                  list_reals(sites, "low_rank")};
  return set_allocate(likelihood, model, list_number(sites, "residual"),
                      list_number(sites, "dof"));
}

/* A column for each feature, or with `coefficients` their one sum. */
SEXP r_feature_values(SEXP matrix, SEXP where, SEXP order, SEXP coefficients) {
  const feature *features = read_features(matrix);
  const feature_sites sites = read_sites(where);
  const bool summed = !Rf_isNull(coefficients);
  const int count = Rf_nrows(matrix);
  SEXP out = PROTECT(zero_matrix((int)sites.count, summed ? 1 : count));
  double *one = workspace((size_t)sites.count, sizeof(double));
  double *values = REAL(out);
  for (int k = 0; k < count; k++) {
    feature_values(features + k, &sites, Rf_asInteger(order), 0, sites.count,
                   summed ? one : values + k * sites.count);
    const double size = summed ? REAL_RO(coefficients)[k] : 0;
    for (ptrdiff_t i = 0; summed && i < sites.count; i++)
      values[i] += size * one[i];
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return out;
}

/* The features' entries of G and m. They come in sets of these `sizes`, and G
 * is left at zero between sets. */
SEXP r_feature_products(SEXP sites, SEXP series, SEXP matrix, SEXP sizes) {
  const feature *features = read_features(matrix);
  feature_set *set = read_set(sites, series);
  const int count = Rf_nrows(matrix), n = set->model->head;
  const char *names[] = {"cross", "gram", "shift", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *cross = new_matrix(out, 0, n, count);
  double *gram = new_matrix(out, 1, count, count);
  double *shift = new_reals(out, 2, count);
  for (int g = 0, first = 0; g < LENGTH(sizes); g++, first += set->count) {
    for (set->count = 0; set->count < INTEGER_RO(sizes)[g];) {
      const int k = set->count, j = first + k;
      set_add(set, features + j);
      shift[j] = set->shift[k];
      memcpy(cross + j * n, set->cross + k * n, (size_t)n * sizeof(double));
      for (int i = 0; i <= k; i++)
        gram[j * count + first + i] = gram[(first + i) * count + j] =
            set->gram[k * SLOTS + i];
    }
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return out;
}

/* At list(features, smoothness, scale); its value is -Inf if indefinite. */
static feature_sampler read_state(feature_set *set, SEXP state) {
  SEXP matrix = list_element(state, "features");
  const feature *features = read_features(matrix);
  while (set->count < Rf_nrows(matrix))
    set_add(set, features + set->count);
  feature_sampler s = {.set = set,
                       .series = series_allocate(set),
                       .spare = series_allocate(set),
                       .value = {-INFINITY, 0}};
  s.series.smoothness = list_number(state, "smoothness");
  s.series.log_scale = log(list_number(state, "scale"));
  if (series_eliminate(&s.series, set))
    s.value = set_evidence(set, &s.series, set->count);
  return s;
}

/* The log Bayes factor of adding each candidate alone. */
SEXP r_feature_gains(SEXP sites, SEXP series, SEXP state, SEXP candidates) {
  feature_sampler s = read_state(read_set(sites, series), state);
  const feature *features = read_features(candidates);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, Rf_nrows(candidates)));
  double *gain = REAL(out);
  for (int k = 0; k < LENGTH(out); k++) {
    gain[k] = -INFINITY;
    if (s.set->count == MOST_FEATURES || !isfinite(s.value.log_evidence))
      continue;
    set_offer(s.set, &s.series, features + k);
    gain[k] = set_evidence(s.set, &s.series, s.set->count + 1).log_evidence -
              s.value.log_evidence;
  }
  UNPROTECT(1);
  return out;
}

static SEXP write_state(const feature_sampler *s) {
  const char *names[] = {"features",     "smoothness", "scale", "residual",
                         "log_evidence", "chosen",     ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  const int count = s->set->count;
  double *x = new_matrix(out, 0, count, 4);
  for (int k = 0; k < count; k++) {
    const feature *f = s->set->features + s->set->slot[k];
    const double row[] = {f->kind + 1, f->place, f->log_width, f->log_size};
    for (int j = 0; j < 4; j++)
      x[j * count + k] = row[j];
  }
  const double numbers[] = {
      s->series.smoothness, exp(s->series.log_scale), s->value.residual,
      s->value.log_evidence + s->log_weight[s->chosen], s->chosen + 1};
  for (int j = 0; j < 5; j++)
    *new_reals(out, j + 1, 1) = numbers[j];
  UNPROTECT(1);
  return out;
}

/* A list of `states`, each after `moves` more moves. `plan` also holds the
 * parts of a feature_prior and a feature_proposal. */
SEXP r_sample_features(SEXP choices, SEXP state, SEXP plan) {
  const feature_prior prior = {read_features(list_element(plan, "lower")),
                               read_features(list_element(plan, "upper")),
                               list_reals(plan, "log_count"),
                               Rf_length(list_element(plan, "log_count")) - 1,
                               list_reals(plan, "shares"),
                               list_number(plan, "roughest"),
                               list_number(plan, "smoothest"),
                               list_number(plan, "tilt"),
                               *read_scales(list_element(plan, "scales"))};
  const feature_proposal proposal = {Rf_length(list_element(plan, "weight")),
                                     read_features(list_element(plan, "from")),
                                     read_features(list_element(plan, "to")),
                                     list_reals(plan, "weight"),
                                     list_number(plan, "finest"),
                                     list_number(plan, "pivot"),
                                     list_number(plan, "series_share")};
  const int count = LENGTH(choices);
  const int chosen = (int)list_number(state, "chosen") - 1;
  feature_set **sets = workspace((size_t)count, sizeof(feature_set *));
  double *log_weight = workspace((size_t)count, sizeof(double));
  for (int k = 0; k < count; k++) {
    SEXP choice = VECTOR_ELT(choices, k);
    sets[k] = read_set(list_element(choice, "likelihood"),
                       list_element(choice, "series"));
    log_weight[k] = list_number(choice, "log_weight");
  }
  feature_sampler s = read_state(sets[chosen], state);
  s.likelihoods = count;
  s.chosen = chosen;
  s.sets = sets;
  s.log_weight = log_weight;
  s.prior = &prior;
  s.proposal = &proposal;
  s.key = (uint64_t)list_number(plan, "seed") << 32;
  const int moves = (int)list_number(plan, "moves");
  SEXP out = PROTECT(Rf_allocVector(VECSXP, (int)list_number(plan, "states")));
  for (int k = 0; k < LENGTH(out); k++) {
    for (int move = 0; move < moves && isfinite(s.value.log_evidence); move++) {
      sampler_move(&s);
      R_CheckUserInterrupt();
    }
    SET_VECTOR_ELT(out, k, write_state(&s));
  }
  UNPROTECT(1);
  return out;
}

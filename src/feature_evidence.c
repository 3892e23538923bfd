#include "feature_evidence.h"

#include <string.h>

#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>

#include "evidence.h"

static double *doubles(int rows, int columns) {
  return workspace((size_t)rows * (size_t)columns, sizeof(double));
}

static double inner(int size, const double *a, const double *b) {
  const int one = 1;
  return F77_CALL(ddot)(&size, a, &one, b, &one);
}

/* out = L^-1 in. */
static void forward_solve(int size, const double *root, const double *in,
                          double *out) {
  const int one = 1;
  memmove(out, in, (size_t)size * sizeof(double));
  F77_CALL(dtrsv)
  ("L", "N", "N", &size, root, &size, out, &one FCONE FCONE FCONE);
}

static bool factorise(int size, double *matrix, double *log_determinant) {
  int status;
  F77_CALL(dpotrf)("L", &size, matrix, &size, &status FCONE);
  for (int j = 0; j < size && status == 0; j++)
    *log_determinant += 2 * log(matrix[j * (size + 1)]);
  return status == 0;
}

feature_set *set_allocate(const site_likelihood *likelihood,
                          const series_model *model, double residual,
                          double dof) {
  feature_set *set = workspace(1, sizeof(feature_set));
  const int larger = model->head > SLOTS ? model->head : SLOTS;
  set->model = model;
  set->residual = residual;
  set->dof = dof;
  set->products = products_allocate(likelihood);
  set->cross = doubles(model->head, SLOTS);
  set->gram = doubles(SLOTS, SLOTS);
  set->shift = doubles(SLOTS, 1);
  set->scratch = doubles(larger, larger + 1);
  for (int s = 0; s < SLOTS; s++)
    set->slot[s] = s;
  return set;
}

eliminated_series series_allocate(const feature_set *set) {
  const int n = set->model->head;
  return (eliminated_series){.root = doubles(n, n),
                             .shift = doubles(n, 1),
                             .cross = doubles(n, SLOTS),
                             .shared = doubles(SLOTS, SLOTS)};
}

static void eliminate_slot(eliminated_series *series, const feature_set *set,
                           int position) {
  const int n = set->model->head, s = set->slot[position];
  double *cross = series->cross + s * n;
  forward_solve(n, series->root, set->cross + s * n, cross);
  for (int k = 0; k <= position; k++) {
    const int t = set->slot[k];
    series->shared[s * SLOTS + t] = series->shared[t * SLOTS + s] =
        inner(n, cross, series->cross + t * n);
  }
}

bool series_eliminate(eliminated_series *series, const feature_set *set) {
  const series_model *model = set->model;
  const component prior = {.smoothness = series->smoothness,
                           .scale = exp(series->log_scale)};
  const int n = model->head;
  const size_t bytes = (size_t)(n * n) * sizeof(double);
  double *precision = set->scratch + n * n;
  memcpy(series->root, model->gram, bytes);
  series->log_determinant = series->effective_df = 0;
  for (int j = 0; j < n; j++) {
    precision[j] = pow(posterior_prior_deviation(model, &prior, j), -2);
    series->root[j * (n + 1)] += precision[j];
    if (precision[j] > 0)
      series->log_determinant -= log(precision[j]);
  }
  if (!factorise(n, series->root, &series->log_determinant))
    return false;
  forward_solve(n, series->root, model->shift, series->shift);
  series->explained = inner(n, series->shift, series->shift);

  int status;
  double *inverse = memcpy(set->scratch, series->root, bytes);
  F77_CALL(dtrtri)("L", "N", &n, inverse, &n, &status FCONE FCONE);
  for (int j = 0; j < n; j++) {
    const double *column = inverse + j * (n + 1);
    if (isnan(model->fixed[j]))
      series->effective_df += 1 - precision[j] * inner(n - j, column, column);
  }
  for (int k = 0; k < set->count; k++)
    eliminate_slot(series, set, k);
  return true;
}

void set_offer(feature_set *set, eliminated_series *series, const feature *f) {
  const int n = set->model->head, s = set->slot[set->count];
  feature_products *products = &set->products;
  set->features[s] = *f;
  set->gram[s * (SLOTS + 1)] = products_load(products, f);
  set->shift[s] = products_with(products, &products->response);
  for (int j = 0; j < n; j++)
    set->cross[s * n + j] = products_with(products, products->series + j);
  for (int k = 0; k < set->count; k++) {
    const int t = set->slot[k];
    set->gram[s * SLOTS + t] = set->gram[t * SLOTS + s] =
        products_with(products, set->columns + t);
  }
  if (series)
    eliminate_slot(series, set, set->count);
}

void set_keep(feature_set *set, int slot) {
  products_store(&set->products, set->columns + slot);
}

void set_add(feature_set *set, const feature *f) {
  set_offer(set, NULL, f);
  set_keep(set, set->slot[set->count++]);
}

set_value set_evidence(const feature_set *set, const eliminated_series *series,
                       int count) {
  const int n = set->model->head;
  double *schur = set->scratch, *shift = schur + count * count;
  double log_determinant = series->log_determinant;
  double explained = series->explained;
  for (int j = 0; j < count; j++) {
    const int s = set->slot[j];
    for (int i = j; i < count; i++)
      schur[j * count + i] = set->gram[s * SLOTS + set->slot[i]] -
                             series->shared[s * SLOTS + set->slot[i]];
    schur[j * (count + 1)] += exp(-2 * set->features[s].log_size);
    log_determinant += 2 * set->features[s].log_size;
    shift[j] = set->shift[s] - inner(n, series->cross + s * n, series->shift);
  }
  if (count > 0) {
    if (!factorise(count, schur, &log_determinant))
      return (set_value){-INFINITY, 0};
    forward_solve(count, schur, shift, shift);
    explained += inner(count, shift, shift);
  }
  const double residual =
      fmax(set->residual - explained, LEAST_RESIDUAL * set->residual);
  const double fit = set->dof > 0 ? -set->dof * log(residual) : explained;
  return (set_value){(fit - log_determinant) / 2, residual};
}

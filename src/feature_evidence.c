#include "feature_evidence.h"

#include <string.h>

#include <R_ext/Memory.h>

#include "evidence.h"
#include "fourier.h"

/* Terms whose prior variance is less than this over their information change
 * the log evidence by a few hundredths in all. */
static const double faint = 0.01;
static const set_value swamped = {-INFINITY, 0, 0, 0};

/* Solves L x = b in place, for a b that is zero before `first`. Four rows go
 * together, so that few sums wait for the last. */
INLINE void forward_solve_body(double *const *row, int first, int end,
                               double *x) {
  int i = first;
  for (; i + 4 <= end; i += 4) {
    const double *a = row[i], *b = row[i + 1], *c = row[i + 2], *d = row[i + 3];
    quad sum[4] = {{0}};
    for (int j = first; j < i; j += 4) {
      const quad known = *(const quad *)(x + j);
      sum[0] += known * *(const quad *)(a + j);
      sum[1] += known * *(const quad *)(b + j);
      sum[2] += known * *(const quad *)(c + j);
      sum[3] += known * *(const quad *)(d + j);
    }
    const double p = (x[i] - quad_sum(sum)) * a[i];
    const double q = (x[i + 1] - quad_sum(sum + 1) - b[i] * p) * b[i + 1];
    const double r =
        (x[i + 2] - quad_sum(sum + 2) - c[i] * p - c[i + 1] * q) * c[i + 2];
    const double s = (x[i + 3] - quad_sum(sum + 3) - d[i] * p - d[i + 1] * q -
                      d[i + 2] * r) *
                     d[i + 3];
    *(quad *)(x + i) = (quad){p, q, r, s};
  }
  for (; i < end; i++)
    x[i] = (x[i] - inner_product(i - first, row[i] + first, x + first)) *
           row[i][i];
}
VECTORISED(forward_solve, (double *const *row, int first, int end, double *x),
           (row, first, end, x))

void factor_allocate(const feature_set *set, set_factor *factor) {
  const ptrdiff_t head = set->model.head, order = head + SLOTS;
  double *entries = doubles(order * order);
  factor->row = workspace((size_t)order, sizeof(double *));
  factor->solved = doubles(order + 2 * head);
  for (ptrdiff_t i = 0; i < order; i++)
    factor->row[i] = entries + i * order;
}

void set_reserve(feature_set *set, int count) {
  if (!set->hierarchy)
    set->hierarchy = set->twin && set->twin->hierarchy
                         ? hierarchy_share(set->twin->hierarchy)
                         : hierarchy_build(&set->likelihood);
  for (; set->slots <= count && set->slots < SLOTS; set->slots++) {
    feature_slot *slot = set->slot[set->slots] =
        workspace(1, sizeof(feature_slot));
    slot->number = set->slots;
    column_allocate(set->hierarchy, &slot->column);
  }
}

/* Turns a row of the precision, with its entry of m, into the row of L that
 * follows the first `size`. */
static bool finish_row(set_factor *factor, int index, int size, double shift) {
  double *row = factor->row[index];
  forward_solve(factor->row, 0, size, row);
  const double pivot = row[size] - inner_product(size, row, row);
  if (!(pivot > LEAST_RESIDUAL * row[size]))
    return false;
  row[size] = 1 / sqrt(pivot);
  factor->solved[index] =
      (shift - inner_product(size, row, factor->solved)) * row[size];
  return true;
}

/* The row of the feature at `position`, after the first `kept`. */
static bool feature_row(const feature_set *set, set_factor *factor,
                        int position, int kept) {
  const int n = factor->terms;
  const feature_slot *slot = set->slot[position];
  double *row = factor->row[n + position];
  memcpy(row, slot->column.products, (size_t)n * sizeof(double));
  for (int k = 0; k < kept; k++)
    row[n + k] = slot->gram[set->slot[k]->number];
  row[n + kept] = slot->gram[slot->number] + exp(-2 * slot->f.at[LOG_SIZE]);
  return finish_row(factor, n + position, n + kept,
                    slot->column.products[set->model.head]);
}

/* Of the first `kept` features and the one at `last`, unless that is -1. */
static set_value evidence_with(const feature_set *set, const set_factor *factor,
                               int kept, int last) {
  const int n = factor->terms;
  double log_root = factor->log_determinant / 2, product = 1;
  double explained = factor->explained, solved = 0, inverse = 0;
  for (int k = 0; k < kept + (last >= 0); k++) {
    const int position = k < kept ? k : last;
    solved = factor->solved[n + position];
    inverse = factor->row[n + position][n + k];
    explained += solved * solved;
    log_root += set->slot[position]->f.at[LOG_SIZE];
    product *= inverse;
    if (product < 1e-150 || product > 1e150) {
      log_root -= log(product);
      product = 1;
    }
  }
  const double residual =
      fmax(set->residual - explained, LEAST_RESIDUAL * set->residual);
  const double fit = set->dof > 0 ? -set->dof * log(residual) : explained;
  const double score =
      set->dof > 0 ? solved * sqrt(set->dof / residual) : solved;
  return (set_value){fit / 2 - log_root + log(product) + set->log_weight,
                     residual, score * inverse, fabs(score)};
}

set_value set_evidence(const feature_set *set, const set_factor *factor,
                       int count) {
  return evidence_with(set, factor, count, -1);
}

set_value set_factorise(const feature_set *set, set_factor *factor) {
  const series_model *model = &set->model;
  const component prior = {.smoothness = factor->smoothness,
                           .scale = exp(factor->log_scale)};
  const int head = model->head;
  double *precision = factor->solved + head + SLOTS, *unit = precision + head;
  int n = set->likelihood.trend + 2;
  for (int j = 0; j < head; j++) {
    const double deviation = posterior_prior_deviation(model, &prior, j);
    precision[j] = 1 / (deviation * deviation);
    if (model->gram[j * (head + 1)] > faint * precision[j] && j >= n)
      n = j + 1;
  }
  factor->set = set;
  factor->terms = n;
  factor->log_determinant = factor->effective_df = 0;
  for (int j = 0; j < n; j++) {
    double *row = factor->row[j];
    memcpy(row, model->gram + j * head, (size_t)(j + 1) * sizeof(double));
    row[j] += precision[j];
    if (!finish_row(factor, j, j, model->shift[j]))
      return swamped;
    factor->log_determinant -=
        log(row[j] * row[j] * (precision[j] > 0 ? precision[j] : 1));
  }
  factor->explained = inner_product(n, factor->solved, factor->solved);
  double doubt = 1e-300, moment = 0;
  for (int j = 0; j < n; j++) {
    if (!isnan(model->fixed[j]))
      continue;
    memset(unit + j, 0, (size_t)(n - j) * sizeof(double));
    unit[j] = 1;
    forward_solve(factor->row, j, n, unit);
    const double kept = precision[j] * inner_product(n - j, unit + j, unit + j);
    factor->effective_df += 1 - kept;
    doubt += kept * (1 - kept);
    moment += kept * (1 - kept) * model->log_index[j];
  }
  factor->pivot = moment / doubt;
  for (int k = 0; k < set->count; k++)
    if (!feature_row(set, factor, k, k))
      return swamped;
  return set_evidence(set, factor, set->count);
}

set_value set_offer(feature_set *set, set_factor *factor, const feature *f,
                    int kept) {
  set_reserve(set, set->count);
  feature_slot *slot = set->slot[set->count];
  slot->f = *f;
  column_load(set->hierarchy, f, &slot->column);
  for (int k = 0; k <= kept; k++) {
    feature_slot *other = k < kept ? set->slot[k] : slot;
    other->gram[slot->number] = slot->gram[other->number] =
        column_product(set->hierarchy, &slot->column, &other->column);
  }
  return factor && feature_row(set, factor, set->count, kept)
             ? evidence_with(set, factor, kept, set->count)
             : swamped;
}

/* Moves the feature at `from` back to `to`, and those between one forward. */
static void shift_back(feature_set *set, set_factor *factor, int from, int to) {
  feature_slot *const slot = set->slot[from];
  memmove(set->slot + from, set->slot + from + 1,
          (size_t)(to - from) * sizeof(slot));
  set->slot[to] = slot;
  if (factor) {
    double **rows = factor->row + factor->terms, *const row = rows[from];
    memmove(rows + from, rows + from + 1, (size_t)(to - from) * sizeof(row));
    rows[to] = row;
  }
}

void set_accept(feature_set *set, set_factor *factor, int kept) {
  shift_back(set, factor, kept, set->count);
  if (factor)
    factor->solved[factor->terms + kept] =
        factor->solved[factor->terms + set->count];
  set->count = kept + 1;
}

INLINE void rotate(double *pair, double cosine, double sine) {
  const double first = pair[0];
  pair[0] = cosine * first + sine * pair[1];
  pair[1] = cosine * pair[1] - sine * first;
}

/* Givens rotations make L triangular again. */
void set_move_last(feature_set *set, set_factor *factor, int position) {
  const int first = factor->terms + position;
  const int last = factor->terms + set->count - 1;
  shift_back(set, factor, position, set->count - 1);
  double *moved = factor->row[last];
  moved[first] = 1 / moved[first];
  for (int j = first; j < last; j++) {
    double *row = factor->row[j];
    const double diagonal = 1 / row[j + 1];
    const double inverse = 1 / sqrt(row[j] * row[j] + diagonal * diagonal);
    const double cosine = row[j] * inverse, sine = diagonal * inverse;
    row[j] = inverse;
    moved[j + 1] = 0;
    for (int i = j + 1; i <= last; i++)
      rotate(factor->row[i] + j, cosine, sine);
    rotate(factor->solved + j, cosine, sine);
  }
  if (moved[last] < 0)
    factor->solved[last] = -factor->solved[last];
  moved[last] = 1 / fabs(moved[last]);
}

void set_scores(const feature_set *set, const set_factor *factor,
                double *scores, double *scratch) {
  const site_likelihood *l = &set->likelihood;
  const int n = factor->terms, size = n + set->count;
  const void *const kept = vmaxget();
  double *mean = workspace((size_t)size, sizeof(double));
  memcpy(mean, factor->solved, (size_t)size * sizeof(double));
  for (int i = size - 1; i >= 0; i--) {
    mean[i] *= factor->row[i][i];
    add_multiple(i, -mean[i], factor->row[i], mean);
  }
  fourier_values(&(fourier_series){mean + l->trend,
                                   n - l->trend,
                                   {l->trend > 0 ? mean[0] : 0,
                                    l->trend > 1 ? mean[1] : 0}},
                 l->sites.u, l->sites.count, scores);
  for (int k = 0; k < set->count; k++) {
    const feature_curve curve =
        feature_prepare(&set->slot[k]->f, l->sites.periodic);
    feature_values(&curve, &l->sites, 0, scratch);
    add_multiple(l->sites.count, mean[n + k], scratch, scores);
  }
  likelihood_weigh(l, scores);
  for (ptrdiff_t i = 0; i < l->sites.count; i++)
    scores[i] = l->response[i] - scores[i];
  vmaxset(kept);
}

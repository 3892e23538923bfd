#include "posterior.h"

#include <math.h>
#include <string.h>

#include <R_ext/Lapack.h>

#include "quad_math.h"

static const double *fixed_variances(const series_model *model,
                                     const component *prior) {
  return prior->variant ? prior->variant->fixed : model->fixed;
}

double posterior_prior_deviation(const series_model *model,
                                 const component *prior, ptrdiff_t j) {
  if (j < model->head && !isnan(fixed_variances(model, prior)[j]))
    return sqrt(fixed_variances(model, prior)[j]);
  return prior->scale *
         exp(PRIOR_LOG_DEVIATION(prior->smoothness, 0, model->log_index[j]));
}

static int count_present(const series_model *model, const component *prior) {
  int count = 0;
  for (int j = 0; j < model->head; j++)
    count += fixed_variances(model, prior)[j] != 0;
  return count;
}

head_batch posterior_allocate(const series_model *model,
                              const component *mixture, int components) {
  int order = mixture ? model->head > 0 : model->head;
  for (int c = 0; mixture && c < components; c++) {
    const int present = count_present(model, mixture + c);
    order = present > order ? present : order;
  }
  const dense_batch factors = dense_allocate(components, order);
  const size_t size = (size_t)factors.count * (size_t)order;
  return (head_batch){model,
                      factors,
                      mixture,
                      workspace(size, sizeof(int)),
                      workspace(size, sizeof(double)),
                      workspace(size, sizeof(double))};
}

static void scaled_precision(const void *context, int index, double jitter,
                             double *matrix) {
  const head_batch *heads = context;
  const model_variant *variant = heads->mixture[index].variant;
  const ptrdiff_t n = heads->factors.order, head = heads->model->head;
  const ptrdiff_t leading = variant ? variant->leading : 0;
  const double *deviation = heads->deviations + index * n;
  const int *term = heads->terms + index * n;
  for (ptrdiff_t j = 0; j < n; j++) {
    for (ptrdiff_t i = j; i < n; i++)
      matrix[j * n + i] =
          deviation[i] * deviation[j] *
          (term[i] < leading ? variant->gram[term[j] * leading + term[i]]
                             : heads->model->gram[term[j] * head + term[i]]);
    matrix[j * n + j] += 1 + jitter * matrix[j * n + j];
  }
}

bool posterior_heads(head_batch *heads, const component *mixture, int left) {
  const series_model *model = heads->model;
  const int n = heads->factors.order, one = 1;
  if (heads->factors.count > left)
    heads->factors.count = left;
  heads->mixture = mixture;
  if (n == 0)
    return true;
  for (int c = 0; c < heads->factors.count; c++) {
    const model_variant *variant = mixture[c].variant;
    int room = n - count_present(model, mixture + c);
    for (int j = 0, k = c * n; j < model->head; j++) {
      if (fixed_variances(model, mixture + c)[j] == 0 && room-- <= 0)
        continue;
      heads->terms[k] = j;
      heads->deviations[k] = posterior_prior_deviation(model, mixture + c, j);
      heads->means[k] =
          heads->deviations[k] *
          (variant && j < variant->leading ? variant->shift : model->shift)[j];
      k++;
    }
  }
  if (!dense_cholesky(&heads->factors, scaled_precision, heads))
    return false;
  for (int c = 0; c < heads->factors.count; c++) {
    double *mean = heads->means + c * n;
    int status;
    F77_CALL(dpotrs)
    ("U", &n, &one, dense_matrix(&heads->factors, c), &n, mean, &n,
     &status FCONE);
    for (int j = 0; j < n; j++)
      mean[j] *= heads->deviations[c * n + j];
  }
  return true;
}

typedef struct {
  double smoothness, log_scale, last;
} tail_prior;

INLINE void four_terms(const tail_prior *prior, const double *log_index,
                       const double *information, const double *shift,
                       double *mean, double *variance) {
  const quad index = *(const quad *)log_index;
  quad precision =
      -2 * PRIOR_LOG_DEVIATION(prior->smoothness, prior->log_scale, index);
  const quad_bits kept =
      (quad_bits)(precision < 700.0) & (quad_bits)(index < prior->last);
  precision = (quad)((quad_bits)precision & kept);
  quad_exp(&precision);
  precision += *(const quad *)information;
  *(quad *)variance = (quad)((quad_bits)(1 / precision) & kept);
  *(quad *)mean = *(quad *)variance * *(const quad *)shift;
}

INLINE void tail_terms_body(const series_model *model, const component *prior,
                            ptrdiff_t first, ptrdiff_t count, double *mean,
                            double *variance) {
  const tail_prior shape = {prior->smoothness, log(prior->scale),
                            log(prior->terms + 0.25)};
  const double *log_index = model->log_index + first;
  const double *shift = model->shift + first;
  const ptrdiff_t stride = model->stride;
  const double *information =
      model->information + (first - model->head) * stride;
  const double each = model->information[0],
               equal[4] = {each, each, each, each};
  if (stride == 0)
    information = equal;
  ptrdiff_t j = 0;
  for (; j + 4 <= count; j += 4)
    four_terms(&shape, log_index + j, information + j * stride, shift + j,
               mean + j, variance + j);
  for (; j < count; j++) {
    const double index[4] = {log_index[j]}, m[4] = {shift[j]};
    const double g[4] = {information[j * stride]};
    double out[2][4];
    four_terms(&shape, index, g, m, out[0], out[1]);
    mean[j] = out[0][0];
    variance[j] = out[1][0];
  }
}
VECTORISED(tail_terms,
           (const series_model *model, const component *prior, ptrdiff_t first,
            ptrdiff_t count, double *mean, double *variance),
           (model, prior, first, count, mean, variance))

void posterior_tail(const series_model *model, const component *prior,
                    ptrdiff_t first, ptrdiff_t count, double *mean,
                    double *variance) {
  tail_terms(model, prior, first, count, mean, variance);
  const double dispersion = exp(prior->log_dispersion);
  for (ptrdiff_t j = 0; dispersion != 1 && j < count; j++)
    variance[j] *= dispersion;
}

typedef struct {
  const series_model *model;
  const component *mixture;
  int components;
  double *mean, *variance;
} tail_job;

/* West's weighted update, so that no variance is a difference of squares. */
INLINE void tail_moments_body(const void *context, ptrdiff_t index,
                              int thread) {
  (void)thread;
  const tail_job *job = context;
  const ptrdiff_t first = job->model->head + index * TAIL_BLOCK;
  const ptrdiff_t left = job->model->size - first;
  const size_t count = left < TAIL_BLOCK ? (size_t)left : TAIL_BLOCK;
  quad m[TAIL_BLOCK / 4] = {{0}}, v[TAIL_BLOCK / 4] = {{0}};
  quad mean[TAIL_BLOCK / 4] = {{0}}, variance[TAIL_BLOCK / 4] = {{0}};
  double total = 0;
  for (int c = 0; c < job->components; c++) {
    const double weight = job->mixture[c].weight, before = total;
    total += weight;
    const double share = weight / total;
    posterior_tail(job->model, job->mixture + c, first, (ptrdiff_t)count,
                   (double *)m, (double *)v);
    for (size_t j = 0; j < (count + 3) / 4; j++) {
      const quad gap = m[j] - mean[j];
      mean[j] += share * gap;
      variance[j] += weight * v[j] + before * share * gap * gap;
    }
  }
  memcpy(job->mean + first, mean, count * sizeof(double));
  memcpy(job->variance + index * TAIL_BLOCK, variance, count * sizeof(double));
}
VECTORISED_TASK(tail_moments)

/* Sums are taken about the first component's mean, so that no variance is a
 * difference of large squares; but about 0 for terms that some components lack,
 * which then cost those nothing. */
static bool head_moments(const series_model *model, const component *mixture,
                         int components, double *mean, double *covariance) {
  head_batch heads = posterior_allocate(model, mixture, components);
  const ptrdiff_t n = heads.factors.order, head = model->head;
  double *inverses =
      workspace((size_t)(heads.factors.count * n * n), sizeof(double));
  double *centre = workspace((size_t)head, sizeof(double)), total = 0;
  for (int c = 0; c < components; c++)
    total += mixture[c].weight;
  for (int first = 0; first < components; first += heads.factors.count) {
    if (!posterior_heads(&heads, mixture + first, components - first))
      return false;
    for (ptrdiff_t j = 0; first == 0 && j < n; j++) {
      bool shared = true;
      for (int c = 0; c < components; c++)
        shared &= fixed_variances(model, mixture + c)[heads.terms[j]] != 0;
      centre[heads.terms[j]] = shared ? heads.means[j] : 0;
    }
    dense_inverse(&heads.factors, inverses);
    for (ptrdiff_t c = 0; c < heads.factors.count; c++) {
      const double weight = mixture[first + c].weight / total;
      const double dispersion = exp(mixture[first + c].log_dispersion);
      const double *deviation = heads.deviations + c * n;
      const int *term = heads.terms + c * n;
      double *gap = heads.means + c * n;
      for (ptrdiff_t j = 0; j < n; j++) {
        gap[j] -= centre[term[j]];
        mean[term[j]] += weight * gap[j];
        const double *inverse = inverses + (c * n + j) * n;
        const double within = weight * dispersion * deviation[j];
        const double between = weight * gap[j];
        for (ptrdiff_t i = 0; i <= j; i++)
          covariance[term[j] * head + term[i]] +=
              within * deviation[i] * inverse[i] + between * gap[i];
      }
    }
  }
  for (ptrdiff_t j = 0; j < head; j++)
    for (ptrdiff_t i = 0; i <= j; i++)
      covariance[i * head + j] = covariance[j * head + i] -= mean[i] * mean[j];
  for (ptrdiff_t j = 0; j < head; j++)
    mean[j] += centre[j];
  return true;
}

bool posterior_moments(const series_model *model, const component *mixture,
                       int components, double *mean, double *covariance,
                       double *variance) {
  machine_run(tail_moments,
              &(tail_job){model, mixture, components, mean, variance},
              count_blocks(model->size - model->head, TAIL_BLOCK),
              2.0 * TAIL_BLOCK * components);
  return model->head == 0 ||
         head_moments(model, mixture, components, mean, covariance);
}

#include "posterior.h"

#include <math.h>
#include <string.h>

#include <R_ext/Lapack.h>

double posterior_prior_deviation(const series_model *model,
                                 const component *prior, ptrdiff_t j) {
  if (j < model->head && !isnan(model->fixed[j]))
    return sqrt(model->fixed[j]);
  return prior->scale *
         exp(PRIOR_LOG_DEVIATION(prior->smoothness, 0, model->log_index[j]));
}

head_batch posterior_allocate(const series_model *model, int components) {
  const dense_batch factors = dense_allocate(components, model->head);
  const size_t size = (size_t)factors.count * (size_t)model->head;
  return (head_batch){model, factors, workspace(size, sizeof(double)),
                      workspace(size, sizeof(double))};
}

static void scaled_precision(const void *context, int index, double jitter,
                             double *matrix) {
  const head_batch *heads = context;
  const ptrdiff_t n = heads->model->head;
  const double *deviation = heads->deviations + index * n;
  for (ptrdiff_t j = 0; j < n; j++) {
    for (ptrdiff_t i = j; i < n; i++)
      matrix[j * n + i] =
          deviation[i] * heads->model->gram[j * n + i] * deviation[j];
    matrix[j * n + j] += 1 + jitter * matrix[j * n + j];
  }
}

bool posterior_heads(head_batch *heads, const component *mixture, int left) {
  const series_model *model = heads->model;
  const int n = model->head, one = 1;
  if (heads->factors.count > left)
    heads->factors.count = left;
  for (int c = 0; c < heads->factors.count; c++)
    for (int j = 0; j < n; j++)
      heads->deviations[c * n + j] =
          posterior_prior_deviation(model, mixture + c, j);
  if (!dense_cholesky(&heads->factors, scaled_precision, heads))
    return false;
  for (int c = 0; c < heads->factors.count; c++) {
    const double *deviation = heads->deviations + c * n;
    double *mean = heads->means + c * n;
    int status;
    for (int j = 0; j < n; j++)
      mean[j] = deviation[j] * model->shift[j];
    F77_CALL(dpotrs)
    ("U", &n, &one, dense_matrix(&heads->factors, c), &n, mean, &n,
     &status FCONE);
    for (int j = 0; j < n; j++)
      mean[j] *= deviation[j];
  }
  return true;
}

/* exp() of four numbers within +-708, to about one part in 1e14. The C
 * library has no portable vector form, and with its exp() the whole fit of a
 * long sequence under many smoothnesses takes 1.6 times as long. */
INLINE void exponential(quad *x) {
  const quad shifted = *x * 1.4426950408889634 + ROUND_OFF;
  const quad n = shifted - ROUND_OFF;
  const quad r =
      *x - n * 6.93147180369123816490e-01 - n * 1.90821492927058770002e-10;
  /* Taylor's series in even and odd halves, which overlap in the pipeline. */
  static const double inverse_factorial[] = {
      1,          1,           1. / 2,       1. / 6,
      1. / 24,    1. / 120,    1. / 720,     1. / 5040,
      1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800};
  const quad square = r * r;
  quad even = {0}, odd = {0};
#pragma GCC unroll 6
  for (int k = 10; k >= 0; k -= 2) {
    even = even * square + inverse_factorial[k];
    odd = odd * square + inverse_factorial[k + 1];
  }
  const quad sum = even + r * odd;
  *x = sum * (quad)(((quad_bits)shifted + 1023) << 52);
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
  exponential(&precision);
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

static bool head_moments(const series_model *model, const component *mixture,
                         int components, double *mean, double *covariance) {
  const size_t n = (size_t)model->head;
  head_batch heads = posterior_allocate(model, components);
  double *inverses =
      workspace((size_t)heads.factors.count * n * n, sizeof(double));
  double total = 0;
  for (int first = 0; first < components; first += heads.factors.count) {
    if (!posterior_heads(&heads, mixture + first, components - first))
      return false;
    dense_inverse(&heads.factors, inverses);
    for (size_t c = 0; c < (size_t)heads.factors.count; c++) {
      const double weight = mixture[(size_t)first + c].weight, before = total;
      total += weight;
      const double *deviation = heads.deviations + c * n;
      double *gap = heads.means + c * n;
      const double dispersion = exp(mixture[(size_t)first + c].log_dispersion);
      for (size_t j = 0; j < n; j++) {
        gap[j] -= mean[j];
        mean[j] += weight / total * gap[j];
        const double *inverse = inverses + (c * n + j) * n;
        const double within = weight * dispersion * deviation[j];
        const double between = weight * before / total * gap[j];
        for (size_t i = 0; i <= j; i++)
          covariance[j * n + i] +=
              within * deviation[i] * inverse[i] + between * gap[i];
      }
    }
  }
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < j; i++)
      covariance[i * n + j] = covariance[j * n + i];
  return true;
}

bool posterior_moments(const series_model *model, const component *mixture,
                       int components, double *mean, double *covariance,
                       double *variance) {
  machine_run(tail_moments,
              &(tail_job){model, mixture, components, mean, variance},
              (model->size - model->head + TAIL_BLOCK - 1) / TAIL_BLOCK,
              2.0 * TAIL_BLOCK * components);
  return model->head == 0 ||
         head_moments(model, mixture, components, mean, covariance);
}

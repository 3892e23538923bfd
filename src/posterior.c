#include "posterior.h"

#include <math.h>
#include <string.h>

#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>

#include "random.h"

enum { BLOCK = 512 };

bool posterior_head(const series_model *model, const component *prior,
                    double *mean, double *factor, double *scratch) {
  const int n = model->head, one = 1;
  if (n == 0)
    return true;
  double *deviation = scratch;
  for (int j = 0; j < n; j++)
    deviation[j] = isnan(model->fixed[j])
                       ? prior->scale * exp(-(prior->smoothness + 0.5) *
                                            model->log_index[j])
                       : sqrt(model->fixed[j]);

  /* Under a very wide prior, rounding in G can outweigh the identity. */
  int status = 1;
  for (double lift = 0; status != 0 && lift < 1e-3; lift = 1e-14 + 100 * lift) {
    for (ptrdiff_t j = 0; j < n; j++) {
      for (ptrdiff_t i = 0; i < n; i++)
        factor[j * n + i] =
            i <= j ? deviation[i] * model->gram[j * n + i] * deviation[j] : 0;
      factor[j * n + j] += 1 + lift * factor[j * n + j];
    }
    F77_CALL(dpotrf)("U", &n, factor, &n, &status FCONE);
  }
  if (status != 0)
    return false;
  for (int j = 0; j < n; j++)
    mean[j] = deviation[j] * model->shift[j];
  F77_CALL(dpotrs)("U", &n, &one, factor, &n, mean, &n, &status FCONE);
  F77_CALL(dtrtri)("U", "N", &n, factor, &n, &status FCONE FCONE);
  for (ptrdiff_t j = 0; j < n; j++) {
    mean[j] *= deviation[j];
    for (ptrdiff_t i = 0; i <= j; i++)
      factor[j * n + i] *= deviation[i];
  }
  return true;
}

/* exp() of four numbers within +-708, to about one part in 1e14. The C
 * library has no portable vector form, and a long sequence under many
 * smoothnesses spends nearly all its time here. */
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
  double power, log_variance, last;
} tail_prior;

INLINE void four_terms(const tail_prior *prior, const double *log_index,
                       const double *information, const double *shift,
                       double *mean, double *variance) {
  const quad index = *(const quad *)log_index;
  quad precision = prior->power * index - prior->log_variance;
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
  const tail_prior shape = {2 * prior->smoothness + 1, 2 * log(prior->scale),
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
  const ptrdiff_t first = job->model->head + index * BLOCK;
  const ptrdiff_t left = job->model->size - first;
  const size_t count = left < BLOCK ? (size_t)left : BLOCK;
  quad m[BLOCK / 4] = {{0}}, v[BLOCK / 4] = {{0}};
  quad mean[BLOCK / 4] = {{0}}, variance[BLOCK / 4] = {{0}};
  double total = 0;
  for (int c = 0; c < job->components; c++) {
    const double weight = job->mixture[c].weight, before = total;
    total += weight;
    const double share = weight / total;
    tail_terms(job->model, job->mixture + c, first, (ptrdiff_t)count,
               (double *)m, (double *)v);
    for (size_t j = 0; j < (count + 3) / 4; j++) {
      const quad gap = m[j] - mean[j];
      mean[j] += share * gap;
      variance[j] += weight * v[j] + before * share * gap * gap;
    }
  }
  memcpy(job->mean + first, mean, count * sizeof(double));
  memcpy(job->variance + index * BLOCK, variance, count * sizeof(double));
}
VECTORISED_TASK(tail_moments)

typedef struct {
  const series_model *model;
  const component *mixture;
  double *means, *factors, *scratch;
  bool *done;
} head_job;

static void head_covariance(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const head_job *job = context;
  const int n = job->model->head;
  double *factor = job->factors + index * n * n;
  job->done[index] =
      posterior_head(job->model, job->mixture + index, job->means + index * n,
                     factor, job->scratch + index * n);
  int status;
  F77_CALL(dlauum)("U", &n, factor, &n, &status FCONE);
}

static bool head_moments(const series_model *model, const component *mixture,
                         int components, double *mean, double *covariance) {
  const size_t n = (size_t)model->head;
  const int most = n > 256 ? machine_threads(components) : 16;
  head_job job = {model,
                  mixture,
                  workspace((size_t)most * n, sizeof(double)),
                  workspace((size_t)most * n * n, sizeof(double)),
                  workspace((size_t)most * n, sizeof(double)),
                  workspace((size_t)most, sizeof(bool))};
  double total = 0;
  for (int first = 0; first < components; first += most) {
    const int count = components - first < most ? components - first : most;
    job.mixture = mixture + first;
    machine_run_blas(head_covariance, &job, count, 0.5 * pow((double)n, 3));
    for (size_t c = 0; c < (size_t)count; c++) {
      if (!job.done[c])
        return false;
      const double weight = job.mixture[c].weight, before = total;
      total += weight;
      double *gap = job.means + c * n;
      for (size_t j = 0; j < n; j++) {
        gap[j] -= mean[j];
        mean[j] += weight / total * gap[j];
        for (size_t i = 0; i <= j; i++)
          covariance[j * n + i] += weight * (job.factors[(c * n + j) * n + i] +
                                             before / total * gap[i] * gap[j]);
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
              (model->size - model->head + BLOCK - 1) / BLOCK,
              2.0 * BLOCK * components);
  return model->head == 0 ||
         head_moments(model, mixture, components, mean, covariance);
}

typedef struct {
  const series_model *model;
  const component *mixture;
  const ptrdiff_t *first_draw;
  ptrdiff_t size, room;
  uint64_t seed;
  double *means, *deviations, *scratch;
  bool *done;
} draw_job;

static void component_draws(const void *context, ptrdiff_t index, int thread) {
  const draw_job *job = context;
  const int head = job->model->head, size = (int)job->size;
  const int count = (int)(job->first_draw[index + 1] - job->first_draw[index]);
  double *mean = job->means + index * size;
  double *draws = job->deviations + job->first_draw[index] * size;
  double *deviation = job->scratch + thread * job->room;
  double *factor = deviation + size;
  job->done[index] =
      posterior_head(job->model, job->mixture + index, mean, factor, deviation);
  posterior_tail(job->model, job->mixture + index, head, size - head,
                 mean + head, deviation + head);
  for (int j = head; j < size; j++)
    deviation[j] = sqrt(deviation[j]);

  random_stream stream = random_start(job->seed, (uint64_t)index);
  random_normals(&stream, (size_t)count * (size_t)size, draws);
  for (ptrdiff_t k = 0; k < count; k++)
    for (int j = head; j < size; j++)
      draws[k * size + j] *= deviation[j];
  const double one = 1;
  if (head > 0)
    F77_CALL(dtrmm)
  ("L", "U", "N", "N", &head, &count, &one, factor, &head, draws,
   &size FCONE FCONE FCONE FCONE);
}

bool posterior_deviations(const series_model *model, const component *mixture,
                          int components, const double *counts, ptrdiff_t size,
                          uint64_t seed, double *means, double *deviations) {
  ptrdiff_t *first_draw = workspace((size_t)components + 1, sizeof(ptrdiff_t));
  for (int c = 0; c < components; c++)
    first_draw[c + 1] = first_draw[c] + (ptrdiff_t)counts[c];
  const ptrdiff_t room = size + (ptrdiff_t)model->head * model->head;
  const double head = model->head;
  const double draws = (double)first_draw[components] / components;
  const double cost =
      head * head * (head + draws) / 3 + 5 * (double)size * (draws + 1);
  bool *done = workspace((size_t)components, sizeof(bool));
  double *scratch =
      workspace((size_t)(machine_threads(components) * room), sizeof(double));
  machine_run_blas(component_draws,
                   &(draw_job){model, mixture, first_draw, size, room, seed,
                               means, deviations, scratch, done},
                   components, cost);
  for (int c = 0; c < components; c++)
    if (!done[c])
      return false;
  return true;
}

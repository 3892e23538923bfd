#include "draws.h"

#include <math.h>

#include <R_ext/BLAS.h>

#include "random.h"

enum { BLOCK_DRAWS = 32 };

/* Up to BLOCK_DRAWS draws from one component, and the rows that they go to. */
typedef struct {
  int component, count;
  bool leads; /* the component's first block reports its mean */
  const int *rows;
} draw_block;

typedef struct {
  const series_model *model;
  const component *mixture;
  const draw_plan *plan;
  const draw_block *blocks;
  ptrdiff_t count, first; /* of all the blocks; the first of this batch */
  const head_batch *heads;
  double *scratch;
} draw_job;

/* The blocks in the order of their components. */
static const draw_block *cut_blocks(const draw_plan *plan, int components,
                                    ptrdiff_t *count) {
  int *next = workspace((size_t)components + 1, sizeof(int));
  int *rows = workspace((size_t)plan->count, sizeof(int));
  draw_block *out = workspace((size_t)(components + plan->count / BLOCK_DRAWS),
                              sizeof(draw_block));
  for (int k = 0; k < plan->count; k++)
    next[plan->chosen[k]]++;
  *count = 0;
  for (int c = 0; c < components; c++) {
    const int end = next[c + 1] += next[c];
    for (int k = next[c]; k < end; k += BLOCK_DRAWS)
      out[(*count)++] =
          (draw_block){c, end - k < BLOCK_DRAWS ? end - k : BLOCK_DRAWS,
                       k == next[c], rows + k};
  }
  for (int k = 0; k < plan->count; k++)
    rows[next[plan->chosen[k] - 1]++] = k;
  return out;
}

/* `terms` terms: those in `term`, or if that is NULL all from `first` on. */
typedef struct {
  ptrdiff_t first, terms;
  const double *mean, *deviation;
  const int *term;
} stretch;

/* Each block and stretch has a stream of its own. */
static void stretch_normals(const draw_job *job, const draw_block *b, stretch s,
                            double *noise) {
  random_stream stream = random_start(
      job->plan->seed, (uint64_t)(s.first * job->count + (b - job->blocks)));
  random_normals(&stream, (size_t)(s.terms * b->count), noise);
}

static void write_stretch(const draw_job *job, const draw_block *b, stretch s,
                          const double *noise) {
  const draw_plan *plan = job->plan;
  for (ptrdiff_t j = 0; j < s.terms; j++) {
    const ptrdiff_t term = s.term ? s.term[j] : s.first + j;
    if (plan->means && b->leads)
      plan->means[b->component * job->model->size + term] = s.mean[j];
    double *column = plan->draws + term * plan->count;
    const double centre = plan->means ? 0 : s.mean[j];
    for (int k = 0; k < b->count; k++)
      column[b->rows[k]] = centre + s.deviation[j] * noise[k * s.terms + j];
  }
}

static void head_task(const void *context, ptrdiff_t index, int thread) {
  const draw_job *job = context;
  const draw_block *b = job->blocks + job->first + index;
  const int n = job->heads->factors.order;
  const int member = b->component - job->blocks[job->first].component;
  const stretch head = {0, n, job->heads->means + member * n,
                        job->heads->deviations + member * n,
                        job->heads->terms + member * n};
  double *noise = job->scratch + thread * BLOCK_DRAWS * (n + TAIL_BLOCK);
  const double spread = exp(job->mixture[b->component].log_dispersion / 2);
  stretch_normals(job, b, head, noise);
  F77_CALL(dtrsm)
  ("L", "U", "N", "N", &n, &b->count, &spread,
   dense_matrix(&job->heads->factors, member), &n, noise,
   &n FCONE FCONE FCONE FCONE);
  write_stretch(job, b, head, noise);
}

static void tail_task(const void *context, ptrdiff_t index, int thread) {
  const draw_job *job = context;
  const series_model *model = job->model;
  const draw_block *b = job->blocks + index % job->count;
  const ptrdiff_t first = model->head + index / job->count * TAIL_BLOCK;
  const ptrdiff_t left = model->size - first;
  double mean[TAIL_BLOCK], deviation[TAIL_BLOCK];
  const stretch tail = {first, left < TAIL_BLOCK ? left : TAIL_BLOCK, mean,
                        deviation, NULL};
  posterior_tail(model, job->mixture + b->component, first, tail.terms, mean,
                 deviation);
  for (ptrdiff_t j = 0; j < tail.terms; j++)
    deviation[j] = sqrt(deviation[j]);
  double *noise =
      job->scratch + thread * BLOCK_DRAWS * (model->head + TAIL_BLOCK);
  stretch_normals(job, b, tail, noise);
  write_stretch(job, b, tail, noise);
}

bool draw_mixture(const series_model *model, const component *mixture,
                  int components, const draw_plan *plan) {
  const int n = model->head;
  head_batch heads = posterior_allocate(model, mixture, components);
  draw_job job = {model, mixture, plan, .heads = &heads};
  job.blocks = cut_blocks(plan, components, &job.count);
  job.scratch = workspace(
      (size_t)(machine_threads(PTRDIFF_MAX) * BLOCK_DRAWS * (n + TAIL_BLOCK)),
      sizeof(double));
  const double size = plan->count / (double)job.count;
  for (int c = 0; n > 0 && c < components; c += heads.factors.count) {
    if (!posterior_heads(&heads, mixture + c, components - c))
      return false;
    ptrdiff_t end = job.first;
    while (end < job.count &&
           job.blocks[end].component < c + heads.factors.count)
      end++;
    machine_run_blas(head_task, &job, end - job.first,
                     size * heads.factors.order *
                         (5 + 0.3 * heads.factors.order));
    job.first = end;
  }
  const ptrdiff_t tail = model->size - n;
  machine_run(tail_task, &job, job.count * count_blocks(tail, TAIL_BLOCK),
              5 * (size + 1) * fmin((double)tail, TAIL_BLOCK));
  return true;
}

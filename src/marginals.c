#include "marginals.h"

#include <R_ext/Memory.h>

#include "points.h"
#include "random.h"

/* One component. Its terms are the head's kept ones and then the tail. */
typedef struct {
  int *term, count;
  double *mean, *deviation, *normals, *draws;
} member;

/* A batch of components, from the `first` on. */
typedef struct {
  const curve_marginals *out;
  const head_batch *heads;
  member *members;
  int first, terms;
  point_values *scratch;
} batch_job;

static void member_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const batch_job *job = context;
  const head_batch *heads = job->heads;
  const member *m = job->members + index;
  const int order = heads->factors.order, head = heads->model->head;
  const double spread = exp(heads->mixture[index].log_dispersion / 2);
  for (int j = 0; j < order; j++) {
    m->term[j] = heads->terms[index * order + j];
    m->mean[j] = heads->means[index * order + j];
    m->deviation[j] = heads->deviations[index * order + j] * spread;
  }
  posterior_tail(heads->model, heads->mixture + index, head, job->terms - order,
                 m->mean + order, m->deviation + order);
  for (int j = order; j < job->terms; j++) {
    m->term[j] = head + j - order;
    m->deviation[j] = sqrt(m->deviation[j]);
  }
  random_stream stream = random_start((uint64_t)(job->first + index), 0);
  random_normals(&stream, (size_t)job->terms * (size_t)m->count, m->normals);
}

/* Replaces a row of the design by its `deviation` times it, less the share of
 * the rows `before` it, over the factor's diagonal. Adds up its squares. */
INLINE void finish_row(point_values *row, double deviation,
                       const point_values *before, double inverse,
                       point_values *square) {
#pragma GCC unroll 4
  for (int q = 0; q < QUADS; q++) {
    row->at[q] = (deviation * row->at[q] - before->at[q]) * inverse;
    square->at[q] += row->at[q] * row->at[q];
  }
}

/* The design times D U^-1 takes independent normals to the curve. */
INLINE void whiten(point_values *rows, const double *factor, int order,
                   const double *deviation, int terms, point_values *square) {
  int j = 0;
  for (; j < order; j += 2) {
    const double *column = factor + (ptrdiff_t)j * order;
    const bool pair = j + 1 < order;
    point_values before[2] = {0};
    points_combine(rows, j, column, pair * order, 2, before);
    finish_row(rows + j, deviation[j], before, 1 / column[j], square);
    if (pair) {
      points_combine(rows + j, 1, column + order + j, 0, 1, before + 1);
      finish_row(rows + j + 1, deviation[j + 1], before + 1,
                 1 / column[order + j + 1], square);
    }
  }
  for (j = order; j < terms; j++)
    finish_row(rows + j, deviation[j], &(point_values){0}, 1, square);
}

INLINE void points_task_body(const void *context, ptrdiff_t index, int thread) {
  const batch_job *job = context;
  const curve_marginals *out = job->out;
  const ptrdiff_t groups = count_blocks(out->points, GROUP), c = index / groups;
  const ptrdiff_t first = index % groups * GROUP;
  const ptrdiff_t own = (job->first + c) * out->points + first;
  const size_t used = (size_t)block_size(out->points - first, GROUP);
  const member m = job->members[c];
  point_values *rows = job->scratch + thread * job->terms;
  point_values sum = {0}, square = {0};
  for (int j = 0; j < job->terms; j++)
    points_copy(rows + j, out->design + m.term[j] * out->points + first, used);
  points_combine(rows, job->terms, m.mean, 0, 1, &sum);
  points_copy(out->mean + own, &sum, used);
  whiten(rows, dense_matrix(&job->heads->factors, c), job->heads->factors.order,
         m.deviation, job->terms, &square);

  const double dispersion = exp(job->heads->mixture[c].log_dispersion);
  double rest[GROUP] = {0}, noise[GROUP];
  bool rests = false;
  for (size_t i = 0; i < used; i++) {
    rest[i] = dispersion * out->rest[first + (ptrdiff_t)i];
    out->deviation[own + (ptrdiff_t)i] =
        sqrt(square.at[i / 4][i % 4] + rest[i]);
    rest[i] = sqrt(rest[i]);
    rests |= rest[i] > 0;
  }
  random_stream stream =
      random_start((uint64_t)(job->first + c), (uint64_t)(index % groups) + 1);
  for (int k = 0; k < m.count; k += 2) {
    point_values pair[2] = {0};
    for (int i = 0; rests && i < 2; i++) {
      random_normals(&stream, GROUP, noise);
      for (int q = 0; q < QUADS; q++)
        pair[i].at[q] = ((quad *)rest)[q] * ((quad *)noise)[q];
    }
    points_combine(rows, job->terms, m.normals + (ptrdiff_t)k * job->terms,
                   job->terms, 2, pair);
    for (int i = 0; i < 2; i++)
      points_copy(m.draws + (k + i) * out->points + first, pair + i, used);
  }
}
VECTORISED_TASK(points_task)

bool marginals_fill(const series_model *model, const component *mixture,
                    int components, const curve_marginals *out) {
  head_batch heads = posterior_allocate(model, mixture, components);
  const int order = heads.factors.order;
  const ptrdiff_t terms = order + model->size - model->head;
  batch_job job = {out,
                   &heads,
                   workspace((size_t)heads.factors.count, sizeof(member)),
                   0,
                   (int)terms,
                   workspace((size_t)(machine_threads(PTRDIFF_MAX) * terms),
                             sizeof(point_values))};
  for (double *draws = out->draws; job.first < components;
       job.first += heads.factors.count) {
    const void *const kept = vmaxget();
    if (!posterior_heads(&heads, mixture + job.first, components - job.first))
      return false;
    const int size = heads.factors.count;
    double each = 0;
    for (int c = 0; c < size; c++) {
      const int count = out->counts ? (int)out->counts[job.first + c] : 0;
      double *all = doubles(terms * (2 + count));
      job.members[c] = (member){workspace((size_t)terms, sizeof(int)),
                                count,
                                all,
                                all + terms,
                                all + 2 * terms,
                                draws};
      draws += count * out->points;
      each += (double)count / size;
    }
    machine_run(member_task, &job, size, 8 * (each + 2) * (double)terms);
    machine_run(points_task, &job, size * count_blocks(out->points, GROUP),
                1.5 * order * order + (20 + 3 * each) * (double)terms +
                    100 * each);
    for (const double *x = job.members->draws; x < draws; x += out->points)
      for (ptrdiff_t i = 0; i < out->points; i++)
        out->squares[i] += x[i] * x[i];
    vmaxset(kept);
  }
  return true;
}

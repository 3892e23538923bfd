#include "marginals.h"

#include "points.h"
#include "random.h"

/* One component. Its terms are the head's kept ones and then the tail. */
typedef struct {
  const curve_marginals *out;
  int index, order, terms, count;
  const int *term;
  const double *factor, *mean, *deviation, *normals;
  double dispersion, *draws;
  point_values *scratch;
} component_job;

INLINE void points_task_body(const void *context, ptrdiff_t index, int thread) {
  const component_job *job = context;
  const curve_marginals *out = job->out;
  const ptrdiff_t first = index * GROUP, own = job->index * out->points + first;
  const size_t used =
      out->points - first < GROUP ? (size_t)(out->points - first) : GROUP;
  point_values *rows = job->scratch + thread * job->terms, sum = {0},
               square = {0};
  for (int j = 0; j < job->terms; j++)
    points_copy(rows + j, out->design + job->term[j] * out->points + first,
                used);
  points_combine(rows, job->terms, job->mean, 0, 1, &sum);
  points_copy(out->mean + own, &sum, used);

  /* The design times D U^-1 takes independent normals to the curve. */
  for (int j = 0; j < job->terms; j++) {
    const double *column = job->factor + (j < job->order) * j * job->order;
    sum = (point_values){0};
    points_combine(rows, j < job->order ? j : 0, column, 0, 1, &sum);
    const double inverse = j < job->order ? 1 / column[j] : 1;
#pragma GCC unroll 4
    for (int q = 0; q < QUADS; q++) {
      rows[j].at[q] = (job->deviation[j] * rows[j].at[q] - sum.at[q]) * inverse;
      square.at[q] += rows[j].at[q] * rows[j].at[q];
    }
  }
  double rest[GROUP] = {0}, noise[GROUP];
  bool rests = false;
  for (size_t i = 0; i < used; i++) {
    rest[i] = job->dispersion * out->rest[first + (ptrdiff_t)i];
    out->deviation[own + (ptrdiff_t)i] =
        sqrt(square.at[i / 4][i % 4] + rest[i]);
    rest[i] = sqrt(rest[i]);
    rests |= rest[i] > 0;
  }
  random_stream stream =
      random_start((uint64_t)job->index, (uint64_t)index + 1);
  for (int k = 0; k < job->count; k += 2) {
    point_values pair[2] = {0};
    for (int i = 0; rests && i < 2; i++) {
      random_normals(&stream, GROUP, noise);
      for (int q = 0; q < QUADS; q++)
        pair[i].at[q] = ((quad *)rest)[q] * ((quad *)noise)[q];
    }
    points_combine(rows, job->terms, job->normals + k * job->terms, job->terms,
                   2, pair);
    for (int i = 0; i < 2; i++)
      points_copy(job->draws + (k + i) * out->points + first, pair + i, used);
  }
}
VECTORISED_TASK(points_task)

bool marginals_fill(const series_model *model, const component *mixture,
                    int components, const curve_marginals *out) {
  head_batch heads = posterior_allocate(model, mixture, components);
  const int order = heads.factors.order, tail = (int)model->size - model->head;
  const size_t terms = (size_t)(order + tail);
  double most = 0;
  for (int c = 0; out->counts && c < components; c++)
    most = fmax(most, out->counts[c]);
  int *term = workspace(terms, sizeof(int));
  double *mean = workspace(terms * (2 + (size_t)most), sizeof(double));
  double *deviation = mean + terms, *normals = deviation + terms;
  component_job job = {out,
                       0,
                       order,
                       order + tail,
                       0,
                       term,
                       NULL,
                       mean,
                       deviation,
                       normals,
                       1,
                       out->draws,
                       workspace((size_t)machine_threads(PTRDIFF_MAX) * terms,
                                 sizeof(point_values))};
  for (int c = 0, member = 0; c < components; c++, member++) {
    if (order > 0 && (c == 0 || member == heads.factors.count)) {
      if (!posterior_heads(&heads, mixture + c, components - c))
        return false;
      member = 0;
    }
    job.index = c;
    job.count = out->counts ? (int)out->counts[c] : 0;
    job.factor = dense_matrix(&heads.factors, member);
    job.dispersion = exp(mixture[c].log_dispersion);
    for (int j = 0; j < order; j++) {
      term[j] = heads.terms[member * order + j];
      mean[j] = heads.means[member * order + j];
      deviation[j] =
          heads.deviations[member * order + j] * sqrt(job.dispersion);
    }
    posterior_tail(model, mixture + c, model->head, tail, mean + order,
                   deviation + order);
    for (int j = order; j < job.terms; j++) {
      term[j] = model->head + j - order;
      deviation[j] = sqrt(deviation[j]);
    }
    random_stream stream = random_start((uint64_t)c, 0);
    random_normals(&stream, terms * (size_t)job.count, normals);
    machine_run(points_task, &job, (out->points + GROUP - 1) / GROUP,
                2.0 * order * order + (30.0 + 2 * job.count) * job.terms);
    if (out->counts)
      job.draws += job.count * out->points;
  }
  return true;
}

#include "design.h"

#include "points.h"
#include "random.h"

/* A task takes so many draws at so many points. */
enum { DRAWS = 64, POINTS = 64 * GROUP };

typedef struct {
  design_product product;
  const bool *used; /* whether a term's column of the design is not all zero */
  /* For each thread. */
  int *terms;
  double *weights;
  point_values *columns;
} design_job;

static bool any_nonzero(const double *x, ptrdiff_t count) {
  for (ptrdiff_t i = 0; i < count; i++)
    if (x[i] != 0)
      return true;
  return false;
}

INLINE void tile_task_body(const void *context, ptrdiff_t index, int thread) {
  const design_job *job = context;
  const design_product p = job->product;
  const ptrdiff_t blocks = count_blocks(p.draws, DRAWS);
  const ptrdiff_t draw = index % blocks * DRAWS,
                  start = index / blocks * POINTS;
  const int draws = block_size(p.draws - draw, DRAWS);
  const ptrdiff_t own = (ptrdiff_t)thread * p.terms;
  int *term = job->terms + own, count = 0;
  double *weights = job->weights + own * DRAWS;
  point_values *columns = job->columns + own;
  for (int j = 0; j < p.terms; j++) {
    const double *coefficients = p.coefficients + j * p.draws + draw;
    if (!job->used[j] || !any_nonzero(coefficients, draws))
      continue;
    for (int k = 0; k < draws; k++)
      weights[k * p.terms + count] = coefficients[k];
    term[count++] = j;
  }
  for (ptrdiff_t first = start; first < start + POINTS && first < p.points;
       first += GROUP) {
    const size_t size = (size_t)block_size(p.points - first, GROUP);
    for (int j = 0; j < count; j++)
      points_copy(columns + j, p.design + term[j] * p.points + first, size);
    for (int k = 0; k < draws; k += 2) {
      point_values pair[2] = {0};
      points_combine(columns, count, weights + k * p.terms, p.terms, 2, pair);
      for (int i = 0; i < 2 && k + i < draws; i++)
        points_copy(p.values + (draw + k + i) * p.points + first, pair + i,
                    size);
    }
  }
}
VECTORISED_TASK(tile_task)

void design_multiply(const design_product *p) {
  const ptrdiff_t tasks =
      count_blocks(p->draws, DRAWS) * count_blocks(p->points, POINTS);
  const size_t room = (size_t)machine_threads(tasks) * (size_t)p->terms;
  bool *used = workspace((size_t)p->terms, sizeof(bool));
  for (int j = 0; j < p->terms; j++)
    used[j] = any_nonzero(p->design + j * p->points, p->points);
  const design_job job = {*p, used, workspace(room, sizeof(int)),
                          workspace(room * DRAWS, sizeof(double)),
                          workspace(room, sizeof(point_values))};
  machine_run(tile_task, &job, tasks,
              0.15 * p->terms * block_size(p->draws, DRAWS) *
                  block_size(p->points, POINTS));
}

typedef struct {
  design_product product;
  draw_parts parts;
  double *deviation, *normals;
} finish_job;

static void finish_task(const void *context, ptrdiff_t index, int thread) {
  const finish_job *job = context;
  const draw_parts p = job->parts;
  const ptrdiff_t points = job->product.points;
  double *normals = job->normals + thread * (points + 1);
  random_stream stream =
      random_start(p.seeds ? p.seeds[index] : 0, LONE_STREAM);
  for (ptrdiff_t k = index * p.block;
       k < (index + 1) * p.block && k < job->product.draws; k++) {
    double *values = job->product.values + k * points;
    const double factor = p.time_scale ? p.time_scale[k] : 1;
    if (p.seeds)
      random_normals(&stream, (size_t)points + (p.time_scale != NULL), normals);
    for (ptrdiff_t i = 0; i < points; i++)
      values[i] =
          factor * (values[i] + job->deviation[i] * normals[i] + p.offset[i]);
  }
}

void design_finish(const design_product *product, const draw_parts *parts) {
  const ptrdiff_t points = product->points,
                  tasks = count_blocks(product->draws, parts->block);
  const finish_job job = {*product, *parts, doubles(points),
                          doubles(machine_threads(tasks) * (points + 1))};
  for (ptrdiff_t i = 0; i < points; i++)
    job.deviation[i] = sqrt(parts->rest[i]);
  machine_run(finish_task, &job, tasks, 6.0 * parts->block * (double)points);
}

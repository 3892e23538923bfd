#include "feature_sum.h"

#include <R_ext/Constants.h>

enum { BLOCK = 512 };

typedef struct {
  feature_curve *curves;
  double *sizes;
  int count, order;
  const feature_sites *sites;
  double *out;
} sum_job;

/* Waves of one frequency add up to one wave. */
static void add_term(sum_job *job, feature_curve curve, double size) {
  for (int k = 0; curve.f.kind == WAVE && k < job->count; k++) {
    feature_curve *same = job->curves + k;
    if (same->f.kind == WAVE && same->rate == curve.rate) {
      const double angle = 2 * M_PI * (curve.f.at[PLACE] - same->f.at[PLACE]);
      const double along = job->sizes[k] + size * cos(angle);
      const double across = size * sin(angle);
      job->sizes[k] = hypot(along, across);
      same->f.at[PLACE] += atan2(across, along) / (2 * M_PI);
      return;
    }
  }
  job->curves[job->count] = curve;
  job->sizes[job->count++] = size;
}

static void block_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const sum_job *job = context;
  const ptrdiff_t first = index * BLOCK;
  feature_sites some = *job->sites;
  some.count = block_size(some.count - first, BLOCK);
  some.u += first;
  some.bin += first * some.stride;
  double one[BLOCK];
  for (int k = 0; k < job->count; k++) {
    feature_values(job->curves + k, &some, job->order, one);
    add_multiple(some.count, job->sizes[k], one, job->out + first);
  }
}

void feature_sum(const feature *features, const double *sizes, int count,
                 const feature_sites *sites, int order, double *out) {
  sum_job job = {workspace((size_t)count, sizeof(feature_curve)),
                 doubles(count),
                 0,
                 order,
                 sites,
                 out};
  for (int k = 0; k < count; k++)
    add_term(&job, feature_prepare(features + k, sites->periodic), sizes[k]);
  machine_run(block_task, &job, count_blocks(sites->count, BLOCK),
              10.0 * BLOCK * job.count);
}

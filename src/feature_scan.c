/* The scan only names candidates, whose Bayes factors are then exact. */
#include <string.h>

#include <R_ext/Memory.h>

#include "feature_search.h"

/* Breaks are tried at this many peaks of their scores, which lie at least
 * 1 / BREAK_GAP of the data apart; kinks, whose scores change slowly, also on a
 * grid. The widest hats are FEWEST_CELLS to the data. */
enum { BREAKS = 5, BREAK_GAP = 32, KINK_GRID = 16, FEWEST_CELLS = 8 };
/* A burst that looks like a hat has a period of this many of its widths. */
static const double burst_period = 2.5;

typedef struct {
  feature_search *search;
  candidate *found;
  int count;
} scan;

static void try_feature(scan *job, feature f) {
  feature_search *s = job->search;
  for (int p = 0; p < PARAMETERS; p++)
    f.at[p] = fmin(fmax(f.at[p], s->prior.lower[f.kind].at[p]),
                   s->prior.upper[f.kind].at[p]);
  f.at[LOG_SIZE] = (s->prior.lower[f.kind].at[LOG_SIZE] +
                    s->prior.upper[f.kind].at[LOG_SIZE]) /
                   2;
  const int kept = s->set->count;
  if (s->prior.shares[f.kind] > 0 && search_allows(s, &f))
    job->found[job->count++] =
        search_judge(s, &f, kept, set_offer(s->set, &s->factor, &f, kept));
}

/* The highest of `x`, which is then blanked within `apart` cells. */
static double next_peak(double *x, ptrdiff_t size, ptrdiff_t apart) {
  ptrdiff_t top = 0;
  double highest = x[0];
  for (ptrdiff_t i = 1; i < size; i++)
    if (x[i] > highest)
      highest = x[top = i];
  for (ptrdiff_t i = top > apart ? top - apart : 0;
       i <= top + apart && i < size; i++)
    x[i] = 0;
  return (double)top;
}

/* Replaces x by its running sums less their mean: from the scores of single
 * cells to those of jumps, and from these to those of kinks. */
static void accumulate(double *x, ptrdiff_t size, double *magnitude) {
  double sum = 0, total = 0;
  for (ptrdiff_t i = 0; i < size; i++)
    total += x[i] = sum += x[i];
  for (ptrdiff_t i = 0; i < size; i++)
    magnitude[i] = fabs(x[i] -= total / (double)size);
}

static void scan_breaks(scan *job, double *score, ptrdiff_t cells, double lower,
                        double range, double *work) {
  for (int kind = JUMP; kind <= KINK; kind++) {
    accumulate(score, cells, work);
    for (int k = 0; k < BREAKS; k++) {
      const double cell = next_peak(work, cells, cells / BREAK_GAP) + 1;
      try_feature(job, (feature){kind, {lower + range * cell / (double)cells}});
    }
  }
  for (int k = 0; k < KINK_GRID; k++)
    try_feature(job, (feature){KINK, {lower + range * (k + 0.5) / KINK_GRID}});
}

/* By the scores under hats that are two cells wide at half their height. */
static void scan_peaks(scan *job, double *score, double *information,
                       ptrdiff_t cells, double lower, double range, int each,
                       double *work) {
  for (; cells >= FEWEST_CELLS; cells /= 2) {
    score[cells] = information[cells] = 0;
    for (ptrdiff_t i = 0; i < cells; i++) {
      const double sum = score[i - 1] + 2 * score[i] + score[i + 1];
      work[i] = sum * sum /
                (information[i - 1] + 4 * information[i] + information[i + 1] +
                 1e-300);
    }
    const double step = range / (double)cells, log_width = log(2 * step);
    for (int k = 0; k < each; k++) {
      const double place = lower + step * (next_peak(work, cells, 2) + 0.5);
      try_feature(job, (feature){BUMP, {place, log_width}});
      try_feature(job, (feature){SPIKE, {place, log_width}});
      try_feature(job, (feature){BURST,
                                 {place, log_width + log(burst_period), 0,
                                  log(burst_period)}});
    }
    for (ptrdiff_t i = 0; i < cells / 2; i++) {
      score[i] = score[2 * i] + score[2 * i + 1];
      information[i] = information[2 * i] + information[2 * i + 1];
    }
  }
}

candidate *search_scan(feature_search *s, int each, int *count) {
  const site_likelihood *l = &s->set->likelihood;
  const double lower = s->prior.lower[JUMP].at[PLACE];
  const double range = s->prior.upper[JUMP].at[PLACE] - lower;
  int levels = 3;
  while (ldexp(exp(s->prior.lower[BUMP].at[LOG_WIDTH]), levels) < range)
    levels++;
  scan job = {s,
              workspace((size_t)(2 * BREAKS + KINK_GRID + 3 * each * levels +
                                 s->also_count),
                        sizeof(candidate)),
              0};
  *count = 0;
  if (s->set->count >= s->prior.most || !isfinite(s->value.log_evidence))
    return job.found;

  const ptrdiff_t cells = (ptrdiff_t)1 << levels, sites = l->sites.count;
  /* What the offers keep must be taken before the workspace that is freed. */
  set_offer(s->set, &s->factor, s->prior.lower, s->set->count);
  const void *const kept = vmaxget();
  double *own = workspace((size_t)(2 * sites + 4 * cells + 4), sizeof(double));
  double *score = own + 2 * sites + 1, *information = score + cells + 2;
  double *copy = information + cells + 1, *work = copy + cells;
  set_scores(s->set, &s->factor, own, own + sites);
  for (ptrdiff_t i = 0; i < sites; i++) {
    double along = l->sites.u[i] - lower;
    if (l->sites.periodic)
      along -= floor(along);
    along *= (double)cells / range;
    const ptrdiff_t cell = along <= 0              ? 0
                           : along < (double)cells ? (ptrdiff_t)along
                                                   : cells - 1;
    score[cell] += own[i];
    information[cell] += l->main[i];
  }
  memcpy(copy, score, (size_t)cells * sizeof(double));
  scan_breaks(&job, copy, cells, lower, range, work);
  scan_peaks(&job, score, information, cells, lower, range, each, work);
  vmaxset(kept);
  for (int k = 0; k < s->also_count; k++)
    try_feature(&job, s->also[k]);
  *count = job.count;
  return job.found;
}

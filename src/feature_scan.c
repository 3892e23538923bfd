/* The scan only names candidates, whose Bayes factors are then exact. */
#include <string.h>

#include <R_ext/Constants.h>
#include <R_ext/Memory.h>

#include "feature_search.h"

/* Breaks are tried at this many peaks of their scores, which lie at least
 * 1 / BREAK_GAP of the data apart; kinks, whose scores change slowly, also on a
 * grid. The widest hats are FEWEST_CELLS to the data. */
enum { BREAKS = 5, BREAK_GAP = 32, KINK_GRID = 16, FEWEST_CELLS = 8 };
/* Bursts are tried at these many periods either way and as many periods in an
 * octave, which starts at `shortest` cells; if promising, with this chirp too.
 */
enum { LENGTHS = 2, CHIRPS = 3, WIDEST_WINDOW = 72 };
static const int burst_cycles[LENGTHS] = {2, 6};
static const double shortest = 3, chirp = 0.6;

typedef struct {
  feature_search *search;
  candidate *found;
  int count;
} scan;

/* Gives its log Bayes factor. */
static double try_feature(scan *job, feature f) {
  feature_search *s = job->search;
  for (int p = 0; p < PARAMETERS; p++)
    f.at[p] = fmin(fmax(f.at[p], s->prior.lower[f.kind].at[p]),
                   s->prior.upper[f.kind].at[p]);
  f.at[LOG_SIZE] = (s->prior.lower[f.kind].at[LOG_SIZE] +
                    s->prior.upper[f.kind].at[LOG_SIZE]) /
                   2;
  const int kept = s->set->count;
  if (s->barred >> f.kind & 1 || !search_allows(s, &f, kept))
    return -INFINITY;
  job->found[job->count] =
      search_judge(s, &f, kept, set_offer(s->set, &s->factor, &f, kept));
  return job->found[job->count++].gain;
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
      const double cell =
          next_peak(work, cells, cells / BREAK_GAP) + 1 - SAME_LENGTH;
      try_feature(job, (feature){kind, {lower + range * cell / (double)cells}});
    }
  }
  for (int k = 0; k < KINK_GRID; k++)
    try_feature(job, (feature){KINK, {lower + range * (k + 0.5) / KINK_GRID}});
}

/* The highest peak of a short-time Fourier transform over one octave. */
static void scan_bursts(scan *job, const double *score,
                        const double *information, ptrdiff_t cells,
                        double lower, double step, int cycles) {
  feature best = {BURST, {[SHAPE] = log(cycles)}};
  double highest = 0;
  for (int k = 0; k < cycles; k++) {
    const double period = shortest * exp2((double)k / cycles);
    const ptrdiff_t reach = (ptrdiff_t)(cycles * period);
    const double turn[2] = {cos(2 * M_PI / period), sin(2 * M_PI / period)};
    double window[3][WIDEST_WINDOW], wave[2] = {1, 0};
    for (ptrdiff_t j = 0; j < reach; j++) {
      double envelope = 1 - (double)(j * j) / (double)(reach * reach);
      envelope *= envelope * envelope * envelope;
      window[0][reach + j] = window[0][reach - j] = envelope * wave[0];
      window[1][reach - j] = -(window[1][reach + j] = envelope * wave[1]);
      window[2][reach + j] = window[2][reach - j] = envelope * envelope;
      const double real = wave[0] * turn[0] - wave[1] * turn[1];
      wave[1] = wave[0] * turn[1] + wave[1] * turn[0];
      wave[0] = real;
    }
    for (ptrdiff_t i = 0; i < cells; i += (reach + 1) / 2) {
      const ptrdiff_t from = i < reach ? 0 : i - reach + 1;
      const ptrdiff_t size = (i + reach < cells ? i + reach : cells) - from;
      const ptrdiff_t first = from - i + reach;
      const double cosine =
          inner_product(size, window[0] + first, score + from);
      const double sine = inner_product(size, window[1] + first, score + from);
      const double power =
          (cosine * cosine + sine * sine) /
          (inner_product(size, window[2] + first, information + from) + 1e-300);
      if (power > highest) {
        highest = power;
        best.at[PLACE] = lower + step * ((double)i + 0.5);
        best.at[LOG_WIDTH] = log(step * period);
        best.at[PHASE] = 0.5 + atan2(sine, cosine) / (2 * M_PI);
      }
    }
  }
  if (highest > 0 && try_feature(job, best) > 0)
    for (int sign = -1; sign <= 1; sign += 2) {
      feature chirped = best;
      search_shift(job->search, &chirped, SKEW, sign * chirp);
      try_feature(job, chirped);
    }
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
    }
    for (int k = 0; k < LENGTHS && !(job->search->barred >> BURST & 1); k++)
      scan_bursts(job, score, information, cells, lower, step, burst_cycles[k]);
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
  while (ldexp(exp(s->prior.lower[BUMP].at[LOG_WIDTH]), levels) <
         (1 - SAME_LENGTH) * range)
    levels++;
  scan job = {s,
              workspace((size_t)(2 * BREAKS + KINK_GRID +
                                 (2 * each + LENGTHS * CHIRPS) * levels +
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
    along = along * (double)cells / range + SAME_LENGTH;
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

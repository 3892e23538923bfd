/* Matching pursuit with backfitting. It only finds where the sampler starts. */
#include <R_ext/Utils.h>

#include "feature_search.h"

/* An ascent ends when a sweep gains less log evidence than `least_gain`, or
 * after SWEEPS of them. Its first steps are the errors at `coarse` signal to
 * noise. A scan gives PEAKS candidates at each width.
 */
enum { SWEEPS = 12, PEAKS = 2 };
static const double least_gain = 0.5, coarse = 3;
/* Heights this close are level, as between two sites for a jump. */
static const double level = 1e-5;
/* Refining seldom multiplies a gain by more than `rival` or odds by more than
 * exp(-hopeless), so worse candidates are not refined. */
static const double rival = 3, hopeless = -7;
/* The sampler leaves a start with features more easily than it finds one, so
 * such a start is kept down to these log odds. */
static const double far_less = -3;
/* Features with less correlation than this do not move each other. */
static const double neighbourly = 0.02;

typedef struct {
  feature_search *search;
  feature f;
  int kept, parameter;
} line;

/* One step of successive parabolic interpolation about 0, whose `height` is
 * known. Gives the best change that it tried, and raises the height. */
static double line_search(double (*at)(line *, double), line *path, double step,
                          double *height) {
  const double up = at(path, step), down = at(path, -step);
  const double bend = 2 * *height - up - down, farthest = 4;
  double best = 0, vertex = up > down + level ? farthest : -farthest;
  if (isfinite(bend) && bend * 2 * farthest > fabs(up - down) + level)
    vertex = (up - down) / (2 * bend);
  if (fmax(up, down) > *height + level) {
    *height = fmax(up, down);
    best = up > down + level ? step : -step;
  }
  const bool promising =
      isfinite(bend) ? bend < -level || bend * vertex * vertex > least_gain / 2
                     : best != 0;
  const double there = promising ? at(path, vertex * step) : -INFINITY;
  if (!(there > *height + level))
    return best;
  *height = there;
  return vertex * step;
}

static double feature_at(line *path, double change) {
  feature_search *s = path->search;
  feature f = path->f;
  search_shift(s, &f, path->parameter, change);
  return search_allows(s, &f, path->kept)
             ? set_offer(s->set, &s->factor, &f, path->kept).log_evidence
             : -INFINITY;
}

/* Hooke and Jeeves' pattern move: repeats a sweep's changes, doubled each time,
 * while that gains. */
static void follow_valley(line *path, const double *changes, double *height) {
  feature_search *s = path->search;
  for (double times = 1;; times *= 2) {
    feature f = path->f;
    for (int p = 0; p < PARAMETERS; p++)
      search_shift(s, &f, p, times * changes[p]);
    const double there =
        search_allows(s, &f, path->kept)
            ? set_offer(s->set, &s->factor, &f, path->kept).log_evidence
            : -INFINITY;
    if (!(there > *height + level))
      return;
    *height = there;
    path->f = f;
  }
}

/* Leaves the refined feature as the set's offer. */
static candidate refine(feature_search *s, feature f, int kept, double z) {
  line path = {s, f, kept, 0};
  set_value value = set_offer(s->set, &s->factor, &f, kept);
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    double height = value.log_evidence, changes[PARAMETERS] = {0};
    for (int p = 0; p < PARAMETERS; p++) {
      const double step = search_error(s, &path.f, path.parameter = p, z);
      if (step > 0 && p != LOG_SIZE)
        search_shift(s, &path.f, p,
                     changes[p] =
                         line_search(feature_at, &path, step, &height));
    }
    follow_valley(&path, changes, &height);
    const double gain = height - value.log_evidence;
    path.f.at[LOG_SIZE] =
        fmin(fmax(log(fabs(value.size)), s->prior.lower[f.kind].at[LOG_SIZE]),
             s->prior.upper[f.kind].at[LOG_SIZE]);
    value = set_offer(s->set, &s->factor, &path.f, kept);
    const double finer = value.signal_to_noise / z;
    if (!(gain > least_gain * fmax(finer * finer, 1))) {
      if (!(finer > coarse))
        break;
      z *= coarse;
    }
  }
  return search_judge(s, &path.f, kept, value);
}

static double series_at(line *path, double change) {
  feature_search *s = path->search;
  const double old = s->factor.smoothness;
  const double smoothness =
      path->parameter
          ? fmin(fmax(old * exp(change), s->prior.roughest), s->prior.smoothest)
          : old;
  const double shift =
      path->parameter ? (smoothness - old) * s->factor.pivot : change;
  set_value value;
  return search_try_series(s, s->set, smoothness, s->factor.log_scale + shift,
                           &value);
}

static double objective(const feature_search *s) {
  return s->value.log_evidence +
         search_prior(s, &s->factor, s->set->count, NULL);
}

/* How many of the series' scale and smoothness are refined. */
typedef enum { SCALE = 1, BOTH } tuning;

static void tune_series(feature_search *s, tuning tuned) {
  line path = {.search = s};
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    const double before = objective(s);
    double now = before;
    for (path.parameter = 0; path.parameter < (int)tuned; path.parameter++) {
      const double step = s->scale_error / (1 + path.parameter);
      const double change = line_search(series_at, &path, step, &now);
      if (change != 0) {
        series_at(&path, change);
        search_take_series(s, set_evidence(s->set, &s->spare, s->set->count));
      }
    }
    if (!(now > before + least_gain))
      break;
  }
  search_refresh(s);
}

static candidate judge_last(const feature_search *s) {
  const int count = s->set->count;
  return search_judge(s, &s->set->slot[count - 1]->f, count - 1,
                      set_evidence(s->set, &s->factor, count));
}

/* Refines each feature again, or only those `near` one, and drops any that is
 * less likely than not. Where all are refined, peaks try their other kind. */
static void backfit(feature_search *s, const feature_slot *near) {
  feature_set *set = s->set;
  for (int left = set->count, position = 0; left > 0; left--) {
    const feature_slot *own = set->slot[position];
    if (near &&
        (own == near || pow(own->gram[near->number], 2) <
                            pow(neighbourly, 2) * own->gram[own->number] *
                                near->gram[near->number])) {
      position++;
      continue;
    }
    const int kept = set->count - 1;
    set_move_last(set, &s->factor, position);
    const candidate old = judge_last(s);
    candidate other = {.log_odds = -INFINITY};
    if (!near && (old.f.kind == BUMP || old.f.kind == SPIKE)) {
      other.f = old.f;
      other.f.kind = BUMP + SPIKE - old.f.kind;
      other.f.at[SHAPE] = 0;
      other = refine(s, other.f, kept, coarse);
    }
    candidate c = refine(s, old.f, kept, fmax(old.signal_to_noise / 2, 1));
    if (other.log_odds > c.log_odds + level) {
      c = other;
      set_offer(set, &s->factor, &c.f, kept);
    }
    if (c.log_odds > 0)
      set_accept(set, &s->factor, kept);
    else
      set->count--;
  }
  s->value = set_evidence(set, &s->factor, set->count);
}

/* A scan's best candidate of each kind, and the odds of all together. */
typedef struct {
  const candidate *top[KINDS];
  double odds;
} scan_result;

static void add_feature(feature_search *s, const feature *f) {
  s->value = set_offer(s->set, &s->factor, f, s->set->count);
  set_accept(s->set, &s->factor, s->set->count);
}

/* Adds the best of the scan's candidates if it is likelier than not. */
static bool add_best(feature_search *s, scan_result *scan) {
  int count;
  const candidate *found = search_scan(s, PEAKS, &count);
  double most_gain = 0;
  *scan = (scan_result){{NULL}, 0};
  for (const candidate *c = found; c < found + count; c++) {
    scan->odds += exp(c->log_odds);
    most_gain = fmax(most_gain, c->gain);
    if (!scan->top[c->f.kind] || c->gain > scan->top[c->f.kind]->gain)
      scan->top[c->f.kind] = c;
  }
  candidate best = {.log_odds = -INFINITY};
  for (int kind = 0; kind < KINDS; kind++) {
    const candidate *c = scan->top[kind];
    if (c && c->gain * rival > most_gain && c->log_odds > hopeless) {
      const candidate refined = refine(s, c->f, s->set->count, coarse);
      scan->odds += fmax(exp(refined.log_odds) - exp(c->log_odds), 0);
      best = refined.log_odds > best.log_odds ? refined : best;
    }
  }
  if (best.log_odds > 0)
    add_feature(s, &best.f);
  return best.log_odds > 0;
}

static scan_result add_many(feature_search *s, int most, tuning tuned) {
  scan_result scan = {{NULL}, 0};
  for (int added = 0; added < most; added++) {
    if (!add_best(s, &scan))
      return scan;
    const feature_slot *new = s->set->slot[s->set->count - 1];
    tune_series(s, tuned);
    backfit(s, new);
    R_CheckUserInterrupt();
  }
  scan.odds = INFINITY;
  return scan;
}

static double log_posterior(const feature_search *s) {
  return s->value.log_evidence + search_prior(s, &s->factor, 0, NULL) +
         search_log_mass(s);
}

/* Starts again from `log_scale` without the `barred` kinds, and keeps the
 * likelier result. */
static void try_without(feature_search *s, unsigned barred, int most,
                        double log_scale) {
  feature found[SLOTS];
  const int count = s->set->count;
  const double reached = log_posterior(s), last_scale = s->factor.log_scale;
  for (int k = 0; k < count; k++)
    found[k] = s->set->slot[k]->f;
  s->set->count = 0;
  s->factor.log_scale = log_scale;
  search_refresh(s);
  s->barred = barred;
  add_many(s, most, SCALE);
  s->barred = 0;
  if (!(log_posterior(s) > reached + level)) {
    search_fill(s->set, found, count);
    s->factor.log_scale = last_scale;
    search_refresh(s);
  }
}

static unsigned kinds_present(const feature_set *set) {
  unsigned kinds = 0;
  for (int k = 0; k < set->count; k++)
    kinds |= 1u << set->slot[k]->f.kind;
  return kinds;
}

/* Greed takes two jumps for a peak, or some peaks for a burst, and patches the
 * rest; no single step undoes that. So such a result has simpler rivals, which
 * may need twice as many features. */
static void add_from_none(feature_search *s, int most) {
  const unsigned peaks = 1 << BUMP | 1 << SPIKE, bursts = 1 << BURST;
  const double log_scale = s->factor.log_scale;
  add_many(s, most, SCALE);
  if (s->set->count < 2)
    return;
  const unsigned kinds = kinds_present(s->set);
  if (kinds & bursts && kinds != bursts)
    try_without(s, bursts, most, log_scale);
  if (kinds_present(s->set) & peaks)
    try_without(s, peaks | bursts, s->set->count < most ? most : 2 * most,
                log_scale);
}

/* At the scale that keeps the degrees of freedom, or the nearest below it that
 * rounding allows. */
static bool make_smooth(feature_search *s, double smoothness) {
  const double log_scale =
      s->factor.log_scale + (smoothness - s->factor.smoothness) * s->pivot;
  set_value value;
  for (int less = 0; less < SWEEPS; less++)
    if (isfinite(search_try_series(s, s->set, smoothness, log_scale - less,
                                   &value))) {
      search_take_series(s, value);
      return true;
    }
  return false;
}

/* A rough series imitates features, which so show their worth only beside one
 * that is tuned to them. From a state with none, this tries the feature `f`, or
 * else all that a series of this `smoothness` needs. It keeps them unless they
 * are far less likely than none. */
static bool try_start(feature_search *s, const feature *f, int most,
                      double smoothness) {
  const double before = log_posterior(s);
  const set_factor old = s->factor;
  if (f) {
    add_feature(s, f);
  } else if (make_smooth(s, smoothness)) {
    add_from_none(s, most);
  }
  if (s->set->count > 0) {
    tune_series(s, BOTH);
    backfit(s, NULL);
    if (s->set->count > 0 && log_posterior(s) > before + far_less)
      return true;
  }
  s->set->count = 0;
  s->factor.smoothness = old.smoothness;
  s->factor.log_scale = old.log_scale;
  search_refresh(s);
  return false;
}

double search_pursue(feature_search *s, int most, double smoothness) {
  if (s->set->count > 0)
    backfit(s, NULL);
  else if (s->factor.smoothness < smoothness)
    try_start(s, NULL, most, smoothness);
  const int before = s->set->count;
  scan_result scan = add_many(s, most, BOTH);
  for (int kind = 0; kind < KINDS && s->set->count == 0; kind++) {
    const candidate *c = scan.top[kind];
    if (c && c->gain > 0 && smoothness > 0 && (kind <= KINK || kind == WAVE) &&
        try_start(s, &c->f, most, smoothness))
      scan = add_many(s, most, BOTH);
  }
  if (s->set->count > before)
    backfit(s, NULL);
  return scan.odds;
}

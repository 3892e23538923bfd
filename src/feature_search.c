#include "feature_search.h"

#include <R_ext/Constants.h>

#include "search.h"

void search_fill(feature_set *set, const feature *features, int count) {
  for (set->count = 0; set->count < count;) {
    set_offer(set, NULL, features + set->count, set->count);
    set_accept(set, NULL, set->count);
  }
}

static double prior_range(const feature_search *s, int kind, int parameter) {
  return s->prior.upper[kind].at[parameter] -
         s->prior.lower[kind].at[parameter];
}

void search_refresh(feature_search *s) {
  s->value = set_factorise(s->set, &s->factor);
  s->reach = prior_range(s, JUMP, PLACE) / (s->factor.effective_df + 2);
  s->pivot = s->factor.pivot;
  s->scale_error = 2 / sqrt(s->factor.effective_df + 1);
}

void search_start(feature_search *s, const feature *features, int count) {
  factor_allocate(s->set, &s->factor);
  factor_allocate(s->set, &s->spare);
  search_fill(s->set, features, count);
  search_refresh(s);
}

search_state search_record(const feature_search *s, const feature_set *sets) {
  search_state state = {.count = s->set->count,
                        .chosen = (int)(s->set - sets),
                        .factor = s->factor,
                        .value = s->value,
                        .log_mass = search_log_mass(s)};
  for (int k = 0; k < state.count; k++)
    state.features[k] = s->set->slot[k]->f;
  return state;
}

/* How many sites lie below a place. */
static ptrdiff_t sites_below(const feature_sites *sites, double place) {
  ptrdiff_t low = 0, high = sites->count;
  while (low < high) {
    const ptrdiff_t middle = (low + high) / 2;
    if (sites->u[middle] <= place)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool search_allows(const feature_search *s, const feature *f, int kept) {
  const feature_sites *sites = &s->set->likelihood.sites;
  for (int p = 0; p < PARAMETERS; p++)
    if (!(f->at[p] >= s->prior.lower[f->kind].at[p] &&
          f->at[p] <= s->prior.upper[f->kind].at[p]))
      return false;
  if (f->kind == BURST &&
      exp(f->at[LOG_WIDTH] + f->at[SHAPE]) > prior_range(s, JUMP, PLACE))
    return false;
  const ptrdiff_t next = sites_below(sites, f->at[PLACE]);
  /* Sites that go round a circle several times fill each other's gaps. */
  if (f->kind == KINK || f->kind == WAVE || next == 0 || next == sites->count ||
      sites->u[sites->count - 1] - sites->u[0] > 1)
    return true;
  const double from = sites->u[next - 1], to = sites->u[next];
  if (f->kind != JUMP)
    return exp(f->at[LOG_WIDTH]) >= (1 - SAME_LENGTH) * (to - from);
  for (int k = 0; k < kept; k++) {
    const feature *other = &s->set->slot[k]->f;
    if (other->kind == JUMP && other->at[PLACE] >= from &&
        other->at[PLACE] < to)
      return false;
  }
  return true;
}

double search_prior(const feature_search *s, const set_factor *factor, int kept,
                    const feature *added) {
  const double *shares = s->prior.shares;
  const int count = kept + (added != NULL);
  double seen[KINDS] = {0}, total = 0, chance = 1;
  for (int kind = 0; kind < KINDS; kind++)
    total += shares[kind];
  for (int k = 0; k < count; k++) {
    const int kind = added && k == kept ? added->kind : s->set->slot[k]->f.kind;
    chance *= (shares[kind] + seen[kind]++) / (total + k);
  }
  scale_range scales = s->prior.scales;
  scales.absent *= factor->set->absent;
  if (scales.spare > 0)
    scales.spare -= count;
  return s->prior.log_count[count] + log(chance) +
         search_log_prior(&scales, factor->effective_df) -
         s->prior.tilt * factor->smoothness;
}

double search_try_series(feature_search *s, const feature_set *set,
                         double smoothness, double log_scale,
                         set_value *value) {
  const feature_prior *prior = &s->prior;
  if (!(smoothness >= prior->roughest && smoothness <= prior->smoothest &&
        log_scale >= prior->scales.lower && log_scale <= prior->scales.upper))
    return -INFINITY;
  s->spare.smoothness = smoothness;
  s->spare.log_scale = log_scale;
  *value = set_factorise(set, &s->spare);
  return value->log_evidence + search_prior(s, &s->spare, set->count, NULL);
}

void search_take_series(feature_search *s, set_value value) {
  const set_factor old = s->factor;
  s->factor = s->spare;
  s->spare = old;
  s->value = value;
}

/* Given the `error` that unbroken data would leave. Points do not tell where
 * between them a jump lies, but a bin's mean tells where in it. */
static double jump_error(const feature_search *s, double error) {
  return fmax(error, s->least_step + sqrt(error * s->least_bin));
}

/* The numbers are the changes that alter each shape by its own norm. */
double search_error(const feature_search *s, const feature *f, int parameter,
                    double signal_to_noise) {
  const double z = fmax(signal_to_noise, 1);
  if (parameter == LOG_SIZE)
    return M_SQRT1_2;
  if (f->kind == JUMP || f->kind == KINK)
    return parameter != PLACE ? 0
           : f->kind == KINK  ? s->reach / (2 * z)
                              : jump_error(s, s->reach / (z * z));
  const double width = exp(f->at[LOG_WIDTH]);
  if (f->kind == BURST) {
    const double cycles = exp(f->at[SHAPE]);
    return (const double[]){0.5 * cycles * width, 0.64 / cycles, 0, 1.4, 0.16,
                            3.6 / cycles}[parameter] /
           z;
  }
  if (f->kind != WAVE)
    return (const double[]){0.6 * width, 1.4, 0, 5, 0, 3}[parameter] / z;
  if (parameter != LOG_WIDTH)
    return parameter == PLACE ? 0.16 / z : 0;
  return s->set->likelihood.sites.periodic
             ? 0.4 * width
             : 0.55 * width / (z * prior_range(s, JUMP, PLACE));
}

double search_shift(const feature_search *s, feature *f, int parameter,
                    double change) {
  double *at = f->at, log_jacobian = 0;
  if (f->kind == BURST && parameter == PLACE) {
    const double turns = change * exp(-at[LOG_WIDTH]);
    const double faster = 1 + at[SKEW] * turns * exp(-at[SHAPE]);
    at[PHASE] -= turns * (1 + faster) / 2;
    at[LOG_WIDTH] -= log(faster);
    at[SHAPE] += log(faster);
    at[SKEW] /= faster;
    log_jacobian = -2 * log(faster);
  } else if (f->kind == BURST && parameter == SHAPE) {
    at[SKEW] *= exp(change);
    log_jacobian = change;
  } else if (f->kind == BURST && parameter == SKEW) {
    /* The mean of v^2 / 2 under the squared envelope. */
    at[PHASE] += change * exp(at[SHAPE]) / 38;
  } else if (parameter == SKEW) {
    /* This keeps the middle of a peak's two half heights in place. */
    at[PLACE] -= change * exp(at[LOG_WIDTH]) / 2;
  }
  at[parameter] += change;
  at[PHASE] -= floor(at[PHASE]);
  if (f->kind == WAVE || s->set->likelihood.sites.periodic)
    at[PLACE] -= floor(at[PLACE] - s->prior.lower[f->kind].at[PLACE]);
  return log_jacobian;
}

candidate search_judge(const feature_search *s, const feature *f, int kept,
                       set_value value) {
  candidate c = {*f,
                 value.log_evidence -
                     set_evidence(s->set, &s->factor, kept).log_evidence,
                 0, value.signal_to_noise};
  double volume = kept + 1;
  for (int p = 0; p < PARAMETERS; p++) {
    const double error = search_error(s, f, p, c.signal_to_noise);
    if (error > 0)
      volume *= fmin(sqrt(2 * M_PI) * error / prior_range(s, f->kind, p), 1);
  }
  c.log_odds = c.gain + log(volume) + search_prior(s, &s->factor, kept, f) -
               search_prior(s, &s->factor, kept, NULL);
  if (isnan(c.log_odds))
    c.log_odds = -INFINITY;
  return c;
}

double search_log_mass(const feature_search *s) {
  double sum = 0;
  for (int k = 0; k < s->set->count; k++) {
    const candidate c = search_judge(s, &s->set->slot[k]->f, k,
                                     set_evidence(s->set, &s->factor, k + 1));
    sum += c.log_odds - c.gain;
  }
  return sum;
}

#include "feature_sampler.h"

#include "random.h"
#include "search.h"

static double uniform(feature_sampler *s) { return random_hash(s->key++); }

static double between(feature_sampler *s, double lower, double upper) {
  return lower + (upper - lower) * uniform(s);
}

static int pick(feature_sampler *s, int choices) {
  return (int)(uniform(s) * choices);
}

/* A symmetric step on a scale that is itself drawn, from `least` to `most`,
 * since the posterior's own is not known. */
static double step(feature_sampler *s, double least, double most) {
  const double size = exp(between(s, log(least), log(most)));
  return size * between(s, -1, 1);
}

static bool within(const feature *f, const feature *lower,
                   const feature *upper) {
  return f->kind == lower->kind && f->place >= lower->place &&
         f->place <= upper->place && f->log_width >= lower->log_width &&
         f->log_width <= upper->log_width;
}

static bool allowed(const feature_prior *prior, const feature *f) {
  const feature *lower = prior->lower + f->kind,
                *upper = prior->upper + f->kind;
  return within(f, lower, upper) && f->log_size >= lower->log_size &&
         f->log_size <= upper->log_size;
}

static double area(const feature *lower, const feature *upper) {
  return (upper->place - lower->place) * (upper->log_width - lower->log_width);
}

/* Of the first `count` features' number and kinds, and of the series. */
static double log_prior(const feature_sampler *s,
                        const eliminated_series *series, int count) {
  const double *shares = s->prior->shares;
  double seen[KINDS] = {0}, total = 0, chance = 1;
  for (int kind = 0; kind < KINDS; kind++)
    total += shares[kind];
  for (int k = 0; k < count; k++) {
    const int kind = s->set->features[s->set->slot[k]].kind;
    chance *= (shares[kind] + seen[kind]++) / (total + k);
  }
  scale_range scales = s->prior->scales;
  if (scales.spare > 0)
    scales.spare -= count;
  return s->prior->log_count[count] + log(chance) +
         search_log_prior(&scales, series->effective_df) -
         s->prior->tilt * series->smoothness;
}

/* The log of a birth's density over the prior's within its kind. */
static double log_birth(const feature_sampler *s, const feature *f) {
  const feature_proposal *p = s->proposal;
  const double whole =
      area(s->prior->lower + f->kind, s->prior->upper + f->kind);
  double density = 1.0 / KINDS;
  for (int c = 0; c < p->count; c++) {
    density -= p->weight[c] / KINDS;
    if (within(f, p->lower + c, p->upper + c))
      density += p->weight[c] * whole / area(p->lower + c, p->upper + c);
  }
  return log(density);
}

static feature draw_birth(feature_sampler *s) {
  const feature_proposal *p = s->proposal;
  int c = 0;
  for (double left = uniform(s); c < p->count && (left -= p->weight[c]) > 0;)
    c++;
  feature f = {.kind = c < p->count ? p->lower[c].kind : pick(s, KINDS)};
  const feature *least = s->prior->lower + f.kind;
  const feature *most = s->prior->upper + f.kind;
  const feature *lower = c < p->count ? p->lower + c : least;
  const feature *upper = c < p->count ? p->upper + c : most;
  f.place = between(s, lower->place, upper->place);
  f.log_width = between(s, lower->log_width, upper->log_width);
  f.log_size = between(s, least->log_size, most->log_size);
  return f;
}

static bool accept(feature_sampler *s, set_value value, double log_ratio) {
  const bool taken =
      log(uniform(s)) < value.log_evidence - s->value.log_evidence + log_ratio;
  if (taken)
    s->value = value;
  return taken;
}

static void swap_slots(feature_set *set, int a, int b) {
  const int slot = set->slot[a];
  set->slot[a] = set->slot[b];
  set->slot[b] = slot;
}

static void birth(feature_sampler *s) {
  feature_set *set = s->set;
  const int count = set->count;
  const feature f = draw_birth(s);
  if (count >= s->prior->most || !allowed(s->prior, &f))
    return;
  set_offer(set, &s->series, &f);
  if (accept(s, set_evidence(set, &s->series, count + 1),
             log_prior(s, &s->series, count + 1) -
                 log_prior(s, &s->series, count) - log_birth(s, &f)))
    set_keep(set, set->slot[set->count++]);
}

static void death(feature_sampler *s) {
  feature_set *set = s->set;
  const int left = set->count - 1;
  swap_slots(set, pick(s, set->count), left);
  if (accept(s, set_evidence(set, &s->series, left),
             log_prior(s, &s->series, left) -
                 log_prior(s, &s->series, left + 1) +
                 log_birth(s, set->features + set->slot[left])))
    set->count--;
}

/* Changes one feature, and gives the log of the Hastings factor. */
static double perturb(feature_sampler *s, feature *f) {
  const double choice = uniform(s), finest = s->proposal->finest;
  const bool bump = f->kind == BUMP || f->kind == SPIKE;
  if (choice < 0.1) {
    const double old = log_birth(s, f);
    *f = draw_birth(s);
    return old - log_birth(s, f);
  }
  f->log_size += between(s, -0.7, 0.7);
  if (f->kind == JUMP || f->kind == KINK) {
    f->place += step(s, finest / 20, 0.1);
  } else if (choice < 0.55) {
    f->place += step(s, finest, 0.5) * (bump ? exp(f->log_width) : 0.3);
  } else if (!bump) {
    const double old = f->log_width;
    f->log_width = -log(exp(-old) + step(s, finest, 1));
    return f->log_width - old;
  } else if (choice < 0.9) {
    f->log_width += step(s, finest, 1);
  } else {
    /* A spike is about this much wider than a bump that looks like it. */
    f->log_width += f->kind == BUMP ? 0.5 : -0.5;
    f->kind = BUMP + SPIKE - f->kind;
  }
  return 0;
}

static void change(feature_sampler *s) {
  feature_set *set = s->set;
  const int count = set->count, position = pick(s, count);
  feature f = set->features[set->slot[position]];
  const double log_ratio = perturb(s, &f) - log_prior(s, &s->series, count);
  if (!allowed(s->prior, &f))
    return;
  set_offer(set, &s->series, &f);
  swap_slots(set, position, count);
  if (accept(s, set_evidence(set, &s->series, count),
             log_ratio + log_prior(s, &s->series, count)))
    set_keep(set, set->slot[position]);
  else
    swap_slots(set, position, count);
}

/* Whether the series `next`, in `set`, replaces the present one. */
static bool accept_series(feature_sampler *s, eliminated_series next,
                          const feature_set *set, double log_ratio) {
  const bool taken = series_eliminate(&next, set) &&
                     accept(s, set_evidence(set, &next, set->count),
                            log_ratio + log_prior(s, &next, set->count) -
                                log_prior(s, &s->series, set->count));
  if (taken) {
    s->spare = s->series;
    s->series = next;
  }
  return taken;
}

static eliminated_series same_series(const feature_sampler *s) {
  eliminated_series next = s->spare;
  next.smoothness = s->series.smoothness;
  next.log_scale = s->series.log_scale;
  return next;
}

static void change_likelihood(feature_sampler *s) {
  const int other = s->chosen + (uniform(s) < 0.5 ? -1 : 1) * (1 + pick(s, 3));
  if (other < 0 || other >= s->likelihoods)
    return;
  feature_set *set = s->sets[other];
  for (set->count = 0; set->count < s->set->count;)
    set_add(set, s->set->features + s->set->slot[set->count]);
  if (accept_series(s, same_series(s), set,
                    s->log_weight[other] - s->log_weight[s->chosen])) {
    s->chosen = other;
    s->set = set;
  }
}

static void change_series(feature_sampler *s) {
  const feature_prior *prior = s->prior;
  eliminated_series next = same_series(s);
  if (prior->roughest < prior->smoothest)
    next.smoothness *= exp(step(s, 0.02, 1));
  if (prior->scales.lower < prior->scales.upper)
    next.log_scale +=
        step(s, 0.05, 3) +
        (next.smoothness - s->series.smoothness) * s->proposal->pivot;
  if (next.smoothness >= prior->roughest &&
      next.smoothness <= prior->smoothest &&
      next.log_scale >= prior->scales.lower &&
      next.log_scale <= prior->scales.upper)
    accept_series(s, next, s->set, 0);
}

void sampler_move(feature_sampler *s) {
  if (uniform(s) < s->proposal->series_share) {
    (s->likelihoods > 1 && uniform(s) < 0.3 ? change_likelihood
                                            : change_series)(s);
    return;
  }
  const double choice = uniform(s);
  if (choice < 0.2)
    birth(s);
  else if (s->set->count > 0)
    (choice < 0.4 ? death : change)(s);
}

#include "feature_sampler.h"

#include <R_ext/Constants.h>

#include "random.h"

/* How the moves are shared; this changes only how fast the chain mixes. */
static const double birth_share = 0.25, boxed_share = 0.8, renewed_share = 0.15;
static const double likelihood_share = 0.3, cheap_terms = 32;

static double uniform(feature_sampler *m) { return random_hash(m->key++); }

static double between(feature_sampler *m, double lower, double upper) {
  return lower + (upper - lower) * uniform(m);
}

static int pick(feature_sampler *m, int choices) {
  return (int)(uniform(m) * choices);
}

/* Its tails make up for a scale that is badly guessed. */
static double cauchy(feature_sampler *m) {
  return tan(M_PI * (uniform(m) - 0.5));
}

static bool accept(feature_sampler *m, double log_ratio) {
  return log(uniform(m)) < log_ratio;
}

static double area(const feature *lower, const feature *upper) {
  return (upper->at[PLACE] - lower->at[PLACE]) *
         (upper->at[LOG_WIDTH] - lower->at[LOG_WIDTH]);
}

static double whole_area(const feature_sampler *m, int kind) {
  return area(m->search->prior.lower + kind, m->search->prior.upper + kind);
}

/* Doubtful candidates get most of the births. */
static void add_box(feature_sampler *m, const candidate *c) {
  const feature_search *s = m->search;
  birth_box box = {s->prior.lower[c->f.kind], s->prior.upper[c->f.kind],
                   exp(-fabs(c->log_odds) / 2)};
  for (int p = PLACE; p <= LOG_WIDTH; p++) {
    const double side = 2 * search_error(s, &c->f, p, c->signal_to_noise);
    if (side > 0) {
      box.lower.at[p] = fmax(box.lower.at[p], c->f.at[p] - side);
      box.upper.at[p] = fmin(box.upper.at[p], c->f.at[p] + side);
    }
  }
  if (box.weight > 0 && area(&box.lower, &box.upper) > 0)
    m->boxes[m->box_count++] = box;
}

void sampler_rescale(feature_sampler *m) {
  search_refresh(m->search);
  m->series_share =
      m->most_series_share * fmin(cheap_terms / m->search->factor.terms, 1);
}

void sampler_prepare(feature_sampler *m) {
  feature_search *s = m->search;
  sampler_rescale(m);
  const int own = s->set->count;
  int count;
  const candidate *found = search_scan(s, 2 + own / 4, &count);
  m->boxes = workspace((size_t)(count + own), sizeof(birth_box));
  for (int k = 0; k < count; k++)
    add_box(m, found + k);
  for (int k = 0; k < own; k++) {
    set_move_last(s->set, &s->factor, 0);
    const candidate c = search_judge(s, &s->set->slot[own - 1]->f, own - 1,
                                     set_evidence(s->set, &s->factor, own));
    add_box(m, &c);
  }
  double total = 0;
  for (int k = 0; k < m->box_count; k++)
    total += m->boxes[k].weight;
  for (int k = 0; k < m->box_count; k++)
    m->boxes[k].weight *= boxed_share / total;
}

/* The log of a birth's density over the prior's within its kind. */
static double log_birth(const feature_sampler *m, const feature *f) {
  double density = 0;
  for (const birth_box *b = m->boxes; b < m->boxes + m->box_count; b++)
    if (f->kind == b->lower.kind && f->at[PLACE] >= b->lower.at[PLACE] &&
        f->at[PLACE] <= b->upper.at[PLACE] &&
        f->at[LOG_WIDTH] >= b->lower.at[LOG_WIDTH] &&
        f->at[LOG_WIDTH] <= b->upper.at[LOG_WIDTH])
      density += b->weight / area(&b->lower, &b->upper);
  return log(density * whole_area(m, f->kind) +
             (m->box_count > 0 ? 1 - boxed_share : 1) / KINDS);
}

static feature draw_birth(feature_sampler *m) {
  const birth_box *b = m->boxes, *end = b + m->box_count;
  for (double left = uniform(m); b < end && (left -= b->weight) > 0;)
    b++;
  feature f = {.kind = b < end ? b->lower.kind : pick(m, KINDS)};
  const feature_prior *prior = &m->search->prior;
  const feature *lower = b < end ? &b->lower : prior->lower + f.kind;
  const feature *upper = b < end ? &b->upper : prior->upper + f.kind;
  for (int p = 0; p < PARAMETERS; p++)
    f.at[p] = between(m, lower->at[p], upper->at[p]);
  return f;
}

/* Offers `f` after the first `kept` features. `log_ratio` is the proposal's. */
static void propose(feature_sampler *m, const feature *f, int kept,
                    double log_ratio) {
  feature_search *s = m->search;
  if (kept >= s->prior.most || !search_allows(s, f, kept))
    return;
  const set_value value = set_offer(s->set, &s->factor, f, kept);
  if (accept(m, log_ratio + value.log_evidence - s->value.log_evidence +
                    search_prior(s, &s->factor, kept, f) -
                    search_prior(s, &s->factor, s->set->count, NULL))) {
    set_accept(s->set, &s->factor, kept);
    s->value = value;
  }
}

static void death(feature_sampler *m) {
  feature_search *s = m->search;
  const int kept = s->set->count - 1;
  const set_value value = set_evidence(s->set, &s->factor, kept);
  if (accept(m, value.log_evidence - s->value.log_evidence +
                    search_prior(s, &s->factor, kept, NULL) -
                    search_prior(s, &s->factor, kept + 1, NULL) +
                    log_birth(m, &s->set->slot[kept]->f))) {
    s->set->count--;
    s->value = value;
  }
}

/* The last feature gives way to a new one, or a bump and a spike change kind.
 */
static void renew(feature_sampler *m) {
  const feature_search *s = m->search;
  const int kept = s->set->count - 1;
  const feature old = s->set->slot[kept]->f;
  feature f = old;
  if ((old.kind == BUMP || old.kind == SPIKE) && uniform(m) < 0.5) {
    f.kind = BUMP + SPIKE - old.kind;
    f.at[SHAPE] = between(m, s->prior.lower[f.kind].at[SHAPE],
                          s->prior.upper[f.kind].at[SHAPE]);
    propose(m, &f, kept, log(whole_area(m, old.kind) / whole_area(m, f.kind)));
    return;
  }
  f = draw_birth(m);
  const int peaks = (f.kind == BUMP || f.kind == SPIKE) -
                    (old.kind == BUMP || old.kind == SPIKE);
  propose(m, &f, kept, log_birth(m, &old) - log_birth(m, &f) - peaks * M_LN2);
}

/* The next power of two above a parameter's error. A scale that followed the
 * state smoothly would let the chain amplify rounding errors. */
static double step_scale(const feature_search *s, const feature *f,
                         int parameter, set_value value) {
  const double error = search_error(s, f, parameter, value.signal_to_noise);
  return error > 0 ? ldexp(2, ilogb(error * (1 + SAME_LENGTH))) : 0;
}

/* A Metropolis-Hastings step in each of the last feature's parameters. */
static void walk(feature_sampler *m) {
  feature_search *s = m->search;
  const int kept = s->set->count - 1;
  s->value = set_evidence(s->set, &s->factor, kept + 1);
  for (int p = 0; p < PARAMETERS; p++) {
    feature f = s->set->slot[kept]->f;
    const double scale = step_scale(s, &f, p, s->value);
    if (scale == 0 || p == LOG_SIZE)
      continue;
    const double change = cauchy(m) * scale;
    const double log_jacobian = search_shift(s, &f, p, change);
    f.at[LOG_SIZE] += between(m, -0.5, 0.5);
    if (!search_allows(s, &f, kept))
      continue;
    const set_value value = set_offer(s->set, &s->factor, &f, kept);
    const double back = step_scale(s, &f, p, value);
    const double square = change * change;
    if (accept(m, value.log_evidence - s->value.log_evidence + log_jacobian +
                      log((scale + square / scale) / (back + square / back)))) {
      set_accept(s->set, &s->factor, kept);
      s->value = value;
    }
  }
}

/* False if another likelihood's set lacks room. */
static bool change_series(feature_sampler *m) {
  feature_search *s = m->search;
  feature_set *set = s->set;
  double smoothness = s->factor.smoothness, log_scale = s->factor.log_scale;
  if (m->likelihoods > 1 && uniform(m) < likelihood_share) {
    const ptrdiff_t other =
        set - m->sets + (uniform(m) < 0.5 ? -1 : 1) * (1 + pick(m, 3));
    if (other < 0 || other >= m->likelihoods)
      return true;
    if (m->sets[other].slots <= set->count) {
      m->wanted = m->sets + other;
      return false;
    }
    feature own[SLOTS];
    for (int k = 0; k < set->count; k++)
      own[k] = set->slot[k]->f;
    search_fill(set = m->sets + other, own, s->set->count);
  } else {
    if (s->prior.roughest < s->prior.smoothest && uniform(m) < 0.5)
      smoothness *= exp(s->scale_error * cauchy(m) / 2);
    else
      log_scale += s->scale_error * cauchy(m);
    log_scale = s->prior.scales.lower < s->prior.scales.upper
                    ? log_scale + (smoothness - s->factor.smoothness) * s->pivot
                    : s->factor.log_scale;
  }
  set_value value;
  if (accept(m, search_try_series(s, set, smoothness, log_scale, &value) -
                    s->value.log_evidence -
                    search_prior(s, &s->factor, set->count, NULL))) {
    search_take_series(s, value);
    s->set = set;
  }
  return true;
}

bool sampler_move(feature_sampler *m) {
  feature_search *s = m->search;
  const uint64_t key = m->key;
  if (s->set->slots <= s->set->count)
    return false;
  if (uniform(m) < m->series_share) {
    const bool made = change_series(m);
    m->key = made ? m->key : key;
    return made;
  }
  const double choice = uniform(m);
  if (choice < birth_share) {
    const feature f = draw_birth(m);
    propose(m, &f, s->set->count, -log_birth(m, &f));
  } else if (s->set->count > 0) {
    set_move_last(s->set, &s->factor, pick(m, s->set->count));
    (choice < 2 * birth_share                   ? death
     : choice < 2 * birth_share + renewed_share ? renew
                                                : walk)(m);
  }
  return true;
}

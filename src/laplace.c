#include "laplace.h"

#include <string.h>

#include <R_ext/Memory.h>

#include "newton.h"
#include "search.h"

/* Within the trust region a series' effective degrees of freedom f can rise by
 * radius * (f + spare_df). The radius starts at 1, and shrinks whenever a round
 * keeps less than a share of what it promised. */
static const double spare_df = 6, shrink = 0.25, kept_promise = 0.1;
enum { MOST_SETBACKS = 3 };

typedef struct {
  const likelihood *model;
  const gaussian_prior *prior;
  laplace_control control;
  newton_room room;
  laplace_point *best, trial;
  double *shift;
  double radius;
} engine;

static void fill_variances(const engine *e, laplace_point *point) {
  memcpy(point->variance, e->prior->fixed,
         (size_t)e->model->terms * sizeof(double));
  for (int s = 0; s < e->prior->count; s++) {
    const series_prior *series = e->prior->series + s;
    const series_choice choice = point->choice[s];
    for (int j = series->first; j < series->first + series->terms; j++)
      point->variance[j] =
          choice.index == ABSENT
              ? 0
              : exp(2 * PRIOR_LOG_DEVIATION(series->smoothness[choice.index],
                                            choice.log_scale,
                                            e->prior->log_index[j]));
  }
}

static void copy_point(int terms, const laplace_point *from,
                       laplace_point *to) {
  const size_t bytes = (size_t)terms * sizeof(double);
  memcpy(to->x, from->x, bytes);
  memcpy(to->gradient, from->gradient, bytes);
  memcpy(to->variance, from->variance, bytes);
  memcpy(to->information, from->information, bytes * (size_t)terms);
  memcpy(to->choice, from->choice, sizeof to->choice);
  to->log_likelihood = from->log_likelihood;
  to->log_evidence = from->log_evidence;
}

typedef struct {
  series_choice choice;
  double objective; /* the log evidence, plus the choice's log prior */
} candidate;

static candidate best_scale(const evidence_problem *problem,
                            const series_prior *series, int index) {
  const double *smoothness = series->smoothness + index;
  evidence_slice slice = evidence_allocate(problem, *smoothness);
  evidence_reduce(&slice, *smoothness,
                  *evidence_tridiagonals(problem, smoothness, 1));
  scale_profile found;
  search_scale(&slice, series->scales[index], false, &found);
  const double objective = found.objective + series->log_weight[index];
  return (candidate){{index, found.log_scale,
                      objective - found.best.log_evidence,
                      found.best.effective_df},
                     objective};
}

/* Walks uphill among the smoothnesses, from the present one. */
static candidate best_choice(const evidence_problem *problem,
                             const series_prior *series, series_choice now) {
  const int start = now.index == ABSENT ? series->choices / 2 : now.index;
  candidate best = best_scale(problem, series, start);
  for (int way = -1; way <= 1 && best.choice.index == start; way += 2)
    for (int i = start + way; i >= 0 && i < series->choices; i += way) {
      const candidate next = best_scale(problem, series, i);
      if (!(next.objective > best.objective))
        break;
      best = next;
    }
  return best;
}

double laplace_most_df(series_choice choice, double radius) {
  return choice.effective_df + radius * (choice.effective_df + spare_df);
}

static double log_hyperprior(const engine *e, const laplace_point *point) {
  double sum = 0;
  for (int s = 0; s < e->prior->count; s++)
    sum += point->choice[s].log_prior;
  return sum;
}

/* Chooses the hyperparameters of the first `open` series, last first, under the
 * Gaussian likelihood at the trial point. Returns their log evidence under it.
 */
static double propose(engine *e, int open) {
  laplace_point *trial = &e->trial;
  const int n = e->model->terms;
  double constant = trial->log_likelihood, predicted = -INFINITY;
  for (int j = 0; j < n; j++) {
    double pushed = 0;
    for (int i = 0; i < n; i++)
      pushed += trial->information[j * n + i] * trial->x[i];
    e->shift[j] = trial->gradient[j] + pushed;
    constant -= trial->x[j] * (trial->gradient[j] + pushed / 2);
  }
  const series_model gaussian = {.head = n,
                                 .gram = trial->information,
                                 .shift = e->shift,
                                 .log_index = e->prior->log_index,
                                 .fixed = trial->variance};
  for (int s = open - 1; s >= 0; s--) {
    const series_prior *series = e->prior->series + s;
    const void *const kept = vmaxget();
    for (int j = 0; j < series->terms; j++)
      trial->variance[series->first + j] = NAN;
    evidence_problem problem;
    if (evidence_marginalise(&gaussian, 0, 0, &problem)) {
      problem.most_df = laplace_most_df(trial->choice[s], e->radius);
      const candidate found = best_choice(&problem, series, trial->choice[s]);
      const bool present = isinf(series->log_odds) && series->log_odds > 0;
      const candidate absent = {{ABSENT, 0, -series->log_odds, 0},
                                -series->log_odds};
      const candidate *chosen =
          present || found.objective > absent.objective ? &found : &absent;
      trial->choice[s] = chosen->choice;
      predicted = constant + problem.offset + chosen->objective -
                  chosen->choice.log_prior + log_hyperprior(e, trial);
    }
    vmaxset(kept);
    fill_variances(e, trial);
  }
  return predicted;
}

/* The rise in the log evidence, or -INFINITY if it cannot be evaluated. */
static double find_mode(engine *e) {
  laplace_point *trial = &e->trial;
  newton_status status = NEWTON_RISING;
  trial->log_evidence = -INFINITY;
  for (int tries = 0; tries < MOST_SETBACKS && status == NEWTON_RISING &&
                      trial->log_evidence <= e->best->log_evidence;
       tries++) {
    status = newton_ascend(&e->room, e->model, e->control.decrement, trial);
    if (status == NEWTON_FAILED ||
        !e->model->information(e->model->context, trial->x, trial->information))
      return -INFINITY;
    trial->log_evidence =
        newton_evidence(&e->room, trial) + log_hyperprior(e, trial);
  }
  return trial->log_evidence - e->best->log_evidence;
}

/* Whether the trust region keeps the search from proposing the trial again. */
static bool excludes_trial(const engine *e) {
  for (int s = 0; s < e->prior->count; s++)
    if (e->trial.choice[s].effective_df >
        laplace_most_df(e->best->choice[s], e->radius))
      return true;
  return false;
}

/* Returns true if the search converged. The first round of a new search fits
 * the first series alone. */
static bool refine(engine *e) {
  for (int round = 0, setbacks = 0;
       round < e->control.rounds && setbacks < MOST_SETBACKS; round++) {
    const int open = isfinite(e->best->log_evidence) ? e->prior->count : 1;
    copy_point(e->model->terms, e->best, &e->trial);
    const double promise = propose(e, open) - e->best->log_evidence;
    if (promise < e->control.gain)
      return true;
    const double rise = find_mode(e);
    const bool setback = !(rise >= kept_promise * promise);
    e->radius *= setback ? shrink : 1;
    setbacks += setback;
    const bool stuck = setback && rise < e->control.gain && !excludes_trial(e);
    if (rise > -e->control.loss)
      copy_point(e->model->terms, &e->trial, e->best);
    if (stuck)
      return promise < e->control.gain + 2 * e->control.loss;
  }
  return false;
}

laplace_status laplace_fit(const likelihood *model, const gaussian_prior *prior,
                           laplace_control control, laplace_point *mode) {
  const size_t n = (size_t)model->terms;
  double *vectors = workspace(n * (n + 4), sizeof(double));
  engine e = {model,      prior, control, .best = mode, .shift = vectors,
              .radius = 1};
  e.trial = (laplace_point){.x = vectors + n,
                            .gradient = vectors + 2 * n,
                            .variance = vectors + 3 * n,
                            .information = vectors + 4 * n};
  newton_allocate(&e.room, model->terms);
  if (!model->score(model->context, mode->x, &mode->log_likelihood,
                    mode->gradient) ||
      !model->information(model->context, mode->x, mode->information))
    return LAPLACE_FAILED;

  for (int s = 1; s < prior->count; s++)
    if (mode->choice[s].index == ABSENT)
      mode->choice[s].log_prior = -prior->series[s].log_odds;
  fill_variances(&e, mode);
  mode->log_evidence =
      mode->choice[0].index == ABSENT
          ? -INFINITY
          : newton_evidence(&e.room, mode) + log_hyperprior(&e, mode);
  const bool converged = refine(&e);
  mode->radius = e.radius;
  if (!isfinite(mode->log_evidence))
    return LAPLACE_FAILED;
  return converged ? LAPLACE_CONVERGED : LAPLACE_LOCAL;
}

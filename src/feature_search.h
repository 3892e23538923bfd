/* What the pursuit and the sampler of features share: the prior, the present
 * state, and a scan of its residuals. search_start(), the scan and the pursuit
 * are for the main thread only. */
#ifndef SERIESBAYES_FEATURE_SEARCH_H
#define SERIESBAYES_FEATURE_SEARCH_H

#include "feature_evidence.h"

/* Given its kind, a feature is uniform between `lower` and `upper`. But the
 * sites must resolve it: none is narrower than the gap at its place, and no two
 * jumps share a gap. A burst that reached further than the data are long would
 * be a wave. */
typedef struct {
  const feature *lower, *upper; /* one for each kind */
  const double *log_count;      /* the log prior of 0 to `most` features */
  int most;
  const double *shares; /* the parameters of the kinds' Dirichlet prior */
  /* The series: the density of the log smoothness is exp(-tilt * smoothness)
   * between the two limits. */
  double roughest, smoothest, tilt;
  scale_range scales;
} feature_prior;

typedef struct {
  feature f;
  double gain; /* its log Bayes factor */
  /* Of one more feature about here, by Laplace's method. */
  double log_odds, signal_to_noise;
} candidate;

typedef struct {
  feature_prior prior;
  feature_set *set;
  set_factor factor, spare;
  set_value value;
  /* These only scale the moves: the least step of a jump, the length that the
   * series resolves, the log index whose variance a change of smoothness keeps,
   * and about the errors of the log scale and the log smoothness. */
  double least_step, reach, pivot, scale_error;
  double least_bin; /* 0 for points */
  /* Candidates that the scan does not find for itself. */
  const feature *also;
  int also_count;
  unsigned barred; /* bit k keeps kind k out of the scan */
} feature_search;

/* What is kept of a search among some sets: the factor's numbers alone. */
typedef struct {
  feature features[MOST_FEATURES];
  int count, chosen;
  set_factor factor;
  set_value value;
  double log_mass; /* see search_log_mass() */
} search_state;

search_state search_record(const feature_search *s, const feature_set *sets);

/* Makes these features a set's, which is then to be factorised. */
void search_fill(feature_set *set, const feature *features, int count);
/* Gives a search its set's `features` and its two factors, of which the first
 * has the smoothness and the scale. */
void search_start(feature_search *s, const feature *features, int count);

/* Factorises the present state, and scales the moves to it. */
void search_refresh(feature_search *s);
/* Beside the first `kept` features. */
bool search_allows(const feature_search *s, const feature *f, int kept);
/* Of the series, and of the number and kinds of the first `kept` features and
 * `added`, which may be NULL. */
double search_prior(const feature_search *s, const set_factor *factor, int kept,
                    const feature *added);
/* The log posterior at another smoothness and scale, in `set`, up to the
 * features' places. The result is left in the spare factor and in `value`. */
double search_try_series(feature_search *s, const feature_set *set,
                         double smoothness, double log_scale, set_value *value);
void search_take_series(feature_search *s, set_value value);

/* About the posterior standard deviation of a parameter, given the others; 0 if
 * this kind lacks it. */
double search_error(const feature_search *s, const feature *f, int parameter,
                    double signal_to_noise);
/* Changes a parameter, and any others that keep crests and flanks in place.
 * Returns the log Jacobian. */
double search_shift(const feature_search *s, feature *f, int parameter,
                    double change);
/* `f`, which has this `value` after the first `kept` features. */
candidate search_judge(const feature_search *s, const feature *f, int kept,
                       set_value value);

/* The log of the prior's mass about the present features, by Laplace's method,
 * over its mass at none. */
double search_log_mass(const feature_search *s);

/* Candidates from the residuals, with `each` peak at every width. */
candidate *search_scan(feature_search *s, int each, int *count);

/* Greedy pursuit: adds features, refits them and the series, and drops those
 * that are less likely than not. From a state with none it first tries a series
 * of at least this `smoothness`, and likely features beside a series tuned to
 * them; neither if that is 0. Gives the summed odds of the candidates that
 * are left, or Inf if it stopped after `most`. */
double search_pursue(feature_search *s, int most, double smoothness);

#endif

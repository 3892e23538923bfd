/* A reversible jump sampler (Green 1995) of the features, the smoothness, the
 * scale and the choice among some likelihoods. Its numbers depend on the seed
 * alone. Main thread only. */
#ifndef SERIESBAYES_FEATURE_SAMPLER_H
#define SERIESBAYES_FEATURE_SAMPLER_H

#include "feature_evidence.h"

/* Given its kind, a feature is uniform between `lower` and `upper`. */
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

/* Births come from the prior, or from one of these boxes by its weight. */
typedef struct {
  int count;
  const feature *lower, *upper;
  const double *weight; /* they sum to less than 1 */
  double finest;        /* the least step of a random walk, relative to 1 */
  double pivot; /* the log index whose variance a change of smoothness keeps */
  double series_share; /* of the moves that change the smoothness or scale */
} feature_proposal;

typedef struct {
  const feature_prior *prior;
  const feature_proposal *proposal;
  /* One set for each likelihood, with the log of its prior weight and of the
   * constant that its evidence leaves out. */
  int likelihoods, chosen;
  feature_set **sets;
  const double *log_weight;
  feature_set *set; /* the chosen one */
  eliminated_series series, spare;
  set_value value;
  uint64_t key;
} feature_sampler;

void sampler_move(feature_sampler *sampler);

#endif

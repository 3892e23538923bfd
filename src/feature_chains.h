/* Runs the sampler of features. After a warm-up its chain goes on twice, on two
 * threads. The moves are reversible, so that is one chain with the end of the
 * warm-up in its middle. */
#ifndef SERIESBAYES_FEATURE_CHAINS_H
#define SERIESBAYES_FEATURE_CHAINS_H

#include "feature_search.h"

typedef struct {
  feature_set *sets; /* one for each likelihood */
  int likelihoods;
  /* So many `states` are kept, each after so many more `moves`. Before them
   * come `warmup` that are not, after each of which the moves are scaled anew.
   */
  int warmup, states, moves;
  double series_share; /* see feature_sampler.h */
  uint64_t seed;
} sampler_plan;

/* The states depend on the seed alone. Main thread only. */
void sampler_run(feature_search *search, const sampler_plan *plan,
                 search_state *states);

#endif

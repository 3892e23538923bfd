/* A reversible jump sampler (Green 1995) of the features, the smoothness, the
 * scale and the choice among some likelihoods. Its numbers depend on the key
 * alone. */
#ifndef SERIESBAYES_FEATURE_SAMPLER_H
#define SERIESBAYES_FEATURE_SAMPLER_H

#include "feature_search.h"

/* A box of places and widths, and its share of the births. */
typedef struct {
  feature lower, upper;
  double weight;
} birth_box;

typedef struct {
  feature_search *search;
  feature_set *sets; /* one for each likelihood */
  int likelihoods;
  feature_set *wanted; /* the set for which a move last lacked room */
  /* Of the moves that change the smoothness or scale; less where they cost
   * more. */
  double most_series_share, series_share;
  uint64_t key;
  birth_box *boxes;
  int box_count;
} feature_sampler;

/* Aims the births at the present features and at a scan's candidates. Main
 * thread only. */
void sampler_prepare(feature_sampler *sampler);
/* Scales the moves to the present state, which is only for a warm-up. */
void sampler_rescale(feature_sampler *sampler);
/* False, with nothing changed, if the present set or the `wanted` one has no
 * room for an offer. */
bool sampler_move(feature_sampler *sampler);

#endif

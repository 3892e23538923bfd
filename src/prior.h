/* What the engine knows of a prior: each coefficient's variance given the
 * hyperparameters, their log density, and the set to search. */
#ifndef SERIESBAYES_PRIOR_H
#define SERIESBAYES_PRIOR_H

#include <stdbool.h>

/* The log of scale * index^(-smoothness - 1/2), a coefficient's prior standard
 * deviation. A macro, so that `log_index` may be a vector type. */
#define PRIOR_LOG_DEVIATION(smoothness, log_scale, log_index)                  \
  ((log_scale) - ((smoothness) + 0.5) * (log_index))

/* The scales allowed at one smoothness. */
typedef struct {
  double lower, upper; /* log scales; infinite to leave them to the data */
  bool multiples;      /* only whole multiples of exp(lower) are allowed */
  /* With f the effective degrees of freedom, the prior density of the log
   * scale is f^power exp(reward sqrt(f)). If `spare` is positive it has the
   * factor 1 - f / spare, and ends where that is 0.01. A series that is
   * as good as absent, with f about 0.05, has the further mass `absent`. */
  double power, reward, spare, absent;
} scale_range;

/* Consecutive terms that share a smoothness and a scale. */
typedef struct {
  int first, terms, choices;
  const double *smoothness, *log_weight; /* one for each choice; rising */
  const scale_range *scales;             /* likewise */
  double log_odds; /* against all its terms being zero; may be infinite */
} series_prior;

#endif

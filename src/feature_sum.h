/* The sum of many features, such as those of all a sampler's states. */
#ifndef SERIESBAYES_FEATURE_SUM_H
#define SERIESBAYES_FEATURE_SUM_H

#include "features.h"

/* Adds each feature's feature_values(), times its size, to `out`. Main thread
 * only. */
void feature_sum(const feature *features, const double *sizes, int count,
                 const feature_sites *sites, int order, double *out);

#endif

/* The exact posterior mean when G is too large to factorise. */
#ifndef SERIESBAYES_CONJUGATE_GRADIENTS_H
#define SERIESBAYES_CONJUGATE_GRADIENTS_H

#include "posterior.h"

/* Writes G times `in` to `out`. */
typedef void (*gram_product)(void *context, const double *in, double *out);

/* Solves (G + prior precision) mean = m. The model holds m, and the dense head
 * and diagonal tail of G as the preconditioner. False if that is indefinite. */
bool conjugate_gradients(const series_model *model, const component *prior,
                         gram_product product, void *context, double *mean);

#endif

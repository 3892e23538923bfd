/* The posterior law of the squared distance from a centre. */
#ifndef SERIESBAYES_BALL_H
#define SERIESBAYES_BALL_H

#include <stddef.h>

/* shift + the sum over j of variance[j] times a chi-square with count[j]
 * degrees of freedom and non-centrality offset[j] / variance[j]. */
typedef struct {
  ptrdiff_t terms;
  const double *variance, *count, *offset;
  double shift, weight;
} quadratic_form;

/* The `level` quantile of a mixture of forms. */
double ball_quantile(const quadratic_form *forms, int count, double level);

/* For each probe, the density at `x` of the form plus probe times a chi-square
 * with 2 degrees of freedom: minus the slope of the distribution function
 * in the offset of a term with that variance. */
void ball_slopes(const quadratic_form *form, double x, const double *probe,
                 int probes, double *slope);

#endif

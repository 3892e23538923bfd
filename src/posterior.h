/* The posterior of the coefficients: a mixture of Gaussians. */
#ifndef SERIESBAYES_POSTERIOR_H
#define SERIESBAYES_POSTERIOR_H

#include "dense.h"
#include "prior.h"

enum { TAIL_BLOCK = 512 };

/* A model with the same terms but other `fixed` variances, and with another G
 * and m on its `leading` terms. */
typedef struct {
  const double *fixed, *gram, *shift;
  int leading;
} model_variant;

/* The likelihood exp(b'm - b'Gb/2). G is dense on the first `head` terms and
 * diagonal on the rest, the tail. */
typedef struct {
  int head;
  ptrdiff_t size;
  const double *gram;
  const double *information; /* the tail's diagonal */
  ptrdiff_t stride;          /* 0 if its entries are equal, otherwise 1 */
  const double *shift, *log_index;
  const double *fixed; /* a head term's own prior variance, or NaN */
} series_model;

/* A prior with standard deviations scale * index^(-smoothness - 1/2) up to
 * index `terms`, and 0 beyond. The noise's variance and the prior's are both
 * exp(log_dispersion) times the model's, which leaves the mean alone. */
typedef struct {
  double smoothness, scale, terms, weight, log_dispersion;
  const model_variant *variant; /* or NULL for the model itself */
} component;

/* The head under a few components at a time. With D a component's prior
 * `deviations`, its factor U has U'U = I + DGD. A component's `terms` rise, and
 * leave out those of variance 0 unless another component needs the room. */
typedef struct {
  const series_model *model;
  dense_batch factors;
  const component *mixture;
  int *terms;
  double *deviations, *means;
} head_batch;

/* The prior standard deviation of term `j` under a component. */
double posterior_prior_deviation(const series_model *model,
                                 const component *prior, ptrdiff_t j);

/* With no `mixture` the batch keeps all terms. */
head_batch posterior_allocate(const series_model *model,
                              const component *mixture, int components);

/* Fills the batch from the first factors.count of the `left` components.
 * Returns false if G is far from positive semidefinite. */
bool posterior_heads(head_batch *heads, const component *mixture, int left);

/* The means and variances of `count` tail terms from term `first` on. */
void posterior_tail(const series_model *model, const component *prior,
                    ptrdiff_t first, ptrdiff_t count, double *mean,
                    double *variance);

/* The mixture's mean, its covariance on the head and its variances on the
 * tail. The outputs start at zero. */
bool posterior_moments(const series_model *model, const component *mixture,
                       int components, double *mean, double *covariance,
                       double *variance);

#endif

/* The Laplace approximation for a likelihood that is not Gaussian.
 *
 * Each round replaces the likelihood by the Gaussian one with its score and
 * Fisher information, takes the hyperparameters that are most probable under
 * that within a trust region, and finds their mode by a quasi-Newton line
 * search. A round that lowers the Laplace evidence is undone, so a fit always
 * returns. The first series is fitted alone, and the others enter from its mode
 * if their evidence warrants. */
#ifndef SERIESBAYES_LAPLACE_H
#define SERIESBAYES_LAPLACE_H

#include "prior.h"

enum { MOST_SERIES = 4, ABSENT = -1 };

/* Both functions return false where they cannot be evaluated. */
typedef struct {
  int terms;
  void *context;
  bool (*score)(void *context, const double *x, double *log_likelihood,
                double *gradient);
  bool (*information)(void *context, const double *x, double *matrix);
  /* The largest change that a step makes in a curve, in units in which the
   * Gaussian likelihood says nothing of a change beyond 1. */
  double (*change)(void *context, const double *step);
} likelihood;

/* Independent normals with mean zero. A term of no series has a `fixed`
 * variance. Every series but the first has finite odds. */
typedef struct {
  const double *fixed, *log_index;
  int count;
  series_prior series[MOST_SERIES];
} gaussian_prior;

/* See R/tolerances.R. */
typedef struct {
  int rounds;
  double gain, loss, decrement;
} laplace_control;

typedef struct {
  int index; /* among the series' choices, or ABSENT */
  double log_scale, log_prior, effective_df;
} series_choice;

/* The arrays are the caller's. */
typedef struct {
  double *x, *gradient, *variance, *information;
  series_choice choice[MOST_SERIES];
  double log_likelihood, log_evidence;
  double radius; /* of the trust region */
} laplace_point;

typedef enum {
  LAPLACE_FAILED, /* the likelihood cannot be evaluated at the start */
  LAPLACE_LOCAL,  /* the search stopped short of the mode */
  LAPLACE_CONVERGED
} laplace_status;

/* Starts from `x` and `choice` in `mode`, and leaves the result there. Main
 * thread only. */
laplace_status laplace_fit(const likelihood *model, const gaussian_prior *prior,
                           laplace_control control, laplace_point *mode);

/* The most degrees of freedom for which the Gaussian likelihood is trusted. */
double laplace_most_df(series_choice choice, double radius);

#endif

/* The marginal likelihood of exp(b'm - b'Gb/2) when the b_j are independent
 * with standard deviation scale * index_j^(-smoothness - 1/2). */
#ifndef SERIESBAYES_EVIDENCE_H
#define SERIESBAYES_EVIDENCE_H

#include "cells.h"
#include "posterior.h"

/* A difference of sums of squares is lost to rounding below this share. */
#define LEAST_RESIDUAL 1e-13

/* G has a dense block and a diagonal one; either may be empty. */
typedef struct {
  int dense;
  const double *gram, *shift, *log_index;
  /* Each diagonal entry stands for `count` terms, with the sum of their m^2/G
   * in `square`. Their evidence is relative to a perfect fit, which avoids a
   * cancellation when the data are very precise. */
  ptrdiff_t diagonal;
  const double *log_information, *diagonal_log_index, *count, *square;
  /* If dof > 0 the noise variance is unknown and integrated out; the scale is
   * then relative to the noise and `residual` is the response's sum of
   * squares. */
  double residual, dof;
  double offset; /* the share of the terms that are already integrated out */
  /* If positive, an approximate likelihood holds only for scales that give no
   * more effective degrees of freedom than this. */
  double most_df;
} evidence_problem;

/* The dense block that is left of a model's head when the terms with fixed
 * variances, which may be 0 or infinite, are integrated out. `observations` is
 * 0 if the noise variance is known. False if G is far from semidefinite. Main
 * thread only. */
bool evidence_marginalise(const series_model *model, double residual,
                          double observations, evidence_problem *out);

/* The dense block at one smoothness, in rows 1 to `dense` and in coordinates of
 * which the first carries all of m, as side[0]. */
typedef struct {
  const double *main, *side;
} tridiagonal;

/* One for each smoothness. Main thread only. */
const tridiagonal *evidence_tridiagonals(const evidence_problem *problem,
                                         const double *smoothness, int count);

/* The problem at one smoothness, reduced so that each scale costs linear time.
 * The diagonal block becomes weighted log eigenvalues. */
typedef struct {
  const evidence_problem *problem;
  tridiagonal dense;
  cell_table cells;
  ptrdiff_t nodes;
  double *log_value, *value, *count, *square;
  double lowest, highest; /* log scales outside which nothing is to be found */
} evidence_slice;

typedef struct {
  double log_evidence;
  double effective_df; /* the effective number of terms */
  double residual;     /* what is left of problem->residual */
} evidence_value;

/* Takes the workspace for any smoothness up to `smoothest`. Main thread only.
 */
evidence_slice evidence_allocate(const evidence_problem *problem,
                                 double smoothest);
void evidence_reduce(evidence_slice *slice, double smoothness,
                     tridiagonal dense);
/* The evidence is -Inf where rounding would swamp it. */
evidence_value evidence_at(const evidence_slice *slice, double log_scale);

#endif

/* The likelihood of counted moves under the generator's chain.
 *
 * The parameters are the drift's coefficients; the log time scale, which
 * multiplies the drift and sigma^2 alike; the coefficients of log(sigma^2); and
 * the log of a factor on the noise's variance. The second and the last may be
 * left out. */
#ifndef SERIESBAYES_LIKELIHOOD_TRANSITION_H
#define SERIESBAYES_LIKELIHOOD_TRANSITION_H

#include "counts.h"
#include "laplace.h"
#include "law_line.h"

/* The moves of one duration. */
typedef struct {
  generator process; /* its two curves are filled from the parameters */
  bool wraps;
  /* Designs, and the known part of log(sigma^2), at the generator's points. */
  const double *drift_design, *sigma_design, *known;
  counted_moves moves;
  double weight; /* in the composite likelihood */
  double blur,
      noise; /* known and learnt parts of an error's variance, in cells */
  /* The least and most cells whose information one start stands for. */
  const double *stretch;
  /* Unless NULL, the starts to expect in each cell, for law_find_origins(). */
  const double *smooth_starts;
} move_lattice;

typedef struct {
  int drift_terms, sigma_terms;
  bool timed, noisy;
  double wild;
  double largest; /* see law_reserve() */
  int blocks;     /* the score writes a gradient for each, end to end */
  int count;
  const move_lattice *lattices;
} transition_model;

/* The true starts' density is estimated once, with the noise of `start`. Main
 * thread only. */
likelihood transition_likelihood(const transition_model *model,
                                 const double *start);

typedef struct {
  double outliers; /* the share of moves that the diffusion does not explain */
  double peclet;   /* its root mean square over the largest lattice's starts */
} transition_summary;

transition_summary transition_summarise(const likelihood *model,
                                        const double *x);

#endif

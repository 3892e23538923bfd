/* The partial correlation of the moves into and out of a point, given a
 * piecewise linear function of the point. It is zero in a Markov process. */
#ifndef SERIESBAYES_MARKOV_H
#define SERIESBAYES_MARKOV_H

typedef struct {
  double correlation, error; /* the error is infinite if nothing can be said */
  double variance;           /* of a move, given its start */
  /* The autocorrelation of an Ornstein-Uhlenbeck process with these moves. */
  double retained;
} markov_test;

/* `sums` has a column for each occupied cell, in rising order: those of
 * moves_triples(), and the effective number of independent triples. With under
 * `least` of these in all, nothing is said. */
markov_test markov_correlation(const double *sums, int cells, double least);

#endif

/* Observed pairs under the law of law.h, for residuals and diagnostics. */
#ifndef SERIESBAYES_SCORES_H
#define SERIESBAYES_SCORES_H

#include "law_line.h"

/* Lengths are in cells, and a start of 0 is the first cell's centre. */
typedef struct {
  generator process;
  bool wraps;
  double blur, largest; /* as for law_prepare() and law_reserve() */
  int centre;           /* a typical move, opposite which a ring is cut */
  const double *origins;
  const double *observable; /* a value for each cell, or NULL */
  ptrdiff_t count;
  const double *from, *move;
} scored_pairs;

/* For each pair, the probability of a move below its own; or if there is an
 * observable, the expected square of its change. A step too long to follow is
 * cut to one that is not, by which time the start is forgotten. */
void scores_fill(const scored_pairs *pairs, double *out);

#endif

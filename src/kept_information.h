/* A Fisher information that stands while the parameters change little. */
#ifndef SERIESBAYES_KEPT_INFORMATION_H
#define SERIESBAYES_KEPT_INFORMATION_H

#include "machine.h"

typedef struct {
  int terms;
  bool known;
  double *x, *matrix; /* where it was found, and what it was */
  double *step;       /* from there to the last point asked about */
} kept_information;

/* Main thread only. */
kept_information kept_allocate(int terms);

void kept_store(kept_information *kept, const double *x, const double *matrix);

/* Writes the kept matrix, and says whether the data's law at `x` is within this
 * Kullback-Leibler `divergence` of that where it was found. */
bool kept_stands(const kept_information *kept, const double *x,
                 double divergence, double *matrix);

#endif

/* Running integrals on an even grid, and a diffusion's stationary density. Each
 * works down the columns of a matrix. */
#ifndef SERIESBAYES_STATIONARY_H
#define SERIESBAYES_STATIONARY_H

#include "machine.h"

typedef struct {
  int rows, columns;
  double spacing;
} column_grid;

/* The trapezoid rule, from 0 in the first row. If `logarithms`, both the values
 * and the result are logarithms. */
void cumulate(column_grid grid, const double *values, bool logarithms,
              double *out);

/* `pull` is 2 drift / sigma^2. Unless the grid is a `periodic` one, the density
 * does not rise outwards in its first `below` and last `above` rows. */
typedef struct {
  const double *pull, *log_variance;
  bool periodic;
  int below, above;
} dynamics;

/* The logarithm of the density. */
void stationary_density(column_grid grid, const dynamics *process, double *out);

#endif

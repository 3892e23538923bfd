/* Linear systems in the generator of a chain on a lattice. */
#ifndef SERIESBAYES_BANDED_H
#define SERIESBAYES_BANDED_H

#include "lattice.h"

/* The matrix has this `diagonal`, and minus the rate of each jump from a row's
 * cell to a column's. */
typedef struct {
  lattice_shape shape;
  const double *diagonal, *rates;
  bool transposed;
} banded_system;

/* Replaces so many right-hand `columns` by the solutions, with LAPACK's banded
 * LU. False if the matrix is singular. Main thread only. */
bool banded_solve(const banded_system *system, int columns, double *values);

#endif

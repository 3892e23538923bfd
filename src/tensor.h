/* Series on a lattice of two axes, whose terms are products of a function of
 * each; see R/basis-tensor.R. */
#ifndef SERIESBAYES_TENSOR_H
#define SERIESBAYES_TENSOR_H

#include "chain.h"

enum { MOST_FUNCTIONS = 64 };

typedef struct {
  /* An axis's functions at each of its places, and their derivatives. */
  int functions[AXES];
  const double *design[AXES][2];
  /* Each term's function on each axis, from 1, and its factor. */
  const double *function[AXES], *factor;
} tensor_basis;

/* Consecutive terms, and the order of their derivative along each axis. */
typedef struct {
  int first, terms, order[AXES];
} tensor_series;

/* The series at every cell. `x` holds all the basis's coefficients. */
void tensor_values(const tensor_basis *basis, tensor_series series,
                   const lattice_shape *shape, const double *x, double *out);

/* Its adjoint: adds each term's sum against an array over the window, frame
 * included, to that term's element of `sums`. */
void tensor_project(const tensor_basis *basis, tensor_series series,
                    const chain_window *window, const lanes *values,
                    lanes *sums);

#endif

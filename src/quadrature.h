/* The Gauss rule of a discrete distribution (Golub and Welsch). */
#ifndef SERIESBAYES_QUADRATURE_H
#define SERIESBAYES_QUADRATURE_H

#include "machine.h"

/* Writes at most `size` rising nodes, and their weights, that share the first
 * 2 * size - 1 moments of the `count` values `x`. Returns their number. Main
 * thread only. */
int gauss_rule(int count, const double *x, const double *mass, int size,
               double *node, double *weight);

#endif

/* The basis sqrt(2) sin(2 pi u), sqrt(2) cos(2 pi u), sqrt(2) sin(4 pi u), ...
 * Terms count from 0. */
#ifndef SERIESBAYES_FOURIER_H
#define SERIESBAYES_FOURIER_H

#include <stddef.h>

/* The sums of weight * cos(2 pi k u) and weight * sin(2 pi k u), from k = 0. */
typedef struct {
  const double *cosine, *sine;
} fourier_moments;

/* The weighted sums of products of the first `terms` terms. Needs moments up
 * to twice the highest frequency. */
void fourier_gram(fourier_moments moments, int terms, double *gram);

/* Waves, plus a polynomial in u - 1/2. */
typedef struct {
  const double *coefficients;
  ptrdiff_t terms;
  double trend[3];
} fourier_series;

/* The series at each of `count` points. */
void fourier_values(const fourier_series *series, const double *u,
                    ptrdiff_t count, double *out);

/* The terms at each of `count` points, a column for each term. */
void fourier_design(int terms, const double *u, ptrdiff_t count, double *out);

#endif

/* What follows from a drift and a sigma on an even lattice: the rates of a
 * Markov chain that stands for the diffusion, the free energy, the stationary
 * density and passage times. law.h has the chain's law after a step. */
#ifndef SERIESBAYES_GENERATOR_H
#define SERIESBAYES_GENERATOR_H

#include "machine.h"

/* Each cell has three points: a quarter of a cell above its centre, a quarter
 * below, and the centre. Arrays hold all cells' first points, then the second.
 */
typedef struct {
  int cells;
  bool periodic; /* if not, the two ends reflect */
  double width;
  double mean_peclet; /* the part of `peclet` that the mean velocity explains */
  double time;        /* the step, in units in which `drift` and sigma are */
  const double *drift;        /* at the first two points */
  const double *log_variance; /* at all three */
  const double *known_peclet; /* to add at the first two, or NULL */
} generator;

/* All arrays have two values a cell: for a jump up, and for a jump down. */
typedef struct {
  double *rate;   /* jumps per step */
  double *peclet; /* width * drift / sigma^2, which is half the cell's Peclet
                     number, less mean_peclet */
  double *by_drift, *by_log_variance; /* the log rate's slopes at its point */
} generator_rates;

/* A rate is also proportional to sigma^2 at the centre. */
void generator_fill(const generator *process, const generator_rates *out);

/* Draws of a process on an even grid, a column for each. */
typedef struct {
  int rows, columns;
  double spacing;
  const double *log_variance;
} generator_sample;

/* Minus the running trapezoid integral of one column. */
void generator_potential(const generator_sample *sample, const double *drift,
                         double *potential);

/* The free energy along the grid: log(sigma^2) less the integral of 2 drift /
 * sigma^2. It has no well outside the rows from `first` to `last`. If
 * `periodic`, the grid is one turn, and unless `last` is its last row the rest
 * is a barrier that nothing flows over. */
typedef struct {
  int first, last;
  bool periodic;
} visited_rows;

void generator_free_energy(const generator_sample *sample, const double *drift,
                           visited_rows visited, double *out);

/* The log of the stationary density, which on a circle may carry a `flux`. */
void generator_density(const generator_sample *sample,
                       const double *free_energy, bool flux, double *out);

/* The mean time to reach the last row from each row. The first row reflects, or
 * if `both_ends` is a target too. */
void generator_passage(const generator_sample *sample,
                       const double *free_energy, bool both_ends, double *out);

/* The probability of reaching the last row before the first, from each row. */
void generator_committor(const generator_sample *sample,
                         const double *free_energy, double *out);

#endif

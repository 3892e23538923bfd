/* The likelihood of counted moves under a chain that is observed with error.
 *
 * Given the observed start, the true one is drawn from the error's law times
 * `origins`, the density of the true starts. The chain then runs for one step
 * and the error is added again. A share `stray` of moves lands anywhere. */
#ifndef SERIESBAYES_TRANSITION_H
#define SERIESBAYES_TRANSITION_H

#include "chain.h"

typedef struct {
  int cells, rows;
  int lowest;           /* the move, in cells, that the first row counts */
  bool wraps;           /* moves are known only up to whole turns */
  const double *counts; /* rows x cells */
  const double *starts; /* its column sums */
  const double *origins;
  const double *up, *down;
  double blur; /* the error's variance, in cells */
  double stray;
} transition_model;

typedef struct {
  double log_likelihood;
  double strays; /* moves that the chain cannot explain */
  double work;   /* in nanoseconds, roughly */
  double by_blur;
  double *by_up, *by_down; /* slopes, one for each cell; start at zero */
  double *law;             /* rows x cells, or NULL if not wanted */
} transition_score;

/* Both return false if the rates are too high to follow. */
bool transition_likelihood(const transition_model *model,
                           transition_score *out);

/* The information is an expectation that varies smoothly with the start, so
 * each of a few `starts` stands for `weights` moves. */
typedef struct {
  int groups, directions;
  const double *starts, *weights;
  const double *change_up, *change_down; /* cells x directions */
} transition_design;

/* Adds the Fisher information along the directions and then the blur to the
 * upper triangle of a matrix of order directions + 1. */
bool transition_information(const transition_model *model,
                            const transition_design *design, double *out);

/* The density of the true starts, by Richardson-Lucy deconvolution. */
void transition_origins(const double *starts, int cells, double blur,
                        double *origins);

#endif

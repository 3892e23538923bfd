/* The chain of a diffusion on one axis, and the windows that hold all but a
 * negligible part of the law from its starts. */
#ifndef SERIESBAYES_LAW_LINE_H
#define SERIESBAYES_LAW_LINE_H

#include "generator.h"
#include "law.h"

typedef struct {
  observed_chain observed;
  generator_rates rates;
  /* One over a move's standard deviation, its mean, and the rise in the free
   * energy to the next cell. */
  double *resolution, *velocity, *barrier;
} line_chain;

/* Takes the room for the process's cells. Main thread only. */
line_chain line_allocate(const generator *process, bool wraps);

/* Fills the rates and calls law_prepare(). False if that fails, or a rate is
 * not finite. */
bool line_prepare(line_chain *line, const generator *process, double blur,
                  double depth);

/* The window for so many `starts` from `cell` on. */
law_window line_place(const line_chain *line, int cell, int starts);

#endif

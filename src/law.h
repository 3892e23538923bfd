/* The law of an observed move, for a chain that is observed with error.
 *
 * Given the observed start, the true one is drawn from the error's law times
 * the density of the true starts. The chain then runs for one step, and the
 * error is added again. Each few starts are followed in a window that holds all
 * but a negligible part of their law. */
#ifndef SERIESBAYES_LAW_H
#define SERIESBAYES_LAW_H

#include "chain.h"
#include "generator.h"

typedef struct {
  int cells;
  bool periodic;
  bool wraps;            /* moves are known only up to whole turns */
  const double *origins; /* the density of the true starts */
  generator_rates rates;
  /* Set by law_prepare(). */
  double depth, *kernel, *kernel_slope, *resolution, *velocity, *barrier;
  int reach;
} observed_chain;

/* Takes the room for a chain of this many cells. Main thread only. */
observed_chain law_allocate(int cells, bool periodic, bool wraps);

/* Call this after the rates change. `blur` is the error's variance in cells,
 * and probabilities below exp(-depth) are neglected. False if a rate is not
 * finite, or the error is as wide as the lattice. */
bool law_prepare(observed_chain *chain, double blur, double depth);

/* Sets `origins` from the counts of the observed starts, by
 * Richardson-Lucy deconvolution. Main thread only. */
void law_find_origins(observed_chain *chain, const double *starts, double blur);

/* The cell that stands for one that may lie beyond the lattice. */
static inline int law_fold(const observed_chain *chain, int cell) {
  if (cell >= 0 && cell < chain->cells)
    return cell;
  return chain->periodic ? chain_wrap(cell, chain->cells)
                         : chain_mirror(cell, chain->cells);
}

/* The cells from `first` on that the starts from `cell` on can reach. */
typedef struct {
  int cell, starts, first, width;
  bool ring;
  double rate, speed; /* as for chain_room() */
  double fall; /* the expansion's errors are magnified by exp(fall / 2) */
} law_window;

law_window law_place(const observed_chain *chain, int cell, int starts);

/* A window's cells times its expansion's terms; the memory and time that it
 * takes are in proportion. */
double law_size(const law_window *window);

/* Where in the window a move from `cell` ends, or -1 if outside. */
static inline int law_end(const observed_chain *chain, const law_window *window,
                          int cell, int move) {
  const int place = cell + move - window->first;
  const int end = chain->wraps ? chain_wrap(place, chain->cells) : place;
  return end >= 0 && end < window->width ? end : -1;
}

enum { LAW_ARRAYS = 5 };

/* One thread's work on one window. Each array has a lane for each start. */
typedef struct {
  chain_expansion expansion;
  chain_window window;
  lanes *start_slope; /* the slope of the true start's law in the blur */
  lanes *law, *seen;  /* the true end, and the observed one */
  lanes *array[LAW_ARRAYS];
  double *extra;
} law_work;

/* Memory for each thread, which grows as needed and lasts until the .Call ends.
 */
typedef struct {
  size_t each;
  char *start;
} law_room;

/* Makes room for any of the windows, with `extra` numbers for each of its
 * cells. Returns their total size, or 0 if one is larger than `largest`. Main
 * thread only. */
double law_reserve(law_room *room, const law_window *windows, int count,
                   int extra, double largest);

/* If the window has one start, the second lane follows its start_slope. */
law_work law_forward(const observed_chain *chain, const law_window *window,
                     const law_room *room, int thread);

#endif

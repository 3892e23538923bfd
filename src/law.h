/* The law of an observed move, for a chain that is observed with error.
 *
 * Given the observed start, the true one is drawn from the error's law times
 * the density of the true starts. The chain then runs for one step, and the
 * error is added again. Each few starts are followed in a window. */
#ifndef SERIESBAYES_LAW_H
#define SERIESBAYES_LAW_H

#include "chain.h"

/* The error's law along one axis, and its slope in the error's variance. */
typedef struct {
  double *kernel, *slope;
  int reach;
} law_blur;

typedef struct {
  lattice_shape shape;
  const double *rates;   /* jumps per step */
  bool wraps;            /* moves are known only up to whole turns */
  const double *origins; /* the density of the true starts */
  /* A start may be known only to lie in a group of cells, among which it is
   * shared as the `observed` starts are. */
  int group[AXES];
  const double *observed;
  /* Set by law_prepare(). */
  double depth;
  law_blur blur[AXES];
} observed_chain;

/* A chain with groups of one cell. Main thread only. */
observed_chain law_allocate(lattice_shape shape, const double *rates,
                            bool wraps);

/* `blur` is the error's variance in cells along each axis, and probabilities
 * below exp(-depth) are neglected. False if the error is as wide as the
 * lattice. */
bool law_prepare(observed_chain *chain, const double blur[AXES], double depth);

/* Sets `origins` from the `observed` starts, by Richardson-Lucy deconvolution.
 * Main thread only. */
void law_find_origins(observed_chain *chain, const double blur[AXES]);

/* The lanes hold so many `starts`, in rows of `columns`, from `cell` on and
 * `spacing` cells apart. */
typedef struct {
  int cell[AXES], spacing[AXES], starts, columns;
  chain_box box;
  double rate, speed; /* as for chain_room() */
  double fall; /* the expansion's errors are magnified by exp(fall / 2) */
} law_window;

INLINE int law_start(const law_window *window, int lane, int axis) {
  return window->cell[axis] +
         window->spacing[axis] *
             (axis ? lane / window->columns : lane % window->columns);
}

/* Sets the box along an axis to the places from `first` to `last`, or as much
 * of them as the lattice has. */
void law_bound(const observed_chain *chain, law_window *window, int axis,
               int first, int last);

/* The expansion needs a term for each cell that the drift can carry the chain.
 * But the free energy's part of the drift is a similarity transformation: it
 * leaves the spectrum alone, and magnifies errors by exp(fall / 2), where the
 * free energy falls by `fall` from a start. This takes the `speed` of the rest
 * of the drift if that needs fewer terms. */
void law_use_symmetry(const observed_chain *chain, law_window *window,
                      double fall, double speed);

/* Where a place on an axis lies in the box, or -1 if outside. */
INLINE int law_place(const observed_chain *chain, const chain_box *box,
                     int axis, int place) {
  place -= box->first[axis];
  if (chain->wraps && chain->shape.periodic[axis])
    place = lattice_wrap(place, chain->shape.cells[axis]);
  return place >= 0 && place < box->width[axis] ? place : -1;
}

enum { LAW_ARRAYS = 4 };

/* One thread's work on one window. Each array has a lane for each start. */
typedef struct {
  chain_expansion expansion;
  chain_window window;
  lanes *start_slope[AXES]; /* the slope of the true start's law in each blur */
  lanes *law, *seen;        /* the true end, and the observed one */
  lanes *weight, *by_rate[2 * MOST_WAYS]; /* see law_backward() */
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
 * cells. A window's size is its cells times its expansion's terms, and its time
 * and memory are in proportion. Returns their total size, or 0 if one is larger
 * than `largest`. Main thread only. */
double law_reserve(law_room *room, const observed_chain *chain,
                   const law_window *windows, int count, int extra,
                   double largest);

/* If the window has one start, the second lane follows its first start_slope.
 */
law_work law_forward(const observed_chain *chain, const law_window *window,
                     const law_room *room, int thread);

/* Fills `by_rate` with the slopes of sum(weight * seen), and unless it is NULL
 * `by_blur`, an element an axis. This uses the first three of the arrays. */
void law_backward(const observed_chain *chain, const law_work *work,
                  lanes *by_blur);

#endif

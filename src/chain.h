/* The law of a nearest-neighbour Markov chain after a given time.
 *
 * exp(tL) is expanded in polynomials of M = I + L / rate that obey
 * U[n+1] = (1 + damping) M U[n] - damping U[n-1]. Damping 0 is uniformisation
 * and damping 1 is Chebyshev's expansion; in between, the expansion is stable
 * for any drift and has about as many terms as cells that the chain can reach.
 */
#ifndef SERIESBAYES_CHAIN_H
#define SERIESBAYES_CHAIN_H

#include "machine.h"

enum { LANES = 8 };

/* One cell's value in each of LANES problems solved side by side. */
typedef union {
  quad half[2];
  double lane[LANES];
} lanes;

typedef struct {
  int terms;
  double *coefficient;
  double damping, gain; /* gain = (1 + damping) / rate */
} chain_expansion;

/* `rate` is the most jumps that a cell makes in a step, and `speed` the most by
 * which its jumps up and down differ. An expansion needs room for this many
 * numbers, and has fewer terms. */
int chain_room(double rate, double speed);

/* `error` is that of a probability. */
chain_expansion chain_expand(double rate, double speed, double error,
                             double *coefficient);

/* Writes the law of a symmetric walk of this variance, from 0 cells to the
 * reach that is returned, and two zeros, in chain_room(variance, 0) numbers. */
int chain_blur(double variance, double *kernel);

/* The stretch of cells that a block of starts can reach. It is closed into a
 * ring if `ring`; otherwise what leaves it is lost. Every array over a window
 * has one spare element before its first and after its last. */
typedef struct {
  int width;
  bool ring, walls[2];      /* a convolution is mirrored at a wall */
  double *up, *down, *stay; /* (1 + damping) M */
  lanes *history;           /* terms + 1 arrays */
  lanes *spare[2];
} chain_window;

/* Places the window at cell `first`, which may lie outside 0 to cells - 1. */
void chain_place(const chain_window *window, const chain_expansion *expansion,
                 const double *up, const double *down, int cells, int first);

/* Where chain_forward() reads the initial distributions. */
lanes *chain_start(const chain_window *window);
void chain_forward(const chain_window *window, const chain_expansion *expansion,
                   lanes *law);

/* After chain_forward(): the slopes of sum(weight * law) in each cell's rates
 * and in the initial distributions. */
void chain_backward(const chain_window *window,
                    const chain_expansion *expansion, const lanes *weight,
                    lanes *by_up, lanes *by_down, lanes *by_start);

/* After chain_forward(): how the first lane's law moves along each of LANES
 * changes of the rates. */
void chain_tangent(const chain_window *window, const chain_expansion *expansion,
                   const lanes *change_up, const lanes *change_down,
                   lanes *change);

/* Convolves with a symmetric kernel. */
void chain_convolve(const chain_window *window, const double *kernel, int reach,
                    const lanes *in, lanes *out);

static inline int chain_wrap(int cell, int cells) {
  if (cell >= 0 && cell < cells)
    return cell;
  const int rest = cell % cells;
  return rest < 0 ? rest + cells : rest;
}

/* The cell's mirror image, if it lies beyond an end. */
static inline int chain_mirror(int cell, int cells) {
  const int place = chain_wrap(cell, 2 * cells);
  return place < cells ? place : 2 * cells - 1 - place;
}

#endif

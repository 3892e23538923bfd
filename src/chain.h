/* The law of a nearest-neighbour Markov chain after a given time.
 *
 * exp(tL) is expanded in polynomials of M = I + L / rate that obey
 * U[n+1] = (1 + damping) M U[n] - damping U[n-1]. Damping 0 is uniformisation
 * and damping 1 is Chebyshev's expansion; in between, the expansion is stable
 * for any drift and has about as many terms as cells that the chain can reach.
 */
#ifndef SERIESBAYES_CHAIN_H
#define SERIESBAYES_CHAIN_H

#include "lattice.h"

enum { LANES = 8 };

/* One cell's value in each of LANES problems solved side by side. */
typedef union {
  quad half[2];
  double lane[LANES];
} lanes;

#define BOTH_HALVES _Pragma("GCC unroll 2") for (int h = 0; h < 2; h++)

INLINE double lanes_sum(const lanes *x) {
  const quad sum = x->half[0] + x->half[1];
  return quad_sum(&sum);
}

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

/* Writes the law of a symmetric walk of this variance, from 0 cells to the last
 * whose probability is above `least`, which is returned, and two zeros, in
 * chain_room(variance, 0) numbers. */
int chain_blur(double variance, double least, double *kernel);

/* The box of cells from `first` on, which may lie outside the lattice, that
 * some starts can reach. An axis is closed into a `ring`, or else what leaves
 * it is lost. An array over a box has a frame of one spare element round it. */
typedef struct {
  int first[AXES], width[AXES];
  bool ring[AXES];
} chain_box;

/* The distance in an array from one row of a box to the next. */
INLINE int chain_stride(const chain_box *box) { return box->width[0] + 2; }

/* The elements of an array before the box's first cell, and in all. */
INLINE int chain_margin(const chain_box *box, int axes) {
  return axes > 1 ? chain_stride(box) + 1 : 1;
}

INLINE ptrdiff_t chain_size(const chain_box *box, int axes) {
  return (ptrdiff_t)chain_stride(box) * (axes > 1 ? box->width[1] + 2 : 1);
}

/* The elements from the box's first cell to its last. Loops run straight
 * through them, and those between the rows are then mended. */
INLINE int chain_length(const chain_box *box) {
  return (box->width[1] - 1) * chain_stride(box) + box->width[0];
}

typedef struct {
  lattice_shape shape;
  chain_box box;
  double *jump[2 * MOST_WAYS], *stay; /* (1 + damping) M */
  lanes *history;                     /* terms + 1 arrays */
  lanes *spare[2];
} chain_window;

/* The distance in an array that a jump up a way goes. */
INLINE int chain_step(const chain_window *w, int way) {
  return lattice_step(&w->shape, way, 0) +
         lattice_step(&w->shape, way, 1) * chain_stride(&w->box);
}

/* Takes the box's rates from the lattice's. */
void chain_place(const chain_window *window, const chain_expansion *expansion,
                 const double *rates);

/* Zeroes an array over the window, with its frame. */
void chain_clear(const chain_window *window, lanes *values);

/* Writes the sums over the lanes of so many elements to one `lane` of `to`. */
void chain_gather(int count, const lanes *from, lanes *to, int lane);

/* Where chain_forward() reads the initial distributions. */
lanes *chain_start(const chain_window *window);
void chain_forward(const chain_window *window, const chain_expansion *expansion,
                   lanes *law);

/* After chain_forward(): the slopes of sum(weight * law) in each cell's rates,
 * an array for each jump, and in the initial distributions. */
void chain_backward(const chain_window *window,
                    const chain_expansion *expansion, const lanes *weight,
                    lanes *const *by_rate, lanes *by_start);

/* After chain_forward() on one axis: how the first lane's law moves along each
 * of LANES changes of the rates. */
void chain_tangent(const chain_window *window, const chain_expansion *expansion,
                   const lanes *change_up, const lanes *change_down,
                   lanes *change);

/* Convolves along an axis with a symmetric kernel, which a wall mirrors. */
void chain_convolve(const chain_window *window, int axis, const double *kernel,
                    int reach, const lanes *in, lanes *out);

#endif

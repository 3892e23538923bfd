#include "chain.h"

#include <math.h>
#include <string.h>

#define EACH_WAY _Pragma("GCC unroll 3") for (int way = 0; way < ways; way++)

int chain_room(double rate, double speed) {
  return (int)(speed + 10 * sqrt(rate)) + 19;
}

/* The probabilities of 0, 1, ... for the difference of two Poisson counts with
 * total mean `total` and means in the ratio 1 : ratio, by Miller's backward
 * recurrence. Returns the last one above `floor`; two zeros follow it. */
static int skellam(double total, double ratio, double floor, int room,
                   double *p) {
  const double rises = total / (1 + ratio), falls = ratio * rises;
  const int top = room - 3;
  p[top] = 1;
  p[top + 1] = 0;
  for (int n = top; n > 0; n--) {
    p[n - 1] = (n * p[n] + falls * p[n + 1]) / rises;
    if (p[n - 1] > 1e200)
      for (int k = top; k >= n - 1; k--)
        p[k] *= 1e-200;
  }
  double sum = p[0], power = 1;
  for (int n = 1; n <= top; n++) {
    power *= ratio;
    sum += p[n] * (1 + power);
  }
  int last = 0;
  for (int n = 0; n <= top; n++) {
    p[n] /= sum;
    if (p[n] > floor)
      last = n;
  }
  p[last + 1] = p[last + 2] = 0;
  return last;
}

chain_expansion chain_expand(double rate, double speed, double error,
                             double *coefficient) {
  const double damping = (rate - speed) / (rate + speed);
  const int last =
      skellam(rate, damping, error, chain_room(rate, speed), coefficient);
  for (int n = 0; n <= last; n++)
    coefficient[n] -= damping * coefficient[n + 2];
  return (chain_expansion){last + 1, coefficient, damping,
                           (1 + damping) / rate};
}

int chain_blur(double variance, double least, double *kernel) {
  return skellam(variance, 1, least, chain_room(variance, 0), kernel);
}

void chain_place(const chain_window *window, const chain_expansion *expansion,
                 const double *rates) {
  const lattice_shape *shape = &window->shape;
  const chain_box *box = &window->box;
  const int frame = shape->axes - 1, jumps = 2 * lattice_ways(shape);
  const ptrdiff_t cells = lattice_size(shape);
  for (int row = -frame; row < box->width[1] + frame; row++)
    for (int i = -1; i <= box->width[0]; i++) {
      const int j = row * chain_stride(box) + i;
      const int cell =
          lattice_cell(shape, box->first[0] + i, box->first[1] + row);
      double stay = 1 + expansion->damping;
      for (int k = 0; k < jumps; k++)
        stay -= window->jump[k][j] = expansion->gain * rates[k * cells + cell];
      window->stay[j] = stay;
    }
}

INLINE lanes *polynomial(const chain_window *w, int n) {
  return w->history + (n + 1) * chain_size(&w->box, w->shape.axes);
}

lanes *chain_start(const chain_window *window) { return polynomial(window, 0); }

INLINE void set_frame(const chain_box *box, int ways, lanes *values) {
  const lanes none = {{{0}}};
  const int width = box->width[0], rows = ways > 1 ? box->width[1] : 1;
  const int stride = chain_stride(box);
  for (lanes *row = values; row < values + rows * stride; row += stride) {
    row[-1] = box->ring[0] ? row[width - 1] : none;
    row[width] = box->ring[0] ? row[0] : none;
  }
  for (int i = -1; ways > 1 && i <= width; i++) {
    values[i - stride] = box->ring[1] ? values[i + (rows - 1) * stride] : none;
    values[i + rows * stride] = box->ring[1] ? values[i] : none;
  }
}

void chain_clear(const chain_window *window, lanes *values) {
  memset(values - chain_margin(&window->box, window->shape.axes), 0,
         (size_t)chain_size(&window->box, window->shape.axes) * sizeof(lanes));
}

INLINE void gather_body(int count, const lanes *from, lanes *to, int lane) {
  for (int j = 0; j < count; j++)
    to[j].lane[lane] = lanes_sum(from + j);
}
VECTORISED(gather, (int count, const lanes *from, lanes *to, int lane),
           (count, from, to, lane))

void chain_gather(int count, const lanes *from, lanes *to, int lane) {
  gather(count, from, to, lane);
}

INLINE void forward_ways(const chain_window w, const chain_expansion *e,
                         lanes *law, const int ways) {
  const double damping = e->damping;
  const int length = chain_length(&w.box);
  chain_clear(&w, polynomial(&w, -1));
  set_frame(&w.box, ways, polynomial(&w, 0));
  for (int j = 0; j < length; j++)
    BOTH_HALVES law[j].half[h] =
        e->coefficient[0] * polynomial(&w, 0)[j].half[h];
  for (int n = 1; n < e->terms; n++) {
    const lanes *before = polynomial(&w, n - 2), *now = polynomial(&w, n - 1);
    lanes *next = polynomial(&w, n);
    const double coefficient = e->coefficient[n];
    for (ptrdiff_t j = 0; j < length; j++) {
      quad value[2];
      BOTH_HALVES value[h] =
          w.stay[j] * now[j].half[h] - damping * before[j].half[h];
      EACH_WAY {
        const ptrdiff_t below = j - chain_step(&w, way), above = 2 * j - below;
        const double up = w.jump[2 * way][below];
        const double down = w.jump[2 * way + 1][above];
        BOTH_HALVES value[h] =
            value[h] + up * now[below].half[h] + down * now[above].half[h];
      }
      BOTH_HALVES {
        next[j].half[h] = value[h];
        law[j].half[h] += coefficient * value[h];
      }
    }
    set_frame(&w.box, ways, next);
  }
}

INLINE void forward_body(const chain_window *window, const chain_expansion *e,
                         lanes *law) {
  if (window->shape.axes == 1)
    forward_ways(*window, e, law, 1);
  else
    forward_ways(*window, e, law, MOST_WAYS);
}
VECTORISED(forward,
           (const chain_window *window, const chain_expansion *e, lanes *law),
           (window, e, law))

void chain_forward(const chain_window *window, const chain_expansion *expansion,
                   lanes *law) {
  forward(window, expansion, law);
}

/* Clenshaw's recurrence is the adjoint of the forward one. */
INLINE void backward_ways(const chain_window w, const chain_expansion *e,
                          const lanes *weight, lanes *const *by_rate,
                          lanes *by_start, const int ways) {
  const double damping = e->damping, gain = e->gain;
  const int length = chain_length(&w.box);
  lanes *now = w.spare[0], *next = w.spare[1], *by[2 * MOST_WAYS];
  chain_clear(&w, now);
  chain_clear(&w, next);
  for (int k = 0; k < 2 * ways; k++)
    chain_clear(&w, by[k] = by_rate[k]);
  for (int n = e->terms - 1; n >= 0; n--) {
    const lanes *state = polynomial(&w, n);
    const double coefficient = e->coefficient[n];
    for (ptrdiff_t j = 0; j < length; j++)
      BOTH_HALVES {
        const quad here = now[j].half[h], mass = gain * state[j].half[h];
        quad value = coefficient * weight[j].half[h] + here +
                     damping * (here - next[j].half[h]);
        EACH_WAY {
          const quad rise = now[j + chain_step(&w, way)].half[h] - here;
          const quad fall = now[j - chain_step(&w, way)].half[h] - here;
          value =
              value + w.jump[2 * way][j] * rise + w.jump[2 * way + 1][j] * fall;
          by[2 * way][j].half[h] += mass * rise;
          by[2 * way + 1][j].half[h] += mass * fall;
        }
        next[j].half[h] = value;
      }
    set_frame(&w.box, ways, next);
    lanes *swap = now;
    now = next;
    next = swap;
  }
  memcpy(by_start, now, (size_t)length * sizeof(lanes));
}

INLINE void backward_body(const chain_window *window, const chain_expansion *e,
                          const lanes *weight, lanes *const *by_rate,
                          lanes *by_start) {
  if (window->shape.axes == 1)
    backward_ways(*window, e, weight, by_rate, by_start, 1);
  else
    backward_ways(*window, e, weight, by_rate, by_start, MOST_WAYS);
}
VECTORISED(backward,
           (const chain_window *window, const chain_expansion *e,
            const lanes *weight, lanes *const *by_rate, lanes *by_start),
           (window, e, weight, by_rate, by_start))

void chain_backward(const chain_window *window,
                    const chain_expansion *expansion, const lanes *weight,
                    lanes *const *by_rate, lanes *by_start) {
  backward(window, expansion, weight, by_rate, by_start);
}

/* In terms of the net flow from each cell to the next, which both neighbours
 * share. */
INLINE void tangent_body(const chain_window *window, const chain_expansion *e,
                         const lanes *change_up, const lanes *change_down,
                         lanes *change) {
  const chain_window w = *window;
  const double damping = e->damping, gain = e->gain;
  lanes *now = w.spare[0], *next = w.spare[1];
  chain_clear(&w, now);
  chain_clear(&w, next);
  chain_clear(&w, change);
  for (int n = 1; n < e->terms; n++) {
    const lanes *state = polynomial(&w, n - 1);
    const double coefficient = e->coefficient[n];
    const double *ups = w.jump[0], *downs = w.jump[1];
    quad inflow[2] = {{0}};
    for (int j = -1; j < w.box.width[0]; j++) {
      const double up = ups[j], down = downs[j + 1];
      const double mass = gain * state[j].lane[0];
      const double mass_above = gain * state[j + 1].lane[0];
      BOTH_HALVES {
        const quad here = now[j].half[h];
        const quad outflow = up * here - down * now[j + 1].half[h] +
                             mass * change_up[j].half[h] -
                             mass_above * change_down[j + 1].half[h];
        const quad value =
            here + damping * (here - next[j].half[h]) + (inflow[h] - outflow);
        next[j].half[h] = value;
        change[j].half[h] += coefficient * value;
        inflow[h] = outflow;
      }
    }
    set_frame(&w.box, 1, next);
    lanes *swap = now;
    now = next;
    next = swap;
  }
}
VECTORISED(tangent,
           (const chain_window *window, const chain_expansion *e,
            const lanes *change_up, const lanes *change_down, lanes *change),
           (window, e, change_up, change_down, change))

void chain_tangent(const chain_window *window, const chain_expansion *expansion,
                   const lanes *change_up, const lanes *change_down,
                   lanes *change) {
  tangent(window, expansion, change_up, change_down, change);
}

/* The place in the box that stands for one beyond it, or -1 if none does. */
INLINE int image_of(const chain_window *w, int axis, int place) {
  const int width = w->box.width[axis], first = w->box.first[axis];
  if (place >= 0 && place < width)
    return place;
  if (w->box.ring[axis])
    return lattice_wrap(place, width);
  const bool wall =
      !w->shape.periodic[axis] &&
      (place < 0 ? first == 0 : first + width == w->shape.cells[axis]);
  return wall ? lattice_mirror(place, width) : -1;
}

INLINE void convolve_body(const chain_window *window, int axis,
                          const double *kernel, int reach, const lanes *in,
                          lanes *out) {
  const chain_box box = window->box;
  const int along = axis ? chain_stride(&box) : 1;
  const int across = axis ? 1 : chain_stride(&box);
  const int end = box.width[1 - axis] * across;
  for (int i = 0; i < box.width[axis]; i++) {
    const bool inside = i >= reach && i + reach < box.width[axis];
    for (int j = i * along; j < i * along + end; j += across) {
      quad sum[2];
      BOTH_HALVES sum[h] = kernel[0] * in[j].half[h];
      for (int d = 1; inside && d <= reach; d++)
        BOTH_HALVES sum[h] +=
            kernel[d] * (in[j - d * along].half[h] + in[j + d * along].half[h]);
      BOTH_HALVES out[j].half[h] = sum[h];
    }
    for (int d = -reach; !inside && d <= reach; d++) {
      const int from = d == 0 ? -1 : image_of(window, axis, i + d);
      const double share = kernel[d < 0 ? -d : d];
      for (int j = 0; from >= 0 && j < end; j += across)
        BOTH_HALVES out[i * along + j].half[h] +=
            share * in[from * along + j].half[h];
    }
  }
}
VECTORISED(convolve,
           (const chain_window *window, int axis, const double *kernel,
            int reach, const lanes *in, lanes *out),
           (window, axis, kernel, reach, in, out))

void chain_convolve(const chain_window *window, int axis, const double *kernel,
                    int reach, const lanes *in, lanes *out) {
  convolve(window, axis, kernel, reach, in, out);
}

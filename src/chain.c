#include "chain.h"

#include <math.h>
#include <string.h>

#define BOTH_HALVES _Pragma("GCC unroll 2") for (int h = 0; h < 2; h++)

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

int chain_blur(double variance, double *kernel) {
  return skellam(variance, 1, 1e-9, chain_room(variance, 0), kernel);
}

void chain_place(const chain_window *window, const chain_expansion *expansion,
                 const double *up, const double *down, int cells, int first) {
  for (int j = -1; j <= window->width; j++) {
    const int cell = chain_wrap(first + j, cells);
    window->up[j] = expansion->gain * up[cell];
    window->down[j] = expansion->gain * down[cell];
    window->stay[j] = 1 + expansion->damping - window->up[j] - window->down[j];
  }
}

INLINE lanes *polynomial(const chain_window *window, int n) {
  return window->history + (ptrdiff_t)(n + 1) * (window->width + 2);
}

lanes *chain_start(const chain_window *window) { return polynomial(window, 0); }

INLINE void set_ends(const chain_window *window, lanes *values) {
  const lanes none = {{{0}}};
  values[-1] = window->ring ? values[window->width - 1] : none;
  values[window->width] = window->ring ? values[0] : none;
}

INLINE void clear(const chain_window *window, lanes *values) {
  memset(values - 1, 0, (size_t)(window->width + 2) * sizeof(lanes));
}

INLINE void forward_body(const chain_window *window, const chain_expansion *e,
                         lanes *law) {
  const chain_window w = *window;
  const double damping = e->damping;
  clear(&w, polynomial(&w, -1));
  set_ends(&w, polynomial(&w, 0));
  for (int j = 0; j < w.width; j++)
    BOTH_HALVES law[j].half[h] =
        e->coefficient[0] * polynomial(&w, 0)[j].half[h];
  for (int n = 1; n < e->terms; n++) {
    const lanes *before = polynomial(&w, n - 2), *now = polynomial(&w, n - 1);
    lanes *next = polynomial(&w, n);
    const double coefficient = e->coefficient[n];
    for (int j = 0; j < w.width; j++) {
      const double up = w.up[j - 1], stay = w.stay[j], down = w.down[j + 1];
      BOTH_HALVES {
        const quad value = up * now[j - 1].half[h] + stay * now[j].half[h] +
                           down * now[j + 1].half[h] -
                           damping * before[j].half[h];
        next[j].half[h] = value;
        law[j].half[h] += coefficient * value;
      }
    }
    set_ends(&w, next);
  }
}
VECTORISED(forward,
           (const chain_window *window, const chain_expansion *e, lanes *law),
           (window, e, law))

void chain_forward(const chain_window *window, const chain_expansion *expansion,
                   lanes *law) {
  forward(window, expansion, law);
}

/* Clenshaw's recurrence is the adjoint of the forward one. */
INLINE void backward_body(const chain_window *window, const chain_expansion *e,
                          const lanes *weight, lanes *const out[3]) {
  const chain_window w = *window;
  const double damping = e->damping;
  lanes *now = w.spare[0], *next = w.spare[1];
  lanes *by_up = out[0], *by_down = out[1];
  clear(&w, now);
  clear(&w, next);
  clear(&w, by_up);
  clear(&w, by_down);
  for (int n = e->terms - 1; n >= 0; n--) {
    const lanes *state = polynomial(&w, n);
    const double coefficient = e->coefficient[n];
    for (int j = 0; j < w.width; j++) {
      const double up = w.up[j], down = w.down[j];
      BOTH_HALVES {
        const quad here = now[j].half[h], mass = state[j].half[h];
        const quad rise = now[j + 1].half[h] - here;
        const quad fall = now[j - 1].half[h] - here;
        by_up[j].half[h] += mass * rise;
        by_down[j].half[h] += mass * fall;
        next[j].half[h] = coefficient * weight[j].half[h] + here +
                          damping * (here - next[j].half[h]) + up * rise +
                          down * fall;
      }
    }
    set_ends(&w, next);
    lanes *swap = now;
    now = next;
    next = swap;
  }
  for (int j = 0; j < w.width; j++) {
    out[2][j] = now[j];
    BOTH_HALVES {
      by_up[j].half[h] *= e->gain;
      by_down[j].half[h] *= e->gain;
    }
  }
}
VECTORISED(backward,
           (const chain_window *window, const chain_expansion *e,
            const lanes *weight, lanes *const out[3]),
           (window, e, weight, out))

void chain_backward(const chain_window *window,
                    const chain_expansion *expansion, const lanes *weight,
                    lanes *by_up, lanes *by_down, lanes *by_start) {
  backward(window, expansion, weight, (lanes *[]){by_up, by_down, by_start});
}

/* In terms of the net flow from each cell to the next, which both neighbours
 * share. */
INLINE void tangent_body(const chain_window *window, const chain_expansion *e,
                         const lanes *change_up, const lanes *change_down,
                         lanes *change) {
  const chain_window w = *window;
  const double damping = e->damping, gain = e->gain;
  lanes *now = w.spare[0], *next = w.spare[1];
  clear(&w, now);
  clear(&w, next);
  clear(&w, change);
  for (int n = 1; n < e->terms; n++) {
    const lanes *state = polynomial(&w, n - 1);
    const double coefficient = e->coefficient[n];
    quad inflow[2] = {{0}};
    for (int j = -1; j < w.width; j++) {
      const double up = w.up[j], down = w.down[j + 1];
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
    set_ends(&w, next);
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

INLINE void convolve_body(const chain_window *window, const double *kernel,
                          int reach, const lanes *in, lanes *out) {
  const int width = window->width;
  for (int j = 0; j < width; j++) {
    const bool inside = j >= reach && j + reach < width;
    quad sum[2];
    BOTH_HALVES sum[h] = kernel[0] * in[j].half[h];
    for (int d = 1; inside && d <= reach; d++)
      BOTH_HALVES sum[h] += kernel[d] * (in[j - d].half[h] + in[j + d].half[h]);
    for (int d = 1; !inside && d <= reach; d++)
      for (int from = j - d; from <= j + d; from += 2 * d) {
        const bool beyond = from < 0 || from >= width;
        if (beyond && !window->ring && !window->walls[from > 0])
          continue;
        const int k =
            window->ring ? chain_wrap(from, width) : chain_mirror(from, width);
        BOTH_HALVES sum[h] += kernel[d] * in[k].half[h];
      }
    BOTH_HALVES out[j].half[h] = sum[h];
  }
}
VECTORISED(convolve,
           (const chain_window *window, const double *kernel, int reach,
            const lanes *in, lanes *out),
           (window, kernel, reach, in, out))

void chain_convolve(const chain_window *window, const double *kernel, int reach,
                    const lanes *in, lanes *out) {
  convolve(window, kernel, reach, in, out);
}

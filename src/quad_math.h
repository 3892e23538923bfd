/* Elementary functions of four numbers at once, in place. The C library has no
 * portable vector form, and with its own functions a long sequence takes 1.6
 * times as long. */
#ifndef SERIESBAYES_QUAD_MATH_H
#define SERIESBAYES_QUAD_MATH_H

#include "machine.h"

static const double inverse_factorial[] = {1,
                                           1,
                                           1. / 2,
                                           1. / 6,
                                           1. / 24,
                                           1. / 120,
                                           1. / 720,
                                           1. / 5040,
                                           1. / 40320,
                                           1. / 362880,
                                           1. / 3628800,
                                           1. / 39916800,
                                           1. / 479001600,
                                           1. / 6227020800,
                                           1. / 87178291200,
                                           1. / 1307674368000,
                                           1. / 20922789888000,
                                           1. / 355687428096000};

/* The even and the odd half of Taylor's series up to this odd `degree`, which
 * overlap in the pipeline: cosh(x) and sinh(x) / x, given x^2. */
INLINE void taylor_halves(const quad *square, const int degree, quad *even,
                          quad *odd) {
  *even = *odd = (quad){0};
#pragma GCC unroll 9
  for (int k = degree - 1; k >= 0; k -= 2) {
    *even = *even * *square + inverse_factorial[k];
    *odd = *odd * *square + inverse_factorial[k + 1];
  }
}

/* log(2), in a part that whole numbers multiply exactly and the rest. */
static const double log_two[] = {6.93147180369123816490e-01,
                                 1.90821492927058770002e-10};

/* Within +-708, to about one part in 1e14. */
INLINE void quad_exp(quad *x) {
  const quad shifted = *x * (1 / (log_two[0] + log_two[1])) + ROUND_OFF;
  const quad n = shifted - ROUND_OFF;
  const quad r = *x - n * log_two[0] - n * log_two[1], square = r * r;
  quad even, odd;
  taylor_halves(&square, 11, &even, &odd);
  *x = (even + r * odd) * (quad)(((quad_bits)shifted + 1023) << 52);
}

/* Of positive normal numbers: the exponent, and twice the inverse hyperbolic
 * tangent for what is left within a factor of the root of 2. */
INLINE void quad_log(quad *x) {
  const quad_bits power = (quad_bits)(*x * sqrt(2.0)) >> 52;
  const quad n =
      (quad)(power + (quad_bits)(ROUND_OFF + (quad){0})) - (ROUND_OFF + 1023);
  const quad left = (quad)((quad_bits)*x - ((power - 1023) << 52));
  const quad r = (left - 1) / (left + 1), square = r * r;
  quad sum = {0};
#pragma GCC unroll 10
  for (int k = 19; k > 0; k -= 2)
    sum = sum * square + 2.0 / k;
  *x = n * log_two[0] + (r * sum + n * log_two[1]);
}

/* Leaves the distance from the nearest whole number, for sizes below 2^51. */
INLINE void quad_fold(quad *x) { *x -= *x + ROUND_OFF - ROUND_OFF; }

/* The cosine and the sine of so many turns, from the nearest half turn. */
INLINE void quad_turn(const quad *turns, quad *cosine, quad *sine) {
  const quad halves = 2 * *turns + ROUND_OFF;
  const quad half =
      3.14159265358979323846 * (*turns - (halves - ROUND_OFF) / 2);
  const quad square = -half * half;
  const quad_bits sign = (quad_bits)halves << 63;
  quad c, s;
  taylor_halves(&square, 17, &c, &s);
  s *= half;
  *cosine = (quad)((quad_bits)((c - s) * (c + s)) ^ sign);
  *sine = (quad)((quad_bits)(2 * c * s) ^ sign);
}

#endif

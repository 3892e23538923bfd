/* Threads and vector instructions. */
#ifndef SERIESBAYES_MACHINE_H
#define SERIESBAYES_MACHINE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

/* Called once, when the library is loaded. */
void machine_init(void);
bool machine_has_avx2(void);
/* The threads to use for `tasks` tasks. Main thread only. */
int machine_threads(ptrdiff_t tasks);

/* Sets the BLAS's number of threads, unless `threads` is 0, and returns the
 * number before; 0 if this BLAS cannot be told. Main thread only. */
int machine_blas_threads(int threads);

/* Runs task(context, index, thread) for each index below `tasks`; `thread` is
 * below machine_threads(tasks). Tasks may not call R. `cost` is a task's rough
 * number of operations, and affects no result: a short job stays on one thread,
 * where it cannot be kept waiting for a busy core, and a long one checks for
 * interrupts. */
typedef void (*machine_task)(const void *context, ptrdiff_t index, int thread);
void machine_run(machine_task task, const void *context, ptrdiff_t tasks,
                 double cost);

/* The same for tasks that spend their time in BLAS or LAPACK. The BLAS is held
 * to one thread meanwhile, unless an option leaves the threads to it. */
void machine_run_blas(machine_task task, const void *context, ptrdiff_t tasks,
                      double cost);

/* A pass over data is cut into parts by its size alone, so that its sums do not
 * depend on the number of threads. */
enum { MOST_PARTS = 32 };
int machine_parts(ptrdiff_t points);

/* Zeroed memory, aligned to a cache line, that R frees when the .Call ends.
 * Main thread only. */
void *workspace(size_t count, size_t size);

INLINE double *doubles(ptrdiff_t count) {
  return workspace((size_t)count, sizeof(double));
}

/* Four doubles, with no demand on alignment. */
typedef double quad __attribute__((vector_size(32), aligned(8), may_alias));

typedef uint64_t quad_bits
    __attribute__((vector_size(32), aligned(8), may_alias));

/* Keeps each of four numbers where the `test` holds, and else gives 0. */
#define WHERE(test, x) ((quad)((quad_bits)(test) & (quad_bits)(x)))

/* Adding this to a number below 2^51 leaves it, rounded, in the low bits. */
#define ROUND_OFF 6755399441055744.0

/* How many blocks of this `size` hold `count` items. */
INLINE ptrdiff_t count_blocks(ptrdiff_t count, int size) {
  return (count + size - 1) / size;
}

/* How many of the items that are `left` the next such block holds. */
INLINE int block_size(ptrdiff_t left, int size) {
  return left < size ? (int)left : size;
}

/* log(exp(a) + exp(b)). Rmath's is not safe on a worker thread. */
INLINE double log_add(double a, double b) {
  const double top = fmax(a, b);
  return isfinite(top) ? top + log1p(exp(-fabs(a - b))) : top;
}

/* Reads four of the `left` numbers at `x`, repeating the last if need be. */
INLINE void quad_load(quad *to, const double *x, ptrdiff_t left) {
  if (left >= 4)
    *to = *(const quad *)x;
  else
    *to = (quad){x[0], x[left > 1], x[left - 1], x[left - 1]};
}

/* Writes as many of four numbers as are `left`. */
INLINE void quad_store(double *to, const quad *x, ptrdiff_t left) {
  if (left >= 4)
    *(quad *)to = *x;
  for (int i = 0; left < 4 && i < left; i++)
    to[i] = (*x)[i];
}

/* Asks for the number so many `places` after `x`, which need not exist. */
INLINE void fetch_later(const double *x, ptrdiff_t places) {
  __builtin_prefetch(
      (const void *)((uintptr_t)x + (size_t)places * sizeof(double)));
}

/* A pass that works through blocks would otherwise wait for each. */
INLINE void fetch_ahead(const double *x) { fetch_later(x, 512); }

/* Raises each of the four in `most` to its `value` if that is larger. */
INLINE void quad_raise(quad *most, const quad *value) {
  const quad_bits above = (quad_bits)(*value > *most);
  *most = (quad)(((quad_bits)*value & above) | ((quad_bits)*most & ~above));
}

INLINE double quad_sum(const quad *x) {
  return ((*x)[0] + (*x)[2]) + ((*x)[1] + (*x)[3]);
}

INLINE double quad_largest(const quad *x) {
  return fmax(fmax((*x)[0], (*x)[1]), fmax((*x)[2], (*x)[3]));
}

/* Defines `name`, which calls `name_body` as compiled for AVX2 where the
 * processor has it. GCC misaligns AVX spills on Windows. */
#if defined(__x86_64__) && !defined(_WIN32)
#define MACHINE_AVX2 1
#define VECTORISED(name, parameters, arguments)                                \
  __attribute__((target("avx2,fma"))) static void name##_avx2 parameters {     \
    name##_body arguments;                                                     \
  }                                                                            \
  static void name parameters {                                                \
    if (machine_has_avx2())                                                    \
      name##_avx2 arguments;                                                   \
    else                                                                       \
      name##_body arguments;                                                   \
  }
#else
#define VECTORISED(name, parameters, arguments)                                \
  static void name parameters { name##_body arguments; }
#endif

/* Defines the machine_task `name` from `name_body`. */
#define VECTORISED_TASK(name)                                                  \
  VECTORISED(name, (const void *context, ptrdiff_t index, int thread),         \
             (context, index, thread))

#endif

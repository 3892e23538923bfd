#include "fourier.h"

#include <math.h>

#include <R_ext/Constants.h>

#include "machine.h"

void fourier_gram(fourier_moments moments, int terms, double *gram) {
  const double *c = moments.cosine, *s = moments.sine;
  for (int j = 0; j < terms; j++)
    for (int i = j; i < terms; i++) {
      const int sum = i / 2 + j / 2 + 2, gap = i / 2 - j / 2;
      const double entry = i % 2 == j % 2 ? c[gap] + (i % 2 ? c[sum] : -c[sum])
                                          : s[sum] + (i % 2 ? -s[gap] : s[gap]);
      gram[(ptrdiff_t)j * terms + i] = gram[(ptrdiff_t)i * terms + j] = entry;
    }
}

enum { QUADS = 4, GROUP = 4 * QUADS, TASK = 16 * GROUP };

typedef struct {
  const double *coefficients, *u;
  ptrdiff_t terms, count;
  double *out;
} values_job;

/* Horner's rule in exp(2 pi i u), which is stable at any number of terms. */
INLINE void values_task_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const values_job *job = context;
  for (ptrdiff_t first = index * TASK;
       first < (index + 1) * TASK && first < job->count; first += GROUP) {
    const int used =
        job->count - first < GROUP ? (int)(job->count - first) : GROUP;
    quad c[QUADS] = {{0}}, s[QUADS] = {{0}};
    quad real[QUADS] = {{0}}, imaginary[QUADS] = {{0}};
    for (int i = 0; i < used; i++) {
      const double u = job->u[first + i], angle = 2 * M_PI * (u - rint(u));
      c[i / 4][i % 4] = cos(angle);
      s[i / 4][i % 4] = sin(angle);
    }
    for (ptrdiff_t j = (job->terms + 1) / 2 * 2 - 2; j >= 0; j -= 2) {
      const double cosine = j + 1 < job->terms ? job->coefficients[j + 1] : 0;
#pragma GCC unroll 4
      for (int q = 0; q < QUADS; q++) {
        const quad a = real[q] + cosine;
        const quad b = imaginary[q] - job->coefficients[j];
        real[q] = a * c[q] - b * s[q];
        imaginary[q] = a * s[q] + b * c[q];
      }
    }
    for (int i = 0; i < used; i++)
      job->out[first + i] = sqrt(2.0) * real[i / 4][i % 4];
  }
}
VECTORISED_TASK(values_task)

void fourier_values(const double *coefficients, ptrdiff_t terms,
                    const double *u, ptrdiff_t count, double *out) {
  machine_run(values_task, &(values_job){coefficients, u, terms, count, out},
              (count + TASK - 1) / TASK, TASK * (20 + 0.2 * (double)terms));
}

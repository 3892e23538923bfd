#include "likelihood_variance.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

static double log_variance_at(const variance_model *m, ptrdiff_t node,
                              const double *x) {
  double sum = 0;
  for (ptrdiff_t j = 0; j < m->terms; j++)
    sum += m->design[j * m->nodes + node] * x[j];
  return sum;
}

static double change(void *context, const double *step) {
  const variance_model *m = context;
  double most = 0;
  for (ptrdiff_t i = 0; i < m->nodes; i++)
    most = fmax(most, fabs(log_variance_at(m, i, step)));
  return most / 2;
}

static bool score(void *context, const double *x, double *log_likelihood,
                  double *gradient) {
  const variance_model *m = context;
  memset(gradient, 0, (size_t)m->terms * sizeof(double));
  *log_likelihood = 0;
  for (ptrdiff_t i = 0; i < m->nodes; i++) {
    const double log_variance = log_variance_at(m, i, x);
    const double scaled = m->square[i] * exp(-log_variance);
    *log_likelihood -= (m->count[i] * log_variance + scaled) / 2;
    for (ptrdiff_t j = 0; j < m->terms; j++)
      gradient[j] += m->design[j * m->nodes + i] * (scaled - m->count[i]) / 2;
  }
  return isfinite(*log_likelihood);
}

static bool information(void *context, const double *x, double *matrix) {
  (void)x;
  const variance_model *m = context;
  const size_t terms = (size_t)m->terms;
  memcpy(matrix, m->information, terms * terms * sizeof(double));
  return true;
}

likelihood variance_likelihood(variance_model *model) {
  return (likelihood){model->terms, model, score, information, change};
}

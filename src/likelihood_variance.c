#include "likelihood_variance.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

static bool score(void *context, const double *x, double *log_likelihood,
                  double *gradient) {
  const variance_model *m = context;
  memset(gradient, 0, (size_t)m->terms * sizeof(double));
  *log_likelihood = 0;
  for (ptrdiff_t i = 0; i < m->nodes; i++) {
    double log_variance = 0;
    for (ptrdiff_t j = 0; j < m->terms; j++)
      log_variance += m->design[j * m->nodes + i] * x[j];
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
  return (likelihood){model->terms, model, score, information, NULL};
}

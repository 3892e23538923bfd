#include "likelihood_gaussian.h"

#include <stddef.h>
#include <string.h>

static bool score(void *context, const double *x, double *log_likelihood,
                  double *gradient) {
  const gaussian_model *m = context;
  *log_likelihood = m->log_likelihood;
  for (ptrdiff_t j = 0; j < m->terms; j++) {
    gradient[j] = m->gradient[j];
    for (ptrdiff_t i = 0; i < m->terms; i++)
      gradient[j] -= m->information[j * m->terms + i] * (x[i] - m->x[i]);
    *log_likelihood += (x[j] - m->x[j]) * (gradient[j] + m->gradient[j]) / 2;
  }
  return true;
}

static bool information(void *context, const double *x, double *matrix) {
  (void)x;
  const gaussian_model *m = context;
  const size_t terms = (size_t)m->terms;
  memcpy(matrix, m->information, terms * terms * sizeof(double));
  return true;
}

static double change(void *context, const double *step) {
  (void)context;
  (void)step;
  return 0;
}

likelihood gaussian_likelihood(gaussian_model *model) {
  return (likelihood){model->terms, model, score, information, change};
}

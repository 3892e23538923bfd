#include "conjugate_gradients.h"

#include <string.h>

#include <R_ext/Lapack.h>

enum { MOST_STEPS = 2000 };
/* The squared error that is left, in posterior standard deviations. */
static const double tolerance = 1e-18;

/* Returns residual' out. */
static double precondition(const head_batch *head, const double *deviation,
                           const double *residual, double *out) {
  const series_model *model = head->model;
  const int one = 1;
  int status;
  memcpy(out, residual, (size_t)model->size * sizeof(double));
  F77_CALL(dpotrs)
  ("U", &model->head, &one, head->factors.entries, &model->head, out,
   &model->head, &status FCONE);
  double size = 0;
  for (ptrdiff_t j = 0; j < model->size; j++) {
    if (j >= model->head)
      out[j] /= 1 + model->information[(j - model->head) * model->stride] *
                        deviation[j] * deviation[j];
    size += residual[j] * out[j];
  }
  return size;
}

/* Coordinates are in units of the prior's standard deviations. */
bool conjugate_gradients(const series_model *model, const component *prior,
                         gram_product product, void *context, double *mean) {
  const ptrdiff_t n = model->size;
  head_batch head = posterior_allocate(model, NULL, 1);
  if (!posterior_heads(&head, prior, 1))
    return false;
  double *deviation = workspace(5 * (size_t)n, sizeof(double));
  double *residual = deviation + n, *direction = residual + n;
  double *image = direction + n, *spare = image + n;
  for (ptrdiff_t j = 0; j < n; j++) {
    deviation[j] = posterior_prior_deviation(model, prior, j);
    residual[j] = deviation[j] * model->shift[j];
    mean[j] = 0;
  }
  double size = precondition(&head, deviation, residual, direction);
  for (int step = 0; step < MOST_STEPS && size >= tolerance; step++) {
    for (ptrdiff_t j = 0; j < n; j++)
      spare[j] = deviation[j] * direction[j];
    product(context, spare, image);
    double curvature = 0;
    for (ptrdiff_t j = 0; j < n; j++) {
      image[j] = direction[j] + deviation[j] * image[j];
      curvature += direction[j] * image[j];
    }
    for (ptrdiff_t j = 0; j < n; j++) {
      mean[j] += size / curvature * spare[j];
      residual[j] -= size / curvature * image[j];
    }
    const double before = size;
    size = precondition(&head, deviation, residual, spare);
    for (ptrdiff_t j = 0; j < n; j++)
      direction[j] = spare[j] + size / before * direction[j];
  }
  return true;
}

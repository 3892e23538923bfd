#include "truncation.h"

#include <R_ext/Memory.h>

/* Writes each point's log posterior mass, not normalised. */
static void weigh_points(const truncated_posterior *m, const component *prior,
                         double *mass) {
  const series_model *model = m->model;
  double dropped = 0, kept = 0;
  for (ptrdiff_t j = model->size - 1; j >= 0; j--) {
    const double information = model->information[j * model->stride];
    mass[j] = dropped;
    if (information > 0)
      dropped += model->shift[j] * model->shift[j] / information;
  }
  for (ptrdiff_t j = 0; j < m->points; j++) {
    const double information =
        j < model->size ? model->information[j * model->stride] : 0;
    if (information > 0) {
      const double deviation = posterior_prior_deviation(model, prior, j);
      const double ratio = information * deviation * deviation;
      kept += log1p(ratio) +
              model->shift[j] * model->shift[j] / information / (1 + ratio);
    }
    mass[j] = m->log_prior[j] - (kept + (j < model->size ? mass[j] : 0)) / 2;
  }
}

double truncation_add(truncated_posterior *m, const component *prior,
                      double *mass) {
  const ptrdiff_t size = m->model->size;
  weigh_points(m, prior, mass);
  double top = -INFINITY, total = 0, whole = -INFINITY;
  for (ptrdiff_t j = 0; j < m->points; j++)
    top = fmax(top, mass[j]);
  for (ptrdiff_t j = 0; j < m->points; j++) {
    whole = j >= size - 1 ? log_add(whole, mass[j]) : whole;
    total += mass[j] = exp(mass[j] - top);
  }
  const double own = log(prior->weight) + top + log1p(total - 1);
  const double before = m->log_evidence;
  m->log_whole = log_add(m->log_whole, log(prior->weight) + whole);
  m->log_evidence = log_add(before, own);
  const double share = 1 / (1 + exp(before - own));
  const double others = 1 / (1 + exp(own - before));

  const void *const start = vmaxget();
  double *mean = workspace(3 * (size_t)size, sizeof(double));
  double *variance = mean + size, *kept = variance + size, later = 0;
  posterior_tail(m->model, prior, 0, size, mean, variance);
  for (ptrdiff_t j = m->points - 1; j >= 0; j--) {
    later += mass[j] /= total;
    if (j < size)
      kept[j] = later;
  }
  double dropped = 0;
  for (ptrdiff_t j = 0; j < size; dropped += mass[j++]) {
    const double gap = kept[j] * mean[j] - m->mean[j];
    m->variance[j] =
        others * (m->variance[j] + share * gap * gap) +
        share * kept[j] * (variance[j] + dropped * mean[j] * mean[j]);
    m->mean[j] = others * m->mean[j] + share * kept[j] * mean[j];
  }
  vmaxset(start);
  return own;
}

#include "kept_information.h"

#include <string.h>

#include "vectors.h"

static size_t matrix_bytes(const kept_information *kept) {
  return (size_t)kept->terms * (size_t)kept->terms * sizeof(double);
}

kept_information kept_allocate(int terms) {
  return (kept_information){terms, false, doubles(terms),
                            doubles(terms * terms), doubles(terms)};
}

void kept_store(kept_information *kept, const double *x, const double *matrix) {
  memcpy(kept->x, x, (size_t)kept->terms * sizeof(double));
  memcpy(kept->matrix, matrix, matrix_bytes(kept));
  kept->known = true;
}

bool kept_stands(const kept_information *kept, const double *x,
                 double divergence, double *matrix) {
  const ptrdiff_t n = kept->terms;
  double square = 0;
  for (ptrdiff_t j = 0; j < n; j++)
    kept->step[j] = x[j] - kept->x[j];
  for (ptrdiff_t j = 0; j < n; j++)
    square +=
        kept->step[j] * inner_product(n, kept->matrix + j * n, kept->step);
  memcpy(matrix, kept->matrix, matrix_bytes(kept));
  return kept->known && square / 2 <= divergence;
}

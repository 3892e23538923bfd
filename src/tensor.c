#include "tensor.h"

#include <string.h>

INLINE const double *functions_at(const tensor_basis *basis,
                                  tensor_series series, int axis, int place) {
  return basis->design[axis][series.order[axis]] +
         (ptrdiff_t)place * basis->functions[axis];
}

INLINE int function_of(const tensor_basis *basis, int axis, int term) {
  return (int)basis->function[axis][term] - 1;
}

/* How many of the first axis's functions the series reaches. */
static int functions_used(const tensor_basis *basis, tensor_series series) {
  int used = 0;
  for (int t = series.first; t < series.first + series.terms; t++)
    if (function_of(basis, 0, t) >= used)
      used = function_of(basis, 0, t) + 1;
  return used;
}

void tensor_values(const tensor_basis *basis, tensor_series series,
                   const lattice_shape *shape, const double *x, double *out) {
  const int used = functions_used(basis, series);
  for (int line = 0; line < shape->cells[1]; line++) {
    const double *second = functions_at(basis, series, 1, line);
    double along[MOST_FUNCTIONS] = {0};
    for (int t = series.first; t < series.first + series.terms; t++)
      along[function_of(basis, 0, t)] +=
          x[t] * basis->factor[t] * second[function_of(basis, 1, t)];
    for (int i = 0; i < shape->cells[0]; i++) {
      const double *first = functions_at(basis, series, 0, i);
      double sum = 0;
      for (int a = 0; a < used; a++)
        sum += along[a] * first[a];
      *out++ = sum;
    }
  }
}

INLINE void project_body(const tensor_basis *basis, tensor_series series,
                         const chain_window *window, const lanes *values,
                         lanes *sums) {
  const chain_box box = window->box;
  const int used = functions_used(basis, series), *cells = window->shape.cells;
  for (int row = -1; used > 0 && row <= box.width[1]; row++) {
    lanes along[MOST_FUNCTIONS];
    memset(along, 0, (size_t)used * sizeof(lanes));
    for (int i = -1; i <= box.width[0]; i++) {
      const double *first = functions_at(
          basis, series, 0, lattice_wrap(box.first[0] + i, cells[0]));
      const lanes value = values[row * chain_stride(&box) + i];
      for (int a = 0; a < used; a++) {
        const double function = first[a];
        BOTH_HALVES along[a].half[h] += function * value.half[h];
      }
    }
    const double *second = functions_at(
        basis, series, 1, lattice_wrap(box.first[1] + row, cells[1]));
    for (int t = series.first; t < series.first + series.terms; t++) {
      const double factor = basis->factor[t] * second[function_of(basis, 1, t)];
      const lanes *sum = along + function_of(basis, 0, t);
      BOTH_HALVES sums[t].half[h] += factor * sum->half[h];
    }
  }
}
VECTORISED(project,
           (const tensor_basis *basis, tensor_series series,
            const chain_window *window, const lanes *values, lanes *sums),
           (basis, series, window, values, sums))

void tensor_project(const tensor_basis *basis, tensor_series series,
                    const chain_window *window, const lanes *values,
                    lanes *sums) {
  project(basis, series, window, values, sums);
}

#include "evidence.h"

#include <math.h>
#include <string.h>

#include <R_ext/BLAS.h>

/* Longer diagonals are replaced by nodes in the log eigenvalue. The evidence
 * is analytic within pi of the real axis, so these cells lose about 1e-14. */
enum { EXACT_DIAGONAL = 1024 };
static const double cell_width = 0.25;

typedef struct {
  const series_model *model;
  const int *term;
  int count;
} fixed_terms;

static void fixed_precision(const void *context, int index, double jitter,
                            double *matrix) {
  (void)index;
  const fixed_terms *f = context;
  for (ptrdiff_t j = 0; j < f->count; j++) {
    const double *gram =
        f->model->gram + (ptrdiff_t)f->term[j] * f->model->head;
    for (ptrdiff_t i = j; i < f->count; i++)
      matrix[j * f->count + i] = gram[f->term[i]];
    matrix[j * f->count + j] =
        gram[f->term[j]] * (1 + LEAST_RESIDUAL + jitter) +
        1 / f->model->fixed[f->term[j]];
  }
}

bool evidence_marginalise(const series_model *model, double residual,
                          double observations, evidence_problem *out) {
  const ptrdiff_t n = model->head;
  int *fixed = workspace(2 * (size_t)n, sizeof(int)), *free = fixed + n;
  int count = 0, dense = 0;
  for (int j = 0; j < n; j++)
    if (isnan(model->fixed[j]))
      free[dense++] = j;
    else if (model->fixed[j] > 0)
      fixed[count++] = j;
  const size_t columns = (size_t)dense + 1;
  double *gram = workspace((size_t)dense * (columns + 1), sizeof(double));
  double *shift = gram + (ptrdiff_t)dense * dense, *log_index = shift + dense;
  double *cross = workspace((size_t)count * columns, sizeof(double));
  double *own = cross + (ptrdiff_t)count * dense;
  for (ptrdiff_t j = 0; j <= dense; j++) {
    const double *from = j < dense ? model->gram + free[j] * n : model->shift;
    for (int i = 0; i < dense; i++)
      gram[j * dense + i] = from[free[i]];
    for (int i = 0; i < count; i++)
      cross[j * count + i] = from[fixed[i]];
    if (j < dense)
      log_index[j] = model->log_index[free[j]];
  }
  *out = (evidence_problem){dense,
                            gram,
                            shift,
                            log_index,
                            .residual = residual,
                            .dof = fmax(observations - count, 0)};
  if (count == 0)
    return true;

  const dense_batch root = dense_allocate(1, count);
  if (!dense_cholesky(&root, fixed_precision,
                      &(fixed_terms){model, fixed, count}))
    return false;
  const double one = 1, minus_one = -1;
  const int width = dense + 1;
  F77_CALL(dtrsm)
  ("L", "U", "T", "N", &count, &width, &one, root.entries, &count, cross,
   &count FCONE FCONE FCONE FCONE);
  if (dense > 0)
    F77_CALL(dgemm)
  ("T", "N", &dense, &width, &count, &minus_one, cross, &count, cross, &count,
   &one, gram, &dense FCONE FCONE);
  double explained = 0;
  for (ptrdiff_t j = 0; j < count; j++) {
    const double variance = model->fixed[fixed[j]];
    explained += own[j] * own[j];
    out->offset -= log(root.entries[j * (count + 1)]) +
                   (isfinite(variance) ? log(variance) / 2 : 0);
  }
  if (out->dof > 0)
    out->residual = fmax(residual - explained, LEAST_RESIDUAL * residual);
  else
    out->offset += explained / 2;
  return true;
}

static double log_eigenvalue(const evidence_problem *p, ptrdiff_t j,
                             double smoothness) {
  return p->log_information[j] +
         2 * PRIOR_LOG_DEVIATION(smoothness, 0, p->diagonal_log_index[j]);
}

evidence_slice evidence_allocate(const evidence_problem *problem,
                                 double smoothest) {
  evidence_slice slice = {.problem = problem};
  size_t nodes = (size_t)problem->diagonal;
  if (nodes > EXACT_DIAGONAL) {
    double low = INFINITY, high = -INFINITY;
    for (ptrdiff_t j = 0; j < problem->diagonal; j++) {
      const double least = log_eigenvalue(problem, j, smoothest);
      const double most = log_eigenvalue(problem, j, 0);
      low = least < low ? least : low;
      high = most > high ? most : high;
    }
    int64_t cells = 1;
    while ((double)cells * cell_width < high - low + 1)
      cells *= 2;
    nodes = (size_t)cells * CELL_NODES;
    slice.cells =
        (cell_table){cells, floor(low / cell_width) * cell_width, cell_width,
                     workspace(nodes, sizeof(quad)), false};
  }
  slice.log_value = workspace(4 * nodes, sizeof(double));
  slice.value = slice.log_value + nodes;
  slice.count = slice.value + nodes;
  slice.square = slice.count + nodes;
  return slice;
}

/* Bordering DGD with Dm makes the first reflection send Dm to the first axis.
 */
static void bordered_gram(const evidence_problem *p, double smoothness,
                          double *matrix) {
  const int order = p->dense + 1;
  double *deviation = matrix + 1;
  for (int j = 0; j < p->dense; j++)
    deviation[j] = exp(PRIOR_LOG_DEVIATION(smoothness, 0, p->log_index[j]));
  matrix[0] = 0;
  for (int j = 0; j < p->dense; j++) {
    double *column = matrix + (ptrdiff_t)(j + 1) * order + 1;
    const double *gram = p->gram + (ptrdiff_t)j * p->dense;
    for (int i = j; i < p->dense; i++)
      column[i] = deviation[i] * gram[i] * deviation[j];
    deviation[j] *= p->shift[j];
  }
}

const tridiagonal *evidence_tridiagonals(const evidence_problem *problem,
                                         const double *smoothness, int count) {
  const ptrdiff_t order = problem->dense + 1;
  tridiagonal *out = workspace((size_t)count, sizeof(tridiagonal));
  double *main = workspace((size_t)(count * order), sizeof(double));
  double *side = workspace((size_t)(count * order), sizeof(double));
  dense_batch batch = dense_allocate(count, (int)order);
  for (int first = 0; first < count; first += batch.count) {
    if (batch.count > count - first)
      batch.count = count - first;
    for (int i = first; i < first + batch.count; i++) {
      bordered_gram(problem, smoothness[i], dense_matrix(&batch, i - first));
      out[i] = (tridiagonal){main + i * order, side + i * order};
    }
    dense_tridiagonalise(&batch, main + first * order, side + first * order);
  }
  return out;
}

static void add_node(evidence_slice *slice, double log_value, double count,
                     double square) {
  const ptrdiff_t k = slice->nodes++;
  slice->log_value[k] = log_value;
  slice->value[k] = exp(log_value);
  slice->count[k] = count;
  slice->square[k] = square;
}

static void compress_diagonal(evidence_slice *slice, double smoothness) {
  const evidence_problem *p = slice->problem;
  const cell_table *table = &slice->cells;
  memset(table->sums, 0, (size_t)table->cells * CELL_NODES * sizeof(quad));
  double position[CELL_BLOCK];
  quad weight[CELL_BLOCK];
  for (ptrdiff_t j = 0; j < p->diagonal;) {
    int used = 0;
    for (; used < CELL_BLOCK && j < p->diagonal; used++, j++) {
      position[used] = log_eigenvalue(p, j, smoothness);
      weight[used] = (quad){p->count[j], p->square[j], 0, 0};
    }
    cells_add(table, used, position, weight);
  }
  cells_to_nodes(table);
  for (int r = 0; r < CELL_NODES; r++) {
    const double offset = cell_node(r);
    for (int64_t cell = 0; cell < table->cells; cell++) {
      const quad *node = table->sums + cell * CELL_NODES + r;
      if ((*node)[0] != 0 || (*node)[1] != 0)
        add_node(slice, table->origin + ((double)cell + offset) * table->width,
                 (*node)[0], (*node)[1]);
    }
  }
}

void evidence_reduce(evidence_slice *slice, double smoothness,
                     tridiagonal dense) {
  const evidence_problem *p = slice->problem;
  double trace = 0;
  for (int i = 1; i <= p->dense; i++)
    trace += dense.main[i];
  slice->dense = dense;
  slice->nodes = 0;
  if (slice->cells.sums)
    compress_diagonal(slice, smoothness);
  else
    for (ptrdiff_t j = 0; j < p->diagonal; j++)
      add_node(slice, log_eigenvalue(p, j, smoothness), p->count[j],
               p->square[j]);

  /* Above `highest` a dense block is lost to rounding, and a diagonal one has
   * every prior variance far above its observation's square. */
  slice->highest = p->dense ? 0.5 * log(1e13 / trace) : -INFINITY;
  for (ptrdiff_t k = 0; k < slice->nodes; k++) {
    trace += slice->count[k] * slice->value[k];
    if (!p->dense)
      slice->highest =
          fmax(slice->highest, 0.5 * (log(1e3 * (1 + fabs(slice->square[k]))) -
                                      slice->log_value[k]));
  }
  slice->lowest = 0.5 * log(1e-3 / trace);
}

evidence_value evidence_at(const evidence_slice *slice, double log_scale) {
  const evidence_problem *p = slice->problem;
  const double variance = exp(2 * log_scale);
  double log_determinant = 0, effective_df = 0, product = 1;

  /* Pivots of I + variance T from the last up, and their slopes in
   * log(variance). */
  double inverse = 0, slope = 0;
  for (int i = p->dense; i >= 1; i--) {
    const double side = i < p->dense ? variance * slice->dense.side[i] : 0;
    const double main = variance * slice->dense.main[i];
    const double taken = side * side * inverse, pivot = 1 + main - taken;
    if (!(pivot > 0.5))
      return (evidence_value){-INFINITY, INFINITY, 0};
    inverse = 1 / pivot;
    slope = (main - taken * (2 - slope)) * inverse;
    effective_df += slope;
    product *= pivot;
    if (product > 1e200) {
      log_determinant += log(product);
      product = 1;
    }
  }
  log_determinant += log(product);
  const double shift = slice->dense.side[0];
  const double explained = variance * shift * shift * inverse;

  long double penalty = 0;
  for (ptrdiff_t k = 0; k < slice->nodes; k++) {
    const double log_ratio = slice->log_value[k] + 2 * log_scale;
    const double direct = variance * slice->value[k];
    const double ratio =
        direct > 0 && isfinite(direct) ? direct : exp(fmin(log_ratio, 700));
    const double kept = 1 / (1 + ratio);
    const double log_gain = ratio < 1e-6  ? ratio * (1 - ratio / 2)
                            : ratio > 1e6 ? log_ratio + kept * (1 + kept / 2)
                                          : log1p(ratio);
    penalty += slice->count[k] * log_gain + slice->square[k] * kept;
    effective_df += slice->count[k] * ratio * kept;
  }

  const double residual =
      fmax(p->residual - explained, LEAST_RESIDUAL * p->residual);
  const double fit = p->dof > 0 ? -p->dof * log(residual) : explained;
  return (evidence_value){0.5 * (fit - log_determinant - (double)penalty),
                          effective_df, residual};
}

#include "feature_products.h"

#include <string.h>

#include <R_ext/Memory.h>

#include "fourier.h"

/* The top level has at most TOP_CELLS + 1 knots. The table's rows come in runs
 * of RUN numbers, and are filled BLOCK at a time. */
enum { TOP_CELLS = 16, RUN = 12, BLOCK = 128 };

void likelihood_weigh(const site_likelihood *l, double *values) {
  const ptrdiff_t count = l->sites.count;
  if (l->rank > 0) {
    const void *const kept = vmaxget();
    double *share = doubles(l->rank);
    for (int k = 0; k < l->rank; k++)
      share[k] = inner_product(count, l->root + k * count, values);
    memset(values, 0, (size_t)count * sizeof(double));
    for (int k = 0; k < l->rank; k++)
      add_multiple(count, share[k], l->root + k * count, values);
    vmaxset(kept);
    return;
  }
  double before = 0;
  for (ptrdiff_t i = 0; i < count; i++) {
    const double own = values[i];
    values[i] = l->main[i] * own + l->side[i] * before +
                (i + 1 < count ? l->side[i + 1] * values[i + 1] : 0);
    before = own;
  }
}

/* The next level's knots, and Q between its hats. */
static void coarsen(site_hierarchy *h, int l) {
  const site_level *fine = h->level + l;
  const ptrdiff_t cells = fine->knots / 2;
  site_level *next = h->level + l + 1;
  *next = (site_level){cells + 1, fine->first_node + cells,
                       doubles(3 * cells + 4), NULL, NULL};
  next->main = next->u + cells + 1;
  next->side = next->main + cells + 1;
  for (ptrdiff_t c = 0; c <= cells; c++) {
    next->u[c] = fine->u[2 * c];
    next->main[c] = fine->main[2 * c];
  }
  for (ptrdiff_t c = 0; c < cells; c++) {
    const double length = next->u[c + 1] - next->u[c];
    const double s =
        length > 0 ? (fine->u[2 * c + 1] - next->u[c]) / length : 0;
    const double own = fine->main[2 * c + 1], r = 1 - s;
    const double left = fine->side[2 * c + 1], right = fine->side[2 * c + 2];
    next->main[c] += r * (r * own + 2 * left);
    next->main[c + 1] += s * (s * own + 2 * right);
    next->side[c + 1] = s * r * own + s * left + r * right;
    h->share[fine->first_node + c] = s;
  }
}

INLINE ptrdiff_t node_site(const site_hierarchy *h, int l, ptrdiff_t node) {
  return (l == h->top ? node : 2 * node + 1) << l;
}

static ptrdiff_t level_nodes(const site_hierarchy *h, int l) {
  return l == h->top ? h->level[l].knots : h->level[l].knots / 2;
}

/* The series' terms at each site, then the response and the root. */
static void fill_rows(const site_hierarchy *h) {
  const site_likelihood *l = h->likelihood;
  const ptrdiff_t count = l->sites.count, terms = l->trend + l->waves;
  double *design = doubles(BLOCK * l->waves);
  for (ptrdiff_t first = 0; first < count; first += BLOCK) {
    const ptrdiff_t size = count - first < BLOCK ? count - first : BLOCK;
    fourier_design(l->waves, l->sites.u + first, size, design);
    for (ptrdiff_t i = first; i < first + size; i++) {
      double *row = h->table + i * h->columns;
      row[0] = 1;
      row[1] = l->sites.u[i] - 0.5;
      for (int j = 0; j < l->waves; j++)
        row[l->trend + j] = design[j * size + i - first];
      row[terms] = l->response[i];
      for (int k = 0; k < l->rank; k++)
        row[terms + 1 + k] = l->root[k * count + i];
    }
  }
}

/* Multiplies the series' columns by Q, and sums every column against the hats.
 */
INLINE void weigh_rows_body(const site_hierarchy *h, double *before) {
  const site_likelihood *l = h->likelihood;
  const ptrdiff_t count = l->sites.count, width = h->columns;
  const int terms = l->trend + l->waves;
  for (int j = 0; l->rank > 0 && j < terms; j++) {
    for (ptrdiff_t i = 0; i < count; i++)
      h->scratch[i] = h->table[i * width + j];
    likelihood_weigh(l, h->scratch);
    for (ptrdiff_t i = 0; i < count; i++)
      h->table[i * width + j] = h->scratch[i];
  }
  for (ptrdiff_t i = 0; l->rank == 0 && i < count; i++) {
    double *row = h->table + i * width;
    const double main = l->main[i], left = l->side[i];
    const double right = h->level[0].side[i + 1];
    for (int j = 0; j < terms; j += 4) {
      const quad own = *(quad *)(row + j);
      *(quad *)(row + j) = main * own + left * *(quad *)(before + j) +
                           right * *(quad *)(row + width + j);
      *(quad *)(before + j) = own;
    }
    row[terms] = l->response[i];
  }
  for (int k = 0; k < h->top; k++)
    for (ptrdiff_t c = 0; c < level_nodes(h, k); c++) {
      double *row = h->table + node_site(h, k, c) * width;
      const double s = h->share[h->level[k].first_node + c];
      add_multiple(width, 1 - s, row, row - (width << k));
      add_multiple(width, s, row, row + (width << k));
    }
}
VECTORISED(weigh_rows, (const site_hierarchy *h, double *before), (h, before))

site_hierarchy *hierarchy_build(const site_likelihood *l) {
  site_hierarchy *h = workspace(1, sizeof(site_hierarchy));
  const ptrdiff_t count = l->sites.count;
  h->likelihood = l;
  while (count - 1 > (ptrdiff_t)TOP_CELLS << h->top)
    h->top++;
  /* The last site is repeated, with no weight, until the levels halve evenly.
   */
  h->nodes = ((((count - 2) >> h->top) + 1) << h->top) + 1;
  h->columns = (l->trend + l->waves + l->rank + RUN) / RUN * RUN;
  h->u = doubles(h->nodes);
  h->bin = doubles(h->nodes);
  h->share = doubles(h->nodes);
  h->scratch = doubles(2 * h->nodes);
  h->table = doubles((h->nodes + 1) * h->columns);
  h->level[0] = (site_level){h->nodes, 0, doubles(h->nodes), doubles(h->nodes),
                             doubles(h->nodes + 1)};
  for (ptrdiff_t i = 0; i < h->nodes; i++)
    h->level[0].u[i] = l->sites.u[i < count ? i : count - 1];
  memcpy(h->level[0].main, l->main, (size_t)count * sizeof(double));
  memcpy(h->level[0].side, l->side, (size_t)count * sizeof(double));
  for (int k = 0; k <= h->top; k++) {
    if (k < h->top)
      coarsen(h, k);
    for (ptrdiff_t c = 0; c < level_nodes(h, k); c++) {
      const ptrdiff_t site = node_site(h, k, c),
                      node = h->level[k].first_node + c;
      h->u[node] = h->level[0].u[site];
      h->bin[node] =
          l->sites.bin[(site < count ? site : count - 1) * l->sites.stride];
      h->widest_bin = fmax(h->widest_bin, h->bin[node]);
    }
  }
  fill_rows(h);
  weigh_rows(h, doubles(h->columns));
  return h;
}

site_hierarchy *hierarchy_share(const site_hierarchy *h) {
  site_hierarchy *copy = workspace(1, sizeof(site_hierarchy));
  *copy = *h;
  copy->scratch = doubles(2 * h->nodes);
  return copy;
}

/* From the top down, through the cells in which the feature bends. */
INLINE void find_coefficients(const site_hierarchy *h, const feature *f,
                              feature_column *column) {
  feature_curve curve = feature_prepare(f, h->likelihood->sites.periodic);
  if (f->kind == JUMP)
    curve.reach = h->widest_bin / 2;
  const double resolution = h->likelihood->resolution;
  double *coarse = h->scratch, *fine = coarse + h->nodes;
  ptrdiff_t from = 0, to = h->level[h->top].knots;
  for (int l = h->top; from < to; l--) {
    const ptrdiff_t first = h->level[l].first_node;
    double *own = column->coefficient + first;
    column->finest = l;
    column->from[l] = from;
    column->to[l] = to;
    feature_values(&curve,
                   &(feature_sites){to - from, 1, h->u + first + from,
                                    h->bin + first + from, curve.periodic},
                   0, own + from);
    if (l == h->top) {
      memcpy(fine, own, (size_t)to-- * sizeof(double));
    } else {
      for (ptrdiff_t c = from; c < to; c++) {
        fine[2 * c] = coarse[c];
        fine[2 * c + 1] = own[c];
        own[c] -= coarse[c] + h->share[first + c] * (coarse[c + 1] - coarse[c]);
      }
      fine[2 * to] = coarse[to];
      from *= 2;
      to *= 2;
    }
    if (l == 0)
      break;
    const double *u = h->level[l].u;
    while (from < to &&
           !feature_bends(&curve, u[from], u[from + 1], resolution))
      from++;
    while (from < to && !feature_bends(&curve, u[to - 1], u[to], resolution))
      to--;
    double *const spare = coarse;
    coarse = fine;
    fine = spare;
  }
}

/* From the finest level up. `carried` is Q times the levels passed. */
INLINE void weigh_coefficients(const site_hierarchy *h,
                               feature_column *column) {
  double *carried = h->scratch, *next = carried + h->nodes;
  for (int l = column->finest; l <= h->top; l++) {
    const site_level *level = h->level + l;
    const double *own = column->coefficient + level->first_node;
    const double *share = h->share + level->first_node;
    double *weighted = column->weighted + level->first_node;
    const ptrdiff_t from = column->from[l], to = column->to[l];
    const ptrdiff_t first = 2 * from, end = l == h->top ? to : 2 * to + 1;
    const bool passed = l > column->finest;
    for (ptrdiff_t j = first; j < (passed ? column->from[l - 1] : end); j++)
      carried[j] = 0;
    for (ptrdiff_t j = passed ? column->to[l - 1] + 1 : end; j < end; j++)
      carried[j] = 0;
    for (ptrdiff_t j = 0; l == h->top && j < to; j++)
      weighted[j] = carried[j] + level->main[j] * own[j] / 2 +
                    (j > 0 ? level->side[j] * own[j - 1] : 0);
    if (l == h->top)
      break;
    double right = 0;
    for (ptrdiff_t c = from; c < to; c++) {
      const double half = level->main[2 * c + 1] * own[c] / 2;
      weighted[c] = carried[2 * c + 1] + half;
      const double whole = weighted[c] + half;
      next[c] = right + carried[2 * c] + level->side[2 * c + 1] * own[c] +
                (1 - share[c]) * whole;
      right = level->side[2 * c + 2] * own[c] + share[c] * whole;
    }
    next[to] = right + carried[2 * to];
    double *const spare = carried;
    carried = next;
    next = spare;
  }
}

INLINE void load_body(const site_hierarchy *h, const feature *f,
                      feature_column *column) {
  find_coefficients(h, f, column);
  weigh_coefficients(h, column);
  for (int j = 0; j < h->columns; j += RUN) {
    quad a = {0}, b = {0}, c = {0};
    for (int l = column->finest; l <= h->top; l++) {
      const double *own = column->coefficient + h->level[l].first_node;
      const ptrdiff_t from = column->from[l], to = column->to[l];
      const ptrdiff_t step = (ptrdiff_t)h->columns << (l + (l < h->top));
      const double *row = h->table + node_site(h, l, from) * h->columns + j;
      for (ptrdiff_t k = from; k < to; k++) {
        const quad *run = (const quad *)(row + (k - from) * step);
        a += own[k] * run[0];
        b += own[k] * run[1];
        c += own[k] * run[2];
      }
    }
    quad *out = (quad *)(column->products + j);
    out[0] = a;
    out[1] = b;
    out[2] = c;
  }
}
VECTORISED(load,
           (const site_hierarchy *h, const feature *f, feature_column *column),
           (h, f, column))

void column_allocate(const site_hierarchy *h, feature_column *column) {
  column->coefficient = doubles(2 * h->nodes + h->columns);
  column->weighted = column->coefficient + h->nodes;
  column->products = column->weighted + h->nodes;
}

void column_load(const site_hierarchy *h, const feature *f,
                 feature_column *column) {
  load(h, f, column);
}

double column_product(const site_hierarchy *h, const feature_column *a,
                      const feature_column *b) {
  const site_likelihood *l = h->likelihood;
  const int skip = l->trend + l->waves + 1;
  if (l->rank > 0)
    return inner_product(l->rank, a->products + skip, b->products + skip);
  double sum = 0;
  for (int k = h->top; k >= a->finest && k >= b->finest; k--) {
    const ptrdiff_t from = a->from[k] > b->from[k] ? a->from[k] : b->from[k];
    const ptrdiff_t to = a->to[k] < b->to[k] ? a->to[k] : b->to[k];
    const ptrdiff_t first = h->level[k].first_node + from;
    if (from >= to)
      break;
    sum +=
        inner_product(to - from, a->coefficient + first, b->weighted + first) +
        inner_product(to - from, b->coefficient + first, a->weighted + first);
  }
  return sum;
}

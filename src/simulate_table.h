/* A diffusion's drift and sigma as piecewise linear functions, with the longest
 * time step that is accurate at each place. */
#ifndef SERIESBAYES_SIMULATE_TABLE_H
#define SERIESBAYES_SIMULATE_TABLE_H

#include <math.h>

/* What lies past an end of the table. The numbers are shared with R. */
typedef enum {
  END_OPEN = 0,      /* more of the line, not tabulated yet */
  END_WALL = 1,      /* nothing: the diffusion cannot cross */
  END_UNDEFINED = 2, /* drift or sigma is not finite */
  END_PERIODIC = 3   /* the table again; it then starts at 0 */
} table_end;

typedef struct {
  double left, right;
  /* The end nearer 0, so that small values are not lost to cancellation. */
  double anchor;
  double drift, drift_slope, sigma, sigma_slope; /* values at the anchor */
  double step, root_step;
} table_cell;

typedef struct {
  int cells, buckets;
  table_end below, above;
  table_cell *cell; /* caller's workspace: `cells` */
  int *first;       /* caller's workspace: `buckets` + 3 */
  /* Bucket k, of equal width, starts in the cell first[k]. */
  double lower, upper, buckets_per_unit;
  int constant_sigma;
} diffusion_table;

/* Completes a table whose sizes, ends and workspace are set, from finite values
 * at `cells` + 1 rising knots. Every cell gets the time step `step`. */
void table_fill(diffusion_table *table, const double *knot, const double *drift,
                const double *sigma, double step);
/* Shortens each cell's step until the scheme of simulate.c is accurate. */
void table_shorten_steps(diffusion_table *table);
double table_longest_step(const diffusion_table *table);

static inline int table_holds(const diffusion_table *table, double x) {
  return x >= table->lower && x <= table->upper;
}

/* The point that stands for x: its image on a circle, else the nearest end. */
static inline double table_fold(const diffusion_table *table, double x) {
  if (table_holds(table, x))
    return x;
  if (table->below == END_PERIODIC)
    x -= table->upper * floor(x / table->upper);
  return x > table->upper ? table->upper : x > table->lower ? x : table->lower;
}

/* The table must hold x. */
static inline const table_cell *table_find(const diffusion_table *table,
                                           double x) {
  const int bucket = (int)((x - table->lower) * table->buckets_per_unit);
  int low = table->first[bucket];
  if (x > table->cell[low].right || x < table->cell[low].left) {
    /* Rounding can put x in either of the neighbouring buckets. */
    int high = table->first[bucket + 2];
    low = table->first[bucket > 0 ? bucket - 1 : 0];
    while (low < high) {
      const int middle = (low + high) / 2;
      if (x > table->cell[middle].right)
        low = middle + 1;
      else
        high = middle;
    }
  }
  return table->cell + low;
}

static inline double cell_drift(const table_cell *cell, double x) {
  return cell->drift + cell->drift_slope * (x - cell->anchor);
}

static inline double cell_sigma(const table_cell *cell, double x) {
  return cell->sigma + cell->sigma_slope * (x - cell->anchor);
}

static inline double table_drift(const diffusion_table *table, double x) {
  x = table_fold(table, x);
  return cell_drift(table_find(table, x), x);
}

static inline double table_sigma(const diffusion_table *table, double x) {
  x = table_fold(table, x);
  return cell_sigma(table_find(table, x), x);
}

#endif

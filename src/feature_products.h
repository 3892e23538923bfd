/* Products of features, in a likelihood's metric, with the series, the response
 * and each other. A feature is written in the hierarchical basis of hat
 * functions on the sites. Few of its coefficients there
 * matter, so that a product costs the same at any number of sites. Dropping the
 * others replaces the feature by a polygon, whose products are exact. */
#ifndef SERIESBAYES_FEATURE_PRODUCTS_H
#define SERIESBAYES_FEATURE_PRODUCTS_H

#include "features.h"

/* A Gaussian likelihood exp(f'r - f'Qf/2) of a curve's values f at the sites,
 * which must rise. Q is tridiagonal; side[i] joins i - 1 and i. But if `rank`
 * is positive, Q is root root', with a row for each site. */
typedef struct {
  feature_sites sites;
  const double *main, *side, *response;
  int trend, waves; /* the series beside the features */
  int rank;
  const double *root;
  double resolution; /* see feature_bends(); 0 drops nothing */
} site_likelihood;

/* Multiplies values at the sites by Q, in place. */
void likelihood_weigh(const site_likelihood *likelihood, double *values);

enum { MOST_LEVELS = 32 };

/* Level l has every 2^l-th site as a knot. Its nodes are the knots that the
 * next level lacks, or at the top all of them. */
typedef struct {
  ptrdiff_t knots, first_node;
  double *u, *main, *side; /* at the knots */
} site_level;

typedef struct {
  const site_likelihood *likelihood;
  int top, columns;
  site_level level[MOST_LEVELS];
  ptrdiff_t nodes;
  /* At each node: its site, and its share of the way to the next knot. */
  double *u, *bin, *share, widest_bin;
  /* A row for each site: the products of its hat with the series' terms and the
   * response, and its sums against the columns of `root`. */
  double *table, *scratch;
} site_hierarchy;

/* A feature, with the nodes from[l] to to[l] - 1 of each level from `finest`
 * on.
 */
typedef struct {
  int finest;
  ptrdiff_t from[MOST_LEVELS], to[MOST_LEVELS];
  /* Its coefficients, and the products of each hat with its finer levels and
   * half its own. */
  double *coefficient, *weighted;
  double *products; /* as a row of the table */
} feature_column;

/* These three are for the main thread. A hierarchy serves one thread at a time,
 * and a shared one has the same table. */
site_hierarchy *hierarchy_build(const site_likelihood *likelihood);
site_hierarchy *hierarchy_share(const site_hierarchy *h);
void column_allocate(const site_hierarchy *h, feature_column *column);

void column_load(const site_hierarchy *h, const feature *f,
                 feature_column *column);
double column_product(const site_hierarchy *h, const feature_column *a,
                      const feature_column *b);

#endif

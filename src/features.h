/* Local features: functions of the standard coordinate u that are added to a
 * series, one coefficient each. R/features.R states their prior. */
#ifndef SERIESBAYES_FEATURES_H
#define SERIESBAYES_FEATURES_H

#include "machine.h"

/* With t = u - place, on the line:
 *   JUMP   1 for t > 0      BUMP   exp(-4 (t / width)^2) within two widths
 *   KINK   t for t > 0      SPIKE  (1 - |t| / width)^4 within one width
 *   WAVE   cos(2 pi ((u - 1/2) / width - place))
 * On the circle a jump and a kink are the Bernoulli polynomials with the same
 * break, and a wave's frequency is rounded. */
enum { JUMP, KINK, BUMP, SPIKE, WAVE, KINDS };

typedef struct {
  int kind;
  double place, log_width;
  double log_size; /* of the coefficient's prior standard deviation */
} feature;

/* Where functions are evaluated. If `bin` is positive each site stands for the
 * mean over a stretch that long. */
typedef struct {
  ptrdiff_t count;
  const double *u;
  bool periodic;
  double bin;
} feature_sites;

/* Writes out[first] to out[end - 1]. `order` is 0 for values, 1 for derivatives
 * and -1 for antiderivatives. */
void feature_values(const feature *f, const feature_sites *sites, int order,
                    ptrdiff_t first, ptrdiff_t end, double *out);

/* A Gaussian likelihood exp(f'r - f'Qf/2) of a curve's values f at the sites,
 * which on the line must rise. Q is tridiagonal; side[i] joins i - 1 and i.
 * But if `rank` is positive, Q is root root', with a row for each site. */
typedef struct {
  feature_sites sites;
  const double *main, *side, *response;
  int trend, waves; /* the series beside the features */
  int rank;
  const double *root;
} site_likelihood;

/* Q times a function, and its sums against 1 and u from each block of sites to
 * the last, which make a product with a jump or a kink cheap. */
typedef struct {
  double *value, *level, *slope;
} site_column;

/* Products in the metric Q of one feature, the loaded one, with others. Main
 * thread only. */
typedef struct {
  const site_likelihood *likelihood;
  site_column *series, response;
  double *values; /* the loaded feature, from `first` up to `last` */
  ptrdiff_t first, end, last;
  double level, slope; /* from `end` on it is level + slope * u */
} feature_products;

feature_products products_allocate(const site_likelihood *likelihood);
/* Loads a feature and gives its product with itself. */
double products_load(feature_products *products, const feature *f);
double products_with(const feature_products *products,
                     const site_column *other);
/* Keeps the loaded feature in a column, which may still be all NULL. */
void products_store(const feature_products *products, site_column *column);

#endif

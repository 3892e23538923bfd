/* The evidence of a series plus a set of features, with all coefficients
 * integrated out. The series is eliminated once for each smoothness and scale,
 * so that changing a feature costs little. Main thread only. */
#ifndef SERIESBAYES_FEATURE_EVIDENCE_H
#define SERIESBAYES_FEATURE_EVIDENCE_H

#include "features.h"
#include "posterior.h"

/* One slot is always free for a proposal. */
enum { MOST_FEATURES = 127, SLOTS = MOST_FEATURES + 1 };

/* The series at one smoothness and scale: L L' is its posterior precision. */
typedef struct {
  double smoothness, log_scale;
  double *root, *shift, *cross; /* L, and L^-1 times m and each slot's G */
  double *shared;               /* slots x slots: products of `cross` */
  double log_determinant, explained, effective_df;
} eliminated_series;

typedef struct {
  const series_model *model; /* the series alone, all in its head */
  double residual, dof;      /* as in evidence.h */
  feature_products products;
  feature features[SLOTS];
  site_column columns[SLOTS];
  double *cross, *gram, *shift; /* G with the series, G among slots, and m */
  double *scratch;
  /* The set is the first `count` of `slot`, a permutation of the slots. */
  int slot[SLOTS], count;
} feature_set;

typedef struct {
  double log_evidence; /* -Inf where rounding swamps it */
  double residual;
} set_value;

feature_set *set_allocate(const site_likelihood *likelihood,
                          const series_model *model, double residual,
                          double dof);
eliminated_series series_allocate(const feature_set *set);
/* At the series' own smoothness and scale. False if it is indefinite. */
bool series_eliminate(eliminated_series *series, const feature_set *set);
/* Puts a feature in the first free slot, without counting it. */
void set_offer(feature_set *set, eliminated_series *series, const feature *f);
/* The last offer must be kept before the next, if it joins the set. */
void set_keep(feature_set *set, int slot);
/* Offers and keeps a feature; the series must be eliminated afterwards. */
void set_add(feature_set *set, const feature *f);
/* Of the first `count` slots. */
set_value set_evidence(const feature_set *set, const eliminated_series *series,
                       int count);

#endif

/* The evidence of a series plus a set of features, with all coefficients
 * integrated out. The features' rows come last in one Cholesky factor, so that
 * changing one costs a single triangular solve. A worker thread may use a set
 * that has its room, but not set_scores(). */
#ifndef SERIESBAYES_FEATURE_EVIDENCE_H
#define SERIESBAYES_FEATURE_EVIDENCE_H

#include "feature_products.h"
#include "posterior.h"

/* One slot is always free for an offer. */
enum { MOST_FEATURES = 127, SLOTS = MOST_FEATURES + 1 };

typedef struct {
  feature f;
  feature_column column;
  double gram[SLOTS]; /* its products with the others, by their `number` */
  int number;
} feature_slot;

typedef struct feature_set {
  site_likelihood likelihood;
  series_model model;   /* the series alone, all in its head */
  double residual, dof; /* as in evidence.h */
  /* The log of its prior weight and of the constant that its evidence lacks. */
  double log_weight;
  double absent;             /* multiplies that of the series' hyperprior */
  site_hierarchy *hierarchy; /* built when it is first needed */
  feature_slot *slot[SLOTS]; /* the offer follows the `count` in the set */
  int count, slots;
  const struct feature_set *twin; /* with the same likelihood; or NULL */
} feature_set;

/* L, where L L' is the posterior precision at one smoothness and scale. */
typedef struct {
  double smoothness, log_scale;
  const feature_set *set; /* the one that was factorised */
  int terms;              /* of the series; later ones are too faint to count */
  double **row;           /* they hold the reciprocal of the diagonal */
  double *solved;         /* L^-1 m */
  double log_determinant, explained, effective_df; /* of the series */
  /* The mean log index of the terms that the data half determine. */
  double pivot;
} set_factor;

typedef struct {
  double log_evidence; /* -Inf where rounding swamps it */
  double residual;
  /* The last feature's estimate, given the others, and that over its error. */
  double size, signal_to_noise;
} set_value;

/* Room for a factor of any set with as many terms. Main thread only. */
void factor_allocate(const feature_set *set, set_factor *factor);

/* Makes room for `count` features and an offer. An offer that lacks it calls
 * this, which is for the main thread only. */
void set_reserve(feature_set *set, int count);

/* At the factor's smoothness and scale. */
set_value set_factorise(const feature_set *set, set_factor *factor);
/* Of the first `count` features. */
set_value set_evidence(const feature_set *set, const set_factor *factor,
                       int count);
/* Of the first `kept` features and `f`, where all are kept or all but the last.
 * With no factor, only the products are taken. */
set_value set_offer(feature_set *set, set_factor *factor, const feature *f,
                    int kept);
/* The set becomes that of the last offer. */
void set_accept(feature_set *set, set_factor *factor, int kept);
void set_move_last(feature_set *set, set_factor *factor, int position);
/* Q times the residuals at the sites; `scratch` has as much room. */
void set_scores(const feature_set *set, const set_factor *factor,
                double *scores, double *scratch);

#endif

/* The best scale at one smoothness, and the scale's posterior. */
#ifndef SERIESBAYES_SEARCH_H
#define SERIESBAYES_SEARCH_H

#include "evidence.h"

enum { SCALE_NODES = 33 };

typedef struct {
  double log_scale, objective; /* the global maximum of evidence times prior */
  evidence_value best;
  /* An even grid over the bulk of the posterior, each node's share of its mass,
   * and the log of the evidence integrated over the prior. */
  double node[SCALE_NODES], mass[SCALE_NODES], log_total;
} scale_profile;

/* The log of the density that prior.h states. */
double search_log_prior(const scale_range *range, double effective_df);

/* Fills the posterior too if `whole`. */
void search_scale(const evidence_slice *slice, scale_range range, bool whole,
                  scale_profile *out);

#endif

#ifndef SERIESBAYES_R_FIELD_H
#define SERIESBAYES_R_FIELD_H

#include <Rinternals.h>

#include "laplace.h"

/* From the list that R/likelihood-field-transition.R builds. */
likelihood read_field(SEXP settings, const double *start);

#endif

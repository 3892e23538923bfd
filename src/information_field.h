/* The Fisher information of the moves of a diffusion on two axes.
 *
 * A start's information is the sum, over functions of the end that are
 * orthonormal under its law, of the outer product of their means' slopes, and
 * each of those takes one adjoint pass. Low polynomials carry nearly all of it.
 * Random signs, made orthogonal to them, estimate the rest without bias
 * (Hutchinson's estimator with deflation); they are the same on every call. */
#ifndef SERIESBAYES_INFORMATION_FIELD_H
#define SERIESBAYES_INFORMATION_FIELD_H

#include "law_field.h"

/* After field_set(). It takes about so many `functions` over all the starts,
 * and is false if the law cannot be evaluated. Main thread only. */
bool field_information(field_law *law, law_room *room, double functions,
                       double *matrix);

#endif

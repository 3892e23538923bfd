/* The mode of a log likelihood plus a normal prior with given variances. */
#ifndef SERIESBAYES_NEWTON_H
#define SERIESBAYES_NEWTON_H

#include "laplace.h"
#include "posterior.h"

/* Room for one order of problem. */
typedef struct {
  series_model model;
  head_batch head;
  double *vectors;
} newton_room;

/* The room may not move afterwards. */
void newton_allocate(newton_room *room, int terms);

typedef enum { NEWTON_FAILED, NEWTON_STOPPED, NEWTON_RISING } newton_status;

/* Moves `x`, with its log likelihood and gradient, until the squared Newton
 * decrement is below `decrement` or no step helps; or for as many steps as one
 * `information` is good for, which is left as it is. It fails if the likelihood
 * cannot be evaluated at the start. */
newton_status newton_ascend(newton_room *room, const likelihood *model,
                            double decrement, laplace_point *point);

/* The Laplace approximation to the log evidence around the point. */
double newton_evidence(newton_room *room, const laplace_point *point);

#endif

/* The passages of observed paths from one state to another. */
#ifndef SERIESBAYES_PASSAGES_H
#define SERIESBAYES_PASSAGES_H

#include "paths.h"

typedef struct {
  double start, end;
  double period; /* each state recurs after this; 0 on the line */
  ptrdiff_t lag; /* the points seen are so many apart */
} passage_plan;

/* The `time` for which `start` was the last state crossed, and the `count` of
 * crossings of `end` that ended such a time. Between its points a path is a
 * straight line. */
typedef struct {
  double time, count;
} passages;

passages passages_count(const path_set *paths, passage_plan plan);

#endif

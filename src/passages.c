#include "passages.h"

/* The share of a move at which it crosses a state, or 2 if it does not. */
INLINE double crossing(double state, double period, double from, double to) {
  const double before =
      period > 0 ? floor((from - state) / period) : -(from < state);
  const double after =
      period > 0 ? floor((to - state) / period) : -(to < state);
  return before == after
             ? 2
             : (state + period * fmax(before, after) - from) / (to - from);
}

INLINE void count_body(const path_set *paths, passage_plan plan,
                       passages *out) {
  for (const run *r = paths->runs; r < paths->runs + paths->count; r++) {
    bool left = false; /* whether `start` was the last state crossed */
    for (ptrdiff_t i = 0; i + plan.lag < r->length; i += plan.lag) {
      const double from = r->x[i],
                   to = from + path_move(paths, from, r->x[i + plan.lag]);
      const double duration = path_time(paths, r, i, plan.lag);
      const double start = crossing(plan.start, plan.period, from, to);
      const double end = crossing(plan.end, plan.period, from, to);
      const bool leaves = start < 2, arrives = end < 2,
                 first = leaves && start <= end;
      if (left || first) {
        out->time += duration * ((arrives ? end : 1) - (left ? 0 : start));
        out->count += arrives;
      }
      if (leaves && !first)
        out->time += duration * (1 - start);
      left = arrives ? leaves && !first : left || leaves;
    }
  }
}
VECTORISED(count, (const path_set *paths, passage_plan plan, passages *out),
           (paths, plan, out))

passages passages_count(const path_set *paths, passage_plan plan) {
  passages out = {0, 0};
  count(paths, plan, &out);
  return out;
}

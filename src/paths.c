#include "paths.h"

#include "vectors.h"

double path_cost(const path_set *paths, double per_point) {
  return per_point * (double)paths->points / machine_parts(paths->points);
}

path_cursor path_walk(const path_set *paths, ptrdiff_t part, ptrdiff_t reach) {
  const ptrdiff_t share = paths->points / machine_parts(paths->points) + 1;
  return (path_cursor){paths, 0, part * share, (part + 1) * share, reach};
}

bool path_next(path_cursor *cursor, run *piece) {
  while (cursor->next < cursor->paths->count) {
    const run *whole = cursor->paths->runs + cursor->next++;
    ptrdiff_t first = cursor->first - whole->before;
    ptrdiff_t end = cursor->end - whole->before;
    if (first < 0)
      first = 0;
    if (end > whole->length - cursor->reach)
      end = whole->length - cursor->reach;
    if (first < end) {
      *piece = (run){whole->x + first, whole->time ? whole->time + first : NULL,
                     end - first, whole->before + first};
      return true;
    }
  }
  return false;
}

INLINE void within_body(const double *x, ptrdiff_t *length, double lower,
                        double upper) {
  enum { BLOCK = 32 };
  ptrdiff_t end = 0;
  for (; end + BLOCK <= *length; end += BLOCK) {
    quad_bits inside = ~(quad_bits){0};
#pragma GCC unroll 8
    for (int i = 0; i < BLOCK; i += 4) {
      const quad value = *(const quad *)(x + end + i);
      inside &= (quad_bits)(value >= lower) & (quad_bits)(value <= upper);
    }
    if (!(inside[0] & inside[1] & inside[2] & inside[3]))
      break;
  }
  *length = end;
}
VECTORISED(within,
           (const double *x, ptrdiff_t *length, double lower, double upper),
           (x, length, lower, upper))

ptrdiff_t paths_within(const double *x, ptrdiff_t length, double lower,
                       double upper) {
  within(x, &length, lower, upper);
  return length;
}

typedef struct {
  const path_set *paths;
  path_extent *parts;
} extent_job;

static const path_extent no_extent = {.lowest = INFINITY,
                                      .highest = -INFINITY,
                                      .shortest = INFINITY,
                                      .longest = -INFINITY};

/* Writes path_move() of four of the `left` steps from `x` on. */
INLINE void four_moves(const path_set *paths, const double *x, ptrdiff_t left,
                       quad *move) {
  quad from;
  quad_load(&from, x, left);
  quad_load(move, x + 1, left);
  *move -= from;
  *move -= paths->period * (*move * paths->frequency + ROUND_OFF - ROUND_OFF);
}

INLINE void value_extent(const path_set *paths, const run *piece,
                         path_extent *e) {
  quad highest = piece->x[0] + (quad){0}, deepest = -highest;
  quad longest = {0}, wrapped = {0}, total = {0};
  const quad_bits magnitude = ~(quad_bits){0} >> 1;
  for (ptrdiff_t i = 0; i < piece->length; i += 4) {
    quad from, to, rest;
    quad_load(&from, piece->x + i, piece->length - i);
    quad_load(&to, piece->x + i + 1, piece->length - i);
    four_moves(paths, piece->x + i, piece->length - i, &rest);
    const quad depth = -to, move = (quad)((quad_bits)(to - from) & magnitude);
    rest = (quad)((quad_bits)rest & magnitude);
    total += move;
    quad_raise(&highest, &to);
    quad_raise(&deepest, &depth);
    quad_raise(&longest, &move);
    quad_raise(&wrapped, &rest);
  }
  e->lowest = smaller(e->lowest, -quad_largest(&deepest));
  e->highest = larger(e->highest, quad_largest(&highest));
  e->longest_move = larger(e->longest_move, quad_largest(&longest));
  e->longest_wrapped = larger(e->longest_wrapped, quad_largest(&wrapped));
  e->gaps |= !isfinite(quad_sum(&total));
}

INLINE void extent_part_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const extent_job *job = context;
  const path_set paths = *job->paths;
  path_extent e = no_extent;
  run piece;
  for (path_cursor c = path_walk(&paths, index, 1); path_next(&c, &piece);) {
    value_extent(&paths, &piece, &e);
    double product = 1;
    for (ptrdiff_t i = 0; piece.time && i < piece.length; i++) {
      const double step = path_time(&paths, &piece, i, 1);
      e.shortest = smaller(e.shortest, step);
      e.longest = larger(e.longest, step);
      e.squared_steps += step * step;
      product *= step;
      if (product < 1e-100 || product > 1e100) {
        e.log_steps += log(product);
        product = 1;
      }
    }
    e.log_steps += piece.time ? log(product) : 0;
    e.duration += path_time(&paths, &piece, 0, piece.length);
  }
  job->parts[index] = e;
}
VECTORISED_TASK(extent_part)

path_extent paths_extent(const path_set *paths) {
  path_extent parts[MOST_PARTS], all = no_extent;
  const int count = machine_parts(paths->points);
  machine_run(extent_part, &(extent_job){paths, parts}, count,
              path_cost(paths, 1.5));
  for (int i = 0; i < count; i++) {
    const path_extent *e = parts + i;
    all = (path_extent){smaller(all.lowest, e->lowest),
                        larger(all.highest, e->highest),
                        larger(all.longest_move, e->longest_move),
                        larger(all.longest_wrapped, e->longest_wrapped),
                        smaller(all.shortest, e->shortest),
                        larger(all.longest, e->longest),
                        all.duration + e->duration,
                        all.squared_steps + e->squared_steps,
                        all.log_steps + e->log_steps,
                        all.gaps || e->gaps};
  }
  return all;
}

static bool is_ordinary(const path_set *paths, ordinary_moves ordinary,
                        const run *piece, ptrdiff_t i, ptrdiff_t lag) {
  const double steps = path_time(paths, piece, i, lag) / ordinary.step;
  const double excess = path_move(paths, piece->x[i] + ordinary.centre * steps,
                                  piece->x[i + lag]);
  return excess * excess <= ordinary.limit * ordinary.limit * larger(steps, 1);
}

path_outliers paths_outliers(const path_set *paths, ordinary_moves ordinary) {
  path_outliers out = {INFINITY, -INFINITY, 0};
  for (const run *r = paths->runs; r < paths->runs + paths->count; r++) {
    bool before = true;
    for (ptrdiff_t i = 0; i + 1 < r->length; i++) {
      const bool now = is_ordinary(paths, ordinary, r, i, 1);
      if (now && r->x[i] != r->x[i + 1]) {
        out.lowest = smaller(out.lowest, smaller(r->x[i], r->x[i + 1]));
        out.highest = larger(out.highest, larger(r->x[i], r->x[i + 1]));
      }
      out.spikes +=
          !before && !now && is_ordinary(paths, ordinary, r, i - 1, 2);
      before = now;
    }
  }
  return out;
}

INLINE void deposit_part_body(const void *context, ptrdiff_t part,
                              const cell_table *table) {
  const path_set paths = *(const path_set *)context;
  const double rate = 1 / paths.step;
  quad weight[CELL_BLOCK];
  run piece;
  for (path_cursor c = path_walk(&paths, part, 1); path_next(&c, &piece);)
    for (ptrdiff_t first = 0; first < piece.length; first += CELL_BLOCK) {
      const int count = block_size(piece.length - first, CELL_BLOCK);
      const double *x = piece.x + first;
      double move[CELL_BLOCK];
      for (int i = 0; i < count; i += 4)
        four_moves(&paths, x + i, count - i, (quad *)(move + i));
      if (!piece.time)
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
          weight[i] =
              (quad){paths.step, 0, 0, 1} +
              move[i] * ((quad){0, 1, 0, 0} + move[i] * (quad){0, 0, rate, 0});
      for (int i = 0; piece.time && i < count; i++) {
        const double step = path_time(&paths, &piece, first + i, 1);
        weight[i] = (quad){step, move[i], move[i] * move[i] / step, 1};
      }
      cells_add(table, count, x, weight);
    }
}
VECTORISED(deposit_part,
           (const void *context, ptrdiff_t part, const cell_table *table),
           (context, part, table))

void paths_deposit(const path_set *paths, const cell_table *table) {
  cells_fill(table, deposit_part, paths, paths->points);
}

#include "paths.h"

enum { MOST_PARTS = 8 };

int path_parts(ptrdiff_t points) {
  if (points < 100000)
    return 1;
  return points < 8000000 ? 2 : points < 32000000 ? 4 : MOST_PARTS;
}

double path_cost(const path_set *paths, double per_point) {
  return per_point * (double)paths->points / path_parts(paths->points);
}

path_cursor path_walk(const path_set *paths, ptrdiff_t part, ptrdiff_t reach) {
  const ptrdiff_t share = paths->points / path_parts(paths->points) + 1;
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

INLINE double larger(double a, double b) { return a > b ? a : b; }
INLINE double smaller(double a, double b) { return a < b ? a : b; }

typedef struct {
  const path_set *paths;
  path_extent *parts;
} extent_job;

static const path_extent no_extent = {INFINITY, -INFINITY, 0, 0,
                                      INFINITY, -INFINITY, 0, 0};

INLINE void extent_part_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const extent_job *job = context;
  const path_set paths = *job->paths;
  path_extent e = no_extent;
  run piece;
  for (path_cursor c = path_walk(&paths, index, 1); path_next(&c, &piece);) {
    e.lowest = smaller(e.lowest, piece.x[0]);
    e.highest = larger(e.highest, piece.x[0]);
    for (ptrdiff_t i = 0; i < piece.length; i++) {
      const double from = piece.x[i], to = piece.x[i + 1];
      e.lowest = smaller(e.lowest, to);
      e.highest = larger(e.highest, to);
      e.longest_move = larger(e.longest_move, fabs(to - from));
      e.longest_wrapped =
          larger(e.longest_wrapped, fabs(path_move(&paths, from, to)));
    }
    for (ptrdiff_t i = 0; piece.time && i < piece.length; i++) {
      const double step = path_time(&paths, &piece, i, 1);
      e.shortest = smaller(e.shortest, step);
      e.longest = larger(e.longest, step);
      e.squared_steps += step * step;
    }
    e.duration += path_time(&paths, &piece, 0, piece.length);
  }
  job->parts[index] = e;
}
VECTORISED_TASK(extent_part)

path_extent paths_extent(const path_set *paths) {
  path_extent parts[MOST_PARTS], all = no_extent;
  const int count = path_parts(paths->points);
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
                        all.squared_steps + e->squared_steps};
  }
  return all;
}

typedef struct {
  const path_set *paths;
  const cell_table *tables;
} deposit_job;

INLINE void deposit_part_body(const void *context, ptrdiff_t index,
                              int thread) {
  (void)thread;
  const deposit_job *job = context;
  const path_set paths = *job->paths;
  const double rate = 1 / paths.step;
  quad weight[CELL_BLOCK];
  run piece;
  for (path_cursor c = path_walk(&paths, index, 1); path_next(&c, &piece);)
    for (ptrdiff_t first = 0; first < piece.length; first += CELL_BLOCK) {
      const int count = cell_block(piece.length - first);
      const double *x = piece.x + first;
      for (int i = 0; i < count; i++) {
        const double move = path_move(&paths, x[i], x[i + 1]);
        const double step = path_time(&paths, &piece, first + i, 1);
        weight[i] =
            (quad){step, move, move * move * (piece.time ? 1 / step : rate), 1};
      }
      cells_add(job->tables + index, count, x, weight);
    }
}
VECTORISED_TASK(deposit_part)

void paths_deposit(const path_set *paths, const cell_table *table) {
  const int parts = path_parts(paths->points);
  const size_t size = (size_t)table->cells * CELL_NODES;
  cell_table tables[MOST_PARTS];
  for (int part = 0; part < parts; part++) {
    tables[part] = *table;
    if (part > 0)
      tables[part].sums = workspace(size, sizeof(quad));
  }
  machine_run(deposit_part, &(deposit_job){paths, tables}, parts,
              path_cost(paths, 4));
  for (int part = 1; part < parts; part++)
    for (size_t i = 0; i < size; i++)
      table->sums[i] += tables[part].sums[i];
}

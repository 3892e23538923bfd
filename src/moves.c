#include "moves.h"

#include <string.h>

#include "random.h"

typedef struct {
  const path_set *paths;
  const move_plan *plan;
  move_class *classes; /* one set for each part */
} count_job;

static size_t class_size(const move_plan *plan, const move_class *group) {
  return (size_t)((2 * group->reach + 1) * (plan->cells >> group->coarsen));
}

/* floor(2 log2(ratio)), from the exponent of its square. */
INLINE int64_t half_octave(double ratio) {
  const double square = ratio * ratio;
  int64_t bits;
  memcpy(&bits, &square, sizeof bits);
  return (bits >> 52) - 1023;
}

/* The cells, as from cell_locate(), of `count` points from `first` on. */
INLINE void find_cells(const move_plan *plan, const run *piece, ptrdiff_t first,
                       int count, int64_t *cell) {
  double spread[CELL_BLOCK];
  const double *x = piece->x + first;
  for (int i = 0; plan->rounding > 0 && i < count; i++)
    spread[i] =
        x[i] + plan->rounding *
                   (random_hash((uint64_t)(piece->before + first + i)) - 0.5);
  cell_locate(plan->origin, plan->width, count, plan->rounding > 0 ? spread : x,
              cell, NULL);
}

INLINE void count_move(move_class *group, int64_t cells, bool wraps,
                       int64_t from, int64_t to) {
  cells >>= group->coarsen;
  from >>= group->coarsen;
  int64_t move = (to >> group->coarsen) - from;
  if (wraps)
    move = ((move + cells / 2) & (cells - 1)) - cells / 2;
  const int64_t row = move + group->reach, rows = 2 * group->reach + 1;
  if ((uint64_t)row < (uint64_t)rows)
    group->counts[(from & (cells - 1)) * rows + row]++;
  else {
    if (group->listed) {
      group->listed[2 * group->long_moves] = from & (cells - 1);
      group->listed[2 * group->long_moves + 1] = move;
    }
    group->long_moves++;
  }
}

/* The same for a block of moves from `x` on, of one class, whose cells are the
 * plan's. Those that are too long first go to a spare count, past the last. */
INLINE void count_moves(move_class *group, int64_t cells, bool wraps, int count,
                        const double *x, const int64_t *from,
                        const int64_t *to) {
  const uint64_t rows = 2 * (uint64_t)group->reach + 1,
                 mask = (uint64_t)cells - 1;
  const uint64_t half = wraps ? (uint64_t)cells / 2 : 0,
                 turn = wraps ? mask : UINT64_MAX;
  const uint64_t spare = rows * (uint64_t)cells,
                 first = (uint64_t)group->reach - half;
  uint64_t entry[CELL_BLOCK];
  for (int i = 0; i < count; i += 4) {
    fetch_ahead(x + i);
    const quad_bits start = *(const quad_bits *)(from + i);
    const quad_bits row =
        ((*(const quad_bits *)(to + i) - start + half) & turn) + first;
    const quad_bits near = (quad_bits)(row < rows);
    *(quad_bits *)(entry + i) =
        (((start & mask) * rows + row) & near) | (spare & ~near);
  }
  uint32_t *const counts = group->counts;
#pragma GCC unroll 4
  for (int i = 0; i < count; i++)
    counts[entry[i]]++;
  for (int i = 0; i < count && counts[spare] > 0; i++)
    if (entry[i] == spare) {
      counts[spare]--;
      count_move(group, cells, wraps, from[i], to[i]);
    }
}

/* The whole turns that wrapping took out of the step from x[0] to x[1]. */
INLINE int64_t lost_turns(const path_set *paths, const double *x) {
  return -(int64_t)rint((x[1] - x[0]) * paths->frequency);
}

/* `turns` holds those lost within the block's first pair, but for its last
 * step; it is left ready for the next block. */
INLINE void count_block(const count_job *job, move_class *classes,
                        const run *piece, ptrdiff_t first, int count,
                        int64_t *turns) {
  const move_plan plan = *job->plan;
  const bool wraps = job->paths->period > 0 && !plan.follow;
  int64_t from[CELL_BLOCK], to[CELL_BLOCK];
  find_cells(&plan, piece, first, count, from);
  find_cells(&plan, piece, first + plan.lag, count, to);
  for (int i = 0; plan.follow && i < count; i++) {
    const double *x = piece->x + first + i;
    *turns += lost_turns(job->paths, x + plan.lag - 1);
    to[i] += *turns * plan.cells;
    *turns -= lost_turns(job->paths, x);
  }
  if (!piece->time) {
    count_moves(classes, plan.cells, wraps, count, piece->x + first, from, to);
    classes->pairs += count;
    classes->duration += count * path_time(job->paths, piece, 0, plan.lag);
    return;
  }
  const double rate = 1 / plan.shortest;
  for (int i = 0; i < count; i++) {
    const double duration = path_time(job->paths, piece, first + i, plan.lag);
    const int64_t k = half_octave(duration * rate);
    if (k >= 0 && k < plan.classes) {
      count_move(classes + k, plan.cells, wraps, from[i], to[i]);
      classes[k].pairs++;
      classes[k].duration += duration;
    }
  }
}

INLINE void count_part_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const count_job *job = context;
  run piece;
  for (path_cursor c = path_walk(job->paths, index, job->plan->lag);
       path_next(&c, &piece);) {
    int64_t turns = 0;
    for (ptrdiff_t i = 0; job->plan->follow && i < job->plan->lag - 1; i++)
      turns += lost_turns(job->paths, piece.x + i);
    for (ptrdiff_t first = 0; first < piece.length; first += CELL_BLOCK)
      count_block(job, job->classes + index * job->plan->classes, &piece, first,
                  block_size(piece.length - first, CELL_BLOCK), &turns);
  }
}
VECTORISED_TASK(count_part)

/* Long moves are rare, so they are listed in a second pass, which knows how
 * many there are. */
void moves_count(const path_set *paths, const move_plan *plan,
                 move_class *classes) {
  const int parts = machine_parts(paths->points), count = plan->classes;
  move_class *all = workspace((size_t)(parts * count), sizeof(move_class));
  for (bool again = true; again;) {
    for (int i = 0; i < parts * count; i++) {
      move_class *total = classes + i % count;
      int64_t *listed =
          total->listed ? total->listed + 2 * total->long_moves : NULL;
      total->long_moves += all[i].long_moves;
      all[i] =
          (move_class){total->coarsen, total->reach,
                       workspace(class_size(plan, total) + 1, sizeof(uint32_t)),
                       .listed = listed};
    }
    machine_run(count_part, &(count_job){paths, plan, all}, parts,
                path_cost(paths, 3));
    again = false;
    for (int k = 0; k < count; k++) {
      size_t found = 0;
      for (int part = 0; part < parts; part++)
        found += (size_t)all[part * count + k].long_moves;
      if (found > 0 && !classes[k].listed) {
        classes[k].listed = workspace(2 * found, sizeof(int64_t));
        again = true;
      }
    }
  }
  for (int i = 0; i < parts * count; i++) {
    move_class *total = classes + i % count;
    const size_t size = i < count ? 0 : class_size(plan, total);
    total->counts = all[i % count].counts;
    for (size_t j = 0; j < size; j++)
      total->counts[j] += all[i].counts[j];
    total->pairs += all[i].pairs;
    total->duration += all[i].duration;
  }
}

void moves_collect(move_table *table) {
  const ptrdiff_t n = table->entries;
  double last = 0, lowest = 0, highest = 0;
  for (ptrdiff_t k = 0; k < n; k++) {
    last = table->from[k] > last ? table->from[k] : last;
    lowest = table->move[k] < lowest ? table->move[k] : lowest;
    highest = table->move[k] > highest ? table->move[k] : highest;
  }
  const ptrdiff_t cells = (ptrdiff_t)last + 1;
  ptrdiff_t *end = workspace((size_t)cells + 1, sizeof(ptrdiff_t));
  double *move = workspace(2 * (size_t)n, sizeof(double)), *count = move + n;
  for (ptrdiff_t k = 0; k < n; k++)
    end[(ptrdiff_t)table->from[k] + 1]++;
  for (ptrdiff_t cell = 0; cell < cells; cell++)
    end[cell + 1] += end[cell];
  for (ptrdiff_t k = 0; k < n; k++) {
    const ptrdiff_t to = end[(ptrdiff_t)table->from[k]]++;
    move[to] = table->move[k];
    count[to] = table->count[k];
  }
  /* Where each move was last entered, from 1. */
  ptrdiff_t *entered =
      workspace((size_t)(highest - lowest) + 1, sizeof(ptrdiff_t));
  table->entries = 0;
  for (ptrdiff_t cell = 0, k = 0; cell < cells; cell++)
    for (const ptrdiff_t first = table->entries; k < end[cell]; k++) {
      ptrdiff_t *at = entered + (ptrdiff_t)(move[k] - lowest);
      if (*at <= first) {
        table->from[table->entries] = (double)cell;
        table->move[table->entries] = move[k];
        table->count[table->entries] = 0;
        *at = ++table->entries;
      }
      table->count[*at - 1] += count[k];
    }
}

typedef struct {
  const path_set *paths;
  const triple_plan *plan;
  quad *sums; /* one table for each part */
} triple_job;

INLINE void triple_part_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const triple_job *job = context;
  const triple_plan plan = *job->plan;
  const path_set paths = *job->paths;
  const double scale = 1 / plan.width, unit = 1 / plan.limit;
  quad *sums = job->sums + index * plan.cells * 2;
  run piece;
  for (path_cursor c = path_walk(&paths, index, 2 * plan.lag);
       path_next(&c, &piece);)
    for (triple_cursor t = triple_walk(&plan, &piece); t.at < piece.length;
         triple_next(&plan, &t)) {
      const double *x = piece.x + t.at + plan.lag;
      triple_fetch(&plan, x);
      const double a = path_move(&paths, x[-plan.lag] + plan.centre, *x);
      const double b = path_move(&paths, *x + plan.centre, x[plan.lag]);
      if (fabs(a) * unit > 1 || fabs(b) * unit > 1)
        continue;
      const double place = (*x - plan.origin) * scale, whole = floor(place);
      const int64_t cell = (int64_t)whole & (plan.cells - 1);
      sums[2 * cell] += (quad){1, (double)cell + place - whole, a, b};
      sums[2 * cell + 1] += (quad){a * b, a * a, b * b, a * a * b * b};
    }
}
VECTORISED_TASK(triple_part)

void moves_triples(const path_set *paths, const triple_plan *plan,
                   double *sums) {
  const size_t parts = (size_t)machine_parts(paths->points);
  const size_t size = (size_t)plan->cells * TRIPLE_SUMS;
  double *all = workspace(parts * size, sizeof(double));
  machine_run(triple_part, &(triple_job){paths, plan, (quad *)all},
              (ptrdiff_t)parts,
              path_cost(paths, 20 / (double)(plan->stride * plan->thinning)));
  for (size_t i = 0; i < parts * size; i++)
    sums[i % size] += all[i];
}

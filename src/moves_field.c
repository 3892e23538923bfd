#include "moves_field.h"

#include <R_ext/Utils.h>

#include "random.h"

/* Replaces four positions along an axis by their places, not yet rounded down.
 */
INLINE void four_places(const field_grid *grid, int axis, quad *x) {
  const double cells = grid->shape.cells[axis];
  *x = (*x - grid->origin[axis]) * (1 / grid->width[axis]);
  if (grid->shape.periodic[axis]) {
    *x -= cells * (*x * (1 / cells) + ROUND_OFF - ROUND_OFF);
    *x += WHERE(*x < 0, cells + (quad){0});
  }
  *x = WHERE((*x > 0) & (*x < cells - 1), *x) +
       WHERE(*x >= cells - 1, cells - 1 + (quad){0});
}

/* The places along an axis of up to CELL_BLOCK positions. */
INLINE void block_places(const field_grid *grid, int axis, const double *x,
                         int count, int *place) {
  typedef int four_ints __attribute__((vector_size(16), aligned(4), may_alias));
  for (int i = 0; i < count; i += 4) {
    quad own;
    quad_load(&own, x + i, count - i);
    fetch_ahead(x + i);
    four_places(grid, axis, &own);
    *(four_ints *)(place + i) =
        (four_ints){(int)own[0], (int)own[1], (int)own[2], (int)own[3]};
  }
}

INLINE ptrdiff_t cell_of(const field_grid *grid, double x, double y) {
  quad first = {x}, second = {y};
  four_places(grid, 0, &first);
  four_places(grid, 1, &second);
  return (int)first[0] + grid->shape.cells[0] * (int)second[0];
}

typedef struct {
  path_cursor cursor[AXES];
  run piece[AXES];
} field_cursor;

static field_cursor field_walk(const path_set paths[AXES], ptrdiff_t part,
                               ptrdiff_t reach) {
  return (field_cursor){.cursor = {path_walk(paths, part, reach),
                                   path_walk(paths + 1, part, reach)}};
}

static bool field_next(field_cursor *c) {
  return path_next(c->cursor, c->piece) &&
         path_next(c->cursor + 1, c->piece + 1);
}

typedef struct {
  const path_set *paths;
  const field_grid *grid;
  const triple_plan *plan;
  const double *limit;
  size_t size;  /* of one part's sums */
  double *sums; /* the parts', end to end */
} sum_job;

/* Runs the task on each part, and adds up the first `kept` of their sums. */
static void sum_parts(machine_task task, sum_job *job, double cost, size_t kept,
                      double *sums) {
  const size_t parts = (size_t)machine_parts(job->paths->points);
  job->sums = workspace(parts * job->size, sizeof(double));
  machine_run(task, job, (ptrdiff_t)parts, path_cost(job->paths, cost));
  for (size_t part = 0; part < parts; part++)
    for (size_t i = 0; i < kept; i++)
      sums[i] += job->sums[part * job->size + i];
}

INLINE void step_part_body(const void *context, ptrdiff_t part, int thread) {
  (void)thread;
  const sum_job *job = context;
  const field_grid grid = *job->grid;
  const path_set paths[AXES] = {job->paths[0], job->paths[1]};
  const double limit[AXES] = {pow(job->limit[0], 2), pow(job->limit[1], 2)};
  for (field_cursor c = field_walk(paths, part, 1); field_next(&c);)
    for (ptrdiff_t i = 0; i < c.piece->length; i++) {
      const double *x = c.piece[0].x + i, *y = c.piece[1].x + i;
      const double step = path_time(paths, c.piece, i, 1), rate = 1 / step;
      const double dx = path_move(paths, x[0], x[1]);
      const double dy = path_move(paths + 1, y[0], y[1]);
      if (dx * dx * rate > limit[0] || dy * dy * rate > limit[1])
        continue;
      double *sums = job->sums + (size_t)part * job->size +
                     STEP_SUMS * cell_of(&grid, *x, *y);
      *(quad *)sums += (quad){1, step, dx, dy};
      sums[4] += dx * dx * rate;
      sums[5] += dx * dy * rate;
      sums[6] += dy * dy * rate;
    }
}
VECTORISED_TASK(step_part)

void field_steps(const path_set paths[AXES], const field_grid *grid,
                 const double limit[AXES], double *sums) {
  const size_t size = STEP_SUMS * (size_t)lattice_size(&grid->shape);
  sum_parts(step_part, &(sum_job){paths, grid, .limit = limit, .size = size},
            12, size, sums);
}

/* A part's sums end with its fourth moments. */
INLINE void triple_part_body(const void *context, ptrdiff_t part, int thread) {
  (void)thread;
  const sum_job *job = context;
  const ptrdiff_t lag = job->plan->lag;
  double *all = job->sums + (size_t)part * job->size;
  for (field_cursor c = field_walk(job->paths, part, 2 * lag); field_next(&c);)
    for (triple_cursor t = triple_walk(job->plan, c.piece);
         t.at < c.piece->length; triple_next(job->plan, &t)) {
      const ptrdiff_t i = lag + t.at;
      double a[AXES], b[AXES];
      bool wild = false;
      for (int axis = 0; axis < AXES; axis++) {
        const double *x = c.piece[axis].x + i, centre = job->plan[axis].centre;
        triple_fetch(job->plan, x);
        a[axis] = path_move(job->paths + axis, x[-lag] + centre, *x);
        b[axis] = path_move(job->paths + axis, *x + centre, x[lag]);
        wild |= fabs(a[axis]) > job->plan[axis].limit ||
                fabs(b[axis]) > job->plan[axis].limit;
      }
      if (wild)
        continue;
      double *sums =
          all + FIELD_TRIPLE_SUMS *
                    cell_of(job->grid, c.piece[0].x[i], c.piece[1].x[i]);
      *sums++ += 1;
      for (int axis = 0; axis < AXES; axis++, sums += 5) {
        const double product = a[axis] * b[axis];
        *(quad *)sums += (quad){a[axis], b[axis], product, a[axis] * a[axis]};
        sums[4] += b[axis] * b[axis];
        all[job->size - AXES + (size_t)axis] += product * product;
      }
    }
}
VECTORISED_TASK(triple_part)

void field_triples(const path_set paths[AXES], const field_grid *grid,
                   const triple_plan plan[AXES], double *sums,
                   double fourth[AXES]) {
  const size_t kept = FIELD_TRIPLE_SUMS * (size_t)lattice_size(&grid->shape);
  sum_job job = {paths, grid, plan, .size = kept + AXES};
  sum_parts(triple_part, &job, 40 / (double)(plan->stride * plan->thinning),
            kept, sums);
  for (size_t i = 0; i < AXES * (size_t)machine_parts(paths->points); i++)
    fourth[i % AXES] += job.sums[i / AXES * job.size + kept + i % AXES];
}

/* Counts by key, with open addressing. A key's first slot is the top bits of
 * its product with the `multiplier`. */
typedef struct {
  uint64_t key;
  double count;
} slot;

typedef struct {
  slot *slots;
  int bits;
  uint64_t multiplier;
  size_t used;
} key_counts;

/* Each of the `keys` has a slot of its own if there are more `points` than
 * that.
 */
static key_counts new_counts(size_t keys, size_t points, int bits) {
  const bool direct = keys < points;
  while (direct && (size_t)1 << bits < keys)
    bits++;
  return (key_counts){workspace((size_t)1 << bits, sizeof(slot)), bits,
                      direct ? UINT64_C(1) << (64 - bits) : 0x9E3779B97F4A7C15u,
                      0};
}

INLINE size_t first_slot(const key_counts *counts, uint64_t key) {
  return (size_t)(key * counts->multiplier >> (64 - counts->bits));
}

INLINE void add_key(key_counts *counts, uint64_t key, double count) {
  const size_t mask = ((size_t)1 << counts->bits) - 1;
  size_t i = first_slot(counts, key);
  while (counts->slots[i].count > 0 && counts->slots[i].key != key)
    i = (i + 1) & mask;
  counts->used += counts->slots[i].count == 0;
  counts->slots[i] = (slot){key, counts->slots[i].count + count};
}

/* Makes room for another block of keys. */
static void make_room(key_counts *counts) {
  const size_t size = (size_t)1 << counts->bits;
  if (4 * (counts->used + CELL_BLOCK) <= 3 * size)
    return;
  key_counts larger = new_counts(0, 0, counts->bits + 2);
  for (size_t i = 0; i < size; i++)
    if (counts->slots[i].count > 0)
      add_key(&larger, counts->slots[i].key, counts->slots[i].count);
  *counts = larger;
}

/* The places along an axis of `count` points from `first` on. */
INLINE void find_places(const field_plan *plan, const run *piece, int axis,
                        ptrdiff_t first, int count, int *place) {
  const double *x = piece[axis].x + first;
  double spread[CELL_BLOCK];
  for (int i = 0; plan->rounding[axis] > 0 && i < count; i++) {
    const ptrdiff_t key = AXES * (piece->before + first + i) + axis;
    spread[i] =
        x[i] + plan->rounding[axis] * (random_hash((uint64_t)key) - 0.5);
  }
  if (plan->rounding[axis] > 0)
    x = spread;
  block_places(&plan->grid, axis, x, count, place);
}

/* `groups` numbers the group of each cell in each class. A key is that number
 * times the cells, plus the end. */
INLINE void count_block_body(const path_set *paths, const field_plan *given,
                             const run *piece, ptrdiff_t first,
                             field_class *classes, const int *groups,
                             key_counts *counts) {
  const field_plan plan = *given;
  const int columns = plan.grid.shape.cells[0];
  const int64_t cells = lattice_size(&plan.grid.shape);
  const int count = block_size(piece->length - first, CELL_BLOCK);
  int starts[AXES][CELL_BLOCK], ends[AXES][CELL_BLOCK], used = 0;
  uint64_t keys[CELL_BLOCK];
  for (int axis = 0; axis < AXES; axis++) {
    find_places(&plan, piece, axis, first, count, starts[axis]);
    find_places(&plan, piece, axis, first + plan.lag, count, ends[axis]);
  }
  for (int i = 0; i < count; i++) {
    const double duration = path_time(paths, piece, first + i, plan.lag);
    const int64_t k =
        piece->time ? (int64_t)floor(2 * log2(duration / plan.shortest)) : 0;
    if (k < 0 || k >= plan.classes)
      continue;
    const int start = starts[0][i] + starts[1][i] * columns;
    const int to = ends[0][i] + ends[1][i] * columns;
    classes[k].observed[start]++;
    if (piece->time) {
      classes[k].pairs++;
      classes[k].duration += duration;
    }
    keys[used] = (uint64_t)(groups[k * cells + start] * cells + to);
    __builtin_prefetch(counts->slots + first_slot(counts, keys[used++]));
  }
  if (!piece->time) {
    classes->pairs += count;
    classes->duration += count * path_time(paths, piece, 0, plan.lag);
  }
  for (int k = 0; k < used; k++)
    add_key(counts, keys[k], 1);
}
VECTORISED(count_block,
           (const path_set *paths, const field_plan *plan, const run *piece,
            ptrdiff_t first, field_class *classes, const int *groups,
            key_counts *counts),
           (paths, plan, piece, first, classes, groups, counts))

/* Returns the number of groups. `leaders` takes each one's first cell, counted
 * on through the classes. */
static size_t number_groups(const field_plan *plan, const field_class *classes,
                            int *groups, int *leaders) {
  const int cells = lattice_size(&plan->grid.shape);
  const int columns = plan->grid.shape.cells[0];
  int count = 0;
  for (int i = 0; i < plan->classes * cells; i++) {
    const int *group = classes[i / cells].group, cell = i % cells;
    const int leader =
        i - cell % columns % group[0] - cell / columns % group[1] * columns;
    if (leader == i)
      leaders[groups[i] = count++] = i;
    groups[i] = groups[leader];
  }
  return (size_t)count;
}

void field_count(const path_set paths[AXES], const field_plan *plan,
                 field_class *classes) {
  const size_t cells = (size_t)lattice_size(&plan->grid.shape);
  for (int k = 0; k < plan->classes; k++)
    classes[k].observed = workspace(cells, sizeof(double));
  int *groups = workspace((size_t)plan->classes * cells, sizeof(int));
  int *leaders = workspace((size_t)plan->classes * cells, sizeof(int));
  key_counts counts =
      new_counts(number_groups(plan, classes, groups, leaders) * cells,
                 (size_t)paths->points, 12);
  for (int part = 0; part < machine_parts(paths->points); part++) {
    R_CheckUserInterrupt();
    for (field_cursor c = field_walk(paths, part, plan->lag); field_next(&c);)
      for (ptrdiff_t first = 0; first < c.piece->length; first += CELL_BLOCK) {
        make_room(&counts);
        count_block(paths, plan, c.piece, first, classes, groups, &counts);
      }
  }
  const slot *end = counts.slots + ((size_t)1 << counts.bits);
  for (const slot *s = counts.slots; s < end; s++)
    classes[(size_t)leaders[s->key / cells] / cells].table.entries +=
        s->count > 0;
  for (int k = 0; k < plan->classes; k++) {
    const size_t entries = (size_t)classes[k].table.entries;
    double *all = workspace(3 * entries, sizeof(double));
    classes[k].table = (move_table){0, all, all + entries, all + 2 * entries};
  }
  for (const slot *s = counts.slots; s < end; s++)
    if (s->count > 0) {
      const size_t leader = (size_t)leaders[s->key / cells];
      move_table *table = &classes[leader / cells].table;
      table->from[table->entries] = (double)(leader % cells);
      table->move[table->entries] = (double)(s->key % cells);
      table->count[table->entries++] = s->count;
    }
}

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

/* Cell numbers are made positive, so that shifting them is well defined. */
INLINE int64_t cell_of(const move_plan *plan, double scale, const run *piece,
                       ptrdiff_t i) {
  double place = piece->x[i] - plan->origin;
  if (plan->rounding > 0)
    place +=
        plan->rounding * (random_hash((uint64_t)(piece->before + i)) - 0.5);
  return (int64_t)floor(place * scale) + ((int64_t)1 << 60);
}

INLINE void count_move(const move_class *group, int64_t cells, bool wraps,
                       int64_t from, int64_t to) {
  cells >>= group->coarsen;
  from >>= group->coarsen;
  int64_t move = (to >> group->coarsen) - from;
  if (wraps)
    move = ((move + cells / 2) & (cells - 1)) - cells / 2;
  const int64_t row = move + group->reach, rows = 2 * group->reach + 1;
  if (row >= 0 && row < rows)
    group->counts[(from & (cells - 1)) * rows + row]++;
}

INLINE void count_part_body(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const count_job *job = context;
  const move_plan plan = *job->plan;
  move_class *classes = job->classes + index * plan.classes;
  const double scale = 1 / plan.width, rate = 1 / plan.shortest;
  const bool wraps = job->paths->period > 0;
  run piece;
  for (path_cursor c = path_walk(job->paths, index, plan.lag);
       path_next(&c, &piece);) {
    if (!piece.time) {
      const move_class only = classes[0];
      for (ptrdiff_t i = 0; i < piece.length; i++)
        count_move(&only, plan.cells, wraps, cell_of(&plan, scale, &piece, i),
                   cell_of(&plan, scale, &piece, i + plan.lag));
      classes->pairs += (double)piece.length;
      classes->duration +=
          (double)piece.length * path_time(job->paths, &piece, 0, plan.lag);
      continue;
    }
    for (ptrdiff_t i = 0; i < piece.length; i++) {
      const double duration = path_time(job->paths, &piece, i, plan.lag);
      const int64_t k = half_octave(duration * rate);
      if (k < 0 || k >= plan.classes)
        continue;
      count_move(classes + k, plan.cells, wraps,
                 cell_of(&plan, scale, &piece, i),
                 cell_of(&plan, scale, &piece, i + plan.lag));
      classes[k].pairs++;
      classes[k].duration += duration;
    }
  }
}
VECTORISED_TASK(count_part)

void moves_count(const path_set *paths, const move_plan *plan,
                 move_class *classes) {
  const int parts = path_parts(paths->points), count = plan->classes;
  move_class *all = workspace((size_t)(parts * count), sizeof(move_class));
  for (int i = 0; i < parts * count; i++) {
    all[i] = classes[i % count];
    all[i].counts = workspace(class_size(plan, all + i), sizeof(uint32_t));
  }
  machine_run(count_part, &(count_job){paths, plan, all}, parts, 1);
  memcpy(classes, all, (size_t)count * sizeof(move_class));
  for (int i = count; i < parts * count; i++) {
    move_class *total = classes + i % count;
    const size_t size = class_size(plan, total);
    for (size_t j = 0; j < size; j++)
      total->counts[j] += all[i].counts[j];
    total->pairs += all[i].pairs;
    total->duration += all[i].duration;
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
    for (ptrdiff_t i = (plan.stride - piece.before % plan.stride) % plan.stride;
         i < piece.length; i += plan.stride) {
      const double *x = piece.x + i + plan.lag;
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
  const size_t parts = (size_t)path_parts(paths->points);
  const size_t size = (size_t)plan->cells * TRIPLE_SUMS;
  double *all = workspace(parts * size, sizeof(double));
  machine_run(triple_part, &(triple_job){paths, plan, (quad *)all},
              (ptrdiff_t)parts, 1);
  for (size_t i = 0; i < parts * size; i++)
    sums[i % size] += all[i];
}

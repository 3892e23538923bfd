#include "windows_field.h"

#include <string.h>

/* A tile of starts is this many groups along the first axis. */
enum { TILE = 4 };

/* A Brownian bridge leaves a window with probability exp(-depth). Every start
 * has room for a `move` of so many standard deviations; a tile also for all
 * that were observed, and a sample only for those around their mean. */
typedef struct {
  double depth, move;
  bool all;
} window_rule;

static const window_rule tile_rule = {8, 2, true};
static const window_rule sample_rule = {4.5, 2.7, false};

/* A move of so many standard deviations is not wild. */
static const double longest_move = 6;

/* Along each axis: the lowest and the highest move from a group, and their sum.
 */
typedef struct {
  double ends[AXES][2], sum[AXES], count;
} move_range;

static move_range observed_moves(const field_table *table, int cell,
                                 const double centre[AXES],
                                 const double variance[AXES]) {
  const lattice_shape *shape = &table->chain.shape;
  move_range range = {.count = 0};
  double limit[AXES];
  for (int axis = 0; axis < AXES; axis++)
    limit[axis] =
        fmax(table->data->limit[axis], longest_move * sqrt(variance[axis]));
  for (ptrdiff_t k = table->counts.first[cell];
       k < table->counts.first[cell + 1]; k++) {
    int end[AXES];
    double move[AXES];
    counts_end(&table->counts, shape, k, end);
    for (int axis = 0; axis < AXES; axis++) {
      const double turn = shape->periodic[axis] * shape->cells[axis];
      move[axis] = end[axis] - centre[axis];
      move[axis] -= turn * ((2 * move[axis] > turn) - (2 * move[axis] < -turn));
    }
    if (fabs(move[0]) > limit[0] || fabs(move[1]) > limit[1])
      continue;
    range.count += table->counts.moves.count[k];
    for (int axis = 0; axis < AXES; axis++) {
      double *longest = range.ends[axis] + (move[axis] > 0);
      *longest = fabs(move[axis]) > fabs(*longest) ? move[axis] : *longest;
      range.sum[axis] += table->counts.moves.count[k] * move[axis];
    }
  }
  return range;
}

/* Widens the `ends` along each axis for the moves from a group. */
static void hold_start(const field_law *law, const field_table *table, int cell,
                       window_rule rule, double ends[AXES][2]) {
  const int columns = law->model.shape.cells[0];
  const double time =
      table->data->time * exp(law->process.field[LOG_SCALE][cell]);
  double centre[AXES] = {cell % columns, cell / columns}, variance[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const int group = table->data->group[axis];
    centre[axis] += (group - 1) / 2.0;
    variance[axis] = 2 * field_error(law, table, axis) + group * group / 12.0 +
                     2 * time * (law->weight[axis] + law->weight[2]);
  }
  const move_range range = observed_moves(table, cell, centre, variance);
  for (int axis = 0; axis < AXES; axis++)
    for (int side = 0; side < 2; side++) {
      const double way = 2 * side - 1;
      const double mean = way * range.sum[axis] / (range.count + 1);
      double move = fmax(mean, 0) + rule.move * sqrt(variance[axis]);
      if (rule.all)
        move = fmax(move, way * range.ends[axis][side]);
      const double reach =
          move / 2 + sqrt(move * move / 4 + rule.depth / 2 * variance[axis]);
      ends[axis][side] =
          way * fmax(way * ends[axis][side], way * centre[axis] + reach);
    }
}

/* Adds the window to the set, unless it has no start. */
static void add_window(const field_law *law, field_table *table,
                       law_window window, window_rule rule, window_set *set) {
  const lattice_shape *shape = &law->model.shape;
  double ends[AXES][2] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
  for (int lane = 0; lane < (rule.all ? LANES : 1); lane++) {
    const int cell = counts_start(&window, shape, lane);
    if (cell >= 0 && table->counts.starts[cell] > 0)
      hold_start(law, table, cell, rule, ends);
  }
  if (!(ends[0][0] < ends[0][1]))
    return;
  for (int axis = 0; axis < AXES; axis++) {
    const double far = 2.0 * shape->cells[axis];
    law_bound(&table->chain, &window, axis,
              (int)ceil(fmax(ends[axis][0], -far)),
              (int)floor(fmin(ends[axis][1], far)));
  }
  set->windows[set->count++] = window;
  const chain_box box = window.box;
  for (int row = 0; row < box.width[1]; row++)
    for (int i = 0; i < box.width[0]; i++)
      table->cells[lattice_cell(shape, box.first[0] + i, box.first[1] + row)] =
          1;
}

/* The occupied group nearest to the mean of the starts in a stretch, whose
 * groups are numbered from `first` to before `end`, stands for all of them.
 * Returns their number. */
static double representative(const field_table *table, const int first[AXES],
                             const int end[AXES], int nearest[AXES]) {
  const lattice_shape *shape = &table->chain.shape;
  const int *group = table->data->group, columns = end[0] - first[0];
  double moves = 0, sum[AXES] = {0}, least = INFINITY;
  for (int pass = 0; pass < 2; pass++)
    for (int k = 0; k < columns * (end[1] - first[1]); k++) {
      const int place[AXES] = {(first[0] + k % columns) * group[0],
                               (first[1] + k / columns) * group[1]};
      const double starts =
          table->counts.starts[lattice_cell(shape, place[0], place[1])];
      if (pass == 0) {
        moves += starts;
        for (int axis = 0; axis < AXES; axis++)
          sum[axis] += starts * place[axis];
        continue;
      }
      const double distance =
          hypot(place[0] * moves - sum[0], place[1] * moves - sum[1]);
      if (starts > 0 && distance < least) {
        least = distance;
        memcpy(nearest, place, sizeof place);
      }
    }
  return moves;
}

static void place_samples(const field_law *law, field_table *table) {
  int groups[AXES], count[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    groups[axis] =
        (law->model.shape.cells[axis] - 1) / table->data->group[axis] + 1;
    count[axis] = (int)fmin(ceil(law->model.samples[axis]), groups[axis]);
  }
  const size_t most = (size_t)(count[0] * count[1]);
  table->samples.windows = workspace(most, sizeof(law_window));
  table->sampled = workspace(most, sizeof(double));
  for (int k = 0; k < count[0] * count[1]; k++) {
    const int place[AXES] = {k % count[0], k / count[0]};
    int first[AXES], end[AXES];
    for (int axis = 0; axis < AXES; axis++) {
      first[axis] = place[axis] * groups[axis] / count[axis];
      end[axis] = (place[axis] + 1) * groups[axis] / count[axis];
    }
    law_window window = {.starts = LANES, .columns = TILE};
    const double moves = representative(table, first, end, window.cell);
    if (moves > 0) {
      table->sampled[table->samples.count] = moves;
      add_window(law, table, window, sample_rule, &table->samples);
    }
  }
}

void windows_place(const field_law *law, field_table *table) {
  const lattice_shape *shape = &law->model.shape;
  const int *group = table->data->group, cells = lattice_size(shape);
  const int tile[AXES] = {TILE * group[0], LANES / TILE * group[1]};
  const int most =
      (shape->cells[0] / tile[0] + 1) * (shape->cells[1] / tile[1] + 1);
  table->tiles.windows = workspace((size_t)most, sizeof(law_window));
  table->cells = workspace((size_t)cells, sizeof(int));
  for (int line = 0; line < shape->cells[1]; line += tile[1])
    for (int column = 0; column < shape->cells[0]; column += tile[0]) {
      const law_window window = {
          {column, line}, {group[0], group[1]}, LANES, .columns = TILE};
      add_window(law, table, window, tile_rule, &table->tiles);
    }
  place_samples(law, table);
  for (int cell = 0; cell < cells; cell++)
    if (table->cells[cell])
      table->cells[table->covered++] = cell;
}

void windows_measure(const field_law *law, law_window *window) {
  const lattice_shape *shape = &law->model.shape;
  const chain_box box = window->box;
  double lowest = INFINITY, start = -INFINITY, rotation = 0;
  window->rate = 1e-12;
  window->speed = window->fall = 0;
  for (int row = 0; row < box.width[1]; row++)
    for (int i = 0; i < box.width[0]; i++) {
      const int cell =
          lattice_cell(shape, box.first[0] + i, box.first[1] + row);
      const double energy = field_energy(&law->process, cell);
      if (!(law->rates.total[cell] <= window->rate))
        window->rate = law->rates.total[cell];
      if (law->rates.speed[cell] > window->speed)
        window->speed = law->rates.speed[cell];
      if (law->rates.rotation[cell] > rotation)
        rotation = law->rates.rotation[cell];
      lowest = energy < lowest ? energy : lowest;
    }
  for (int lane = 0; lane < LANES; lane++) {
    const int cell = counts_start(window, shape, lane);
    if (cell >= 0 && law->now->counts.starts[cell] > 0)
      start = fmax(start, field_energy(&law->process, cell));
  }
  law_use_symmetry(&law->now->chain, window, fmax(start - lowest, 0), rotation);
}

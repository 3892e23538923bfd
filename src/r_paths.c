/* From R's description of paths (see R/input-paths.R) to the passes over them.
 */
#include <string.h>

#include <R_ext/Utils.h>

#include "markov.h"
#include "moves.h"
#include "r_glue.h"
#include "r_routines.h"
#include "passages.h"

path_set read_paths(SEXP paths) {
  SEXP values = list_element(paths, "values");
  SEXP times = list_element(paths, "times");
  const double *table = list_reals(paths, "runs");
  const ptrdiff_t count = Rf_xlength(list_element(paths, "runs")) / 3;
  run *runs = workspace((size_t)count, sizeof(run));
  ptrdiff_t points = 0;
  for (ptrdiff_t i = 0; i < count; i++) {
    const R_xlen_t source = (R_xlen_t)table[3 * i] - 1;
    const R_xlen_t first = (R_xlen_t)table[3 * i + 1] - 1;
    runs[i] = (run){
        REAL_RO(VECTOR_ELT(values, source)) + first,
        Rf_isNull(times) ? NULL : REAL_RO(VECTOR_ELT(times, source)) + first,
        (ptrdiff_t)table[3 * i + 2], points};
    points += runs[i].length;
  }
  const double period = list_number(paths, "wrap");
  return (path_set){runs,   count,
                    points, list_number(paths, "step"),
                    period, period > 0 ? 1 / period : 0};
}

/* The first row and the length of each run of two or more values within
 * `limits` that share a label, and the first row outside the limits that is
 * not NA, or 0. */
SEXP r_find_runs(SEXP values, SEXP labels, SEXP limits) {
  const double *x = REAL_RO(values);
  const double lower = REAL_RO(limits)[0], upper = REAL_RO(limits)[1];
  const int *label = Rf_isNull(labels) ? NULL : INTEGER_RO(labels);
  const R_xlen_t length = XLENGTH(values);
  size_t room = 16, used = 0;
  double *runs = workspace(room, sizeof(double)), outside = 0;
  for (R_xlen_t first = 0; first < length;) {
    R_xlen_t end = first;
    if (!label)
      end += paths_within(x + first, length - first, lower, upper);
    while (end < length && x[end] >= lower && x[end] <= upper &&
           (!label || label[end] == label[first]))
      end++;
    if (end == first && !isnan(x[first]) && outside == 0)
      outside = (double)first + 1;
    if (end - first > 1) {
      if (used == room)
        runs = memcpy(workspace(room *= 2, sizeof(double)), runs,
                      used * sizeof(double));
      runs[used++] = (double)first + 1;
      runs[used++] = (double)(end - first);
    }
    first = end > first ? end : first + 1;
  }
  const char *names[] = {"runs", "outside", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  copy_reals(out, 0, runs, (R_xlen_t)used);
  *new_reals(out, 1, 1) = outside;
  UNPROTECT(1);
  return out;
}

static SEXP named_numbers(const char **names, const double *values) {
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int i = 0; i < LENGTH(out); i++)
    *new_reals(out, i, 1) = values[i];
  UNPROTECT(1);
  return out;
}

SEXP r_path_extent(SEXP paths) {
  const path_set set = read_paths(paths);
  const path_extent e = paths_extent(&set);
  const char *names[] = {
      "lowest",  "highest",  "longest_move",  "longest_wrapped", "shortest",
      "longest", "duration", "squared_steps", "log_steps",       "gaps",
      ""};
  return named_numbers(names, (double[]){e.lowest, e.highest, e.longest_move,
                                         e.longest_wrapped, e.shortest,
                                         e.longest, e.duration, e.squared_steps,
                                         e.log_steps, e.gaps});
}

SEXP r_path_outliers(SEXP paths, SEXP ordinary) {
  const path_set set = read_paths(paths);
  const path_outliers found =
      paths_outliers(&set, (ordinary_moves){list_number(ordinary, "centre"),
                                            list_number(ordinary, "limit"),
                                            list_number(ordinary, "step")});
  const char *names[] = {"lowest", "highest", "spikes", ""};
  return named_numbers(names,
                       (double[]){found.lowest, found.highest, found.spikes});
}

SEXP r_path_passages(SEXP paths, SEXP plan) {
  const path_set set = read_paths(paths);
  const passages found = passages_count(
      &set, (passage_plan){list_number(plan, "start"), list_number(plan, "end"),
                           list_number(plan, "period"),
                           (ptrdiff_t)list_number(plan, "lag")});
  const char *names[] = {"time", "count", ""};
  return named_numbers(names, (double[]){found.time, found.count});
}

SEXP r_path_nodes(SEXP paths, SEXP grid) {
  const path_set set = read_paths(paths);
  const cell_table table = read_cells(grid);
  paths_deposit(&set, &table);
  return node_weights(&table);
}

/* About `most` evenly spread pairs, `lag` steps apart. */
SEXP r_path_pairs(SEXP paths, SEXP lag_steps, SEXP most) {
  const path_set set = read_paths(paths);
  const ptrdiff_t lag = (ptrdiff_t)Rf_asReal(lag_steps);
  double pairs = 0;
  for (ptrdiff_t r = 0; r < set.count; r++)
    pairs += fmax(0, (double)(set.runs[r].length - lag));
  const R_xlen_t count = (R_xlen_t)fmin(pairs, Rf_asReal(most));
  const char *names[] = {"from", "move", "duration", "point", "pairs", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *from = new_reals(out, 0, count), *move = new_reals(out, 1, count);
  double *duration = new_reals(out, 2, count);
  double *point = new_reals(out, 3, count);
  *new_reals(out, 4, 1) = pairs;
  const run *piece = set.runs;
  ptrdiff_t passed = 0;
  for (R_xlen_t k = 0; k < count; k++) {
    const ptrdiff_t wanted = (ptrdiff_t)((double)k * (pairs / (double)count));
    for (; wanted - passed >= piece->length - lag; piece++)
      passed += piece->length > lag ? piece->length - lag : 0;
    const ptrdiff_t i = wanted - passed;
    from[k] = piece->x[i];
    move[k] = path_move(&set, piece->x[i], piece->x[i + lag]);
    duration[k] = path_time(&set, piece, i, lag);
    point[k] = (double)(piece->before + i) + 1;
  }
  UNPROTECT(1);
  return out;
}

/* The occupied entries of one class: starting cell, move in cells, count. */
static SEXP sparse_moves(const move_class *group, int64_t cells) {
  const int64_t rows = 2 * group->reach + 1;
  R_xlen_t used = group->long_moves;
  for (int64_t i = 0; i < rows * cells; i++)
    used += group->counts[i] > 0;
  const char *names[] = {"from", "move", "count", "pairs", "duration", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *from = new_reals(out, 0, used), *move = new_reals(out, 1, used);
  double *count = new_reals(out, 2, used);
  for (int64_t cell = 0; cell < cells; cell++)
    for (int64_t row = 0; row < rows; row++)
      if (group->counts[cell * rows + row] > 0) {
        *from++ = (double)cell;
        *move++ = (double)(row - group->reach);
        *count++ = group->counts[cell * rows + row];
      }
  for (ptrdiff_t k = 0; k < group->long_moves; k++) {
    *from++ = (double)group->listed[2 * k];
    *move++ = (double)group->listed[2 * k + 1];
    *count++ = 1;
  }
  *new_reals(out, 3, 1) = group->pairs;
  *new_reals(out, 4, 1) = group->duration;
  UNPROTECT(1);
  return out;
}

SEXP r_path_moves(SEXP paths, SEXP settings) {
  const path_set set = read_paths(paths);
  const move_plan plan = {(ptrdiff_t)list_number(settings, "lag"),
                          (int64_t)list_number(settings, "cells"),
                          list_number(settings, "origin"),
                          list_number(settings, "width"),
                          list_number(settings, "rounding"),
                          list_number(settings, "shortest"),
                          Rf_length(list_element(settings, "reach")),
                          list_number(settings, "follow") != 0};
  move_class *classes = workspace((size_t)plan.classes, sizeof(move_class));
  for (int k = 0; k < plan.classes; k++) {
    classes[k].coarsen = (int)list_reals(settings, "coarsen")[k];
    classes[k].reach = (int64_t)list_reals(settings, "reach")[k];
  }
  moves_count(&set, &plan, classes);
  SEXP out = PROTECT(Rf_allocVector(VECSXP, plan.classes));
  for (int k = 0; k < plan.classes; k++)
    SET_VECTOR_ELT(out, k,
                   sparse_moves(classes + k, plan.cells >> classes[k].coarsen));
  UNPROTECT(1);
  return out;
}

SEXP r_collect_moves(SEXP from, SEXP move, SEXP count) {
  const SEXP given[] = {from, move, count};
  const size_t size = (size_t)XLENGTH(from);
  double *copy = workspace(3 * size, sizeof(double));
  for (size_t k = 0; k < 3; k++)
    memcpy(copy + k * size, REAL_RO(given[k]), size * sizeof(double));
  move_table table = {XLENGTH(from), copy, copy + size, copy + 2 * size};
  moves_collect(&table);
  const char *names[] = {"from", "move", "count", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int k = 0; k < 3; k++)
    copy_reals(out, k, copy + (size_t)k * size, table.entries);
  UNPROTECT(1);
  return out;
}

SEXP r_path_triples(SEXP paths, SEXP settings) {
  const path_set set = read_paths(paths);
  const triple_plan plan = {(ptrdiff_t)list_number(settings, "lag"),
                            (ptrdiff_t)list_number(settings, "stride"),
                            (ptrdiff_t)list_number(settings, "thinning"),
                            (int64_t)list_number(settings, "cells"),
                            list_number(settings, "origin"),
                            list_number(settings, "width"),
                            list_number(settings, "centre"),
                            list_number(settings, "limit")};
  SEXP out = PROTECT(zero_matrix(TRIPLE_SUMS, (int)plan.cells));
  moves_triples(&set, &plan, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_markov_correlation(SEXP sums, SEXP least) {
  const markov_test test =
      markov_correlation(REAL_RO(sums), Rf_ncols(sums), Rf_asReal(least));
  const char *names[] = {"correlation", "error", "variance", "retained", ""};
  return named_numbers(names, (double[]){test.correlation, test.error,
                                         test.variance, test.retained});
}

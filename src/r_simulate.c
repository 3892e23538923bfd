#include "r_glue.h"
#include "r_routines.h"
#include "simulate_field.h"

#include <R_ext/Memory.h>
#include <R_ext/Utils.h>

#define STEPS_BETWEEN_INTERRUPTS (1 << 20)

static double path_clock(const simulate_path *path) {
  return (double)path->written * path->interval - path->remaining;
}

static simulate_path read_clock(SEXP settings) {
  return (simulate_path){.interval = list_number(settings, "dt"),
                         .most_inner = list_number(settings, "most_inner"),
                         .points = (size_t)list_number(settings, "points")};
}

static const char *result_names[] = {"x", "status", "position", "time", ""};

/* Calls tabulate(x, wanted, time) and copies its answer to R_alloc memory. */
static diffusion_table request_table(SEXP tabulate, const simulate_path *path,
                                     double inner) {
  SEXP x = PROTECT(Rf_ScalarReal(path->x));
  SEXP wanted = PROTECT(Rf_ScalarReal(path->wanted));
  SEXP time = PROTECT(Rf_ScalarReal(path_clock(path)));
  SEXP call = PROTECT(Rf_lang4(tabulate, x, wanted, time));
  SEXP values = PROTECT(Rf_eval(call, R_BaseEnv));
  diffusion_table table = {.cells = Rf_length(list_element(values, "x")) - 1,
                           .buckets = (int)list_number(values, "buckets"),
                           .below = (table_end)list_number(values, "below"),
                           .above = (table_end)list_number(values, "above")};
  table.cell = (table_cell *)R_alloc((size_t)table.cells, sizeof(table_cell));
  table.first = (int *)R_alloc((size_t)table.buckets + 3, sizeof(int));
  table_fill(&table, list_reals(values, "x"), list_reals(values, "drift"),
             list_reals(values, "sigma"),
             inner > 0 ? path->interval / inner : path->interval);
  if (inner == 0)
    table_shorten_steps(&table);
  UNPROTECT(5);
  return table;
}

/* `settings` holds start (one for each path), points (in each path), dt, inner
 * (0 for automatic), most_inner and most_steps. Returns the paths end to end as
 * `x`, a simulate_status, and the position and time at which it arose. */
SEXP r_simulate(SEXP settings, SEXP tabulate) {
  const double *const start = list_reals(settings, "start");
  const R_xlen_t paths = Rf_xlength(list_element(settings, "start"));
  const R_xlen_t points = (R_xlen_t)list_number(settings, "points");
  const double inner = list_number(settings, "inner");
  const double intervals = (double)paths * (double)(points - 1);
  const double most_steps = list_number(settings, "most_steps");
  simulate_path path = read_clock(settings);
  path.x = path.wanted = start[0];

  SEXP result = PROTECT(Rf_mkNamed(VECSXP, result_names));
  const void *const before_table = vmaxget();
  diffusion_table table = request_table(tabulate, &path, inner);
  const double least_inner = path.interval / table_longest_step(&table);
  simulate_status status = SIMULATE_TOO_STIFF;
  if (least_inner <= path.most_inner && least_inner * intervals <= most_steps) {
    status = SIMULATE_DONE;
    new_reals(result, 0, paths * points);
  }

  const uint64_t seed = random_seed_from_r();
  int budget = STEPS_BETWEEN_INTERRUPTS;
  for (R_xlen_t i = 0; i < paths && status == SIMULATE_DONE; i++) {
    simulate_begin(&path, start[i], random_start(seed, (uint64_t)i),
                   REAL(VECTOR_ELT(result, 0)) + i * points);
    do {
      status = simulate_advance(&path, &table, &budget);
      if (status == SIMULATE_OUTSIDE) {
        vmaxset(before_table);
        table = request_table(tabulate, &path, inner);
      } else if (status == SIMULATE_PAUSED) {
        R_CheckUserInterrupt();
        budget = STEPS_BETWEEN_INTERRUPTS;
      }
    } while (status == SIMULATE_OUTSIDE || status == SIMULATE_PAUSED);
  }
  *new_reals(result, 1, 1) = status;
  *new_reals(result, 2, 1) = path.x;
  *new_reals(result, 3, 1) = path_clock(&path);
  UNPROTECT(1);
  return result;
}

/* Calls tabulate(position, time), and keeps its answer in the result's place
 * for the time. */
static simulate_grid request_grid(SEXP tabulate, const field_path *path,
                                  SEXP result) {
  double *position = new_reals(result, 2, AXES);
  for (int axis = 0; axis < AXES; axis++)
    position[axis] = path->x[axis];
  SEXP time = PROTECT(Rf_ScalarReal(path_clock(&path->clock)));
  SEXP call = PROTECT(Rf_lang3(tabulate, VECTOR_ELT(result, 2), time));
  SEXP grid = SET_VECTOR_ELT(result, 3, Rf_eval(call, R_BaseEnv));
  UNPROTECT(2);
  return (simulate_grid){
      read_shape(grid),           list_reals(grid, "origin"),
      list_reals(grid, "width"),  list_reals(grid, "root"),
      list_reals(grid, "step"),   (const quad *)list_reals(grid, "values"),
      list_reals(grid, "limits"), list_number(grid, "walls") != 0};
}

/* As r_simulate(), with a column for each axis in `start` and in `x`. */
SEXP r_simulate_field(SEXP settings, SEXP tabulate) {
  const double *const start = list_reals(settings, "start");
  const size_t paths = (size_t)Rf_nrows(list_element(settings, "start"));
  field_path path = {read_clock(settings), {start[0], start[paths]}, 0};
  path.column = paths * path.clock.points;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, result_names));
  simulate_grid grid = request_grid(tabulate, &path, result);
  double *out = new_matrix(result, 0, (int)path.column, AXES);
  const uint64_t seed = random_seed_from_r();
  simulate_status status = SIMULATE_DONE;
  int budget = STEPS_BETWEEN_INTERRUPTS;
  for (size_t i = 0; i < paths && status == SIMULATE_DONE; i++) {
    simulate_begin(&path.clock, path.x[0] = start[i], random_start(seed, i),
                   out + i * path.clock.points);
    path.clock.out[path.column] = path.x[1] = start[paths + i];
    do {
      status = simulate_field(&path, &grid, &budget);
      if (status == SIMULATE_OUTSIDE)
        grid = request_grid(tabulate, &path, result);
      if (status == SIMULATE_PAUSED) {
        R_CheckUserInterrupt();
        budget = STEPS_BETWEEN_INTERRUPTS;
      }
    } while (status == SIMULATE_OUTSIDE || status == SIMULATE_PAUSED);
  }
  *new_reals(result, 1, 1) = status;
  double *position = new_reals(result, 2, AXES);
  for (int axis = 0; axis < AXES; axis++)
    position[axis] = path.x[axis];
  *new_reals(result, 3, 1) = path_clock(&path.clock);
  UNPROTECT(1);
  return result;
}

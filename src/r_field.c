/* From R's lattices of two axes to the passes, the likelihood and the
 * generator.
 */
#include <string.h>

#include "banded.h"
#include "likelihood_field.h"
#include "moves_field.h"
#include "r_field.h"
#include "r_glue.h"
#include "r_routines.h"

static void read_integers(SEXP list, const char *name, int count, int *out) {
  for (int k = 0; k < count; k++)
    out[k] = (int)list_reals(list, name)[k];
}

lattice_shape read_shape(SEXP lattice) {
  const int *periodic = LOGICAL_RO(list_element(lattice, "periodic"));
  lattice_shape shape = {AXES, .slant = (int)list_number(lattice, "slant"),
                         .periodic = {periodic[0], periodic[1]}};
  read_integers(lattice, "cells", AXES, shape.cells);
  return shape;
}

static field_grid read_grid(SEXP lattice) {
  const double *origin = list_reals(lattice, "origin");
  const double *width = list_reals(lattice, "width");
  return (field_grid){
      read_shape(lattice), {origin[0], origin[1]}, {width[0], width[1]}};
}

static void read_axes(SEXP axes, path_set paths[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    paths[axis] = read_paths(VECTOR_ELT(axes, axis));
}

SEXP r_field_steps(SEXP axes, SEXP lattice, SEXP limit) {
  path_set paths[AXES];
  read_axes(axes, paths);
  const field_grid grid = read_grid(lattice);
  SEXP out = PROTECT(zero_matrix(STEP_SUMS, lattice_size(&grid.shape)));
  field_steps(paths, &grid, REAL_RO(limit), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_field_triples(SEXP axes, SEXP lattice, SEXP settings) {
  path_set paths[AXES];
  triple_plan plan[AXES];
  read_axes(axes, paths);
  for (int axis = 0; axis < AXES; axis++)
    plan[axis] = (triple_plan){(ptrdiff_t)list_number(settings, "lag"),
                               (ptrdiff_t)list_number(settings, "stride"),
                               (ptrdiff_t)list_number(settings, "thinning"),
                               .centre = list_reals(settings, "centre")[axis],
                               .limit = list_reals(settings, "limit")[axis]};
  const field_grid grid = read_grid(lattice);
  const char *names[] = {"sums", "fourth", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *sums =
      new_matrix(out, 0, FIELD_TRIPLE_SUMS, lattice_size(&grid.shape));
  field_triples(paths, &grid, plan, sums, new_reals(out, 1, AXES));
  UNPROTECT(1);
  return out;
}

/* `group` has a column for each class. */
SEXP r_field_moves(SEXP axes, SEXP lattice, SEXP settings) {
  path_set paths[AXES];
  read_axes(axes, paths);
  const double *rounding = list_reals(settings, "rounding");
  const field_plan plan = {read_grid(lattice),
                           (ptrdiff_t)list_number(settings, "lag"),
                           {rounding[0], rounding[1]},
                           list_number(settings, "shortest"),
                           Rf_length(list_element(settings, "group")) / AXES};
  field_class *classes = workspace((size_t)plan.classes, sizeof(field_class));
  for (int k = 0; k < AXES * plan.classes; k++)
    classes[k / AXES].group[k % AXES] = (int)list_reals(settings, "group")[k];
  field_count(paths, &plan, classes);
  SEXP out = PROTECT(Rf_allocVector(VECSXP, plan.classes));
  const char *names[] = {"from",  "move",     "count", "observed",
                         "pairs", "duration", ""};
  for (int k = 0; k < plan.classes; k++) {
    SEXP one = SET_VECTOR_ELT(out, k, Rf_mkNamed(VECSXP, names));
    move_table *table = &classes[k].table;
    moves_collect(table);
    copy_reals(one, 0, table->from, table->entries);
    copy_reals(one, 1, table->move, table->entries);
    copy_reals(one, 2, table->count, table->entries);
    copy_reals(one, 3, classes[k].observed, lattice_size(&plan.grid.shape));
    copy_reals(one, 4, &classes[k].pairs, 1);
    copy_reals(one, 5, &classes[k].duration, 1);
  }
  UNPROTECT(1);
  return out;
}

static tensor_basis read_tensor(SEXP basis) {
  SEXP functions = list_element(basis, "functions");
  tensor_basis out = {.factor = list_reals(basis, "factor")};
  for (int axis = 0; axis < AXES; axis++) {
    SEXP designs = VECTOR_ELT(list_element(basis, "designs"), axis);
    out.functions[axis] = Rf_nrows(VECTOR_ELT(designs, 0));
    out.function[axis] = REAL_RO(functions) + axis * Rf_nrows(functions);
    for (int order = 0; order < 2; order++)
      out.design[axis][order] = REAL_RO(VECTOR_ELT(designs, order));
    if (out.functions[axis] > MOST_FUNCTIONS)
      Rf_error("internal fault: too many functions on an axis");
  }
  return out;
}

likelihood read_field(SEXP settings, const double *start) {
  SEXP all = list_element(settings, "lattices");
  field_moves *tables = workspace((size_t)LENGTH(all), sizeof(field_moves));
  for (int k = 0; k < LENGTH(all); k++) {
    SEXP one = VECTOR_ELT(all, k);
    tables[k] = (field_moves){read_moves(one),
                              list_reals(one, "observed"),
                              list_reals(one, "energy"),
                              .time = list_number(one, "time"),
                              .weight = list_number(one, "weight"),
                              .fastest = list_number(one, "fastest"),
                              .blur = list_reals(one, "blur"),
                              .limit = list_reals(one, "limit")};
    read_integers(one, "group", AXES, tables[k].group);
  }
  SEXP lattice = list_element(settings, "grid");
  field_model model = {read_shape(lattice),
                       read_tensor(list_element(settings, "basis")),
                       .turn = list_reals(lattice, "turn"),
                       .diffusion = list_reals(lattice, "diffusion"),
                       .noise = list_reals(settings, "noise"),
                       .noisy = list_number(settings, "noisy") != 0,
                       .wild = list_number(settings, "wild"),
                       .depth = list_number(settings, "depth"),
                       .largest = list_number(settings, "largest"),
                       .windows = list_number(settings, "windows"),
                       .samples = list_reals(settings, "samples"),
                       .count = LENGTH(all),
                       .tables = tables};
  read_integers(settings, "series", 3, model.series);
  const field_control control = {
      (int)list_number(settings, "blocks"), list_number(settings, "functions"),
      list_number(settings, "divergence"), list_reals(settings, "information")};
  return field_likelihood(&model, control, start);
}

/* The result of field_margins(), a column an entry; or NULL. */
SEXP r_field_margins(SEXP settings, SEXP x) {
  const likelihood model = read_field(settings, REAL_RO(x));
  SEXP out =
      PROTECT(zero_matrix(2 * AXES, (int)list_number(settings, "entries")));
  const bool done = field_margins(&model, REAL_RO(x), REAL(out));
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

/* A column for each jump: the cell in which it ends, from 1 and its own at a
 * wall, and the first three arrays of field_rates. Also the slopes of
 * field_weights(). `fields` has a column for each field. */
SEXP r_field_rates(SEXP lattice, SEXP fields, SEXP work) {
  field_process process = {read_shape(lattice),
                           .turn = list_reals(lattice, "turn"),
                           .work = Rf_isNull(work) ? NULL : REAL_RO(work)};
  const int cells = lattice_size(&process.shape), jumps = 2 * MOST_WAYS;
  for (int field = 0; field < FIELDS; field++)
    process.field[field] = REAL(fields) + field * cells;
  const char *names[] = {"end",       "rate",          "by_weight",
                         "by_energy", "weight_slopes", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *end = new_matrix(out, 0, cells, jumps);
  field_rates rates = field_allocate(&process.shape);
  rates.rate = new_matrix(out, 1, cells, jumps);
  rates.by_weight = new_matrix(out, 2, cells, jumps);
  rates.by_energy = new_matrix(out, 3, cells, jumps);
  field_weights(&process.shape, list_reals(lattice, "diffusion"),
                process.weight, (double(*)[3])new_matrix(out, 4, 3, MOST_WAYS));
  for (int cell = 0; cell < cells; cell++) {
    field_fill(&process, cell, &rates);
    for (int jump = 0; jump < jumps; jump++) {
      const int other = lattice_neighbour(&process.shape, cell, jump);
      end[jump * cells + cell] = (other < 0 ? cell : other) + 1;
    }
  }
  UNPROTECT(1);
  return out;
}

/* NULL if the system is singular. */
SEXP r_field_solve(SEXP lattice, SEXP matrix, SEXP values) {
  const banded_system system = {
      read_shape(lattice), list_reals(matrix, "diagonal"),
      list_reals(matrix, "rates"), list_number(matrix, "transposed") != 0};
  SEXP out = PROTECT(Rf_duplicate(values));
  const bool done = banded_solve(&system, Rf_ncols(out), REAL(out));
  UNPROTECT(1);
  return done ? out : R_NilValue;
}

/* What every r_*.c file needs to read and build R lists. */
#ifndef SERIESBAYES_R_GLUE_H
#define SERIESBAYES_R_GLUE_H

#include <Rinternals.h>

#include "cells.h"
#include "counts.h"
#include "generator.h"
#include "paths.h"
#include "posterior.h"

/* The element called `name`, or R_NilValue. */
SEXP list_element(SEXP list, const char *name);
/* Many of these become sizes, so a NaN is an error. */
double list_number(SEXP list, const char *name);
/* The doubles of an element, or NULL if the list has no such element. */
const double *list_reals(SEXP list, const char *name);

/* Put a zeroed vector or matrix at list[slot] and return its doubles. */
double *new_reals(SEXP list, int slot, R_xlen_t length);
double *new_matrix(SEXP list, int slot, int rows, int columns);
SEXP zero_matrix(int rows, int columns);

/* Puts a copy of so many doubles at list[slot]. */
void copy_reals(SEXP list, int slot, const double *from, R_xlen_t length);

/* A fixed seed, or for NULL one taken from R's generator. */
uint64_t read_seed(SEXP seed);

/* An empty table from list(cells, origin, width), and a filled table's weights
 * as a matrix with a row for each node. */
cell_table read_cells(SEXP grid);
SEXP node_weights(const cell_table *table);

/* Each is read from the list that the named file builds. */
series_model read_model(SEXP model);      /* R/engine-model.R */
const scale_range *read_scales(SEXP set); /* R/engine-evidence.R */
generator read_generator(SEXP lattice);   /* R/generator-law.R */
counted_moves read_moves(SEXP table);     /* R/likelihood-lattice.R */
path_set read_paths(SEXP paths);          /* R/input-paths.R */
lattice_shape read_shape(SEXP lattice);   /* R/domain-field.R */

#endif

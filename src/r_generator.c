#include "r_glue.h"
#include "r_routines.h"
#include "scores.h"

generator read_generator(SEXP lattice) {
  return (generator){(int)list_number(lattice, "cells"),
                     list_number(lattice, "periodic") != 0,
                     list_number(lattice, "width"),
                     list_number(lattice, "mean_peclet"),
                     list_number(lattice, "time"),
                     list_reals(lattice, "drift"),
                     list_reals(lattice, "log_variance"),
                     list_reals(lattice, "known_peclet")};
}

SEXP r_score_pairs(SEXP lattice, SEXP from, SEXP move) {
  const scored_pairs pairs = {read_generator(lattice),
                              list_number(lattice, "wraps") != 0,
                              list_number(lattice, "blur"),
                              list_number(lattice, "largest"),
                              (int)list_number(lattice, "centre"),
                              list_reals(lattice, "origins"),
                              list_reals(lattice, "observable"),
                              XLENGTH(from),
                              REAL_RO(from),
                              REAL_RO(move)};
  SEXP out = PROTECT(Rf_allocVector(REALSXP, pairs.count));
  scores_fill(&pairs, REAL(out));
  UNPROTECT(1);
  return out;
}

/* `draws` is as in R/generator.R. Returns a matrix for a result of that size.
 */
static SEXP read_sample(SEXP draws, generator_sample *sample) {
  SEXP log_variance = list_element(draws, "log_variance");
  *sample =
      (generator_sample){Rf_nrows(log_variance), Rf_ncols(log_variance),
                         list_number(draws, "spacing"), REAL_RO(log_variance)};
  return zero_matrix(sample->rows, sample->columns);
}

SEXP r_free_energy(SEXP draws, SEXP visited) {
  generator_sample sample;
  SEXP out = PROTECT(read_sample(draws, &sample));
  const visited_rows rows = {(int)list_number(visited, "first") - 1,
                             (int)list_number(visited, "last") - 1,
                             list_number(visited, "periodic") != 0};
  generator_free_energy(&sample, list_reals(draws, "drift"), rows, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_potential(SEXP drift, SEXP spacing) {
  const generator_sample sample = {Rf_nrows(drift), Rf_ncols(drift),
                                   Rf_asReal(spacing), NULL};
  SEXP out = zero_matrix(sample.rows, sample.columns);
  for (ptrdiff_t k = 0; k < sample.columns; k++)
    generator_potential(&sample, REAL_RO(drift) + k * sample.rows,
                        REAL(out) + k * sample.rows);
  return out;
}

SEXP r_log_density(SEXP draws, SEXP flux) {
  generator_sample sample;
  SEXP out = PROTECT(read_sample(draws, &sample));
  generator_density(&sample, list_reals(draws, "free_energy"),
                    Rf_asLogical(flux), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_passage_times(SEXP draws, SEXP both_ends) {
  generator_sample sample;
  SEXP out = PROTECT(read_sample(draws, &sample));
  generator_passage(&sample, list_reals(draws, "free_energy"),
                    Rf_asLogical(both_ends), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP r_committor(SEXP draws) {
  generator_sample sample;
  SEXP out = PROTECT(read_sample(draws, &sample));
  generator_committor(&sample, list_reals(draws, "free_energy"), REAL(out));
  UNPROTECT(1);
  return out;
}

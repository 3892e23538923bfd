/* The routines that R calls. */
#ifndef SERIESBAYES_R_ROUTINES_H
#define SERIESBAYES_R_ROUTINES_H

#include <Rinternals.h>

/* r_ball.c */
SEXP r_ball_quantile(SEXP mixture, SEXP level);
SEXP r_ball_slopes(SEXP form, SEXP x, SEXP probes);

/* r_band.c */
SEXP r_band_multiplier(SEXP draws, SEXP combinations, SEXP level);
SEXP r_band_independent(SEXP mixture, SEXP count, SEXP level);
SEXP r_band_quantile(SEXP mixture, SEXP z);
SEXP r_normals(SEXP count, SEXP seed);

/* r_cells.c */
SEXP r_cell_nodes(void);
SEXP r_point_nodes(SEXP positions, SEXP weights, SEXP grid);
SEXP r_tally(SEXP indices, SEXP weights, SEXP size);

/* r_dense.c */
SEXP r_product(SEXP left, SEXP right, SEXP transposed);
SEXP r_cholesky(SEXP matrix);
SEXP r_eigen(SEXP matrix, SEXP of);

/* r_evidence.c */
SEXP r_evidence(SEXP problem, SEXP smoothness, SEXP log_scale);
SEXP r_search_scale(SEXP problem, SEXP smoothness, SEXP range);

/* r_fourier.c */
SEXP r_fourier_gram(SEXP cosine, SEXP sine, SEXP terms);
SEXP r_fourier_values(SEXP coefficients, SEXP polynomial, SEXP u);
SEXP r_fourier_design(SEXP terms, SEXP u);

/* r_paths.c */
SEXP r_find_runs(SEXP values, SEXP labels, SEXP limits);
SEXP r_path_extent(SEXP paths);
SEXP r_path_nodes(SEXP paths, SEXP grid);
SEXP r_path_pairs(SEXP paths, SEXP lag_steps, SEXP most);
SEXP r_path_moves(SEXP paths, SEXP settings);
SEXP r_path_triples(SEXP paths, SEXP settings);

/* r_posterior.c */
SEXP r_posterior_moments(SEXP likelihood, SEXP components);
SEXP r_posterior_draws(SEXP likelihood, SEXP components, SEXP request);

/* r_read.c */
SEXP r_find_lines(SEXP file, SEXP range, SEXP leads, SEXP anywhere);
SEXP r_copy_ranges(SEXP file, SEXP from, SEXP to, SEXP target);

/* r_simulate.c */
SEXP r_simulate(SEXP settings, SEXP tabulate);

/* r_stationary.c */
SEXP r_cumulate(SEXP values, SEXP spacing, SEXP logarithms);
SEXP r_stationary(SEXP sample, SEXP spacing, SEXP walls);

/* r_transition.c */
SEXP r_transition_score(SEXP lattice, SEXP chain, SEXP keep_law);
SEXP r_transition_information(SEXP lattice, SEXP chain, SEXP changes);
SEXP r_transition_origins(SEXP starts, SEXP blur);

#endif

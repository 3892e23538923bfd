/* The routines that R calls. */
#ifndef SERIESBAYES_R_ROUTINES_H
#define SERIESBAYES_R_ROUTINES_H

#include <R_ext/Rdynload.h>
#include <Rinternals.h>

/* Called once, when the library is loaded. */
void column_init(DllInfo *dll);

/* r_ball.c */
SEXP r_ball_quantile(SEXP mixture, SEXP level);
SEXP r_ball_slopes(SEXP form, SEXP x, SEXP probes);

/* r_band.c */
SEXP r_band_multiplier(SEXP draws, SEXP combinations, SEXP level);
SEXP r_band_independent(SEXP mixture, SEXP count, SEXP level);
SEXP r_band_limits(SEXP mixture, SEXP z, SEXP near);
SEXP r_order_statistics(SEXP draws, SEXP ranks);
SEXP r_band_excess(SEXP draws, SEXP limits);
SEXP r_normals(SEXP count, SEXP seed);

/* r_bins.c */
SEXP r_bin_means(SEXP points, SEXP grid, SEXP bin);

/* r_cells.c */
SEXP r_cell_nodes(void);
SEXP r_point_nodes(SEXP positions, SEXP weights, SEXP grid);
SEXP r_tally(SEXP indices, SEXP weights, SEXP size);
SEXP r_column(SEXP source);

/* r_dense.c */
SEXP r_product(SEXP left, SEXP right, SEXP transposed);
SEXP r_times_design(SEXP design, SEXP rows, SEXP parts);
SEXP r_cholesky(SEXP matrix);
SEXP r_eigen(SEXP matrix, SEXP of);

/* r_evidence.c */
SEXP r_marginalise(SEXP likelihood, SEXP residual, SEXP observations);
SEXP r_evidence(SEXP problem, SEXP smoothness, SEXP log_scale);
SEXP r_search_scale(SEXP problem, SEXP set);

/* r_features.c */
SEXP r_feature_values(SEXP matrix, SEXP where, SEXP order, SEXP coefficients);
SEXP r_feature_products(SEXP choice, SEXP matrix, SEXP sizes, SEXP resolution);
SEXP r_pursue_features(SEXP choices, SEXP start, SEXP plan);
SEXP r_sample_features(SEXP choices, SEXP start, SEXP plan);

/* r_field.c */
SEXP r_field_steps(SEXP axes, SEXP lattice, SEXP limit);
SEXP r_field_triples(SEXP axes, SEXP lattice, SEXP settings);
SEXP r_field_moves(SEXP axes, SEXP lattice, SEXP settings);
SEXP r_field_margins(SEXP settings, SEXP x);
SEXP r_field_rates(SEXP lattice, SEXP fields, SEXP work);
SEXP r_field_solve(SEXP lattice, SEXP matrix, SEXP values);

/* r_fourier.c */
SEXP r_fourier_gram(SEXP cosine, SEXP sine, SEXP terms);
SEXP r_fourier_sums(SEXP by_cell, SEXP grid, SEXP top);
SEXP r_fourier_values(SEXP coefficients, SEXP polynomial, SEXP u);
SEXP r_fourier_design(SEXP terms, SEXP u);

/* r_generator.c */
SEXP r_score_pairs(SEXP lattice, SEXP from, SEXP move);
SEXP r_free_energy(SEXP draws, SEXP visited);
SEXP r_potential(SEXP drift, SEXP spacing);
SEXP r_log_density(SEXP draws, SEXP flux);
SEXP r_passage_times(SEXP draws, SEXP both_ends);
SEXP r_committor(SEXP draws);

/* r_laplace.c */
SEXP r_likelihood(SEXP settings, SEXP start, SEXP x);
SEXP r_laplace(SEXP settings, SEXP priors, SEXP start, SEXP tolerances);

/* r_machine.c */
SEXP r_threads(void);
SEXP r_blas_threads(SEXP threads);

/* r_paths.c */
SEXP r_find_runs(SEXP values, SEXP labels, SEXP limits);
SEXP r_path_extent(SEXP paths);
SEXP r_path_outliers(SEXP paths, SEXP ordinary);
SEXP r_path_passages(SEXP paths, SEXP plan);
SEXP r_path_nodes(SEXP paths, SEXP grid);
SEXP r_path_pairs(SEXP paths, SEXP lag_steps, SEXP most);
SEXP r_path_moves(SEXP paths, SEXP settings);
SEXP r_collect_moves(SEXP from, SEXP move, SEXP count);
SEXP r_path_triples(SEXP paths, SEXP settings);
SEXP r_markov_correlation(SEXP sums, SEXP least);

/* r_posterior.c */
SEXP r_posterior_moments(SEXP likelihood, SEXP components);
SEXP r_posterior_draws(SEXP likelihood, SEXP components, SEXP request);
SEXP r_curve_marginals(SEXP likelihood, SEXP components, SEXP curve);
SEXP r_prior_deviations(SEXP likelihood, SEXP components);
SEXP r_exact_mean(SEXP likelihood, SEXP components, SEXP product);
SEXP r_truncated_posterior(SEXP likelihood, SEXP components, SEXP log_prior);

/* r_quadrature.c */
SEXP r_gauss_rule(SEXP x, SEXP mass, SEXP size);

/* r_read.c */
SEXP r_find_lines(SEXP file, SEXP words, SEXP most);
SEXP r_copy_ranges(SEXP file, SEXP from, SEXP to, SEXP copy);

/* r_simulate.c */
SEXP r_simulate(SEXP settings, SEXP tabulate);
SEXP r_simulate_field(SEXP settings, SEXP tabulate);

/* r_tracks.c */
SEXP r_track_steps(SEXP time, SEXP track, SEXP tracks);
SEXP r_sort_by_track(SEXP values, SEXP track, SEXP sizes, SEXP gaps, SEXP step);

#endif

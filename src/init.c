#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "machine.h"
#include "r_routines.h"
#include "random.h"

/* The cast passes through the one function type that matches all others. */
#define ROUTINE(name, arguments)                                               \
  { #name, (DL_FUNC)(void (*)(void))r_##name, arguments }

static const R_CallMethodDef routines[] = {
    ROUTINE(ball_quantile, 2),
    ROUTINE(ball_slopes, 3),
    ROUTINE(band_multiplier, 3),
    ROUTINE(band_independent, 3),
    ROUTINE(band_limits, 3),
    ROUTINE(order_statistics, 2),
    ROUTINE(band_excess, 2),
    ROUTINE(normals, 2),
    ROUTINE(bin_means, 3),
    ROUTINE(cell_nodes, 0),
    ROUTINE(point_nodes, 3),
    ROUTINE(tally, 3),
    ROUTINE(column, 1),
    ROUTINE(product, 3),
    ROUTINE(times_design, 3),
    ROUTINE(cholesky, 1),
    ROUTINE(eigen, 2),
    ROUTINE(marginalise, 3),
    ROUTINE(evidence, 3),
    ROUTINE(search_scale, 2),
    ROUTINE(feature_values, 4),
    ROUTINE(feature_products, 4),
    ROUTINE(pursue_features, 3),
    ROUTINE(sample_features, 3),
    ROUTINE(field_steps, 3),
    ROUTINE(field_triples, 3),
    ROUTINE(field_moves, 3),
    ROUTINE(field_margins, 2),
    ROUTINE(field_rates, 3),
    ROUTINE(field_solve, 3),
    ROUTINE(fourier_gram, 3),
    ROUTINE(fourier_sums, 3),
    ROUTINE(fourier_values, 3),
    ROUTINE(fourier_design, 2),
    ROUTINE(score_pairs, 3),
    ROUTINE(free_energy, 2),
    ROUTINE(potential, 2),
    ROUTINE(log_density, 2),
    ROUTINE(passage_times, 2),
    ROUTINE(committor, 1),
    ROUTINE(likelihood, 3),
    ROUTINE(laplace, 4),
    ROUTINE(threads, 0),
    ROUTINE(blas_threads, 1),
    ROUTINE(find_runs, 3),
    ROUTINE(path_extent, 1),
    ROUTINE(path_outliers, 2),
    ROUTINE(path_passages, 2),
    ROUTINE(path_nodes, 2),
    ROUTINE(path_pairs, 3),
    ROUTINE(path_moves, 2),
    ROUTINE(collect_moves, 3),
    ROUTINE(path_triples, 2),
    ROUTINE(markov_correlation, 2),
    ROUTINE(posterior_moments, 2),
    ROUTINE(posterior_draws, 3),
    ROUTINE(curve_marginals, 3),
    ROUTINE(prior_deviations, 2),
    ROUTINE(exact_mean, 3),
    ROUTINE(truncated_posterior, 3),
    ROUTINE(gauss_rule, 3),
    ROUTINE(find_lines, 3),
    ROUTINE(copy_ranges, 4),
    ROUTINE(simulate, 2),
    ROUTINE(simulate_field, 2),
    ROUTINE(track_steps, 3),
    ROUTINE(sort_by_track, 5),
    {NULL, NULL, 0},
};

attribute_visible void R_init_seriesbayes(DllInfo *dll);
attribute_visible void R_init_seriesbayes(DllInfo *dll) {
  machine_init();
  random_init();
  column_init(dll);
  R_registerRoutines(dll, NULL, routines, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}

#' Measure how fast a posterior contracts
#'
#' Simulates data from known truths at several sample sizes, fits each data set
#' with every prior, and records the radius of the ball around the truth that
#' holds posterior mass `level`. Contraction theorems are about this radius,
#' which counts the posterior's spread as well as the error of its mean.
#'
#' # The data
#' A sequence is observed with precision `size`, on at least 256 coordinates and
#' at least four times as many as stand out from the noise under the truth or
#' under a prior that has to be rougher. A diffusion has period 1, unit noise
#' and duration `size`. It starts at a uniform point, is driven by the truth's
#' first 2048 terms and is streamed in chunks, so memory does not grow with
#' `size`. Distances count all the truth's terms.
#'
#' With `dt = NULL` each duration gets the step at which sampling would add a
#' tenth to the squared error of the best linear estimator. That share is the
#' same at every duration, so it does not bend the slope. Rough truths need very
#' short steps: at smoothness 1 a duration of 1e4 takes about 6e7 of them, at
#' smoothness 0.5 over 1e9.
#'
#' # Workers and seeds
#' Data sets are shared among the workers of the current [future::plan()], if
#' one is set. Each has a seed of its own, so the numbers do not depend on the
#' workers.
#'
#' # Theoretical slopes
#' For a truth of smoothness `b`, `minimax` is `-b / (2 b + 1)`. `theory` is the
#' slope that Belitser and Ghosal (2003) or van Waaij (2019) state for that
#' prior and truth, and `NA` where they state none.
#'
#' @param truth A truth from [sobolev_truth()] or [series_truth()], or a list of
#'   them, whose names label the results.
#' @param sizes A vector of distinct positive numbers: precisions `n` for a
#'   sequence, durations `T` for a drift. A slope needs at least two.
#' @param priors A prior, or a list of them, whose names label the results. An
#'   element that is itself a list of priors stands for the one with the largest
#'   marginal likelihood on each data set.
#' @param replicates The number of data sets: one whole number, or one for each
#'   size. Standard errors need at least two.
#' @param model `"sequence"` or `"drift"`.
#' @param ... Must be empty: the arguments below have to be named.
#' @param level The posterior mass, a number between 0 and 1.
#' @param dt For a drift, a vector of sampling intervals to try, or `NULL` to
#'   sample finely enough for the continuous likelihood.
#' @param likelihood,sigma For a drift, as in [fit_drift()].
#' @param seed A whole number, which leaves R's random stream as it was, or
#'   `NULL` to follow [set.seed()].
#' @return A data frame with a row for each fit, and
#'   [methods][study-methods] that summarise and plot it. Its columns are the
#'   setting (`model`, `truth`, `size`, `interval`, which is the `dt` asked for,
#'   `replicate`, `prior`, `level`), the step `dt` used, the fit's `smoothness`,
#'   `scale` and `terms` as in [summary()][summary.seriesbayes_fit], the `error`
#'   of the posterior mean, the `radius`, and the slopes `theory` and `minimax`.
#' @seealso [coverage_study()]; `vignette("sequence-rates", "seriesbayes")` and
#'   `vignette("diffusion-rates", "seriesbayes")`.
#' @examples
#' study <- contraction_study(
#'   sobolev_truth(1), sizes = 10^(2:5), replicates = 5, seed = 1,
#'   priors = list(
#'     right = belitser_ghosal_prior(1), smooth = belitser_ghosal_prior(2)
#'   )
#' )
#' study
#' plot(study)
#' @export
contraction_study <- function(truth, sizes, priors = sobolev_prior(),
                              replicates = 10, model = c("sequence", "drift"),
                              ..., level = 0.95, dt = NULL,
                              likelihood = "continuous", sigma = 1,
                              seed = NULL) {
  check_dots_empty(...)
  design <- study_design(
    truth, sizes, priors, replicates, model, level, dt, likelihood, sigma
  )
  if (length(design$sizes) < 2) {
    abort("`sizes` must hold at least two values to give a slope.")
  }
  runs <- run_study(design, measure_radius, seed)
  smoothness <- pluck_numbers(design$truths, "smoothness")
  smoothness <- unname(smoothness[as.integer(runs$truth)])
  runs$theory <- unname(mapply(
    theoretical_slope, design$priors[as.integer(runs$prior)], smoothness,
    design$model
  ))
  runs$minimax <- minimax_slope(smoothness)
  new_study(runs, "contraction")
}

measure_radius <- function(fit, truth, design) {
  # Far into the prior's tail, the truth only adds its squares to the distance.
  near <- seq_len(length(stats::coef(fit)) + 256)
  center <- true_coefficients(fit, truth)
  ball <- credible_ball(
    fit, design$level, center = pad_to(center, length(near))
  )
  c(radius = sqrt(ball$radius^2 + sum(center[-near]^2)))
}

minimax_slope <- function(smoothness) -smoothness / (2 * smoothness + 1)

# `candidates` is a list of priors; the papers cover no choice among several.
theoretical_slope <- function(candidates, smoothness, model) {
  if (length(candidates) > 1 || is.na(smoothness)) {
    return(NA_real_)
  }
  family_of(candidates[[1]])$slope(smoothness, model)
}

minimax_if <- function(proven, smoothness) {
  if (proven) minimax_slope(smoothness) else NA_real_
}

# The slope for a sequence whose prior has the one smoothness `q`.
fixed_slope <- function(q, smoothness) -min(q, smoothness) / (2 * q + 1)

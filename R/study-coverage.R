#' Measure how often bands and balls hold the truth
#'
#' Simulates data from known truths, fits each data set with every prior, and
#' records whether the credible band and the credible ball hold the truth, and
#' how wide they are. The band of a drift is checked at 256 even positions, and
#' that of a sequence at its observed coordinates.
#'
#' @inheritParams contraction_study
#' @inheritSection contraction_study The data
#' @inheritSection contraction_study Workers and seeds
#' @param sizes A vector of distinct positive numbers: precisions `n` for a
#'   sequence, durations `T` for a drift.
#' @param type The band: `"simultaneous"` or `"pointwise"`.
#' @return A data frame with a row for each fit, and [methods][study-methods]
#'   that summarise and plot it. It has the columns of [contraction_study()] up
#'   to `error`, and then `covered` (the band holds all the truth), `share` (of
#'   the positions at which it does), the band's mean `width`, `ball_covered`
#'   and `ball_radius`.
#' @seealso `vignette("coverage", "seriesbayes")`.
#' @examples
#' study <- coverage_study(
#'   series_truth(function(x) 3 * sin(2 * pi * x)),
#'   sizes = 50, priors = sobolev_prior(tuning = "empirical"), replicates = 5,
#'   model = "drift", dt = c(0.001, 0.05), likelihood = "continuous", seed = 1
#' )
#' study
#' plot(study)
#' @export
coverage_study <- function(truth, sizes, priors = sobolev_prior(),
                           replicates = 100, model = c("sequence", "drift"),
                           ..., level = 0.95,
                           type = c("simultaneous", "pointwise"), dt = NULL,
                           likelihood = "auto", sigma = NULL, seed = NULL) {
  check_dots_empty(...)
  design <- study_design(
    truth, sizes, priors, replicates, model, level, dt, likelihood, sigma
  )
  design$type <- check_choice(type, c("simultaneous", "pointwise"))
  runs <- run_study(design, measure_coverage, seed)
  runs$covered <- runs$covered == 1
  runs$ball_covered <- runs$ball_covered == 1
  new_study(runs, "coverage")
}

measure_coverage <- function(fit, truth, design) {
  at <- if (is_drift(fit)) (0:255) / 256
  band <- credible_band(fit, at, design$level, design$type)
  values <- if (is_drift(fit)) {
    stats::predict(truth, at)
  } else {
    pad_to(stats::coef(truth), nrow(band))
  }
  inside <- band$lower <= values & values <= band$upper
  radius <- credible_ball(fit, design$level)$radius
  c(
    covered = all(inside), share = mean(inside),
    width = mean(band$upper - band$lower),
    ball_covered = mean_error(fit, truth) <= radius, ball_radius = radius
  )
}

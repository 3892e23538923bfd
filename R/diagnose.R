#' Check whether a diffusion describes the data
#'
#' Tests a drift fit against its own data, and gives a verdict in plain words
#' and plots. A move's residual is `qnorm(p)`, limited to 6.4 in size, where `p`
#' is the fitted probability of a smaller move from the same start. If the fit
#' is right, the residuals of moves that do not overlap are independent standard
#' normals. The [glossary][seriesbayes-glossary] explains the other terms.
#'
#' # The checks
#' | name | statistic | fails for |
#' | --- | --- | --- |
#' | `step` | partial correlation of successive steps | inertia, noise |
#' | `spread` | root mean square of the residuals | a wrong sigma |
#' | `shape` | their distance from a normal shape | heavy tails, skew |
#' | `jumps` | the largest of them | jumps, outliers |
#' | `memory` | their autocorrelation | inertia, a hidden variable |
#' | `volatility` | autocorrelation of their sizes | calm and wild spells |
#' | `density` | total variation from the histogram | a biased drift |
#' | `relaxation` | predicted over observed decay | slow hidden motion |
#' | `passages` | fitted over counted time between wells | quick returns |
#' | `halves` | their difference, in standard errors | a change of regime |
#'
#' A fit with a `bias` has the first six, and `overlap`: the weakest overlap of
#' two windows' histograms that is needed to link all the windows. It fails at a
#' gap, and its p-value is 0 or 1.
#'
#' With two coordinates each one's residuals get the first six and `halves`, and
#' the worse counts.
#'
#' The checks share a false-alarm rate of 5%, so each fails only at a p-value
#' below its share. Effects too small to matter (a 1% error in sigma, say) are
#' not counted. `step` also fails if the fit found memory and chose a longer
#' lag, or has measurement noise: the other checks then say whether that remedy
#' worked. A long path is checked on 100,000 of its pairs, so a few jumps among
#' millions of steps can be missed; `residuals(fit)` has them all.
#'
#' A signal's residuals, freed of the fitted correlation and noise level, get
#' the checks `shape`, `outliers` (as `jumps`), `memory` and `volatility`, and
#' three plots.
#'
#' The result is the same on every call and leaves `.Random.seed` alone.
#'
#' @param fit A fit from [fit_drift()] or [fit_signal()]. If it was made from
#'   [drift_statistics()], or has under 30 moves that do not overlap, no check
#'   can be made.
#' @param plot `TRUE` or `FALSE`: whether to draw the plots as well.
#' @param x What `diagnose()` returns.
#' @param ... For `plot()`, graphical parameters for every panel. Otherwise
#'   ignored.
#' @return A list that prints as the verdict, with `checks`, a data frame of
#'   `name`, `statistic`, `p_value` and `pass` (`NA` where the data cannot
#'   tell); `pass`, which is `TRUE` if no check fails; and `pictures`, the
#'   numbers that are plotted.
#' @examples
#' set.seed(1)
#' path <- simulate_diffusion(function(x) 3 * sin(2 * pi * x), 50, dt = 0.01)
#' verdict <- diagnose(fit_drift(path), plot = FALSE)
#' verdict
#' verdict$checks
#' plot(verdict)
#' @export
diagnose <- function(fit, plot = interactive()) {
  fit <- check_fit(fit, field = TRUE)
  if (is_sequence(fit)) {
    abort(
      "`fit` must come from fit_drift() or fit_signal(). For a sequence, plot ",
      "residuals(fit) against fitted(fit)."
    )
  }
  if (!is_drift(fit)) {
    return(diagnose_signal(fit, plot))
  }
  check_flag(plot)
  tests <- if (is_field(fit)) run_field_checks(fit) else run_checks(fit)
  p_value <- pluck_numbers(tests, "p_value")
  checks <- new_frame(
    name = names(tests), statistic = unname(pluck_numbers(tests, "statistic")),
    p_value = unname(p_value),
    pass = unname(p_value >= c(false_alarms, overlap = 0.5)[names(tests)])
  )
  finding <- step_finding(fit)
  if (!is.null(finding)) checks$pass[checks$name == "step"] <- FALSE
  diagnosis <- structure(
    list(
      pass = all(checks$pass, na.rm = TRUE), checks = checks,
      lag = fit$observation$lag, finding = finding,
      changed = tests$halves$changed,
      pictures = Filter(Negate(is.null), lapply(tests, `[[`, "picture")),
      axes = if (is_field(fit)) axis_names(fit),
      labels = c(
        if (!is_field(fit)) curve_labels(fit, "density"),
        list(time_unit = fit$data$labels[["time_unit"]])
      )
    ),
    class = "seriesbayes_diagnosis"
  )
  if (plot) graphics::plot(diagnosis)
  diagnosis
}

run_checks <- function(fit, most = 1e5) {
  paths <- fit$data$paths
  lag <- fit$observation$lag
  if (too_few_pairs(paths, lag)) {
    return(lapply(false_alarms, function(share) untested))
  }
  process <- fitted_process(fit)
  pairs <- over_windows(paths, process, function(own, process) {
    scored_pairs(process, own, lag, max(most * own$steps / paths$steps, 100))
  }, lag)
  # Neighbouring pairs share an observation, and so its error or its velocity.
  nearest <- 1 + (process$error > 0 || is_distorted(fit$observation))
  checks <- c(
    list(step = test_step(fit)),
    test_scores(pairs, nearest, fit$observation$dropped)
  )
  if (fit$observation$windows > 0) {
    return(c(checks, list(overlap = test_overlap(fit))))
  }
  # A change of drift shows only over much time, so these pairs span all of it.
  stride <- min(ceiling(paths$steps / most), max(paths$runs[3, ]) %/% 10)
  if (stride > lag) pairs <- scored_pairs(process, paths, stride, most)
  relaxation <- test_relaxation(process, paths, lag)
  c(checks, list(
    density = test_density(process, paths, relaxation$slowest %||% NA),
    relaxation = relaxation, passages = test_passages(fit),
    halves = test_halves(pairs, fit$domain)
  ))
}

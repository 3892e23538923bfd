# diagnose() for a diffusion on two axes: each coordinate's residuals get the
# checks of R/diagnose-residuals.R, and a check stands or falls with the worse.

run_field_checks <- function(fit, most = 2e4) {
  paths <- fit$data$paths
  lag <- fit$observation$lag
  names <- c(
    "step", "spread", "shape", "jumps", "memory", "volatility", "halves"
  )
  if (too_few_pairs(paths, lag)) {
    return(lapply(false_alarms[names], function(share) untested))
  }
  each <- lapply(paired_windows(paths, lag), function(own) {
    own <- disjoint_runs(own, lag, max(most * own$steps / paths$steps, 100))
    pairs <- field_pairs(own, lag, Inf)
    scores <- field_scores(fit, pairs, own$bias)
    lapply(1:2, function(axis) {
      c(own[c("order", "run")], list(
        score = scores[, axis],
        u = to_standard(domain_axis(fit$domain, axis), pairs$from[, axis])
      ))
    })
  })
  steps <- field_markov_tests(list(
    paths = paths, domain = fit$domain,
    grid = domain_grid(fit$domain, tolerances$field_nodes)
  ))(1)
  nearest <- 1 + any(fit$observation$error > 0, fit$observation$rounding > 0)
  axes <- lapply(fit$domain$order, function(axis) {
    pairs <- bind_parts(lapply(each, `[[`, axis))
    c(
      list(step = step_check(steps[[axis]], fit$observation$rounding)),
      test_scores(pairs, nearest, fit$observation$dropped),
      if (fit$observation$windows == 0) {
        list(halves = test_halves(pairs, domain_axis(fit$domain, axis)))
      }
    )
  })
  Map(function(first, second) {
    both <- list(first, second)
    p_value <- pluck_numbers(both, "p_value")
    worse <- both[[c(which.min(p_value), 1)[1]]]
    worse$p_value <- min(2 * worse$p_value, 1)
    replace(worse, "picture", list(lapply(both, `[[`, "picture")))
  }, axes[[1]], axes[[2]])
}

plot_field_diagnosis <- function(x, ...) {
  graphics::par(
    mfrow = c(2, 2), mar = c(3.6, 3.6, 2.4, 0.8), mgp = c(2.3, 0.7, 0)
  )
  for (axis in 1:2) {
    own <- replace(x, "pictures", list(lapply(x$pictures, `[[`, axis)))
    title <- function(text) paste(text, "of", x$axes[axis])
    diagnosis_panel(
      own, title("Residuals"), c("shape", "spread", "jumps"),
      draw_quantiles, ...
    )
    diagnosis_panel(
      own, title("Autocorrelation"), c("memory", "volatility"),
      draw_correlations, ...
    )
  }
}

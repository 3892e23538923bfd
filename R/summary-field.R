#' @rdname summary.seriesbayes_fit
#' @export
summary.seriesbayes_field <- function(object, ...) {
  fit <- upgrade(object)
  out <- c(tuning_summary(fit), list(
    axes = axis_names(fit), sigma = fit$observation$sigma,
    period = fit_period(fit)
  ))
  if (is_drift(fit)) {
    observation <- fit$observation
    out <- c(out, observation[c("likelihood", "lag", "noise", "markov")], list(
      duration = fit$data$duration,
      sigma_varies = any(sigma_shape(fit$basis$terms$kind)),
      correlation = tanh(fisher_z(diffusion_matrix(fitted_field(fit))$value)),
      flux = observation$flux$probability %||% 0, notes = drift_notes(fit)
    ))
  }
  structure(out, class = "summary.seriesbayes_fit")
}

field_heading <- function(x) {
  axes <- paste0(x$axes, ifelse(
    is.finite(x$period), paste0(
      " (period ", format(x$period, digits = 4), ")"
    ), ""
  ))
  paste0(
    if (x$model == "drift") "Drift of a diffusion in " else "Surface over ",
    axes[1], " and ", axes[2], ", from ", format_count(x$nobs),
    if (x$model == "drift") {
      paste(" steps of total duration", brief(x$duration))
    } else {
      " points"
    }
  )
}

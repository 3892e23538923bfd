#' A credible band for the difference of two fits
#'
#' The curve of `fit` less that of `other`, for fits of the same kind to
#' independent data in the same units. Where a simultaneous band leaves out
#' zero, the curves differ. The band is the same on every call.
#'
#' A potential or free energy averages to zero over its own fit's data, so a
#' difference of two has a meaning only up to a constant.
#'
#' @inheritParams credible_band
#' @param fit,other Two fits from [fit_drift()], or two from [fit_signal()] or
#'   [fit_sequence()], with the same period. Sequences are compared as functions
#'   in the Fourier basis.
#' @param at A numeric vector of up to 5,000 positions (or dates, if the data
#'   had them), or `NULL` for an even grid over a period or over the range that
#'   both data sets cover.
#' @param x What `difference_band()` returns.
#' @param ... As for [the plot of a fit][plot.seriesbayes_fit].
#' @return A data frame with columns `x`, `estimate`, `lower` and `upper`, which
#'   `plot()` draws.
#' @examples
#' set.seed(1)
#' weak <- simulate_diffusion(function(x) sin(2 * pi * x), 50, dt = 0.01)
#' strong <- simulate_diffusion(function(x) 4 * sin(2 * pi * x), 50, dt = 0.01)
#' plot(difference_band(fit_drift(strong), fit_drift(weak)))
#' @export
difference_band <- function(fit, other, at = NULL, level = 0.95,
                            type = c("simultaneous", "pointwise"),
                            what = NULL) {
  fit <- check_fit(fit)
  if (missing(other)) abort("`other`, the fit to compare with, is missing.")
  other <- check_fit(other, model_name(fit))
  periods <- c(domain_period(fit$domain), domain_period(other$domain))
  if (!isTRUE(all.equal(periods[1], periods[2], tolerance = 1e-6))) {
    abort("`fit` and `other` have different periods: ", toString(periods), ".")
  }
  likes <- list(fit$data$labels$dates, other$data$labels$dates)
  units <- lapply(likes, function(like) {
    c(time_unit(like), attr(like, "circularp")[c("units", "zero", "rotation")])
  })
  if (all(lengths(units) > 0) && !identical(units[[1]], units[[2]])) {
    abort("`fit` and `other` have their positions in different units.")
  }
  level <- check_number(level, 0, 1)
  type <- check_choice(type, c("simultaneous", "pointwise"))
  what <- check_what(fit, what)
  x <- if (is.null(at)) shared_grid(fit, other) else check_positions(at, fit)
  check_count(length(x), most = 5000, name = "length(at)")

  count <- 2 * band_draws(level)
  first <- new_curve(fit, x, what)
  second <- new_curve(other, x, what)
  # Seeded draws come in the order of their components, which must not pair up.
  shuffle <- order(.Call(C_normals, count, 3))
  draws <- curve_draws(fit, first, count, seed = 1) -
    curve_draws(other, second, count, seed = 2)[, shuffle, drop = FALSE]
  estimate <- curve_estimate(first) - curve_estimate(second)
  band <- sample_band(estimate, draws, level, type)
  band <- do.call(new_frame, c(list(x = as_user_positions(fit, x)), band))
  labels <- curve_labels(fit, what)
  labels$ylab <- paste("Difference:", labels$ylab)
  structure(
    band, labels = labels, class = c("seriesbayes_difference", class(band))
  )
}

#' @rdname difference_band
#' @export
plot.seriesbayes_difference <- function(x, ...) {
  invisible(plot_band(
    list(
      what = "difference", band = x[order(x$x), ],
      labels = attr(x, "labels") %||% list(xlab = "x", ylab = "Difference")
    ), ...
  ))
}

shared_grid <- function(fit, other) {
  grid <- default_grid(fit)
  if (fit$domain$periodic) {
    return(grid)
  }
  windows <- cbind(fit$domain$window, other$domain$window)
  lowest <- max(windows[1, ])
  highest <- min(windows[2, ])
  if (lowest >= highest) {
    abort("The data of `fit` and `other` do not overlap. Give `at`.")
  }
  seq(lowest, highest, length.out = length(grid))
}

#' Smooth a noisy signal
#'
#' Fits `y = f(x) + noise`, with independent normal noise whose level is
#' estimated. The design may be regular or scattered, with ties. A signal that
#' is not periodic is embedded in a longer period and given a straight line, so
#' that its ends need not meet.
#'
#' The number of terms follows the data: up to 512 for a rough curve, and up to
#' 2048 where the residuals show a fast oscillation. That resolves 680 cycles
#' over the data (1024 over a period). Time beyond one pass over the data grows
#' as the cube of the number of terms.
#'
#' @param y A numeric vector, a `ts`, `zoo` or `xts` series, or a formula such
#'   as `accel ~ times`. Rows with `NA` are left out.
#' @param x A numeric, `Date`, `POSIXct`, `difftime` or `circular` vector, or
#'   `NULL` for the series' times or else `1, 2, ...`. After a formula, the data
#'   frame may stand here.
#' @param period A positive number in the units of `x`, a `difftime`, or `Inf`
#'   if the signal is not periodic. A `circular` `x` brings its own.
#' @param prior From [sobolev_prior()], [belitser_ghosal_prior()] or
#'   [continuum_prior()].
#' @param ... Must be empty.
#' @param weights A numeric vector or `NULL`: the noise variance of a point is
#'   inversely proportional to its weight. With a formula it may name a column.
#' @param data A data frame for the formula, or `NULL`.
#' @param sigma The noise's standard deviation at weight 1: a positive number,
#'   or `NULL` to estimate it.
#' @inherit fit_sequence return
#' @examples
#' fit <- fit_signal(Nile)
#' plot(fit)
#' head(credible_band(fit, what = "derivative"))
#'
#' fit_signal(dist ~ speed, data = cars)
#' @export
fit_signal <- function(y, x = NULL, period = Inf, prior = sobolev_prior(), ...,
                       weights = NULL, data = NULL, sigma = NULL) {
  check_dots_empty(...)
  local_serial_blas()
  prior <- check_prior(prior, "signal")
  if (!is.null(sigma)) sigma <- check_number(sigma, 0)
  signal <- if (inherits(y, "formula")) {
    formula_signal(y, data %||% x, substitute(weights), parent.frame())
  } else {
    new_signal(y, x, weights)
  }
  like <- signal$labels$dates
  if (missing(period) && inherits(like, "circular")) {
    period <- circular_series(like)$period
  }
  period <- signal_period(period, like)
  points <- signal_points(signal)
  domain <- signal_domain(points, period)
  trend <- 2 - domain$periodic

  # The response is centred and has unit spread inside.
  centre <- mean(points$y)
  y <- points$y - centre
  response <- if (length(points$weights) > 1) points$weights * y else y
  unit <- sqrt(drop(crossprod(y)) / length(y))
  cells <- clamp(power_of_two(2 * length(y)), 512, 4096)
  grid <- new_grid(cells, domain$origin, domain$span)
  nodes <- point_nodes(points$x, list(points$weights, response), grid)
  nodes <- standard_nodes(nodes, domain)
  places <- sum(nodes$weights[, 1] != 0) / nrow(nodes$weights) * nodes$cells
  resolved <- enough_waves(1.5 * places)
  moments <- regression_moments(
    nodes, nodes$weights[, 1], nodes$weights[, 2] / unit, trend,
    given_waves(prior) %||% resolved
  )
  noise <- list(
    residual = drop(crossprod(response, y)) / unit^2, observations = length(y)
  )
  found <- fit_noisy_regression(
    moments, prior, unit, noise, if (!is.null(sigma)) (sigma / unit)^2
  )
  found$tuned$log_evidence <- found$tuned$log_evidence +
    length(y) * mean(log(points$weights)) / 2 -
    (length(y) - trend) * log(unit)

  model <- widen_trend(found$model, found$tuned$components)
  if (!domain$periodic) model <- append_outside(model)
  basis <- new_basis(trend, unit, 1, centre, c(domain$lower, domain$upper), 1)
  with_outside_spread(new_fit(
    "signal", match.call(), prior, domain, basis,
    new_posterior(model, found$tuned$components), found$tuned,
    list(sigma = unit * sqrt(found$variance)), c(list(nobs = length(y)), signal)
  ))
}

# A time difference is converted to the units of the positions.
signal_period <- function(period, like) {
  if (inherits(period, "difftime")) {
    if (inherits(like, c("Date", "POSIXct"))) {
      like <- as.difftime(0, units = if (inherits(like, "Date")) "days" else "secs")
    }
    period <- in_units_of(period, like, "period")
  }
  check_period(period)
}

signal_domain <- function(points, period) {
  limits <- c(min(points$x), max(points$x))
  if (!is.finite(period)) {
    return(line_domain(limits[1], limits[2]))
  }
  check_resolution(limits, period, "x")
  circle_domain(period, window = limits)
}

# Returns the model and components for unit noise, the noise `variance`, and the
# log density of the data with the trend integrated out under a flat prior.
fit_noisy_regression <- function(moments, prior, unit, noise, variance) {
  flat <- rep(Inf, moments$trend)
  setting <- list(unit = unit, prior_unit = unit, roughest = 0.5, tilt = 0)
  most <- tolerances$signal_waves
  dof <- noise$observations - moments$trend
  # The integral over the noise level needs a scale that is relative to it.
  relative <- family_of(prior)$invariant && is.null(prior$scale)
  if (is.null(variance)) {
    free <- if (relative) prior else sobolev_prior(terms = prior$terms)
    found <- fit_regression(moments, free, setting, flat, most, noise)
    variance <- found$variance
    if (relative) {
      found$model$gram <- found$model$gram / variance
      found$model$shift <- found$model$shift / variance
      found$tuned$components$scale <- found$tuned$components$scale *
        sqrt(variance)
      found$tuned$log_evidence <- found$tuned$log_evidence -
        dof / 2 * (log(2 * pi / dof) + 1)
      return(found)
    }
  }
  for (part in c("total", "weight", "shift", "border")) {
    moments[[part]] <- moments[[part]] / variance
  }
  found <- fit_regression(moments, prior, setting, flat, most)
  found$variance <- variance
  found$tuned$log_evidence <- found$tuned$log_evidence -
    (noise$residual / variance + dof * log(2 * pi) +
       noise$observations * log(variance)) / 2
  found
}

#' Smooth a noisy signal
#'
#' Fits `y = f(x) + noise`. The curve is a Fourier series plus a few
#' [local features][local_features()]: jumps, kinks, bumps, bursts and single
#' waves. The design may be regular or scattered, with ties. A signal that is
#' not periodic is embedded in a longer period and given a straight line, so
#' that its ends need not meet.
#'
#' The noise is normal, and its level is integrated out. Its serial correlation
#' and a smooth change of its level along `x` are learnt, each against even odds
#' that there is none. With a given `sigma`, a given `scale` or one of the
#' papers' priors neither is learnt.
#'
#' The number of terms follows the data, up to 512 (1024 where the residuals
#' clearly ask for it, and 2048 for a fast oscillation without features). Time
#' beyond the passes over the data grows as the cube of that number. Over 16,384
#' points are reduced to their means in about 4096 bins. Bins are finer round a
#' jump or a spike, and all are for a fast cycle, down to 1/65,536 of the data.
#'
#' With two predictors, as in `z ~ x + y`, it is a surface: a bilinear trend and
#' up to 612 products of waves, with independent noise of one level and no local
#' features. How much faster it varies along one axis, and how nearly additive
#' it is, take their most probable values. Over 16,384 points are reduced to
#' their means in 128 by 128 cells. Positions and `period` are then as for [two
#' coordinates][two-dimensions].
#'
#' @param y A numeric vector, a `ts`, `zoo` or `xts` series, or a formula such
#'   as `accel ~ times`. Rows with `NA` are left out.
#' @param x A numeric, `Date`, `POSIXct`, `difftime` or `circular` vector, or
#'   `NULL` for the series' times or else `1, 2, ...`. After a formula, the data
#'   frame may stand here. For a surface, a matrix or data frame of two columns.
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
#' @param correlation The correlation of the noise at neighbouring `x`, one
#'   median gap apart: a number from 0 to below 1, `FALSE` for none, or `NULL`
#'   to learn it. It falls exponentially with distance, as in an AR(1) process,
#'   and is none if `x` has ties.
#' @inherit fit_sequence return
#' @examples
#' fit <- fit_signal(Nile)
#' plot(fit)
#' local_features(fit)
#' head(credible_band(fit, what = "derivative"))
#'
#' fit_signal(dist ~ speed, data = cars)
#' @export
fit_signal <- function(y, x = NULL, period = Inf, prior = sobolev_prior(), ...,
                       weights = NULL, data = NULL, sigma = NULL,
                       correlation = NULL) {
  check_dots_empty(...)
  local_serial_blas()
  prior <- check_prior(prior, "signal")
  if (!is.null(sigma)) sigma <- check_number(sigma, 0)
  correlation <- check_correlation(correlation)
  signal <- if (inherits(y, "formula")) {
    formula_signal(y, data %||% x, substitute(weights), parent.frame())
  } else {
    new_signal(y, x, weights)
  }
  if (is.matrix(signal$x)) {
    return(fit_surface(signal, period, prior, sigma, correlation, match.call()))
  }
  like <- signal$labels$dates
  if (missing(period) && inherits(like, "circular")) {
    period <- circular_series(like)$period
  }
  period <- signal_period(period, like)
  points <- signal_points(signal)
  domain <- signal_domain(points, period)
  found <- fit_points(points, domain, prior, sigma, correlation)
  basis <- new_basis(
    2 - domain$periodic, found$unit, 1, found$centre,
    c(domain$lower, domain$upper), 1
  )
  basis$slope <- found$slope
  with_outside_spread(new_fit(
    "signal", match.call(), prior, domain, basis,
    new_posterior(found$model, found$components), found$tuned,
    found$observation, c(list(nobs = length(points$y)), signal)
  ))
}

fit_points <- function(points, domain, prior, sigma, correlation) {
  # The integral over the noise level needs a scale that is relative to it.
  relative <- family_of(prior)$invariant && is.null(prior$scale)
  if (!relative && !has_features(prior) && !isTRUE(correlation > 0)) {
    return(fit_white_noise(points, domain, prior, sigma))
  }
  if (!relative && is.null(sigma)) {
    sigma <- fit_sites(
      points, domain, sobolev_prior(terms = prior$terms), NULL,
      correlation %||% 0
    )$observation$sigma
  }
  fit_sites(points, domain, prior, sigma, correlation)
}

check_correlation <- function(correlation) {
  if (isFALSE(correlation)) correlation <- 0
  valid <- is_number(correlation) && correlation >= 0 && correlation < 1
  if (!valid && !is.null(correlation)) {
    abort(
      "`correlation` must be a number from 0 to below 1, FALSE or NULL; it is ",
      describe(correlation), "."
    )
  }
  correlation
}

# A time difference is converted to the units of the positions.
signal_period <- function(period, like) {
  if (inherits(period, "difftime")) {
    if (inherits(like, c("Date", "POSIXct"))) {
      like <- as.difftime(
        0, units = if (inherits(like, "Date")) "days" else "secs"
      )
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

# A prior whose scale is fixed, and independent noise of one level, which is
# plugged in. The likelihood is exact at any number of points.
fit_white_noise <- function(points, domain, prior, sigma) {
  trend <- 2 - domain$periodic
  count <- length(points$y)
  centre <- mean(points$y)
  y <- points$y - centre
  response <- if (length(points$weights) > 1) points$weights * y else y
  unit <- sqrt(drop(crossprod(y)) / count)
  cells <- clamp(power_of_two(2 * count), 512, 4096)
  grid <- new_grid(cells, domain$origin, domain$span)
  nodes <- point_nodes(points$x, list(points$weights, response), grid)
  nodes <- standard_nodes(nodes, domain)
  places <- sum(nodes$weights[, 1] != 0) / nrow(nodes$weights) * nodes$cells
  moments <- regression_moments(
    nodes, nodes$weights[, 1], nodes$weights[, 2] / unit, trend,
    given_waves(prior) %||% enough_waves(tolerances$waves_a_place * places)
  )
  residual <- drop(crossprod(response, y)) / unit^2
  fit <- function(prior, noise = NULL) {
    fit_regression(
      moments, prior, signal_setting(unit), rep(Inf, trend),
      tolerances$signal_waves, noise
    )
  }
  variance <- if (is.null(sigma)) {
    noise <- list(residual = residual, observations = count)
    fit(sobolev_prior(terms = prior$terms), noise)$variance
  } else {
    (sigma / unit)^2
  }
  for (part in c("total", "weight", "shift", "border")) {
    moments[[part]] <- moments[[part]] / variance
  }
  found <- fit(prior)
  tuned <- found$tuned
  tuned$log_evidence <- tuned$log_evidence -
    (residual / variance + count * (log(variance) - mean(
      log(points$weights)
    ))) / 2 -
    (count - trend) * log(sqrt(2 * pi) * unit)
  model <- widen_trend(found$model, tuned$components)
  list(
    model = if (domain$periodic) model else append_outside(model),
    components = tuned$components, tuned = tuned, unit = unit, centre = centre,
    observation = list(
      sigma = unit * sqrt(variance), parameters = as.double(is.null(sigma))
    )
  )
}

signal_setting <- function(unit) {
  list(unit = unit, prior_unit = unit, roughest = 0.5, tilt = 0)
}

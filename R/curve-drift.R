#' What can be drawn from a drift fit
#'
#' The `what` argument of [predict()][fit-methods], [credible_band()],
#' [posterior_draws()] and [plot()][plot.seriesbayes_fit] chooses one of these
#' curves of `dX = drift(X) dt + sigma(X) dW`, read in Ito's convention.
#'
#' * `"drift"`: in units of `x` per unit of time. In Stratonovich's convention
#'   the drift is less by `sigma * sigma' / 2`.
#' * `"sigma"`: in units of `x` per square root of time.
#' * `"diffusion"`: the diffusion coefficient `sigma^2 / 2`.
#' * `"potential"`: minus the integral of the drift, so that the drift is minus
#'   its slope, with average zero over the data. If the drift has a mean, the
#'   potential is tilted and does not repeat from one period to the next. Only
#'   if the drift has no mean and sigma is constant is the density proportional
#'   to `exp(-2 * potential / sigma^2)`.
#' * `"density"`: the stationary density of the fitted process, whatever its
#'   sigma and tilt. It integrates to 1 over a period, or on the real line over
#'   the data's range widened by a sixth on either side, and is zero beyond. It
#'   is that of the process itself, without measurement noise.
#' * `"free_energy"`: minus the logarithm of the density, in units of kT, with
#'   average zero over the data.
#'
#' The drift's estimate is its posterior mean, and the others are the curves of
#' the mean coefficients. A run that crossed a barrier only a few times can have
#' a histogram far from that density, as runs simulated from the posterior do.
#' If the path was confined to one stretch, the data cannot rule out a well
#' beyond it; the density, the free energy, [barrier_height()] and
#' [passage_time()] are those of the process without one.
#'
#' On the real line, beyond the data, the drift goes on as a straight line that
#' never points further outwards, its band widens, and sigma keeps its last
#' value.
#'
#' @name drift-curves
#' @examples
#' path <- simulate_diffusion(function(x) 3 * sin(2 * pi * x), 100, dt = 0.01)
#' fit <- fit_drift(path)
#' predict(fit, c(0, 0.25, 0.5), what = "density")
#' plot(fit, what = "potential")
NULL

drift_curve <- function(fit, x, what, design) {
  u <- to_standard(fit$domain, x)
  user_log_variance <- function() {
    curve <- log_variance_curve(fit, u, design)
    curve$mean <- curve$mean + 2 * log(lamperti_terms(fit$domain, u)$stretch)
    curve$mean[x %in% fit$domain$lamperti$ends] <- -Inf
    curve
  }
  switch(what,
    drift = timed_curve(fit, shaped_curve(fit, u, design), fit$basis$unit),
    potential = timed_curve(
      fit, potential_curve(fit, u, design), -fit$basis$unit * fit$domain$span
    ),
    sigma = c(
      scale_curve(user_log_variance(), 0.5),
      list(link = function(x) fit$observation$sigma * exp(x))
    ),
    diffusion = c(
      user_log_variance(),
      list(link = function(x) fit$observation$sigma^2 / 2 * exp(x))
    ),
    stationary_curve(fit, u, what)
  )
}

# The bins that the data occupy, in standard units within the user's window.
occupied_bins <- function(fit) {
  bins <- which(fit$data$occupation > 0)
  x <- window_position(fit$domain, (bins - 0.5) / length(fit$data$occupation))
  list(u = to_standard(fit$domain, x), share = fit$data$occupation[bins])
}

# Applies a linear function of a matrix's rows to a curve.
map_curve <- function(curve, rows) {
  curve$mean <- drop(rows(as.matrix(curve$mean)))
  if (!is.null(curve$design)) {
    curve$design <- rows(curve$design)
    curve$rest <- drop(rows(as.matrix(sqrt(curve$rest))))^2
  }
  curve
}

# The drift in standard units.
shaped_curve <- function(fit, u, design) {
  curve <- series_curve(fit, u, 0, design)
  factor <- lamperti_terms(fit$domain, u)$factor
  if (identical(factor, 1)) curve else map_curve(curve, function(x) x * factor)
}

# Its integral over x, which under a Lamperti map has no closed form.
integral_curve <- function(fit, u, design) {
  if (is.null(fit$domain$lamperti)) {
    return(series_curve(fit, u, -1, design))
  }
  grid <- seq(min(u, 0), max(u, 1), length.out = 2049)
  stretch <- lamperti_terms(fit$domain, grid)$stretch
  map_curve(shaped_curve(fit, grid, design), function(x) {
    interpolate_rows(grid, .Call(C_potential, -x * stretch, diff(grid[1:2])), u)
  })
}

potential_curve <- function(fit, u, design) {
  bins <- occupied_bins(fit)
  curve <- integral_curve(fit, c(u, bins$u), design)
  own <- seq_along(u)
  curve$mean <- curve$mean[own] - sum(bins$share * curve$mean[-own])
  if (design) {
    average <- crossprod(bins$share, curve$design[-own, , drop = FALSE])
    curve$design <- curve$design[own, , drop = FALSE] -
      repeat_each(average, length(u))
    curve$rest <- curve$rest[own]
  }
  curve
}

# The term that scales time, which only the transition likelihood has.
time_scale_term <- function(model, observation) {
  timed <- identical(observation$likelihood, "transition")
  which(timed & model$kind == "sigma_constant")
}

# A curve in standard time, in the user's: times `unit` and the time scale. Only
# a time scale in serious doubt needs more than a linear term.
timed_curve <- function(fit, curve, unit) {
  curve <- scale_curve(curve, unit)
  level <- time_scale_term(fit$posterior$model, fit$observation)
  if (length(level) == 0 || is.null(curve$design)) {
    return(curve)
  }
  if (fit$posterior$covariance[level, level] < tolerances$linear_time_scale^2) {
    curve$design[, level] <- curve$mean
    return(curve)
  }
  c(curve, list(time_scale = level))
}

# The logarithm of sigma^2, relative to the fit's typical value.
log_variance_curve <- function(fit, u, design) {
  domain <- fit$domain
  kind <- fit$posterior$model$kind
  terms <- which(startsWith(kind, "sigma"))
  trend <- sum(kind %in% c("sigma_constant", "sigma_line"))
  centre <- pad_to(c(0, fit$basis$sigma_centre), length(terms))
  if (!domain$periodic) {
    u <- clamp(u, domain$lower, domain$upper)
  }
  coefficients <- fit$posterior$mean[terms]
  curve <- list(
    mean = series_values(coefficients, u, trend) - sum(centre * coefficients)
  )
  known <- fit$observation$known
  if (!is.null(known)) {
    curve$mean <- known_log_variance(known, domain)(u) -
      2 * log(fit$observation$sigma)
  }
  if (design) {
    curve$design <- matrix(0, length(u), length(kind))
    curve$design[, terms] <- series_design(u, trend, length(terms) - trend) -
      repeat_each(centre, length(u))
    curve$rest <- numeric(length(u))
  }
  curve
}

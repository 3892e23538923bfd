#' Diffusions of two coordinates
#'
#' [fit_drift()] takes a matrix or data frame of two columns, a list of them, or
#' what [read_trajectory()] returns for two columns. Each axis is a circle or a
#' line with its own units, and `period` has an entry for each. The order of the
#' columns, their units and an angle's zero change nothing.
#'
#' # The model
#' The noise's covariance is a full 2 by 2 matrix, times a scalar field if the
#' data ask for one. The drift is what that noise and a free energy give at
#' equilibrium, plus a rotation. The two parts are series with their own
#' smoothness and scale, and "no rotation" has prior probability 1/2 unless
#' `reversible` says. Round circles, single waves may stand out from their
#' series.
#'
#' Paths, gaps, uneven times, `lag`, `noise` (one number or two), wild values,
#' `bias` and [drift_statistics()] are as for one coordinate. A `bias` function
#' takes a matrix with a row for each point, or the two coordinates as two
#' vectors. `sigma` may be `"constant"`, one or two numbers, or the matrix that
#' multiplies the Wiener process. Under `likelihood = "auto"`, a drift that
#' outweighs the noise so far that no lattice resolves a move is fitted by an
#' Ito-Taylor expansion of third order in the step.
#'
#' # What a fit gives
#' [predict()][predict.seriesbayes_fit], [credible_band()] and
#' [posterior_draws()] take points as a matrix of two columns, and `what` is one
#' of:
#'
#' * `"drift"`, `"sigma"`, `"diffusion"` or the probability `"current"`, with a
#'   component for each axis. `predict()` gives a column for each. A band, draws
#'   and intervals list all the points of the first component first.
#' * The stationary `"density"` or the `"free_energy"`.
#'
#' All are linearised in the posterior's terms. See also
#' [plot()][plot.seriesbayes_field], [equilibria()], [entropy_production()],
#' [bayes_factor()], [diagnose()], [simulate_diffusion()], and for rates
#' [regions][field-regions]. `coef()` refers to the series in the fit's own
#' standard coordinates. `logLik()` depends on the lattice, so it does not
#' compare fits.
#'
#' # Limits
#' * The free energy has at most 612 waves, up to 14 cycles over an axis, and a
#'   lattice 192 cells a side, or 384 along one axis if the noise is strongly
#'   correlated.
#' * There are no `bounds`, `exposure` or jumps, so a wall rings, and sigma
#'   cannot span decades. Inertia and blur are met by a longer lag.
#' * The density and the rates are refused if a rotation's work over a 160th of
#'   the span is more than 1.2 kT.
#'
#' @name two-dimensions
#' @seealso `vignette("two-dimensions", "seriesbayes")`
#' @examples
#' set.seed(1)
#' spiral <- function(x, y) cbind(-x - y, x - y)
#' fit <- fit_drift(simulate_diffusion(spiral, 200, 0.05, period = c(Inf, Inf)))
#' credible_band(fit, rbind(c(1, 0), c(0, 1)))
#' equilibria(fit)
NULL

# fit_drift() on two axes. Such a fit has the parts of R/fit.R and the class
# seriesbayes_field. Its `basis` holds the process's `terms` and `metric` (see
# R/generator-field-forces.R), and its `occupation` the standard points `u` at
# which the paths spent a `share` of their time.

fit_field <- function(x, dt, time, period, request, call) {
  request <- check_field_request(request)
  data <- field_data(x, dt, time, period, request)
  if (data$steps < 2 * tolerances$first_df) {
    abort(
      "`x` has too few steps (", data$steps, ") for two coordinates; the ",
      "least is ", 2 * tolerances$first_df, "."
    )
  }
  request$noise <- request$noise[data$domain$order]
  found <- fit_field_by_likelihood(data, request)
  domain <- data$domain
  mixture <- field_mixture(found, request, domain$periodic)
  nodes <- data$nodes
  observation <- do.call(new_observation, c(
    list(1, kT = request$kT, dropped = data$dropped, stuck = data$stuck),
    found$observation,
    list(windows = length(data$paths$windows %||% data$biases))
  ))
  observation$noise <- sqrt(observation$error + c(0, 0))[domain$order]
  observation$rounding <- (observation$rounding + c(0, 0))[domain$order]
  observation$flux <- mixture$flux
  observation$request <- request[c("sigma", "noise")]
  fit <- new_fit(
    c("drift", "field"), call, request$prior, domain,
    list(
      terms = mixture$terms, metric = found$metric, unit = 1, prior_unit = 1,
      rest = mixture$rest
    ),
    new_posterior(mixture$model, mixture$components), mixture$tuned,
    observation, list(
      nobs = data$steps, labels = data$labels, duration = data$duration,
      start = data$start, paths = data$paths,
      occupation = list(
        u = do.call(cbind, Map(
          `[`, grid_centres(nodes$grid, domain),
          point_axes(cell_places(nodes$grid, nodes$cell) + 1)
        )),
        share = proportions(nodes$sums[, 2])
      )
    )
  )
  fit$observation$sigma <- typical_field_sigma(fit)
  fit
}

check_field_request <- function(request) {
  check_field_prior(request$prior)
  if (any(is.finite(request$bounds)) || isTRUE(request$exposure > 0)) {
    abort("`bounds` and `exposure` are for one coordinate, not for two.")
  }
  if (is.function(request$sigma)) {
    abort(
      "On two axes `sigma` must be NULL, \"constant\", one or two positive ",
      "numbers, or a 2 by 2 matrix."
    )
  }
  if (is.numeric(request$sigma)) request$sigma <- sigma_matrix(request$sigma)
  request$distortion <- FALSE
  request
}

# The matrix that multiplies the Wiener process, from what the user gave.
sigma_matrix <- function(sigma) {
  root <- if (length(sigma) %in% 1:2) diag(sigma, 2) else sigma
  if (!identical(dim(root), c(2L, 2L)) || !all(is.finite(root)) ||
        det(root) == 0 || !is.matrix(sigma) && any(sigma < 0)) {
    abort(
      "`sigma` must be one or two positive numbers, or a 2 by 2 matrix that ",
      "is not singular; it is ", describe(sigma), "."
    )
  }
  unname(root + 0)
}

# A result of laplace(), with its `metric` and what the `observation` was like.
fit_field_by_likelihood <- function(data, request) {
  paired <- any(request$lag > 1, request$noise > 0)
  if (request$likelihood == "continuous") {
    if (paired) abort("`lag` and `noise` need the transition likelihood.")
    return(continuous_field(data, request))
  }
  markov <- choose_field_lag(data, request)
  retained <- pluck_numbers(markov$test(1), "retained")
  pilot <- fit_field_continuous(data, request, pilot = 2 / (1 + retained))
  task <- field_task(data, request, markov, pilot)
  free <- request$likelihood == "auto" && !paired
  found <- if (free && is_plain_diffusion(data, markov)) {
    short_step_field(data, request, pilot, task)
  }
  found <- found %||% fit_field_transition(task)
  if (is.null(found)) {
    check_noiseless(replace(request, "bias", list(NULL)))
    found <- continuous_field(data, request, pilot, !is_biased(request$bias))
    found$observation$noiseless <- TRUE
  }
  found$observation[c("markov", "memory")] <- markov[c("holds", "memory")]
  found
}

continuous_field <- function(data, request, last = NULL, expanded = FALSE) {
  found <- fit_field_continuous(data, request, last, expanded)
  left <- 1 - sum(found$nodes$count) / data$steps
  likelihood <- if (expanded) "Ito-Taylor" else "continuous"
  c(found, list(observation = list(outliers = left, likelihood = likelihood)))
}

is_plain_diffusion <- function(data, markov) {
  each <- function(name) pluck_numbers(data$axes, name)
  all(
    markov$holds, !markov$memory, markov$noise == 0,
    each("rounding") < tolerances$continuous_rounding * each("spread")
  )
}

# The continuous fit if sampling hardly biases it, or its expansion if that is
# accurate and no lattice is; otherwise NULL.
short_step_field <- function(data, request, pilot, task) {
  short <- all(
    pluck_numbers(data$axes, "spread") <
      tolerances$continuous_move * data$domain$span
  )
  beyond <- max(task$cells) >= tolerances$field_cells[["most"]]
  if (!short && !beyond) {
    return(NULL)
  }
  expansion <- node_expansion(pilot, data)
  small <- function(bias, limit) bias_in_deviations(pilot, bias) < limit
  if (short && small(expansion$higher, tolerances$continuous_bias)) {
    continuous_field(data, request, pilot)
  } else if (beyond && !is_biased(request$bias) &&
               small(expansion$last, tolerances$expansion_bias)) {
    found <- continuous_field(data, request, pilot, expanded = TRUE)
    if (found$moved < tolerances$expansion_bias) found
  }
}

# The root mean square over the data of each coordinate's sigma.
typical_field_sigma <- function(fit) {
  occupation <- fit$data$occupation
  process <- fitted_field(fit)
  scale <- exp(series_at(process, "scale", point_axes(occupation$u)))
  diffusion <- diffusion_matrix(process)$value * sum(occupation$share * scale)
  (sqrt(2 * diag(diffusion)) * fit$domain$span)[fit$domain$order]
}

# The process of the mean coefficients.
fitted_field <- function(fit) {
  c(
    fit$basis[c("terms", "metric")], fit$domain["periodic"],
    list(x = fit$posterior$mean)
  )
}

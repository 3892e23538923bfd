#' Estimate the drift of a diffusion
#'
#' Fits `dX = drift(X) dt + sigma(X) dW`, in Ito's convention, to one or more
#' sampled paths on a circle or on the real line.
#'
#' # Likelihoods
#' `"continuous"` is the likelihood of a path observed without a break, with its
#' integrals replaced by sums. It is biased unless the steps are very short.
#' `"transition"` is the likelihood of the observed moves under the diffusion's
#' own transition law, in a Gaussian approximation around its mode; it is right
#' at any sampling interval. `"auto"` takes the continuous one only where its
#' bias is under a fifth of the posterior's standard deviation and the data show
#' no noise, inertia, rounding or outlying jumps. `summary()` says which was
#' used. At the switch the two estimates differ by about 2% of the band's width
#' at most, and the widths typically by 3%.
#'
#' # Data that are not a diffusion at their own step
#' The moves into and out of a point are independent in a diffusion. If they are
#' not, the fit allows for measurement noise or uses all the pairs at the first
#' lag of 2, 4, 8, ... that passes, weighted so that their overlap is not
#' counted twice. `summary()` reports both, and says so if no lag passes. Moves
#' that the law cannot explain, up to 2% of them, are treated as outliers.
#'
#' # Wrapping
#' Angles may be wrapped into any interval, or unwrapped. Moves are taken the
#' short way round, unless the data range over more than two periods and move
#' far enough in a step for whole turns to matter.
#'
#' @param x A numeric vector with `NA` at gaps; a `ts`, `zoo`, `xts` or
#'   `circular` series; what [read_trajectory()] or [simulate_diffusion()]
#'   returns; a list of any of these, as independent paths; or what
#'   [drift_statistics()] returns.
#' @param dt The time step, a positive number. Needed unless the data carry
#'   their times or `time` is given. If they count frames or steps, it is the
#'   time that one takes.
#' @param time A rising numeric, `Date` (days) or `POSIXct` (seconds) vector, or
#'   a list of them for a list of paths.
#' @param period A positive number, or `Inf` for the real line. Needed unless
#'   the data carry it.
#' @param sigma `NULL` to learn it as a function of the state, which shrinks to
#'   a constant when the data allow; `"constant"` to learn one number; or a
#'   known positive number or vectorised function.
#' @param prior From [sobolev_prior()], [waaij_prior()],
#'   [belitser_ghosal_prior()] or [continuum_prior()].
#' @param likelihood `"auto"`, `"continuous"` or `"transition"`.
#' @param ... Must be empty.
#' @param lag A whole number of steps between the pairs to use, or `NULL` to
#'   choose it.
#' @param noise The standard deviation of the measurement noise: a number, 0 for
#'   none, or `NULL` to learn it.
#' @return A fit, for [credible_band()], [credible_ball()], [posterior_draws()],
#'   [hyperparameters()], [diagnose()], [passage_time()] and the
#'   [model methods][fit-methods]. A fit that does not converge is an error.
#' @seealso [drift-curves] for the potential and the stationary density.
#' @examples
#' path <- simulate_diffusion(function(x) 3 * sin(2 * pi * x), 100, dt = 0.01)
#' fit <- fit_drift(path)
#' summary(fit)
#' plot(fit)
#' @export
fit_drift <- function(x, dt = NULL, time = NULL, period, sigma = NULL,
                      prior = sobolev_prior(),
                      likelihood = c("auto", "continuous", "transition"), ...,
                      lag = NULL, noise = NULL) {
  check_dots_empty(...)
  request <- list(
    prior = check_prior(prior, "drift"),
    likelihood = check_choice(
      likelihood, c("auto", "continuous", "transition")
    ),
    sigma = check_sigma(sigma),
    lag = if (!is.null(lag)) check_count(lag),
    noise = if (!is.null(noise)) check_noise(noise)
  )
  if (is.null(sigma) && prior$family == "waaij") request$sigma <- "constant"
  data <- drift_data(x, dt, time, if (!missing(period)) period, request)
  found <- fit_by_likelihood(data, request)

  basis <- c(data$basis, found$basis)
  model <- if (basis$periodic) found$model else append_outside(found$model)
  unit <- found$sigma^2 / basis$span
  fit <- new_fit(
    "drift", prior, new_posterior(model, found$tuned$components), found$tuned,
    basis = basis, unit = unit,
    prior_unit = if (prior$family == "sobolev") 1 else unit,
    period = data$period, sigma = found$sigma,
    known_sigma = if (is.function(request$sigma)) request$sigma,
    method = found$method, nobs = data$steps, duration = data$duration,
    spikes = data$spikes, start = data$start, occupation = occupation(data),
    labels = data$labels, paths = data$paths
  )
  if (!basis$periodic) {
    # A chord that points outwards would make a simulation run away.
    ends <- series_curve(fit, basis$anchors, design = FALSE)$mean
    fit$basis$continuation <- as.double(ends[2] < ends[1])
  }
  with_outside_spread(fit)
}

check_sigma <- function(sigma) {
  if (is.null(sigma) || is.function(sigma) || identical(sigma, "constant")) {
    return(sigma)
  }
  if (!is_number(sigma) || !is.finite(sigma) || sigma <= 0) {
    abort(
      "`sigma` must be NULL, \"constant\", a positive number or a function; ",
      "it is ", describe(sigma), "."
    )
  }
  as.double(sigma)
}

check_noise <- function(noise) {
  if (is_number(noise) && noise == 0) 0 else check_number(noise, 0)
}

fit_by_likelihood <- function(data, request) {
  pairs_wanted <- isTRUE(request$lag > 1) || isTRUE(request$noise > 0)
  if (request$likelihood == "continuous") {
    if (pairs_wanted) {
      abort("`lag` and `noise` need the transition likelihood, not this one.")
    }
    noise <- continuous_sigma(data, request$sigma)
    return(fit_continuous(data, request$prior, noise))
  }
  lags <- request$lag %||% candidate_lags(data)
  test <- markov_tests(data)
  markov <- choose_lag(test, lags, !identical(request$noise, 0))
  if (request$likelihood == "auto" && !pairs_wanted &&
        may_be_continuous(data, markov)) {
    found <- fit_if_unbiased(data, request)
    if (!is.null(found)) {
      return(found)
    }
  }
  fit_at_lag(data, request, test, markov, lags)
}

# The continuous fit, or NULL if sampling biases it. A constant sigma is quicker
# to fit, and mostly settles the question.
fit_if_unbiased <- function(data, request) {
  unbiased <- function(noise) {
    found <- fit_continuous(data, request$prior, noise)
    if (sampling_bias(found, data) < 0.2) found
  }
  found <- unbiased(continuous_sigma(data, request$sigma %||% "constant"))
  if (is.null(request$sigma) && !is.null(found)) {
    noise <- continuous_sigma(data, NULL)
    if (length(noise$relative) > 1) found <- unbiased(noise)
  }
  if (!is.null(found)) found$method$holds <- TRUE
  found
}

# Memory can pass for noise in the test. If the fit then finds far less noise
# than the test asked for, the search goes on at longer lags.
fit_at_lag <- function(data, request, test, markov, lags) {
  if (is.null(request$lag)) {
    markov$for_memory <- markov$lag > 1
    markov$lag <- resolvable_lag(data, test, markov$lag)
  }
  found <- fit_transition(data, request, markov)
  longer <- lags[lags > markov$lag]
  refuted <- isTRUE(found$method$noise_share < 0.4)
  if (refuted && markov$holds && length(longer) > 0) {
    markov <- choose_lag(test, longer, TRUE, seen = list(negative = FALSE))
    return(fit_at_lag(data, request, test, markov, longer))
  }
  found
}

may_be_continuous <- function(data, markov) {
  all(
    markov$holds, markov$lag == 1, is.null(markov$noise), !data$jumps,
    data$rounding < data$spread / 25, data$spread < data$basis$span / 40
  )
}

# The share of the time spent in each of 256 bins, in standard units.
occupation <- function(data) {
  u <- node_positions(data$nodes)
  by_cell <- matrix(data$nodes$weights[, 1], ncol = data$nodes$cells)
  centre <- colMeans(matrix(u, ncol = data$nodes$cells))
  time <- tally(floor(centre %% 1 * 256), pmax(colSums(by_cell), 0), 256)
  time / sum(time)
}

#' Estimate the drift of a diffusion
#'
#' Fits `dX = drift(X) dt + sigma(X) dW`, in Ito's convention, to one or more
#' sampled paths on a circle or on the real line. A message says what was set
#' aside or allowed for, and whether the data limit how far the fit can be
#' trusted; `summary()` repeats it.
#'
#' # Likelihoods
#' `"continuous"` is the likelihood of a path observed without a break, with its
#' integrals replaced by sums. It is biased unless the steps are very short.
#' `"transition"` is the likelihood of the observed moves under the diffusion's
#' own transition law, in a Laplace approximation; it is right at any sampling
#' interval. `"auto"` takes the continuous one where its bias is under a fifth
#' of the posterior's standard deviation and the data show no noise, inertia,
#' rounding or outlying jumps. Where the drift outweighs the noise, as in one
#' curve of growth or decay, it takes Euler's approximation: the continuous
#' likelihood with sigma learnt from the residuals. `summary()` says which was
#' used.
#'
#' # What the default allows for
#' * **Jumps, kinks, bumps and single waves**; see [local_features()]. They are
#'   sampled if the data make them likelier than none.
#' * **No drift, and no flux.** Both have prior mass, so a random walk gets no
#'   sure stable point, and the free energy of an angle at equilibrium closes.
#' * **Walls.** Each end of the data's range may be a reflecting wall.
#' * **A sigma that spans decades or vanishes.** The series is then laid in
#'   Lamperti's coordinate, in which sigma is roughly constant. Curves come back
#'   in the data's own coordinate, but `coef()` refers to that series.
#' * **Noise, blur and inertia.** The moves into and out of a point are
#'   independent in a diffusion. If they are not, the fit allows for measurement
#'   noise of up to two thirds of the variance within a well, or for the time
#'   that blur or inertia takes off each step. Those two look alike unless
#'   the drift bends, so the bands allow for either; sigma is more precise, and
#'   the density free of blur, if `exposure` is given. Failing that it uses all
#'   the pairs at the first lag of 2, 4, 8, ... that holds: a pairwise composite
#'   likelihood.
#' * **Faults of a sensor.** Rounding, wild values, repeats of a value that
#'   sticks, and gaps.
#' * **Misfit.** The likelihood is scaled to match the variance of its score
#'   over blocks of the paths, for the drift and for sigma apart.
#' * **Independent samples.** They fix the stationary density but not the time
#'   scale, so the drift and sigma get wide bands.
#'
#' `vignette("methods", "seriesbayes")` states the model.
#'
#' # Biased runs
#' A bias `U` adds `-sigma^2 / 2 * U' / kT` to the drift of the paths that feel
#' it. All windows share one drift and sigma, those of the unbiased system,
#' which the fit describes. They need not be at equilibrium. A bias that changes
#' in time or depends on another coordinate is refused, and a PLUMED or Colvars
#' file that records a bias is not fitted until `bias` says what to do with it.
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
#'   Two columns are [two coordinates][two-dimensions].
#' @param dt The time step, a positive number. Needed unless the data carry
#'   their times or `time` is given. If they count frames or steps, it is the
#'   time that one takes.
#' @param time A rising numeric, `Date` (days) or `POSIXct` (seconds) vector, or
#'   a list of them for a list of paths. No step joins two values that have the
#'   same time.
#' @param period A positive number, or `Inf` for the real line, for each axis.
#'   Needed unless the data carry it.
#' @param sigma `NULL` to learn it as a function of the state, which shrinks to
#'   a constant when the data allow; `"constant"` to learn one number; or a
#'   known positive number or vectorised function. A function is tabulated over
#'   the data's range or one period when the fit is made.
#' @param prior From [sobolev_prior()], [waaij_prior()],
#'   [belitser_ghosal_prior()] or [continuum_prior()].
#' @param likelihood `"auto"`, `"continuous"` or `"transition"`.
#' @param ... Must be empty.
#' @param lag A whole number of steps between the pairs to use, or `NULL` to
#'   choose it. Pairs at a given lag are taken as free of inertia.
#' @param noise The standard deviation of the measurement noise: a number, 0 for
#'   none, or `NULL` to learn it.
#' @param bounds Reflecting walls on the real line: two rising numbers, with
#'   `-Inf` or `Inf` at an open end; `FALSE` for none; or `NULL` to learn
#'   whether each end of the data's range is one.
#' @param reversible On a circle, `TRUE` if nothing flows round it at
#'   equilibrium, `FALSE` if something does, or `NULL` to weigh both.
#' @param exposure The time over which each observation is averaged, as by a
#'   camera: a number up to the step, 0 for none, or `NULL` to learn it.
#' @param bias The static bias that the paths felt, in the units of `kT`: a
#'   vectorised function of the state; a list of them, one for each element of
#'   `x` or each path in it (see [harmonic_bias()]); the name of a column that
#'   holds its values; or `FALSE` to fit a biased run as it is.
#' @param kT A positive number: the thermal energy, in the units of `bias`. Free
#'   energies and barriers come in these units, so 2.494 gives kJ/mol at 300 K.
#' @return A [fit][seriesbayes_fit], for [credible_band()], [credible_ball()],
#'   [posterior_draws()], [hyperparameters()], [diagnose()], [passage_time()]
#'   and the [model methods][fit-methods].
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
                      lag = NULL, noise = NULL, bounds = NULL,
                      reversible = NULL, exposure = NULL, bias = NULL,
                      kT = 1) { # nolint: object_name_linter.
  check_dots_empty(...)
  local_serial_blas()
  axes <- count_axes(x, check_bias(bias))
  request <- list(
    prior = check_prior(prior, "drift"),
    likelihood = check_choice(
      likelihood, c("auto", "continuous", "transition")
    ),
    sigma = if (axes == 2 && is.numeric(sigma)) sigma else check_sigma(sigma),
    lag = if (!is.null(lag)) check_count(lag),
    noise = check_noise(noise, axes),
    bounds = check_bounds(bounds),
    reversible = if (!is.null(reversible)) check_flag(reversible),
    exposure = if (!is.null(exposure)) check_size(exposure),
    bias = bias, kT = check_number(kT, 0)
  )
  if (inherits(x, "seriesbayes_statistics")) {
    request <- stored_request(x, request, if (!missing(kT)) kT)
  }
  period <- if (!missing(period)) period
  fit_axes <- if (axes == 2) fit_field else fit_coordinate
  fit <- fit_axes(x, dt, time, period, request, match.call())
  notes <- drift_notes(fit)
  if (length(notes) > 0) inform(paste(notes, collapse = "\n"))
  fit
}

fit_coordinate <- function(x, dt, time, period, request, call) {
  prior <- request$prior
  if (!is.null(family_of(prior)$all_terms)) {
    request$sigma <- request$sigma %||% "constant"
  }
  data <- drift_data(x, dt, time, period, request)
  found <- fit_by_likelihood(data, request)
  if (is.null(found)) {
    check_noiseless(request)
    request$likelihood <- "continuous"
    data <- drift_data(x, dt, time, period, request)
    found <- fit_euler(data, prior, request$sigma)
  }
  new_drift_fit(found, data, request, call)
}

# The fit from what a likelihood `found`, with local features and the simpler
# drifts weighed in.
new_drift_fit <- function(found, data, request, call) {
  prior <- request$prior
  domain <- user_domain(data, found$walls)
  model <- if (domain$periodic) found$model else append_outside(found$model)
  flux <- if (domain$periodic) flux_functional(model, data, found$sigma_centre)
  best <- found$tuned$best
  places <- min(count_waves(model) * (domain$upper - domain$lower), data$steps)
  local <- if (has_features(prior) && places >= tolerances$feature_places) {
    drift_features(model, best, prior, found$setting, data)
  }
  mixture <- drift_mixture(
    model, found$tuned,
    simpler_drifts(model, best, prior, found$setting, flux, request$reversible),
    found$sigmas, local
  )
  posterior <- new_posterior(mixture$model, mixture$components)
  if (!is.null(local)) {
    drifting <- mixture$components[mixture$components$scale > 0, ]
    drifting$weight <- proportions(drifting$weight)
    found$tuned[c("components", "marginal")] <- list(drifting, NULL)
  }
  observation <- found$observation
  for (term in time_scale_term(model, observation)) {
    observation$sigma <- observation$sigma * exp(posterior$mean[term] / 2)
    posterior <- centre_term(posterior, term)
  }
  unit <- observation$sigma^2 / domain$span
  prior_unit <- if (family_of(prior)$invariant) 1 else unit
  basis <- new_basis(data$trend, unit, prior_unit, anchors = data$anchors)
  basis$sigma_centre <- found$sigma_centre
  basis$projection <- local$projection
  occupation <- occupation(data$nodes)
  domain$visited <- visited_stretch(data$domain, occupation, some_pairs(data))
  observation$walls_learnt <- is.null(request$bounds)
  observation[c("dropped", "stuck")] <- list(data$dropped, sum(data$stuck))
  observation$known <- data$known
  observation$kT <- request$kT
  observation$windows <- length(data$windows %||% data$paths$windows)
  fit <- new_fit(
    "drift", call, prior, domain, basis, posterior, found$tuned,
    observation, list(
      nobs = data$steps, labels = data$labels, duration = data$duration,
      start = from_standard(domain, to_standard(data$domain, data$start)),
      occupation = occupation, paths = data$user$paths
    )
  )
  if (!domain$periodic) {
    # A chord that points outwards would make a simulation run away.
    ends <- series_curve(fit, basis$anchors, design = FALSE)$mean
    fit$basis$continuation <- as.double(ends[2] < ends[1])
  }
  if (!domain$periodic && observation$noise > 0) {
    fit$domain$visited <- visited_under_noise(fit)
  }
  with_outside_spread(fit)
}

# Noise carries the data beyond where the path went. That is at least their
# range less the largest error, and as far as the fitted density leaves a point.
visited_under_noise <- function(fit) {
  range <- fit$domain$visited
  tail <- 1 / (fit$data$nobs + 1)
  error <- -stats::qnorm(tail) * fit$observation$noise / fit$domain$span
  inner <- range + c(1, -1) * min(error, diff(range) / 2)
  process <- estimated_process(fit)
  reached <- weighted_quantile(process$grid, process$density, c(tail, 1 - tail))
  clamp(range(inner, reached), range[1], range[2])
}

# How a drift fit sees its data:
#   sigma, known  the typical sigma, and tabulate_sigma() of a given one
#   markov        whether the data pass as a diffusion at `lag`; NA if untested
#   memory        whether they failed at a shorter lag
#   noise         the measurement noise's standard deviation
#   error, dither the variances of all that the fit convolves with the law, and
#                 of the part that was added to undo a blur
#   distortion    what blur or inertia may do to the pairs; see undistort()
#   rounding      the step to which values were rounded, or 0
#   outliers      the share of moves that the diffusion does not explain
#   dropped       the steps to or from wild values outside the domain
#   stuck         the repeated values that were taken as missing
#   inflation     see adjust_likelihood(): for the drift, and for sigma
#   sigma_varies  the probability that it does, where that is averaged over
#   wiener        whether the evidence is relative to Wiener measure
#   kT, windows   the unit of energy, and the number of biases
#   noiseless     whether the drift outweighs the noise; see fit_euler()
new_observation <- function(sigma, ...) {
  utils::modifyList(
    list(
      sigma = sigma, likelihood = "continuous", lag = 1, markov = NA,
      memory = FALSE, noise = 0, error = 0, dither = 0, rounding = 0,
      outliers = 0, dropped = 0, stuck = 0, time_scale_known = TRUE,
      noiseless = FALSE, inflation = c(1, 1), wiener = FALSE, kT = 1,
      windows = 0
    ),
    list(...)
  )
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

# A number that is at least 0, for which FALSE may stand.
check_size <- function(x, name = deparse(substitute(x))) {
  if (isFALSE(x) || is_number(x) && x == 0) {
    0
  } else {
    check_number(x, 0, name = name)
  }
}

# A size for all the axes, or for each.
check_noise <- function(noise, axes) {
  if (axes == 2 && length(noise) == 2) {
    vapply(noise, check_size, 1, name = "noise")
  } else if (!is.null(noise)) {
    rep(check_size(noise), axes)
  }
}

needs_pairs <- function(request) {
  any(
    request$lag > 1, request$noise > 0, request$exposure > 0,
    is.finite(request$bounds), is_biased(request$bias)
  )
}

# Each likelihood returns the Gaussian `model`, what was `tuned`, and the
# `observation`. NULL if the path is too nearly noiseless for a transition law.
fit_by_likelihood <- function(data, request) {
  continuous <- function(sigma = continuous_sigma(data, request$sigma)) {
    fit_continuous(data, request$prior, sigma, request$likelihood == "auto")
  }
  if (request$likelihood == "continuous") {
    if (needs_pairs(request)) {
      abort(
        "`lag`, `noise`, `exposure`, `bounds` and `bias` need the transition ",
        "likelihood, not this one."
      )
    }
    return(continuous())
  }
  free <- request$likelihood == "auto" && !needs_pairs(request)
  markov <- choose_lag(data, request)
  found <- if (free && may_be_continuous(data, markov)) {
    fit_if_unbiased(data, request$sigma, continuous)
  }
  found <- found %||% if (free) fit_if_carried(data, request, markov)
  found %||% fit_blurred(data, request, markov)
}

check_noiseless <- function(request) {
  if (request$likelihood != "auto" || needs_pairs(request)) {
    abort(
      "The moves of `x` vary too little, against their size or its range, for ",
      "the transition likelihood. Check `period` and `sigma`, or leave ",
      "`likelihood`, `lag` and `noise` at their defaults."
    )
  }
}

# The share of the time spent in each of 256 bins, in standard units.
occupation <- function(nodes) {
  by_cell <- matrix(nodes$weights[, 1], ncol = nodes$cells)
  centre <- nodes$origin + (seq_len(nodes$cells) - 0.5) * nodes$width
  time <- tally(floor(centre %% 1 * 256), pmax(colSums(by_cell), 0), 256)
  time / sum(time)
}

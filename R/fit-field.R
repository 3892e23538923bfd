# fit_drift() on two axes. Such a fit has the parts of R/fit.R and the class
# seriesbayes_field. Its `basis` holds the process's `terms` and `metric` (see
# R/generator-field-forces.R), and its `occupation` the standard points `u` at
# which the paths spent a `share` of their time.

fit_field <- function(x, dt, time, period, request, call) {
  request <- check_field_request(request)
  data <- field_data(x, dt, time, period, request)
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
    "drift", call, request$prior, domain,
    list(
      terms = mixture$terms, metric = found$metric, unit = 1, prior_unit = 1,
      rest = mixture$rest
    ),
    new_posterior(mixture$model, mixture$components), mixture$tuned, observation,
    list(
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
  class(fit) <- append(class(fit), "seriesbayes_field", 1)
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
      "`sigma` must be one or two positive numbers, or a 2 by 2 matrix that is ",
      "not singular; it is ", describe(sigma), "."
    )
  }
  unname(root + 0)
}

# A result of laplace(), with its `metric` and what the `observation` was like.
fit_field_by_likelihood <- function(data, request) {
  paired <- any(request$lag > 1, request$noise > 0)
  continuous <- function(...) {
    found <- fit_field_continuous(data, request, first_field_size(request))
    left <- 1 - sum(found$nodes$count) / data$steps
    c(found, list(log_measure = 0, observation = list(outliers = left, ...)))
  }
  if (request$likelihood == "continuous") {
    if (paired) abort("`lag` and `noise` need the transition likelihood.")
    return(continuous())
  }
  markov <- choose_field_lag(data, request)
  # Sampling makes a constant sigma seem to vary, so the pilot's may not.
  size <- replace(first_field_size(request), "scale", 0)
  pilot <- fit_field_continuous(data, request, size)
  if (request$likelihood == "auto" && !paired &&
        field_may_be_continuous(data, markov, pilot)) {
    return(continuous(markov = TRUE))
  }
  found <- fit_field_transition(data, request, markov, pilot)
  if (is.null(found)) {
    check_noiseless(replace(request, "bias", list(NULL)))
    return(continuous(noiseless = TRUE))
  }
  found$observation[c("markov", "memory")] <- markov[c("holds", "memory")]
  found
}

field_may_be_continuous <- function(data, markov, pilot) {
  each <- function(name) pluck_numbers(data$axes, name)
  all(
    markov$holds, !markov$memory, markov$noise == 0,
    each("rounding") < tolerances$continuous_rounding * each("spread"),
    each("spread") < tolerances$continuous_move * data$domain$span
  ) && field_sampling_bias(pilot, data) < tolerances$continuous_bias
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

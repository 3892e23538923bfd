# The likelihood of a continuous path: a regression of dx / dt on x, weighted by
# dt / sigma^2. `sigma` is from continuous_sigma(). The evidence is relative to
# Wiener measure, or if `of_moves` is the density of the moves.
fit_continuous <- function(data, prior, sigma, of_moves) {
  span <- data$domain$span
  setting <- drift_setting(data, sigma$level)
  weights <- data$nodes$weights
  time <- weights[, 1] * (sigma$level / span)^2 / sigma$relative
  move <- weights[, 2] / span / sigma$relative
  regression <- function(waves) {
    regression_moments(data$nodes, time, move, data$trend, waves)
  }
  all_terms <- family_of(prior)$all_terms
  most <- tolerances$continuous_waves
  found <- if (is.null(all_terms)) {
    fit_regression(
      regression(given_waves(prior) %||% most), prior, setting,
      trend_variances(data, sum(move) / sum(time)), most
    )
  } else {
    fit_long_series(regression(all_terms(setting$duration)), prior, setting)
  }
  if (!is.null(sigma$model)) {
    found$model <- append_head(found$model, sigma$model)
  }
  if (of_moves) {
    found$tuned$log_evidence <- found$tuned$log_evidence + sigma$log_evidence -
      (data$steps * log(2 * pi * sigma$level^2) + data$log_steps) / 2
  }
  observation <- new_observation(sigma$level, wiener = !of_moves)
  c(found, list(setting = setting, observation = observation))
}

# sigma^2 is level^2 times `relative` at the nodes. If it is learnt, `model` is
# the likelihood of the series for log(relative). `log_evidence` is that of the
# moves with no drift, less the normal density's constant at that level.
continuous_sigma <- function(data, sigma) {
  weights <- data$nodes$weights
  if (is_known(sigma)) {
    found <- known_sigma(data, sigma, node_positions(data$nodes), weights[, 1])
    relative <- exp(found$log_relative(node_positions(data$nodes)))
    squares <- weights[, 3] / found$level^2 / relative
    return(list(
      level = found$level, relative = relative,
      log_evidence = -sum(weights[, 4] * log(relative) + squares) / 2
    ))
  }
  variance <- sum(weights[, 3]) / data$steps
  varying <- if (is.null(sigma)) fit_squared_moves(data, variance)
  prior <- diffusion_prior$time_scale
  c(list(level = sqrt(variance)), varying %||% list(
    relative = 1,
    model = new_model(matrix(data$steps / 2), 0, "sigma_constant", 0, prior),
    log_evidence = -(data$steps + log1p(prior * data$steps / 2)) / 2
  ))
}

# The series for log(sigma^2 / variance); NULL if a constant is more probable.
fit_squared_moves <- function(data, variance) {
  waves <- tolerances$sigma_waves
  trend <- 2 - data$domain$periodic
  nodes <- regrid(list(data$nodes), new_grid(power_of_two(4 * waves), 0, 1))
  count <- nodes$weights[, 4]
  moments <- regression_moments(nodes, count / 2, count, trend, waves)
  used <- count != 0
  terms <- sigma_terms(data$domain, waves)
  likelihood <- list(
    design = series_design(node_positions(nodes)[used], trend, waves),
    count = count[used], square = nodes$weights[used, 3] / variance,
    information = regression_gram(moments, waves)
  )
  found <- laplace(
    likelihood, terms, list(sigma_search_set(terms$kind)),
    list(x = numeric(trend + waves))
  )
  if (!is.null(found$best[[1]])) {
    log_variance <- series_values(found$x, node_positions(data$nodes), trend)
    list(
      relative = exp(clamp(log_variance, -50, 50)), model = found$model,
      log_evidence = found$constant + evidence_problem(found$model)$offset
    )
  }
}

may_be_continuous <- function(data, markov) {
  all(
    markov$holds, !markov$memory, is.null(markov$noise),
    markov$distortion$probability < 0.5,
    !data$jumps, !is.finite(data$walls$at), is.null(data$user$map),
    data$rounding < tolerances$continuous_rounding * data$spread,
    data$spread < tolerances$continuous_move * data$domain$span
  )
}

# The result of `fit(continuous_sigma())`, or NULL if sampling biases it or
# sigma varies: only the transition likelihood can tell that from a volatility
# that changes in time.
fit_if_unbiased <- function(data, sigma, fit) {
  noise <- continuous_sigma(data, sigma %||% "constant")
  found <- fit(noise)
  unbiased <- sampling_bias(found, data) < tolerances$continuous_bias
  varies <- function() !is.null(fit_squared_moves(data, noise$level^2))
  if (unbiased && (!is.null(sigma) || !varies())) {
    found$observation$markov <- TRUE
    found
  }
}

# The largest bias that sampling causes in the continuous fit, in posterior
# standard deviations. To first order it is dt / 2 (b b' + b'' / 2) for the
# drift b, and dt (b' + b^2) for log(sigma^2).
sampling_bias <- function(found, data) {
  model <- found$model
  components <- found$tuned$components
  moments <- component_moments(model, components, which.max(components$weight))
  u <- weighted_quantile(
    node_positions(data$nodes), data$nodes$weights[, 1], (1:100 - 0.5) / 100
  )
  own <- which(is_series(model$kind))
  design <- series_design(u, data$trend, count_waves(model))
  deviation <- sqrt(rowSums((design %*% moments$covariance[own, own]) * design))
  drift <- function(u, order) {
    series_values(moments$mean[own], u, data$trend, order)
  }
  value <- drift(u, 0)
  slope <- drift(u, 1)
  curvature <- (drift(u + 1e-5, 1) - drift(u - 1e-5, 1)) / 2e-5
  step <- standard_duration(
    data$squared_steps / data$duration, found$observation$sigma, data$domain
  )
  learnt <- "sigma_constant" %in% model$kind
  of_sigma <- sqrt(mean((slope + value^2)^2) * data$steps / 2) * step
  max(
    step / 2 * abs(value * slope + curvature / 2) / deviation,
    if (learnt) of_sigma * tolerances$sigma_bias
  )
}

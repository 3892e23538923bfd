# The likelihood of a continuous path: a regression of dx / dt on x, weighted by
# dt / sigma^2. Like fit_transition(), returns the `model`, what was `tuned`,
# the level of `sigma` that sets the standard units, and the `method`. `noise`
# is from continuous_sigma().

fit_continuous <- function(data, prior, noise) {
  basis <- data$basis
  setting <- drift_setting(data, noise$level)
  weights <- data$nodes$weights
  time <- weights[, 1] * (noise$level / basis$span)^2 / noise$relative
  move <- weights[, 2] / basis$span / noise$relative
  regression <- function(waves) {
    regression_moments(data$nodes, time, move, basis$trend, waves)
  }
  found <- if (prior$family == "waaij") {
    fit_long_series(regression(waaij_terms(setting$duration)), prior, setting)
  } else {
    fit_regression(
      regression(given_waves(prior) %||% 256), prior, setting,
      trend_variances(basis, sum(move) / sum(time)), 256
    )
  }
  if (!is.null(noise$model)) {
    found$model <- append_head(found$model, noise$model)
  }
  c(found, list(
    sigma = noise$level,
    method = list(likelihood = "continuous", lag = 1, strays = 0)
  ))
}

# sigma^2 is level^2 times `relative` at the nodes. If it is learnt, `model` is
# the likelihood of the series for log(relative).
continuous_sigma <- function(data, sigma) {
  weights <- data$nodes$weights
  if (is.numeric(sigma)) {
    return(list(level = sigma, relative = 1))
  }
  if (is.function(sigma)) {
    x <- window_position(data$basis, node_positions(data$nodes))
    variance <- sigma_values(sigma, x)^2
    level <- sum(weights[, 1] * variance) / data$duration
    return(list(level = sqrt(level), relative = variance / level))
  }
  level <- sum(weights[, 3]) / data$steps
  shape <- if (is.null(sigma)) {
    score_sigma(data$nodes, data$basis, weights[, 3] / level, weights[, 4])
  }
  constant <- list(relative = 1, model = new_model(
    matrix(data$steps / 2), 0, "sigma_constant", 0, sigma_level_variance
  ))
  c(list(level = sqrt(level)), shape %||% constant)
}

# Fisher scoring for log(sigma^2) from the squared moves; NULL if a constant
# will do.
score_sigma <- function(nodes, basis, squares, counts, waves = 48) {
  u <- node_positions(nodes)
  trend <- 2 - basis$periodic
  log_variance <- 0
  for (step in 1:60) {
    response <- counts * (log_variance - 1) + squares * exp(-log_variance)
    moments <- regression_moments(nodes, counts / 2, response / 2, trend, waves)
    model <- new_model(
      regression_gram(moments, waves), moments$shift, sigma_kinds(basis, waves),
      sigma_log_index(basis, waves),
      c(sigma_level_variance, rep(NA, trend + waves - 1))
    )
    best <- if (step <= 30) tune_sigma(model, step == 1) else best
    if (is.null(best)) {
      return(NULL)
    }
    model$fixed <- prior_variances(model, best)
    mean <- posterior_moments(model, new_components(1))$mean
    change <- series_values(mean, u, trend) - log_variance
    largest <- max(abs(change[counts != 0]))
    log_variance <- log_variance + change / max(largest, 1)
    if (largest < 3e-3) {
      return(list(relative = exp(clamp(log_variance, -50, 50)), model = model))
    }
  }
  abort("The fit of sigma did not converge. Try `sigma = \"constant\"`.")
}

# The largest bias that sampling causes in the continuous fit, in posterior
# standard deviations. To first order it is dt / 2 (b b' + b'' / 2) for the
# drift b, and dt (b' + b^2) for log(sigma^2).
sampling_bias <- function(found, data) {
  basis <- data$basis
  model <- found$model
  components <- found$tuned$components
  moments <- component_moments(model, components, which.max(components$weight))
  u <- weighted_quantile(
    node_positions(data$nodes), data$nodes$weights[, 1], (1:100 - 0.5) / 100
  )
  own <- which(is_series(model$kind))
  design <- series_design(u, basis$trend, count_waves(model))
  deviation <- sqrt(rowSums((design %*% moments$covariance[own, own]) * design))
  drift <- function(u, order) {
    series_values(moments$mean[own], u, basis$trend, order)
  }
  value <- drift(u, 0)
  slope <- drift(u, 1)
  curvature <- (drift(u + 1e-5, 1) - drift(u - 1e-5, 1)) / 2e-5
  step <- data$squared_steps / data$duration * (found$sigma / basis$span)^2
  learnt <- "sigma_constant" %in% model$kind
  of_sigma <- sqrt(mean((slope + value^2)^2) * data$steps / 2) * step
  max(
    step / 2 * abs(value * slope + curvature / 2) / deviation,
    if (learnt) of_sigma / 10
  )
}

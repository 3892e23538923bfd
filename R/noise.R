# A signal's noise, as the fit's `observation` describes it:
#   sigma        its root mean square standard deviation at weight 1
#   correlation  that of two values one `gap` apart; at a distance d it is
#                correlation^(d / gap), an Ornstein-Uhlenbeck process
#   profile      optional: list(x, y, period), the log of sd over sigma
#   parameters   how many were learnt for all this

noise_deviation <- function(observation, x) {
  profile <- observation[["profile"]]
  if (is.null(profile)) {
    return(rep(observation$sigma, length(x)))
  }
  if (is.finite(profile$period)) x <- x %% profile$period
  observation$sigma * exp(stats::approx(profile$x, profile$y, x, rule = 2)$y)
}

# The correlation of each of the rising positions `x` with the one before it.
neighbour_correlations <- function(noise, x) {
  correlation <- noise[["correlation"]] %||% 0
  if (correlation == 0) 0 * x else c(0, correlation^(diff(x) / noise$gap))
}

# What is new in each value of a Markov process with unit variance.
innovations <- function(values, before) {
  (values - before * c(0, values[-length(values)])) / sqrt(1 - before^2)
}

# The `rows` that count, with the noise's `deviation` there and its correlation
# with the row `before`. They are in the order of x if `sorted` or correlated.
noise_rows <- function(fit, sorted = FALSE) {
  data <- fit$data
  weights <- rep_len(data$weights %||% 1, length(data$y))
  rows <- which(stats::complete.cases(data$x, data$y) & weights > 0)
  sorted <- sorted || isTRUE(fit$observation[["correlation"]] > 0)
  if (sorted && is.unsorted(data$x[rows])) rows <- rows[order(data$x[rows])]
  x <- data$x[rows]
  list(
    rows = rows, before = neighbour_correlations(fit$observation, x),
    deviation = noise_deviation(fit$observation, x) / sqrt(weights[rows])
  )
}

# Adds their `score`s, which are independent standard normals if the fit is
# right.
noise_scores <- function(fit, sorted = FALSE) {
  noise <- noise_rows(fit, sorted)
  residuals <- stats::residuals(fit)[noise$rows] / noise$deviation
  c(noise, list(score = innovations(residuals, noise$before)))
}

# The log likelihood at the posterior mean, with the noise level that maximises
# it unless that was given, as in lm() and mgcv.
signal_log_likelihood <- function(fit) {
  noise <- noise_scores(fit)
  learnt <- fit$observation$parameters %||% 1
  level <- if (learnt > 0) max(sqrt(mean(noise$score^2)), 1e-8) else 1
  structure(
    sum(stats::dnorm(noise$score, 0, level, log = TRUE)) -
      sum(log(noise$deviation) + log1p(-noise$before^2) / 2),
    df = fit$tuning$effective_df + fit$basis$trend + learnt
  )
}

# A column for each of `count` data sets; NA in the rows that do not count.
simulate_noise <- function(fit, count) {
  noise <- noise_rows(fit)
  values <- matrix(stats::rnorm(length(noise$rows) * count), ncol = count)
  for (i in which(noise$before > 0)) {
    values[i, ] <- noise$before[i] * values[i - 1, ] +
      sqrt(1 - noise$before[i]^2) * values[i, ]
  }
  out <- matrix(NA_real_, length(fit$data$y), count)
  out[noise$rows, ] <- values * noise$deviation
  # A missing response still has a position to simulate at.
  absent <- which(is.na(fit$data$y) & stats::complete.cases(fit$data$x))
  weights <- rep_len(fit$data$weights %||% 1, nrow(out))[absent]
  out[absent, ] <- stats::rnorm(length(absent) * count) / sqrt(weights) *
    noise_deviation(fit$observation, fit$data$x[absent])
  replace(out, is.infinite(out), NA)
}

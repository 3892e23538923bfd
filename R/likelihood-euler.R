# Euler's likelihood, for a path that its drift carries along. Such moves are
# long beside their noise, so sigma is learnt from what the drift leaves.

fit_euler <- function(data, prior, sigma) {
  fit <- function(noise) fit_continuous(data, prior, noise, of_moves = TRUE)
  constant <- sigma %||% "constant"
  found <- fit(continuous_sigma(data, constant))
  for (round in seq_len(tolerances$rounds * !is_known(sigma))) {
    before <- found$observation$sigma
    found <- fit(residual_sigma(found, data, constant))
    change <- 2 * log(before / found$observation$sigma)
    if (change < tolerances$scoring_change) break
  }
  if (is.null(sigma)) found <- fit(residual_sigma(found, data, NULL))
  found$observation$noiseless <- TRUE
  found
}

# The drift that was `found`, in the user's units, at standard positions.
euler_drift <- function(found, data, u) {
  mean <- best_moments(found$model, found$tuned$best)$mean
  found$setting$unit *
    series_values(mean[which(is_series(found$model$kind))], u, data$trend)
}

# continuous_sigma() of the moves less that drift.
residual_sigma <- function(found, data, sigma) {
  drift <- euler_drift(found, data, node_positions(data$nodes))
  weights <- data$nodes$weights
  explained <- (1 - tolerances$least_unexplained) *
    drift * (2 * weights[, 2] - drift * weights[, 1])
  data$nodes$weights[, 3] <- weights[, 3] - explained
  sigma <- continuous_sigma(data, sigma)
  # The regression adds the drift's share of the evidence.
  sigma$log_evidence <- sigma$log_evidence -
    sum(explained / sigma$relative) / (2 * sigma$level^2)
  sigma
}

# Euler's fit of a path whose net move is clear, or NULL if the transition law
# will serve. It will not where the drift outruns the noise within a step, since
# no lattice follows that. Nor is a longer lag needed if Euler's fit leaves no
# memory: in a path that does not come back, the drift's change passes for that.
fit_if_carried <- function(data, request, markov) {
  sums <- colSums(data$nodes$weights)
  errors <- abs(sums[2]) / sqrt(sums[1] * sums[3] / data$steps)
  carried <- all(
    !data$domain$periodic, !is.null(data$paths), is.null(data$user$map),
    errors > tolerances$clear_move
  )
  if (!isTRUE(carried)) {
    return(NULL)
  }
  found <- fit_euler(data, request$prior, request$sigma)
  moves <- euler_moves(found, data)
  limit <- tolerances$clear_correlation
  outruns <- moves$drift_over_noise > 1 && moves$correlation > -limit
  needless <- (markov$memory || !markov$holds) && abs(moves$correlation) < limit
  short <- moves$change < tolerances$euler_change
  if (isTRUE(short && (outruns || needless))) found
}

# Under Euler's fit: the mean squared drift over the noise's in a step, the
# `correlation` of successive residuals in standard errors, and the drift's
# relative `change` in a step, which is twice its bias.
euler_moves <- function(found, data) {
  paths <- disjoint_runs(data$paths, 2, tolerances$spread_pairs)
  pairs <- sample_pairs(paths, 1, Inf)
  at <- function(x) euler_drift(found, data, to_standard(data$domain, x))
  drift <- at(pairs$from)
  root <- sqrt(pairs$duration)
  left <- matrix(pairs$move / root - drift * root, 2)
  products <- left[1, ] * left[2, ]
  change <- at(pairs$from + drift * pairs$duration) - drift
  list(
    drift_over_noise = mean((drift * root)^2) / found$observation$sigma^2,
    correlation = sum(products) / sqrt(sum(products^2)),
    change = sqrt(mean(change^2) / mean(drift^2))
  )
}

# Real paths are not quite a diffusion, and overlapping pairs are a composite
# likelihood, so the Fisher information can misstate what the data know. The
# variance of the score is therefore estimated from blocks of the paths, and the
# Gaussian likelihood scaled to match before the prior meets it: the magnitude
# adjustment of Pauli, Racugno and Ventura (2011). The drift's terms and the
# others are scaled apart, since a volatility that changes in time inflates only
# the second.

# `found` is from transition_mode(), and is returned with the adjusted fit. A
# rough sigma can absorb a volatility that changes in time, and hide it from the
# blocks. So if they show any, the estimate starts again from a constant sigma,
# and is repeated at each adjusted fit until it changes by under a factor of 2.
adjust_likelihood <- function(task, found) {
  likelihood <- if (!is.null(task$data$paths)) block_likelihood(task, found)
  if (is.null(likelihood)) {
    return(found)
  }
  parts <- orthogonal_parts(found)
  adjusted <- c(found, list(inflation = c(1, 1)))
  inflation_at <- function(at) {
    block_inflation(likelihood, at, parts, task$lag * task$lags)
  }
  inflation <- inflation_at(adjusted)
  shape <- sigma_shape(found$kind) & found$present
  restart <- all(inflation[2] > 2, any(shape))
  if (restart) {
    constant <- replace(adjusted, "x", list(found$x * !shape))
    constant$present <- found$present & !shape
    inflation[2] <- max(inflation[2], inflation_at(constant)[2])
  }
  if (max(abs(log(inflation))) < tolerances$least_adjustment) {
    return(found)
  }
  for (round in seq_len(tolerances$rounds)) {
    again <- adjusted_fit(found, parts, inflation)
    adjusted <- replace(adjusted, names(again), again)
    if (!restart) break
    inflation <- inflation_at(adjusted)
    if (max(abs(log(inflation / adjusted$inflation))) < log(2)) break
  }
  if (!is_trusted(found, adjusted)) {
    again <- adjusted_fit(found, parts, pmax(adjusted$inflation, 1))
    adjusted <- replace(found, names(again), again)
  }
  adjusted
}

# More information can draw the mode along a ridge, to where the Gaussian
# approximation at the first one no longer holds.
is_trusted <- function(found, adjusted) {
  if (min(adjusted$inflation) >= 1) {
    return(TRUE)
  }
  x <- adjusted$x
  step <- x - found$x
  predicted <- found$log_likelihood +
    sum(step * (found$gradient - drop(found$information %*% step) / 2))
  actual <- .Call(C_likelihood, found$likelihood, found$x, x)$log_likelihood
  isTRUE(actual > predicted - tolerances$loss)
}

# The terms other than the drift's, made orthogonal to it: `efficient` maps a
# score to theirs, and `rest` is their information. A hundredth of the prior's
# precision makes them unique.
orthogonal_parts <- function(found) {
  information <- found$information
  drift <- is_series(found$kind)
  ridge <- diag(0.01 / found$variance[drift], sum(drift))
  efficient <- diag(length(drift)) * !drift
  if (!all(drift)) {
    root <- cholesky(information[drift, drift] + ridge)
    half <- backsolve(root, information[drift, !drift], transpose = TRUE)
    efficient[!drift, drift] <- -t(backsolve(root, half))
  }
  list(
    drift = drift, information = information, efficient = efficient,
    rest = efficient %*% information %*% t(efficient)
  )
}

# The result of laplace() with the two parts' information divided by their
# `inflation`, or NULL.
adjusted_fit <- function(found, parts, inflation) {
  slope <- found$slope
  # A congruence, which keeps the information positive semidefinite.
  root <- diag(inflation[1]^-0.5, length(slope)) +
    diff(inflation^-0.5) * parts$efficient
  gaussian <- structure(class = "gaussian", list(
    x = found$x, log_likelihood = found$log_likelihood,
    gradient = drop(root %*% (root %*% slope)),
    information = root %*% parts$information %*% t(root)
  ))
  adjusted <- laplace(gaussian, found$terms, found$sets, found)
  if (!is.null(adjusted)) {
    adjusted$most_df <- min(adjusted$most_df, found$most_df)
    c(Filter(Negate(is.null), adjusted), list(inflation = inflation))
  }
}

# The inflation of the drift's part and of the rest, at the point `at`.
block_inflation <- function(likelihood, at, parts, overlap) {
  scores <- .Call(C_likelihood, likelihood, at$x, at$x)$gradient
  if (is.null(scores)) {
    return(at$inflation)
  }
  scores <- (scores - rowMeans(scores)) /
    sqrt(likelihood$sampled * (1 - 1 / likelihood$blocks))
  of_part <- function(own, scores, information, inflation) {
    own <- own & at$present
    score_inflation(
      scores[own, , drop = FALSE], information[own, own, drop = FALSE],
      at$variance[own] / inflation, overlap
    )
  }
  c(
    of_part(parts$drift, scores, parts$information, at$inflation[1]),
    of_part(
      !parts$drift, parts$efficient %*% scores, parts$rest, at$inflation[2]
    )
  )
}

# The posterior geometric mean of the ratio of the score's variance to the
# information, in the directions that the data determine. The ratio is 1 with
# prior probability `calibrated`, and otherwise log-normal; weights of 1 / lag
# can understate the information at most `overlap`-fold.
score_inflation <- function(scores, information, variances, overlap) {
  if (length(variances) == 0) {
    return(1)
  }
  model <- new_model(information, 0 * variances, "", 0 * variances, variances)
  covariance <- posterior_moments(model, new_components(1))$covariance
  leverage <- covariance %*% information
  df <- sum(diag(leverage))
  if (df < 0.5) {
    return(1)
  }
  ratio <- sum(scores * (covariance %*% scores)) / df
  dof <- (ncol(scores) - 1) * df^2 / sum(leverage * t(leverage))
  log_ratio <- seq(-log(overlap), 10, by = 0.05)
  calibrated <- diffusion_prior$calibrated
  prior <- c(
    calibrated, (1 - calibrated) * proportions(stats::dnorm(log_ratio))
  )
  log_ratio <- c(0, log_ratio)
  fit <- -dof / 2 * (log_ratio + ratio * exp(-log_ratio))
  exp(sum(normalise_logs(log(prior) + fit) * log_ratio))
}

# The papers' formulas in plain dense R. Nothing here uses the package's code.

expect_within <- function(found, wanted, tolerance) {
  label <- paste("The error of", deparse(substitute(found))[1])
  testthat::expect_true(length(wanted) %in% c(1, length(found)), label = label)
  testthat::expect_lte(max(abs(found - wanted)), tolerance, label = label)
}

# The share of hits is within four binomial standard errors of `level`.
expect_share <- function(hits, level) {
  expect_within(mean(hits), level, 4 * sqrt(level * (1 - level) / length(hits)))
}

# Means and variances of the columns are within five standard errors.
expect_moments <- function(draws, mean, variance) {
  gaps <- sweep(draws, 2, mean)
  squares <- gaps^2
  root <- sqrt(nrow(draws))
  expect_within(colMeans(gaps) * root / sqrt(variance), 0, 5)
  spread <- apply(squares, 2, stats::sd)
  expect_within((colMeans(squares) - variance) * root / spread, 0, 5)
}

log_total <- function(logs) max(logs) + log(sum(exp(logs - max(logs))))

# Van Waaij (2019) ----

# The integrals of phi[j] phi[k] dt and of phi[k] dX, as Ito sums. Products of
# waves are written as sums of waves, which spares a design of steps by terms.
path_integrals <- function(x, dt, terms) {
  move <- diff(x)
  turn <- exp(2i * pi * x[-length(x)])
  frequency <- ceiling(seq_len(terms) / 2)
  spent <- moved <- complex(2 * max(frequency) + 1)
  wave <- rep(1 + 0i, length(move))
  for (k in seq_along(spent)) {
    spent[k] <- sum(wave * dt)
    if (k <= max(frequency) + 1) moved[k] <- sum(wave * move)
    wave <- wave * turn
  }
  # phi[k](x) = sqrt(2) Re(phase[k] exp(2 pi i frequency[k] x))
  phase <- rep_len(c(-1i, 1), terms)
  apart <- outer(frequency, frequency, "-")
  below <- spent[abs(apart) + 1]
  below[apart < 0] <- Conj(below[apart < 0])
  above <- spent[outer(frequency, frequency, "+") + 1]
  list(
    gram = Re(outer(phase, phase) * above + outer(phase, Conj(phase)) * below),
    shift = sqrt(2) * Re(phase * moved[frequency + 1])
  )
}

# The conjugate posterior of eq. 6 and the log of its marginal likelihood.
dense_posterior <- function(integrals, alpha, s) {
  deviation <- s * seq_along(integrals$shift)^(-alpha - 0.5)
  scales <- tcrossprod(deviation)
  root <- chol(diag(length(deviation)) + scales * integrals$gram)
  half <- backsolve(root, deviation * integrals$shift, transpose = TRUE)
  list(
    mean = deviation * backsolve(root, half),
    covariance = scales * chol2inv(root),
    log_evidence = sum(half^2) / 2 - sum(log(diag(root)))
  )
}

# The log marginal likelihood at one alpha and many s.
dense_evidence <- function(integrals, alpha, s) {
  deviation <- seq_along(integrals$shift)^(-alpha - 0.5)
  shape <- eigen(tcrossprod(deviation) * integrals$gram, symmetric = TRUE)
  square <- drop(crossprod(shape$vectors, deviation * integrals$shift))^2
  felt <- outer(pmax(shape$values, 0), s^2)
  colSums(outer(square, s^2) / (1 + felt) - log1p(felt)) / 2
}

fit_waaij <- function(x, dt, ...) {
  fit_drift(
    x,
    dt = dt, period = 1, sigma = 1, prior = waaij_prior(...),
    likelihood = "continuous"
  )
}

# Euler's scheme, under which the Ito sums are the exact likelihood.
euler_path <- function(drift, steps) {
  x <- c(0, stats::rnorm(length(steps), sd = sqrt(steps)))
  for (i in seq_along(steps)) {
    x[i + 1] <- x[i] + drift(x[i]) * steps[i] + x[i + 1]
  }
  x
}

# Belitser and Ghosal (2003) ----

noisy_sequence <- function(size, n, q = 1) {
  seq_len(size)^(-q - 0.5) * stats::rnorm(size) + stats::rnorm(size) / sqrt(n)
}

# The log density of the observed coordinates, whose prior variances are `prior`.
sequence_evidence <- function(x, n, prior) {
  sum(stats::dnorm(x, 0, sqrt(prior + 1 / n), log = TRUE), na.rm = TRUE)
}

smoothness_evidence <- function(x, n, q) {
  vapply(q, function(q) sequence_evidence(x, n, seq_along(x)^(-2 * q - 1)), 1)
}

# The posterior under a mixture of independent normal priors, whose variances
# are the columns of `priors`. `means` and `variances` have the same columns.
mixture_posterior <- function(x, n, priors, weights) {
  logs <- log(weights / sum(weights)) +
    apply(priors, 2, sequence_evidence, x = x, n = n)
  weight <- exp(logs - max(logs))
  weight <- weight / sum(weight)
  n <- n * !is.na(x)
  variances <- 1 / (n + 1 / priors)
  means <- n * replace(x, is.na(x), 0) * variances
  mean <- drop(means %*% weight)
  list(
    weight = weight, means = means, variances = variances, mean = mean,
    variance = drop((variances + (means - mean)^2) %*% weight),
    log_evidence = log_total(logs)
  )
}

smoothness_posterior <- function(x, n, q, weights = rep(1, length(q))) {
  mixture_posterior(x, n, outer(seq_along(x), -2 * q - 1, "^"), weights)
}

# Prior weights under which the posterior of `q` is `wanted`.
weights_for <- function(x, n, q, wanted) {
  logs <- smoothness_evidence(x, n, q)
  wanted * exp(min(logs) - logs)
}

# The tolerance is relative for a log evidence beyond 1000, and for variances
# down to 1e-12 of the largest.
expect_posterior <- function(fit, wanted, tolerance) {
  expect_within(stats::coef(fit), wanted$mean, tolerance)
  expect_within(
    as.double(stats::logLik(fit)), wanted$log_evidence,
    tolerance * max(1, abs(wanted$log_evidence) / 1000)
  )
  if (length(wanted$mean) <= 1000) {
    variance <- diag(stats::vcov(fit))
    unit <- pmax(wanted$variance, 1e-12 * max(wanted$variance))
    expect_within(variance / unit, wanted$variance / unit, tolerance)
  }
}

# Balls ----

# P(sum((gap + sqrt(variance) Z)^2) + R <= square) by Imhof's (1961) integral,
# where R is nearly normal, with the first three cumulants in `rest`.
imhof_mass <- function(square, gap, variance, rest = numeric(3)) {
  unit <- sqrt(sum(2 * variance^2 + 4 * variance * gap^2) + rest[2])
  integrand <- function(t) {
    u <- t / unit
    felt <- outer(variance, u)
    pull <- outer(gap^2, u) / (1 + felt^2)
    angle <- colSums(atan(felt) + pull) + (rest[1] - square) * u -
      rest[3] * u^3 / 24
    decay <- colSums(log1p(felt^2) / 2 + pull * felt) + rest[2] * u^2 / 4
    sin(angle / 2) * exp(-decay / 2) / t
  }
  0.5 - stats::integrate(
    integrand, 0, Inf,
    rel.tol = 1e-8, subdivisions = 2000
  )$value / pi
}

# The mass of a ball under mixture_posterior(). With `q`, the coordinates go on
# for ever: 1000 more one by one, then by their cumulants.
mixture_mass <- function(ball, posterior, q = NULL) {
  size <- length(posterior$mean)
  more <- if (is.null(q)) 0 else 1000
  center <- c(ball$center, numeric(size + more - length(ball$center)))
  likely <- which(posterior$weight > 1e-10)
  sum(posterior$weight[likely] * vapply(likely, function(j) {
    power <- 2 * q[j] + 1
    beyond <- function(p) (size + more + 0.5)^(1 - p) / (p - 1)
    imhof_mass(
      ball$radius^2, c(posterior$means[, j], numeric(more)) - center,
      c(posterior$variances[, j], (size + seq_len(more))^-power),
      if (more > 0) c(1, 2, 8) * beyond(1:3 * power) else numeric(3)
    )
  }, 1))
}

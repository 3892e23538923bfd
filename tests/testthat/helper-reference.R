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
    x, dt = dt, period = 1, sigma = 1, prior = waaij_prior(...),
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

fitted_posterior <- function(fit, integrals) {
  found <- hyperparameters(fit)
  dense_posterior(integrals, found$smoothness, found$scale)
}

# `unit` is the drift's unit, sigma^2 / period.
expect_dense <- function(fit, wanted, unit = 1) {
  expect_within(coef(fit) / unit, wanted$mean, 1e-8)
  expect_within(vcov(fit) / unit^2, wanted$covariance, 1e-8)
  expect_within(as.double(logLik(fit)), wanted$log_evidence, 1e-8)
}

# Eq. 7 on a fine grid, or every point of the discrete set: the highest log
# evidence, and whether the fit's own point belongs to the set.
search_set <- function(fit, integrals, alpha, s, discrete) {
  duration <- length(integrals$shift)
  log_t <- log(duration)
  alphas <- if (!is.null(alpha)) {
    alpha
  } else if (discrete) {
    ceiling(0.55 * log_t):floor(log_t^1.5) / log_t
  } else {
    seq(0.55, sqrt(log_t), length.out = 40)
  }
  scales <- function(alpha) {
    least <- duration^(-1 / (4 + 4 * alpha))
    if (!is.null(s)) {
      s
    } else if (discrete) {
      least * seq_len(duration^alpha / least)
    } else {
      exp(seq(log(least), alpha * log_t, length.out = 300))
    }
  }
  among <- function(value, set) {
    if (discrete) {
      min(abs(value / set - 1)) < 1e-9
    } else {
      value > min(set) * (1 - 1e-9) && value < max(set) * (1 + 1e-9)
    }
  }
  found <- hyperparameters(fit)
  list(
    highest = max(vapply(alphas, function(alpha) {
      max(dense_evidence(integrals, alpha, scales(alpha)))
    }, 1)),
    inside = among(found$smoothness, alphas) &&
      among(found$scale, scales(found$smoothness))
  )
}

# Belitser and Ghosal (2003) ----

noisy_sequence <- function(size, n, q = 1) {
  seq_len(size)^(-q - 0.5) * stats::rnorm(size) + stats::rnorm(size) / sqrt(n)
}

# The log density of the observed coordinates, given their prior variances.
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

sequence_reference <- function(x, n, q, weights = rep(1, length(q))) {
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

# The integral of f(q) density(q) evidence(q) / exp(top), piece by piece.
integrate_smoothness <- function(x, n, density, range) {
  evidence <- function(q) smoothness_evidence(x, n, q)
  peak <- optimize(evidence, range, maximum = TRUE, tol = 1e-8)
  cuts <- peak$maximum + c(-1, 1) %o% 10^(-3:0)
  cuts <- sort(c(range, cuts[cuts > range[1] & cuts < range[2]]))
  integral <- function(f) {
    sum(mapply(function(from, to) {
      integrate(
        function(q) f(q) * density(q) * exp(evidence(q) - peak$objective),
        from, to, rel.tol = 1e-10, abs.tol = 1e-14
      )$value
    }, cuts[-length(cuts)], cuts[-1]))
  }
  whole <- integral(function(q) 1)
  prior <- integrate(density, range[1], range[2], rel.tol = 1e-12)$value
  list(
    log_evidence = peak$objective + log(whole / prior),
    mean = function(f) integral(f) / whole
  )
}

# Remark 2.2 as a mixture with one component for each pair of k and q.
zhao_posterior <- function(x, n, q, weights, truncation) {
  pairs <- expand.grid(k = seq_along(truncation), j = seq_along(q))
  i <- seq_along(x)
  priors <- outer(i, -2 * q[pairs$j] - 1, "^") * outer(i, pairs$k, "<=")
  c(
    mixture_posterior(x, n, priors, truncation[pairs$k] * weights[pairs$j]),
    pairs
  )
}

expect_double_sum <- function(fit, wanted) {
  expect_within(coef(fit), wanted$mean, 1e-10)
  expect_within(
    diag(vcov(fit)) / max(wanted$variance),
    wanted$variance / max(wanted$variance), 1e-10
  )
  expect_within(as.double(logLik(fit)) / wanted$log_evidence, 1, 1e-10)
  expect_within(
    hyperparameters(fit)$weight, rowsum(wanted$weight, wanted$j)[, 1], 1e-10
  )
  found <- summary(fit)$truncation
  of_k <- rowsum(wanted$weight, wanted$k)[, 1]
  expect_within(replace(0 * of_k, found$terms, found$weight), of_k, 1e-10)
}

# A fit whose data move fewer than `most` coordinates, and its reference.
partly_moved <- function(size, n, q, most) {
  x <- noisy_sequence(size, n, q[1])
  fit <- fit_sequence(x, n, belitser_ghosal_prior(q))
  testthat::expect_lt(fit$posterior$moved, most)
  list(fit = fit, wanted = sequence_reference(x, n, q))
}

# Coordinate bands ----

# P(theta[i] <= limit[i]), with a column for each component.
mass_below <- function(limit, posterior) {
  below <- pnorm(limit, posterior$means, sqrt(posterior$variances))
  matrix(below, length(limit))
}

band_mass <- function(band, posterior) {
  each <- mass_below(band$upper, posterior) - mass_below(band$lower, posterior)
  sum(posterior$weight * exp(colSums(log(each))))
}

expect_band_masses <- function(x, n, q) {
  weights <- weights_for(x, n, q, seq_along(q))
  fit <- fit_sequence(x, n, belitser_ghosal_prior(q, weights))
  wanted <- sequence_reference(x, n, q, weights)
  for (level in c(0.5, 0.95)) {
    band <- credible_band(fit, level = level)
    expect_within(band_mass(band, wanted), level, 0.01)
  }
  band <- credible_band(fit, level = 0.9, type = "pointwise")
  expect_within(band$estimate, wanted$mean, 1e-10)
  expect_within(mass_below(band$lower, wanted) %*% wanted$weight, 0.05, 1e-6)
  expect_within(mass_below(band$upper, wanted) %*% wanted$weight, 0.95, 1e-6)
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
    integrand, 0, Inf, rel.tol = 1e-8, subdivisions = 2000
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

# Learning a signal's noise. `given` is from fit_given() in R/fit-sites.R.

# The correlation is 0 with probability 1/2, and otherwise Beta(2, 2). These are
# positive `value`s, even in asin(value), with their `log_odds` against 0.
correlation_lattice <- function(count) {
  step <- min(
    tolerances$correlation_step / sqrt(count),
    tolerances$widest_step
  )
  angle <- (seq_len(
    round(asin(tolerances$most_correlation) / step)
  ) - 0.5) * step
  value <- sin(angle)
  list(
    value = value, log_odds = log(stats::dbeta(value, 2, 2) * cos(angle) * step)
  )
}

# The fits at those correlations on a lattice that hold the posterior's mass,
# likeliest first, each with its `log_mass`.
correlation_fits <- function(job, given) {
  if (given$waves > costly_waves) {
    return(list(likeliest_correlation(job, given)))
  }
  count <- length(given$residuals)
  lattice <- correlation_lattice(count)
  log_odds <- lattice$log_odds
  at <- function(correlation, log_odds) {
    fit <- if (correlation == given$noise$correlation) {
      given
    } else {
      with_noise(job, given, correlation = correlation)
    }
    fit$log_mass <- fit$log_evidence + log_odds
    fit
  }
  guess <- residual_evidence(given, lattice$value) + log_odds
  # With few terms fitted, the residuals tell the evidence well enough.
  sure <- given$effective_df < count * tolerances$few_terms
  window <- log(tolerances$window)
  if (sure && log_sum_exp(guess) < window) {
    return(list(at(0, 0)))
  }
  fits <- list()
  tried <- integer()
  added <- which.max(guess)
  while (length(added) > 0) {
    fits <- c(
      fits, lapply(added, function(i) at(lattice$value[i], log_odds[i]))
    )
    tried <- c(tried, added)
    mass <- pluck_numbers(fits, "log_mass")
    open <- tried[mass > max(mass) - tolerances$correlation_depth]
    edge <- c(min(open) - 1, max(open) + 1)
    added <- setdiff(intersect(edge, seq_along(log_odds)), tried)
  }
  if (given$noise$correlation == 0 || min(tried) <= tolerances$near_no_correlation) {
    fits <- c(list(at(0, 0)), fits)
  }
  mass <- pluck_numbers(fits, "log_mass")
  none <- vapply(fits, function(fit) fit$noise$correlation == 0, NA)
  some <- log_sum_exp(mass[!none])
  best <- max(some, mass[none])
  kept <- ifelse(none, mass, some) > best + window &
    (none | mass > max(mass[!none]) + window)
  fits[kept][order(
    ifelse(none, mass, some)[kept], mass[kept], decreasing = TRUE
  )]
}

# Where each fit is costly, the residuals' guesses are followed while they gain.
likeliest_correlation <- function(job, given) {
  repeat {
    guess <- guessed_correlation(given)
    if (guess == given$noise$correlation) {
      return(given)
    }
    other <- with_noise(job, given, correlation = guess)
    gain <- other$log_evidence - given$log_evidence
    if (gain > 0 || guess == 0 && gain > log(tolerances$window)) given <- other
    if (gain < tolerances$feature_cost) {
      return(given)
    }
  }
}

guessed_correlation <- function(given) {
  lattice <- correlation_lattice(length(given$residuals))
  guess <- residual_evidence(given, lattice$value) + lattice$log_odds
  if (log_sum_exp(guess) > 0) lattice$value[which.max(guess)] else 0
}

# The log likelihood of each correlation against none, for the residuals, as in
# restricted maximum likelihood: the fitted terms are slow ones, so each costs
# the root of the spectrum there. Gaps within a factor of 2 count as equal.
residual_evidence <- function(given, correlation) {
  e <- given$residuals * given$likelihood$root
  count <- length(e)
  gaps <- given$likelihood$gaps
  class <- round(log2(gaps / min(gaps)))
  sums <- function(x) tally(class, x, max(class) + 1)
  size <- sums(rep(1, count - 1))
  r <- exp(outer(log(correlation), sums(gaps) / size))[, size > 0, drop = FALSE]
  now <- e[-1]
  before <- e[-count]
  over <- function(weight, x) drop(weight %*% x[size > 0])
  squares <- e[1]^2 + over(1 / (1 - r^2), sums((now - before)^2)) +
    over(2 / (1 + r), sums(now * before)) - sum(before^2)
  # At the geometric mean of their frequencies.
  slow <- cospi(given$effective_df / count / exp(1))
  spectrum <- (1 - correlation^2) / (1 - 2 * correlation * slow + correlation^2)
  -(count * log(squares / max(sum(e^2), 1e-300)) + over(log1p(-r^2), size)) / 2 +
    given$effective_df / 2 * log(spectrum)
}

# The log of each site's sd over the root mean square, or 0 if a constant level
# is likelier. With probability 1/2 the log variance is a cosine series in the
# sites' rank, with sds tau * j^-1.5 and tau one of 1/2, 1 and 2. This is its
# posterior mode, and the evidence a Laplace approximation.
noise_profile <- function(given, sites) {
  count <- length(sites$u)
  groups <- min(count %/% 4, 64)
  if (groups < 4) {
    return(0)
  }
  before <- given$likelihood$before
  group <- floor((seq_len(count) - 1) / count * groups)
  size <- tally(group, rep(1, count), groups)
  mean_of <- function(x) tally(group, x, groups) / size
  # The expected squares add the curve's own variance to the residuals'.
  design <- series_design(mean_of(sites$u), sites$trend, given$waves)
  if (nrow(given$features) > 0) {
    design <- cbind(
      design, feature_values(given$features, mean_of(sites$u), sites$periodic)
    )
  }
  unsure <- rowSums((design %*% given$moments$covariance) * design) *
    given$variance * mean_of(sites$weights * (1 - before) / (1 + before))
  squares <- mean_of(
    innovations(given$residuals * sqrt(sites$weights), before)^2
  )
  squares <- squares + pmin(pmax(unsure, 0), mean(squares))
  squares <- pmax(squares / max(mean(squares), 1e-300), 1e-8)

  j <- seq_len(min(groups - 1, 24))
  middle <- (seq_len(groups) - 0.5) / groups
  basis <- sqrt(2) * cospi(outer(middle, j))
  information <- count / 2
  fits <- lapply(c(0.5, 1, 2), function(tau) {
    precision <- j^3 / tau^2
    slope <- function(working) {
      drop(crossprod(basis, working)) * information / groups
    }
    series <- slope(log(squares)) / (information + precision)
    for (round in 1:12) {
      ratio <- squares * exp(-drop(basis %*% series))
      change <- (slope(ratio / mean(ratio) - 1) - precision * series) /
        (information + precision)
      series <- series + change / max(1, sqrt(sum(change^2)))
      if (information * sum(change^2) < 0.01) break
    }
    log_variance <- drop(basis %*% series)
    list(
      log_variance = log_variance,
      df = sum(information / (information + precision)),
      gain = -information * log(mean(squares * exp(-log_variance))) -
        sum(precision * series^2 + log1p(information / precision)) / 2
    )
  })
  gain <- pluck_numbers(fits, "gain")
  if (log_sum_exp(gain) < log(length(gain))) {
    return(0)
  }
  best <- fits[[which.max(gain)]]
  rank <- (seq_len(count) - 0.5) / count
  profile <- stats::approx(middle, best$log_variance, rank, rule = 2)$y
  structure((profile - log(mean(exp(profile)))) / 2, df = best$df)
}

# The Gauss rule of log(residual / chi-square), the log variance's posterior,
# for a residual of 1.
variance_rule <- function(dof) {
  size <- tolerances$sigma_nodes[findInterval(
    dof, tolerances$sigma_dof
  )]
  if (size == 1) {
    return(list(node = -log(dof - 2), weight = 1))
  }
  node <- seq(
    log(stats::qchisq(1e-9, dof)),
    log(stats::qchisq(1e-9, dof, lower.tail = FALSE)), length.out = 64
  )
  gauss_rule(-node, normalise_logs((dof * node - exp(node)) / 2), size)
}

# Whether the residuals are correlated nearly everywhere, and not just round a
# few features. For AR(1) noise, differences at lag 2 have 1 + correlation times
# the variance of those at lag 1; their absolute values mind a jump far less.
is_persistent <- function(given) {
  e <- given$residuals * given$likelihood$root
  ratio <- mean(abs(diff(e, 2))) / mean(abs(diff(e)))
  given$noise$correlation > 0 ||
    isTRUE((ratio^2 - 1) * sqrt(length(e)) > tolerances$persistent)
}

# The prior of a signal's noise, and learning its correlation. `job` and `given`
# are those of R/fit-sites.R.

# The correlation is 0 with probability 1/2, and otherwise Beta(`shape`,
# `shape`). With probability 1/2 the log variance is constant, and otherwise a
# cosine series in the sites' rank with sds tau * j^-`decay`, where tau is one
# of `scales`.
noise_prior <- list(shape = 2, scales = c(0.5, 1, 2), decay = 1.5)

# Positive correlations, even in asin(`value`), with their `log_odds` against 0.
correlation_lattice <- function(count) {
  step <- min(
    tolerances$correlation_step / sqrt(count),
    tolerances$widest_step
  )
  angle <- (seq_len(
    round(asin(tolerances$most_correlation) / step)
  ) - 0.5) * step
  value <- sin(angle)
  density <- stats::dbeta(value, noise_prior$shape, noise_prior$shape)
  list(value = value, log_odds = log(density * cos(angle) * step))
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
  if (given$noise$correlation == 0 ||
        min(tried) <= tolerances$near_no_correlation) {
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
  (given$effective_df * log(spectrum) - over(log1p(-r^2), size) -
     count * log(squares / max(sum(e^2), 1e-300))) / 2
}

# Whether the noise is correlated nearly everywhere, and not just seems so round
# some features. For AR(1) noise, second differences at lag 2 have about
# 1 + 4 r / 3 times the variance of those at lag 1, and when clipped they mind
# no jump. A bending curve raises that ratio in the data, and a series that
# rings round the jumps raises it in the residuals. So both must show it, and
# show at least half of what the residuals seem to have.
is_persistent <- function(job, given) {
  count <- length(given$residuals)
  variance <- rep_len(given$likelihood$root^-2, count)
  correlation <- function(y) {
    sizes <- lapply(1:2, function(lag) {
      own <- variance[lag + seq_len(count - 2 * lag)]
      size <- abs(diff(y, lag, 2)) / sqrt(diff(variance, lag, 2) + 6 * own)
      mean(pmin.int(size, tolerances$clipped_medians * median_of(size)))
    })
    3 / 4 * ((sizes[[2]] / sizes[[1]])^2 - 1)
  }
  found <- correlation(given$residuals)
  isTRUE(found * sqrt(count) > tolerances$persistent) &&
    isTRUE(min(found, correlation(job$sites$y)) >
             guessed_correlation(given) / 2)
}

# A signal as its likelihood sees it: sites in the order of x, each one point or
# the mean of a bin.
#   u, y, weights  standard: y less its `centre` and `slope`, over `unit`
#   bin            each bin's length, or 0 for points
#   gap, gaps      the median distance, and the distances over that
#   places         how many different positions there are
#   serial         whether the sites have an order that noise can follow
#   within         for bins: the `squares` and `dof` about each one's own line,
#                  which count towards the noise level if they are `pooled`
#   split, finest  for bins: which are parts of one, and their length, as
#                  R/likelihood-bins.R describes

signal_sites <- function(points, domain, prior) {
  count <- length(points$y)
  bins <- max(tolerances$bins, 4 * (given_waves(prior) %||% 0))
  sites <- if (count > max(tolerances$sites, 4 * bins)) {
    binned_sites(points, domain, bins)
  } else {
    rows <- if (is.unsorted(points$x)) order(points$x) else TRUE
    list(
      u = to_standard(domain, points$x[rows]), y = points$y[rows],
      weights = rep_len(points$weights, count)[rows], bin = 0
    )
  }
  gaps <- differences(sites$u)
  sites$gap <- median_of(gaps)
  sites$gaps <- gaps / sites$gap
  split <- sites$split %||% FALSE
  # No correlation reaches this far.
  if (any(split)) sites$gaps[split[-1] | split[-length(split)]] <- 1e6
  sites$serial <- min(gaps, 1) > 0 && !isTRUE(sites$within$pooled)
  sites$places <- sites$places %||% if (domain$periodic) {
    length(unique(round(sites$u, 9) %% 1))
  } else {
    sum(gaps > 0) + 1
  }
  sites$periodic <- domain$periodic
  sites$trend <- 2 - domain$periodic
  without_trend(sites, family_of(prior)$invariant)
}

# The trend's prior is flat, so taking a line from y changes nothing but the
# digits that are left for the rest. A prior that is not `invariant` is stated
# in units of y's own spread.
without_trend <- function(sites, invariant) {
  y <- sites$y - mean(sites$y)
  v <- sites$u - mean(sites$u)
  slope <- if (invariant && !sites$periodic) sum(v * y) / sum(v^2) else 0
  rest <- y - slope * v
  scatter <- (sites$within$squares %||% 0) / sum(sites$weights)
  # Below this a line's residuals are its rounding.
  unit <- sqrt(max(mean(rest^2) + scatter, 1e-20 * mean(y^2)))
  sites$centre <- mean(sites$y) + slope * (0.5 - mean(sites$u))
  sites$slope <- if (slope != 0) slope / unit
  sites$y <- rest / unit
  sites$unit <- unit
  sites
}

# The likelihood (see R/features.R) under `noise`: a `correlation`, the log of
# each site's relative sd as `profile`, and `known` if weights are precisions.
site_likelihood <- function(sites, noise) {
  r <- noise$correlation
  before <- if (r > 0) c(0, exp(log(r) * sites$gaps)) else 0 * sites$u
  root <- sqrt(sites$weights) * exp(-noise$profile)
  if (any(sites$split)) root <- root * sqrt(((1 - r) / (1 + r))^sites$split)
  fresh <- 1 / (1 - before^2)
  likelihood <- c(sites[c("u", "periodic", "bin", "trend")], list(
    main = root^2 * (fresh + c(fresh[-1], 1) - 1),
    side = -root * c(0, root[-length(root)]) * before * fresh,
    before = before, root = root, gaps = sites$gaps
  ))
  likelihood$response <- times_precision(likelihood, sites$y)
  pooled <- isTRUE(sites$within$pooled) && !noise$known
  likelihood$residual <- max(
    sum(likelihood$response * sites$y) +
      if (pooled) sites$within$squares / sites$unit^2 else 0,
    1e-12 * min(root)^2
  )
  count <- length(root) + if (pooled) sites$within$dof else 0
  likelihood$dof <- if (noise$known) 0 else count - sites$trend
  # What src/evidence.h leaves out of the log density of y.
  likelihood$constant <- sum(log(root)) + sum(log(fresh)) / 2 -
    (count - sites$trend) * log(sqrt(2 * pi) * sites$unit) - if (noise$known) {
    likelihood$residual / 2
  } else {
    likelihood$dof / 2 * (1 - log(likelihood$dof))
  }
  likelihood
}

times_precision <- function(likelihood, y) {
  side <- likelihood$side
  likelihood$main * y + side * c(0, y[-length(y)]) + c((side * y)[-1], 0)
}

# Correlated noise takes a difference of moments, which must then be `fine`.
site_moments <- function(u, weight, response, trend, waves, fine = FALSE) {
  grid <- new_grid(
    power_of_two(max(if (fine) 8 * waves else 2 * waves, 256)), 0, 1
  )
  nodes <- point_nodes(u, list(weight, response), grid)
  regression_moments(
    nodes, nodes$weights[, 1], nodes$weights[, 2], trend, waves
  )
}

# The model of the series alone, with a flat prior on the trend.
site_model <- function(likelihood, prior, waves, gap) {
  trend <- likelihood$trend
  correlated <- any(likelihood$side != 0)
  moments <- site_moments(
    likelihood$u, likelihood$main, likelihood$response, trend, waves, correlated
  )
  model <- regression_model(moments, prior, waves, rep(Inf, trend))
  if (correlated) {
    lagged <- lagged_gram(likelihood, waves, gap)
    model$gram <- model$gram + lagged + t(lagged)
  }
  model
}

# The sum of side[i] times the basis at site i - 1 by the basis at site i. A
# shift by `gap` turns each pair of waves, so pairs that far apart need moments
# only.
lagged_gram <- function(likelihood, waves, gap) {
  u <- likelihood$u
  trend <- likelihood$trend
  side <- likelihood$side[-1]
  even <- abs(diff(u) - gap) < 1e-9 * gap + 1e-14
  weight <- side * even
  gram <- regression_gram(
    site_moments(u[-length(u)], weight, 0, trend, waves, TRUE), waves
  )
  columns <- trend + seq_len(waves)
  turn <- 2 * gap * wave_frequency(waves)
  by_column <- function(x) repeat_each(x, nrow(gram))
  gram[, columns] <- gram[, columns] * by_column(cospi(turn)) +
    gram[, trend + wave_partners(waves)] * by_column(sinpi(turn) * c(1, -1))
  if (trend == 2) gram[, 2] <- gram[, 2] + gap * gram[, 1]
  odd <- which(!even & side != 0)
  for (rows in blocks(length(odd), 1024)) {
    i <- odd[rows]
    gram <- gram + product(
      t(side[i] * series_design(u[i], trend, waves)),
      series_design(u[i + 1], trend, waves)
    )
  }
  gram
}

# The information about a wave of each frequency, over what independent noise of
# the same level would give.
noise_precision <- function(likelihood, frequency) {
  if (all(likelihood$side == 0)) {
    return(1)
  }
  coupling <- 2 * sum(likelihood$side)
  gap <- sum(likelihood$side[-1] * diff(likelihood$u)) * 2 / coupling
  (sum(likelihood$main) + coupling * cospi(2 * frequency * gap)) /
    sum(likelihood$root^2)
}

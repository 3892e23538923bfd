# What the moves are like at one lag. In a diffusion the moves into and out of a
# point are independent given the point. Whatever is faster than the lag
# multiplies the process's autocorrelation by an `amplitude`, and correlates
# them. The hypotheses, with the prior odds of diffusion_prior$moves, are:
#   diffusion  no correlation
#   faint      a small one of no known cause, which is borne
#   noise      an error that adds a small share to the variance
#   heavy      a large error, on a process that a step hardly moves
#   blur       an exposure, which takes from the variance as noise adds to it
#   inertia    which leaves the variance alone and shortens the time
#   memory     any correlations at all; the lag then fails
# Under each the correlation is uniform over its range. It is related to the
# amplitude as in an Ornstein-Uhlenbeck process.

# The density of an estimate with this standard `error`, if the truth is uniform
# from `lower` to `upper`.
uniform_density <- function(estimate, error, lower, upper) {
  beyond <- abs(estimate - (lower + upper) / 2)
  half <- (upper - lower) / 2
  (stats::pnorm((half - beyond) / error) -
     stats::pnorm(-(half + beyond) / error)) / (upper - lower)
}

# The `lag`, its `correlation` and whether it `passes`; a first guess at the
# variance of any `noise`; and the `distortion` that is left without it. `prior`
# holds the hypotheses' odds. They are tested at the `later` multiples of the
# lag too.
judge_lag <- function(test, lag, prior, later) {
  now <- test(lag)
  found <- list(lag = lag, correlation = now$correlation, passes = TRUE)
  if (!is.finite(now$error)) {
    return(found)
  }
  retained <- clamp(now$retained, 1e-6, 1 - 1e-9)
  ranges <- correlation_ranges(retained)
  prior <- prior[prior > 0]
  nodes <- correlation_nodes(now, ranges, prior[names(prior) != "memory"])
  nodes <- c(nodes, lag_effects(nodes$correlation, nodes$name, retained))
  decay <- process_decay(test, lag)
  heavy <- nodes$name == "heavy"
  weight <- nodes$weight
  # Any fast motion looks like heavy noise over a few lags, so further ones may
  # speak against it.
  for (multiple in union(later, if (any(weight[heavy] > 0)) c(2, 4, 8))) {
    other <- test(multiple * lag)
    expected <- expected_at(now, other, multiple, nodes, decay)
    factor <- over_memory(other, expected)
    if (!multiple %in% later) factor <- pmin(factor, 1)^heavy
    weight <- weight * factor
  }
  found$passes <- sum(weight) >
    prior[["memory"]] * uniform_density(now$correlation, now$error, -1, 1)
  # Where the other lags reject all, this one alone says what is nearest.
  weight <- if (found$passes) weight else nodes$weight * !heavy
  noisy <- heavy | nodes$name == "noise"
  if (sum(weight[noisy]) > sum(weight[!noisy])) {
    # The mean squared move, extrapolated to a lag of zero.
    square <- function(test) test$variance / (1 + test$retained)
    light <- -stats::weighted.mean(nodes$correlation[noisy], weight[noisy]) *
      now$variance / (retained * decay)
    found$noise <- if (sum(weight[heavy]) > sum(weight[noisy]) / 2) {
      square(now) - (square(test(2 * lag)) - square(now)) / decay
    } else {
      light
    }
  } else if (sum(weight) > 0) {
    found$distortion <- distortion_moments(nodes, proportions(weight * !heavy))
  }
  found
}

# What a step of this lag retains of the process itself, whatever the
# observation adds.
process_decay <- function(test, lag) {
  retained <- max(test(lag)$retained, 1e-6)
  after <- test(2 * lag)
  clamp(
    if (is.finite(after$error)) after$retained / retained else 1, retained^2, 1
  )
}

# Under each hypothesis, given the autocorrelation at the lag.
correlation_ranges <- function(retained) {
  of_amplitude <- function(amplitude) {
    retained^2 * (1 - min(1 / amplitude, 1 / retained)) / (1 - retained^2)
  }
  most <- diffusion_prior$amplitude
  # A full exposure takes a third of the step.
  full <- retained^-0.5
  light <- of_amplitude(1 / most)
  slow <- of_amplitude(retained / diffusion_prior$slow)
  heaviest <- of_amplitude(diffusion_prior$least_amplitude) *
    (1 + tolerances$linear_error)
  positive <- function(amplitude) {
    c(0, of_amplitude(amplitude) + retained^2 * tolerances$faint_correlation)
  }
  cbind(
    diffusion = c(-1, 1) * tolerances$no_correlation,
    faint = c(-1, 1) * tolerances$faint_correlation,
    noise = c(light, 0),
    heavy = c(heaviest, min(light, slow)),
    blur = positive(min(full, most^2)), inertia = positive(min(full, most))
  )
}

# A midpoint rule for the likelihood of the test `now` under each hypothesis
# that has `odds`, uniform over its column of `ranges`.
correlation_nodes <- function(now, ranges, odds, size = 16) {
  name <- repeat_each(names(odds), size)
  lower <- unname(ranges[1, name])
  upper <- pmax.int(ranges[2, name], lower)
  near <- function(errors) {
    pmin.int(pmax.int(now$correlation + errors * now$error, lower), upper)
  }
  width <- near(5) - near(-5)
  correlation <- near(-5) + width * (seq_len(size) - 0.5) / size
  list(
    name = name, correlation = correlation,
    weight = repeat_each(odds, size) * width * reciprocal(upper - lower) /
      size * stats::dnorm(now$correlation, correlation, now$error)
  )
}

# What each node means: how much of its own start a velocity retains, `fast`;
# and the log of the true sigma^2 over that of a diffusion fitted to the pairs.
lag_effects <- function(correlation, name, retained) {
  inertia <- name == "inertia"
  shifts <- !name %in% c("diffusion", "faint")
  effects <- function(correlation) {
    slow <- retained - shifts * correlation * (1 - retained^2) / retained
    slow <- clamp(slow, retained^2, 1 - 1e-12)
    list(speed = log(slow) / log(retained), amplitude = retained / slow)
  }
  fast <- ifelse(inertia, exp(-1 / (1 - 1 / effects(correlation)$speed)), 0)
  fast[!fast < 1] <- 0
  found <- effects(correlation / (1 - fast))
  # Blur narrows the density. Langevin's equation leaves it alone, but relaxes
  # faster than its overdamped limit.
  list(
    fast = fast,
    log_ratio = log(found$speed) + (1 - 2 * inertia) * log(found$amplitude)
  )
}

# Each node's correlation in the `other` test, at a `multiple` of the lag.
expected_at <- function(now, other, multiple, nodes, decay) {
  fast <- pmin(nodes$fast, decay / 2)
  slow <- clamp(decay * other$retained / max(now$retained, 1e-6), 0, decay)
  nodes$correlation * now$variance / other$variance *
    ((slow - fast^multiple) / (decay - fast))^2 *
    !nodes$name %in% c("diffusion", "faint")
}

# The Bayes factor over memory of a correlation that is `expected` in a `test`,
# to within a faint one and the error of taking the process as linear.
over_memory <- function(test, expected) {
  if (!is.finite(test$error)) {
    return(1)
  }
  faint <- tolerances$faint_correlation +
    tolerances$linear_error * abs(expected)
  uniform_density(test$correlation - expected, test$error, -faint, faint) /
    max(uniform_density(test$correlation, test$error, -1, 1), 1e-300)
}

# The posterior `mean` and `variance` of the log ratio, and the `probability`
# that blur or inertia causes it.
distortion_moments <- function(nodes, weight) {
  mean <- sum(weight * nodes$log_ratio)
  list(
    mean = mean, variance = sum(weight * (nodes$log_ratio - mean)^2),
    probability = sum(weight[nodes$name %in% c("blur", "inertia")])
  )
}

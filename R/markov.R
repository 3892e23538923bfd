# Choosing the lag. In a Markov process the moves into and out of a point are
# independent given the point. Inertia makes their partial correlation positive;
# measurement noise makes their covariance minus its variance, at every lag.

# The partial correlation given a piecewise linear function of the position.
partial_correlation <- function(sums, span) {
  total <- sum(sums[1, ])
  worth <- sum(sums[9, ])
  if (worth < 50) {
    return(list(correlation = 0, error = Inf, variance = NA, retained = 1))
  }
  sums <- sums[, order(sums[2, ] / sums[1, ]), drop = FALSE]
  count <- sums[1, ]
  groups <- min(floor(worth^(1 / 3) / 1.5), 64)
  group <- floor((cumsum(count) - count / 2) / total * groups)
  u <- (sums[2, ] / count - sums[2, 1] / count[1]) / span
  s <- rowsum(
    cbind(count, count * u, count * u^2, sums[3, ], sums[4, ], u * sums[3, ],
          u * sums[4, ]),
    group
  )
  spread <- s[, 3] - s[, 2]^2 / s[, 1]
  slopes <- (s[, 6:7, drop = FALSE] - s[, 2] * s[, 4:5] / s[, 1]) /
    sqrt(ifelse(spread > 1e-12 * s[, 1], spread, Inf))
  explained <- crossprod(rbind(s[, 4:5, drop = FALSE] / sqrt(s[, 1]), slopes))
  raw <- matrix(rowSums(sums[c(6, 5, 5, 7), , drop = FALSE]), 2)
  left <- (raw - explained) / total
  variance <- sqrt(max(left[1, 1], 0)) * sqrt(max(left[2, 2], 0))
  if (variance <= 1e-9 * raw[2, 2] / total) {
    return(list(correlation = 0, error = Inf, variance = NA, retained = 1))
  }
  whole <- raw[2, 2] / total - (sum(sums[4, ]) / total)^2
  list(
    correlation = left[1, 2] / variance, variance = variance,
    error = sqrt(sum(sums[8, ]) / total / worth) /
      sqrt(raw[1, 1] / total * raw[2, 2] / total),
    # The autocorrelation of an Ornstein-Uhlenbeck process with these moves.
    retained = max(2 * left[2, 2] / whole - 1, 0)
  )
}

# What the tests at a lag and at its double say: "diffusion", "noise" or
# "neither". A correlation r changes the time scale by about 2r, so a small one
# is borne even when it is significant.
markov_verdict <- function(now, after, noise_seen) {
  within <- function(test, least) {
    abs(test$correlation) <= max(3.5 * test$error, least)
  }
  noisy <- now$correlation < if (noise_seen) -0.004 else -max(3.5 * now$error, 0.004)
  if (!noisy && within(now, 0.004) && within(after, 0.02)) {
    return("diffusion")
  }
  if (noisy && now$correlation > -0.27 && is.finite(after$error)) {
    unexplained <- after
    unexplained$correlation <- after$correlation -
      now$correlation * now$variance / after$variance * now$retained^2
    if (within(unexplained, 0.02)) {
      return("noise")
    }
  }
  if (within(now, 0.02) && within(after, 0.02)) "diffusion" else "neither"
}

# list(lag, holds, noise): the first lag, of 1, 2, 4, ... or the one given, at
# which the data pass as a diffusion, with a first guess at the noise variance
# if they need one. `allow_noise` is FALSE if the user ruled noise out.
choose_lag <- function(data, lag, allow_noise) {
  test <- function(lag) partial_correlation(triples_at(data, lag), data$basis$span)
  most <- lag %||% min(data$steps / 200, data$longest_lag %||% 4096)
  lag <- lag %||% 1
  after <- test(lag)
  tried <- list()
  noise_seen <- FALSE
  repeat {
    now <- after
    after <- test(2 * lag)
    verdict <- markov_verdict(now, after, noise_seen)
    negative <- now$correlation < -3.5 * now$error
    guess <- -now$correlation * now$variance / max(now$retained^2, 0.3)
    found <- list(
      lag = lag, correlation = now$correlation,
      holds = verdict == "diffusion" || (verdict == "noise" && allow_noise),
      noise = if (allow_noise && (verdict == "noise" ||
                                    verdict == "neither" && negative)) guess
    )
    if (found$holds) {
      # Samples that are independent pass any test.
      found$holds <- length(tried) == 0 || now$retained > 0.1
      return(found)
    }
    tried <- c(tried, list(found))
    noise_seen <- negative && allow_noise
    lag <- 2 * lag
    if (lag > most || !is.finite(after$error)) break
  }
  tried[[which.min(abs(pluck_numbers(tried, "correlation")))]]
}

# Moves far shorter than a cell or than the rounding step are counted at a
# longer lag, which costs nothing while their variance still grows in step.
resolvable_lag <- function(data, lag) {
  wanted <- max(data$basis$span / 512, data$rounding)
  spread <- function(lag) {
    sqrt(partial_correlation(triples_at(data, lag), data$basis$span)$variance)
  }
  if (data$spread >= wanted) {
    return(lag)
  }
  most <- min(data$steps / 400, data$longest_lag %||% 4096)
  while (2 * lag <= most) {
    now <- spread(lag)
    sticky <- data$rounding > 0 && !isTRUE(now >= data$rounding)
    if (!sticky && !isTRUE(now < wanted && spread(2 * lag) > 1.35 * now)) break
    lag <- 2 * lag
  }
  lag
}

# Choosing the lag. In a Markov process the moves into and out of a point are
# independent given the point. Inertia makes their partial correlation positive;
# measurement noise makes their covariance minus its variance, at every lag.

# The partial correlation given a piecewise linear function of the position.
partial_correlation <- function(sums, span) {
  total <- sum(sums[1, ])
  worth <- sum(sums[9, ])
  unknown <- list(correlation = 0, error = Inf, variance = NA, retained = 1)
  if (worth < 50) {
    return(unknown)
  }
  sums <- sums[, order(sums[2, ] / sums[1, ]), drop = FALSE]
  count <- sums[1, ]
  # Between equal widths and equal counts: barriers are steep and seldom seen.
  share <- count^(1 / 3) / sum(count^(1 / 3))
  group <- floor(
    (cumsum(share) - share / 2) * min(ceiling(sqrt(worth) / 3), 128)
  )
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
    return(unknown)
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
  noisy <- now$correlation <
    -max(3.5 * now$error * !noise_seen, 0.004, na.rm = TRUE)
  if (!noisy && within_error(now, 0.004) && within_error(after, 0.02)) {
    return("diffusion")
  }
  if (noisy && explained_by_noise(now, after)) {
    return("noise")
  }
  if (within_error(now, 0.02) && within_error(after, 0.02)) {
    "diffusion"
  } else {
    "neither"
  }
}

within_error <- function(test, least) {
  abs(test$correlation) <= max(3.5 * test$error, least)
}

# Noise that is most of a move's variance is better met at a longer lag.
explained_by_noise <- function(now, after) {
  after$correlation <- after$correlation -
    now$correlation * now$variance / after$variance * now$retained^2
  now$correlation > -0.27 && is.finite(after$error) && within_error(after, 0.02)
}

# The verdict at one lag: list(lag, correlation, holds, noise), with a first
# guess at the noise variance if the data need one. Memory that oscillates can
# vanish at one lag, so once it has been `seen` a further lag must pass too.
judge_lag <- function(test, lag, allow_noise, seen) {
  now <- test(lag)
  noise_seen <- allow_noise && isTRUE(seen$negative)
  verdict <- markov_verdict(now, test(2 * lag), noise_seen)
  doubted <- verdict == "diffusion" && !is.null(seen)
  if (doubted && !within_error(test(4 * lag), 0.02)) verdict <- "neither"
  negative <- now$correlation < -3.5 * now$error
  noisy <- allow_noise &&
    (verdict == "noise" || verdict == "neither" && negative)
  list(
    lag = lag, correlation = now$correlation, negative = negative,
    passes = verdict == "diffusion" || verdict == "noise" && allow_noise,
    # Samples that are independent pass any test.
    informative = is.null(seen) || now$retained > 0.1,
    noise = if (noisy) {
      -now$correlation * now$variance / max(now$retained^2, 0.3)
    }
  )
}

# The verdict at the first of `lags` at which the data pass as a diffusion, or
# else at the nearest miss. `allow_noise` is FALSE if the user ruled noise out;
# `seen` is a verdict against a shorter lag.
choose_lag <- function(test, lags, allow_noise, seen = NULL) {
  tried <- list()
  for (lag in lags) {
    if (length(tried) > 0 && !is.finite(test(lag)$error)) break
    seen <- judge_lag(test, lag, allow_noise, seen)
    seen$holds <- seen$passes && seen$informative
    if (seen$passes) {
      return(seen)
    }
    tried <- c(tried, list(seen))
  }
  tried[[which.min(abs(pluck_numbers(tried, "correlation")))]]
}

# 1, 2, 4, ..., as far as the data leave enough pairs.
candidate_lags <- function(data) {
  2^(0:log2(clamp(data$steps / 200, 1, data$longest_lag %||% 4096)))
}

# The test as a function of the lag, which remembers its results.
markov_tests <- function(data) {
  known <- list()
  function(lag) {
    key <- as.character(lag)
    known[[key]] <<- known[[key]] %||%
      partial_correlation(triples_at(data, lag), data$basis$span)
    known[[key]]
  }
}

# Moves far shorter than a cell or than the rounding step are counted at a
# longer lag, which costs nothing while their variance still grows in step.
resolvable_lag <- function(data, test, lag) {
  wanted <- max(data$basis$span / 512, data$rounding)
  spread <- function(lag) sqrt(test(lag)$variance)
  if (data$spread >= wanted) {
    return(lag)
  }
  while (2 * lag <= max(candidate_lags(data))) {
    now <- spread(lag)
    sticky <- data$rounding > 0 && !isTRUE(now >= data$rounding)
    if (!sticky && !isTRUE(now < wanted && spread(2 * lag) > 1.35 * now)) break
    lag <- 2 * lag
  }
  lag
}

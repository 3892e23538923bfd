# Choosing the lag. In a Markov process the moves into and out of a point are
# independent given the point. Inertia makes their partial correlation positive;
# measurement noise makes their covariance minus its variance, at every lag.

# The density of an estimate with this standard `error`, if the truth is uniform
# from `lower` to `upper`.
uniform_density <- function(estimate, error, lower, upper) {
  beyond <- abs(estimate - (lower + upper) / 2) + c(-1, 1) * (upper - lower) / 2
  -diff(stats::pnorm(-beyond / error)) / (upper - lower)
}

# The verdict at one lag, by prior odds times the evidence of the correlations
# at that lag and at the `later` multiples of it: list(lag, correlation, passes,
# holds), with a first guess at the variance that `noise` adds or that `blur`
# takes away, if the data need one.
judge_lag <- function(test, lag, later, allow_noise, allow_blur) {
  now <- test(lag)
  faint <- c(-1, 1) * tolerances$faint_correlation
  # What a step retains of the process itself, whatever the observation adds.
  after <- test(2 * lag)
  decay <- if (is.finite(after$error)) after$retained / now$retained else 1
  decay <- clamp(if (is.finite(decay)) decay else 0, now$retained^2, 1)
  within <- function(test, limits, expected = 0) {
    if (!is.finite(test$error)) {
      return(1)
    }
    uniform_density(
      test$correlation - expected, test$error, limits[1], limits[2]
    )
  }
  # The product over the later lags, given the covariance that noise adds now.
  then <- function(limits, covariance = 0) {
    prod(vapply(later, function(multiple) {
      after <- test(multiple * lag)
      expected <- covariance / after$variance * decay^(2 * multiple - 2)
      within(after, limits, expected)
    }, 1))
  }
  covariance <- now$correlation * now$variance
  # The less of a start that a step retains, the less can noise be told from a
  # fast process. So noise may have a large share of the data's variance only if
  # it outweighs the moves at the data's own step.
  most <- tolerances$noise_correlation
  share <- if (test(1)$correlation < -most) 1.5 else most
  lowest <- -clamp(share * now$retained^2, 1e-6, most)
  highest <- most * max(now$retained, 1e-6)
  odds <- diffusion_prior$moves * c(
    within(now, c(-1, 1) * tolerances$no_correlation) * then(faint),
    within(now, faint * c(!allow_noise, 1)) * then(faint),
    allow_noise * is.finite(now$error) *
      within(now, c(lowest, 0)) * then(faint, covariance),
    allow_blur * is.finite(now$error) *
      within(now, c(0, highest)) * then(faint, covariance),
    within(now, c(-1, 1)) * then(c(-1, 1))
  )
  passes <- sum(odds[1:4]) > odds[["memory"]]
  noisy <- if (passes) {
    odds[["noise"]] > sum(odds[c(1, 2, 4)])
  } else {
    allow_noise && now$correlation < -3 * now$error && now$correlation > lowest
  }
  error <- clamp(now$correlation, lowest, highest) * now$variance /
    max(now$retained * decay, 1e-6)
  list(
    lag = lag, correlation = now$correlation, passes = passes,
    holds = passes && now$retained > tolerances$least_retained,
    noise = if (noisy) -error,
    blur = if (passes && odds[["blur"]] > sum(odds[1:3])) {
      # An exposure lasts the whole step at the most.
      min(error, now$variance / 4 / now$retained^1.5)
    }
  )
}

# The verdict at the first lag at which the data pass as a diffusion, or else at
# the nearest miss, with the `test` and whether `memory` made the lag longer.
choose_lag <- function(data, request, test = markov_tests(data)) {
  tried <- list()
  may_blur <- all(
    !is.null(data$paths), is.null(data$paths$times),
    is.null(c(request$exposure, request$lag, request$noise))
  )
  may_be_noisy <- !identical(request$noise, 0)
  for (lag in request$lag %||% candidate_lags(data)) {
    first <- length(tried) == 0
    if (!any(first, is.finite(test(lag)$error))) break
    # Memory that oscillates can vanish at two lags by chance.
    later <- if (first) 2 else c(2, 4)
    found <- judge_lag(test, lag, later, may_be_noisy, all(first, may_blur))
    if (first) found$holds <- found$passes
    tried <- c(tried, list(found))
    if (found$passes) break
  }
  if (!found$passes) {
    found <- tried[[which.min(abs(pluck_numbers(tried, "correlation")))]]
  }
  if (is.null(request$lag)) found$lag <- beyond_inertia(data, test, found)
  if (may_be_noisy) found$noise <- short_step_noise(data$paths) %||% found$noise
  c(found, list(test = test, memory = found$lag > tried[[1]]$lag))
}

# Inertia's correlation only halves as the lag doubles, so the lag before says
# how much of it is left at one that passed. If that is more than the test could
# show, it still biases sigma, and the next lag is taken.
beyond_inertia <- function(data, test, found) {
  lag <- found$lag
  if (lag == 1 || !found$holds || 2 * lag > max(candidate_lags(data))) {
    return(lag)
  }
  left <- test(lag / 2)$correlation / 2
  longer <- test(2 * lag)
  further <- all(
    left > tolerances$faint_correlation + test(lag)$error, is.null(found$noise),
    is.finite(longer$error), longer$retained > tolerances$least_retained
  )
  lag * (1 + further)
}

# Noise also shows in moves that do not shrink with their step. Returns its
# variance from the shortest and the longest quarter of the steps, if the Bayes
# factor for it outweighs its prior odds. The fit then says if it is noise.
short_step_noise <- function(paths) {
  if (is.null(paths$times)) {
    return(NULL)
  }
  pairs <- sample_pairs(paths)
  quarter <- length(pairs$move) %/% 4
  if (quarter < 10) {
    return(NULL)
  }
  rows <- order(pairs$duration)
  ends <- lapply(
    list(utils::head, utils::tail), function(take) take(rows, quarter)
  )
  squares <- vapply(
    ends, function(rows) robust_spread(pairs$move[rows])$spread^2, 1
  )
  steps <- vapply(ends, function(rows) mean(pairs$duration[rows]), 1)
  if (!isTRUE(steps[2] > 4 * steps[1])) {
    return(NULL)
  }
  # Only a drift that turns a long move back also makes this exceed 1, and by
  # under a factor of 2 while a step retains anything.
  excess <- log(squares[1] / steps[1] / (squares[2] / steps[2]))
  error <- 3 / sqrt(quarter)
  odds <- diffusion_prior$moves[c("diffusion", "noise")] * c(
    uniform_density(excess, error, -0.01, log(2)),
    uniform_density(excess, error, 0, log(steps[2] / steps[1]))
  )
  variance <- (squares[1] - squares[2] * steps[1] / steps[2]) / 2
  if (isTRUE(odds[2] > odds[1]) && variance > 0) variance
}

# 1, 2, 4, ..., as far as the data leave enough pairs.
candidate_lags <- function(data) {
  longest <- data$steps / tolerances$lag_pairs
  2^(0:log2(clamp(longest, 1, data$longest_lag %||% 4096)))
}

# The test of src/markov.h as a function of the lag, which keeps its results.
markov_tests <- function(data) {
  known <- list()
  windows <- window_data(data)
  least <- max(tolerances$lag_triples / length(windows), 10)
  function(lag) {
    key <- as.character(lag)
    test <- function(window) {
      .Call(C_markov_correlation, triples_at(window, lag), least)
    }
    known[[key]] <<- known[[key]] %||% pool_tests(lapply(windows, test))
    known[[key]]
  }
}

# Each window's correlation is off by about 2 over its length, which pooling
# does not average away.
pool_tests <- function(tests) {
  usable <- Filter(function(test) is.finite(test$error), tests)
  if (length(usable) < 2) {
    return(c(usable, tests)[[1]])
  }
  each <- bind_parts(usable)
  weight <- each$error^-2
  pooled <- lapply(each, stats::weighted.mean, weight)
  pooled$error <- sqrt(1 / sum(weight) + (2 / mean(weight))^2)
  pooled
}

# Moves far shorter than a cell or than the rounding step are counted at a
# longer lag, which costs nothing while their variance still grows in step.
resolvable_lag <- function(data, markov) {
  lag <- markov$lag
  wanted <- max(data$domain$span / 512, data$rounding)
  spread <- function(lag) sqrt(markov$test(lag)$variance)
  while (data$spread < wanted && 2 * lag <= max(candidate_lags(data))) {
    now <- spread(lag)
    sticky <- data$rounding > 0 && !isTRUE(now >= data$rounding)
    if (!sticky && !isTRUE(now < wanted && spread(2 * lag) > 1.35 * now)) break
    lag <- 2 * lag
  }
  lag
}

# Choosing the lag; R/statistics-memory.R judges each one.

# The verdict at the first lag at which the data pass as a diffusion, or else at
# the nearest miss, with whether it `holds`, the `test`, and whether `memory`
# made the lag longer.
choose_lag <- function(data, request, test = markov_tests(data)) {
  tried <- list()
  for (lag in request$lag %||% candidate_lags(data)) {
    first <- length(tried) == 0
    if (!any(first, is.finite(test(lag)$error))) break
    # Memory that oscillates can vanish at two lags by chance.
    later <- if (first) 2 else c(2, 4)
    found <- judge_lag(test, lag, lag_prior(data, request, first), later)
    found$holds <- found$passes &&
      (first || test(lag)$retained > tolerances$least_retained)
    tried <- c(tried, list(found))
    if (found$passes) break
  }
  if (!found$passes) {
    found <- tried[[which.min(abs(pluck_numbers(tried, "correlation")))]]
  }
  if (!identical(request$noise, 0)) {
    found$noise <- short_step_noise(data$paths) %||% found$noise
  }
  # Rounding, and what the user states, correlate the moves in their own right.
  rounded <- data$rounding > 0 & !isTRUE(found$distortion$probability > 0.5)
  if (any(rounded, found$noise > 0, request$noise > 0, request$lag > 0)) {
    found$distortion <- NULL
  }
  c(found, list(test = test, memory = found$lag > tried[[1]]$lag))
}

# The odds of judge_lag()'s hypotheses, without those that the request excludes.
lag_prior <- function(data, request, first) {
  prior <- diffusion_prior$moves[2 - first, ]
  even <- data$squared_steps * data$steps / data$duration^2 <
    1 + input_tolerances$step_variance
  if (identical(request$noise, 0)) prior[c("noise", "heavy")] <- 0
  if (!is.null(request$exposure)) prior["blur"] <- 0
  stated <- any(request$lag > 0, request$noise > 0, request$exposure > 0)
  if (!even || stated || isFALSE(request$distortion)) {
    prior[c("blur", "inertia")] <- 0
  }
  prior
}

# Noise also shows in moves that do not shrink with their step. Returns its
# variance, if the Bayes factor for it outweighs its prior odds. The fit then
# says if it is noise. The process's own variance levels off as an
# Ornstein-Uhlenbeck one's does, which holds for short steps, but by under half
# over the first `rising_classes` of them. The noise is log uniform over what
# the process adds in the steps.
short_step_noise <- function(paths) {
  pairs <- if (!is.null(paths$times)) sample_pairs(paths)
  if (length(pairs$move) < tolerances$lag_triples) {
    return(NULL)
  }
  classes <- step_classes(pairs)
  step <- classes$step
  if (!isTRUE(max(step, 0) > tolerances$uneven_steps * min(step, Inf))) {
    return(NULL)
  }
  grid <- grid_points(list(
    c(0, log_grid(min(step) / 8, 4 * max(step), 32)),
    c(1e-6, 1.6 / 2^(0:4)) /
      step[min(tolerances$rising_classes, length(step))]
  ))
  rate <- grid[, 2]
  rest <- repeat_each(classes$log_variance, nrow(grid)) -
    log(grid[, 1] - expm1(-outer(rate, step)) / rate)
  level <- drop(rest %*% proportions(classes$weight))
  likelihood <- normalise_logs(-drop((rest - level)^2 %*% classes$weight) / 2)
  noisy <- grid[, 1] > 0
  odds <- diffusion_prior$moves[1, c("diffusion", "noise")] *
    tapply(likelihood, noisy, mean)
  if (odds[2] > odds[1]) {
    stats::weighted.mean(exp(level) * grid[, 1] / 2, likelihood * noisy)
  }
}

# The shortest classes of steps an octave wide: the mean `step`, the moves'
# `log_variance` from their mean size, and its precision `weight`.
step_classes <- function(pairs) {
  ends <- range(sort(pairs$duration)[
    c(tolerances$class_pairs, length(pairs$move) + 1 - tolerances$class_pairs)
  ])
  class <- round(log2(clamp(pairs$duration, ends[1], ends[2]) / ends[1]))
  class <- match(class, sort(unique(class)))
  count <- tabulate(class)
  means <- function(x) drop(rowsum(x, class)) / count
  velocity <- stats::median(pairs$move / pairs$duration)
  size <- abs(pairs$move - velocity * pairs$duration)
  # A normal move is hardly ever five times its mean size.
  for (pass in 1:2) size <- pmin(size, 5 * means(size)[class])
  mean <- means(size)
  scatter <- mean((size * reciprocal(mean)[class] - 1)^2)
  usable <- which(mean > 0 & count >= tolerances$class_pairs / 2)
  lapply(list(
    step = means(sqrt(pairs$duration))^2, log_variance = log(pi / 2 * mean^2),
    weight = 1 / (4 * scatter / count + (tolerances$linear_error / 2)^2)
  ), `[`, utils::head(usable, tolerances$step_classes))
}

# 1, 2, 4, ..., as far as the data leave enough pairs.
candidate_lags <- function(data) {
  longest <- data$steps / tolerances$lag_pairs
  2^(0:log2(clamp(longest, 1, data$longest_lag %||% tolerances$longest_lag)))
}

# The test of src/markov.h as a function of the lag, which keeps its results.
markov_tests <- function(data) {
  known <- list()
  windows <- window_data(data)
  least <- least_triples(windows)
  function(lag) {
    key <- as.character(lag)
    test <- function(window) {
      .Call(C_markov_correlation, triples_at(window, lag), least)
    }
    known[[key]] <<- known[[key]] %||% pool_tests(lapply(windows, test))
    known[[key]]
  }
}

# The triples that each of the `windows` needs for its test.
least_triples <- function(windows) {
  max(tolerances$lag_triples / length(windows), tolerances$window_triples)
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

# Moves far shorter than a cell are counted at a longer lag, which costs nothing
# while their variance still grows in step. Rounded values are cells too, which
# the moves must span wherever the data lie, while a pair retains half its
# start.
resolvable_lag <- function(data, markov) {
  lag <- markov$lag
  test <- markov$test
  wanted <- data$domain$span * tolerances$shortest_move
  too_short <- function(lag) {
    max(data$spread^2, test(lag)$variance) < wanted^2 &&
      test(2 * lag)$variance > tolerances$diffusive_growth * test(lag)$variance
  }
  too_coarse <- function(lag) {
    data$rounding > 0 && test(2 * lag)$retained > 1 / 2 &&
      quiet_spread(data, lag) <
        tolerances$cells_per_move[["least"]] * data$rounding
  }
  longer <- function(lag) isTRUE(too_short(lag)) || too_coarse(lag)
  double_lag(lag, longer, max(candidate_lags(data)))
}

double_lag <- function(lag, wanted, most) {
  while (2 * lag <= most && isTRUE(wanted(lag))) lag <- 2 * lag
  lag
}

# The least root mean square move from any stretch that holds a share of the
# data, and enough of them for a test.
quiet_spread <- function(data, lag) {
  sums <- do.call(cbind, lapply(window_data(data), triples_at, lag))
  count <- sums[1, ]
  size <- max(sum(count) * tolerances$quiet_share, tolerances$lag_triples)
  stretch <- pmin(cumsum(count) - count / 2, sum(count) - size) %/% size
  sqrt(min(rowsum(sums[7, ], stretch) / rowsum(count, stretch), Inf))
}

# Noise shows in how the moves grow from one lag to the next. Under heavy noise
# the process shows only at a longer one: the first over which it adds as much
# to a move as the `noise` does, or has surely lost a third of that growth.
# Hops between wells show later still, once a third of the start is forgotten.
# A light noise that is not `learnt` needs only the one lag.
noisy_lags <- function(data, test, lag, noise, learnt = TRUE) {
  if (noise == 0) {
    return(lag)
  }
  square <- function(lag) 2 * test(lag)$variance / (1 + test(lag)$retained)
  hidden <- function(last) {
    added <- square(last) - square(lag)
    further <- square(2 * last) * (1 + test(2 * last)$error) - square(last)
    isTRUE(added < noise && further > 2 / 3 * added)
  }
  most <- max(candidate_lags(data))
  last <- double_lag(2 * lag, hidden, most)
  slow <- function(long) test(long)$retained > 2 / 3 * test(lag)$retained
  long <- if (last > 2 * lag) double_lag(last, slow, min(8 * last, most))
  unique(c(lag, max(last / 4, lag), if (learnt || last > 2 * lag) last, long))
}

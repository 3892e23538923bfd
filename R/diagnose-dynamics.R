# Checks on the paths at other time scales than the fit's lag. They return what
# those of R/diagnose-residuals.R do.

# The test that chooses the lag, at the data's own step. Rounding alone
# correlates neighbouring moves, so rounded data are left to the fit's choice.
test_step <- function(fit) {
  paths <- fit$data$paths
  map <- fit$domain$lamperti
  if (!is.null(map)) paths <- lamperti_paths(paths, map)
  found <- markov_tests(list(paths = paths, domain = fit$domain))(1)
  step_check(found, fit$observation$rounding)
}

step_check <- function(found, rounding) {
  z <- beyond_tolerance(
    found$correlation, found$error, tolerances$no_correlation
  )
  testable <- is.finite(found$error) && all(rounding == 0)
  list(
    statistic = found$correlation,
    p_value = if (testable) chi_square_p(z) else NA_real_
  )
}

# A slow function of the standard position with mean 0 and variance 1 over `u`:
# the position, or on a circle the first wave along which `u` varies most.
slow_observable <- function(u, periodic) {
  raw <- identity
  if (periodic) {
    turn <- complex(argument = 2 * pi * u)
    phase <- Arg(mean((turn - mean(turn))^2)) / (2 * pi)
    raw <- function(u) cospi(2 * u - phase)
  }
  centre <- mean(raw(u))
  spread <- max(stats::sd(raw(u)), 1e-12)
  function(u) (raw(u) - centre) / spread
}

# The observable's autocorrelation at one lag, in the data and as the fit
# predicts it from the same starts (a Chapman-Kolmogorov test). It is taken from
# the mean squared change, which is precise at short lags too. The error of the
# difference comes from the means of 25 stretches.
relaxation_at <- function(process, paths, lag, observable) {
  pairs <- standard_pairs(process, sample_pairs(paths, lag, 2e4))
  observed <- 1 - (observable(pairs$u + pairs$move) - observable(pairs$u))^2 / 2
  fitted <- 1 - expected_squares(process, pairs, observable) / 2
  stretch <- as.integer(ceiling(seq_along(observed) / length(observed) * 25))
  new_frame(
    lag = lag, duration = mean(pairs$duration), observed = mean(observed),
    fitted = mean(fitted),
    error = stats::sd(tapply(observed - fitted, stretch, mean)) / 5
  )
}

test_relaxation <- function(process, paths, lag) {
  u <- to_standard(process$domain, sample_pairs(paths)$from)
  observable <- slow_observable(u, process$domain$periodic)
  longest <- max(min(paths$steps / 100, max(paths$runs[3, ]) / 3), lag)
  # The fit's lag, and about eight more in a geometric series through it.
  ratio <- max(2, longest^(1 / 8))
  lags <- unique(c(1, round(lag * ratio^(-8:8))))
  table <- NULL
  for (at in lags[lags >= 1 & lags <= longest]) {
    row <- relaxation_at(process, paths, at, observable)
    table <- rbind(table, row)
    left <- min(row$observed, row$fitted)
    if (at >= lag && !isTRUE(left > diagnosis_tolerances$relaxed)) break
  }
  time <- function(correlation) {
    -table$duration / log(clamp(correlation, 1e-300, 1 - 1e-15))
  }
  picture <- new_frame(
    duration = table$duration, observed = time(table$observed),
    lower = time(table$observed - 2 * table$error),
    upper = time(table$observed + 2 * table$error), fitted = time(table$fitted)
  )
  tested <- table$lag >= lag & is.finite(table$error)
  if (!any(tested)) {
    return(untested)
  }
  z <- beyond_tolerance(
    table$observed - table$fitted, table$error,
    diagnosis_tolerances$relaxation * (1 - table$fitted)
  )
  worst <- which(tested)[which.max(z[tested])]
  list(
    statistic = (1 - table$fitted[worst]) / (1 - table$observed[worst]),
    p_value = smallest_p(2 * stats::pt(-z[tested], 24)),
    picture = picture[pmin(table$observed, table$fitted) > 0.01, ],
    slowest = max(picture$fitted[tested])
  )
}

# The total variation between 36 bins of the data and of the stationary density
# with the measurement error added. The p-value is the bound of Dvoretzky,
# Kiefer and Wolfowitz for as many draws as the data have spans of twice the
# `slowest` relaxation time, after allowing each run that time to settle.
test_density <- function(process, paths, slowest) {
  domain <- process$domain
  pairs <- standard_pairs(process, sample_pairs(paths, 1, 1e5))
  limits <- range(state_position(domain, pairs$u))
  edges <- seq(limits[1], limits[2], length.out = 37)
  # Two more bins take what lies to either side.
  bin_of <- function(u) {
    x <- state_position(domain, u)
    as.double(findInterval(x, edges, rightmost.closed = TRUE))
  }
  observed <- tally(bin_of(pairs$u), rep(1, length(pairs$u)), 38)
  errors <- sqrt(process$error) * stats::qnorm(stats::ppoints(16))
  fitted <- tally(
    bin_of(outer(process$grid, errors, `+`)),
    rep(process$curves$density, length(errors)), 38
  )
  observed <- observed / sum(observed)
  fitted <- fitted / sum(fitted)
  duration <- paths$extent$duration
  draws <- min(duration / (2 * slowest), length(pairs$u))
  allowed <- diagnosis_tolerances$density +
    ncol(paths$runs) * slowest / duration
  testable <- draws >= diagnosis_tolerances$least[["draws"]] &&
    allowed < diagnosis_tolerances$unsettled
  gap <- max(abs(cumsum(observed - fitted)))
  p_value <- min(1, 2 * exp(-2 * draws * max(gap - allowed, 0)^2))
  list(
    statistic = sum(abs(observed - fitted)) / 2,
    p_value = if (isTRUE(testable)) p_value else NA_real_,
    picture = new_frame(
      left = edges[-37], right = edges[-1],
      observed = observed[2:37] / diff(edges),
      fitted = fitted[2:37] / diff(edges)
    )
  )
}

# The fitted time of a round trip between the two fullest wells that a barrier
# of 1 kT separates, over the counted one. The wells' floors are crossed often,
# so sampling hides few arrivals there.
test_passages <- function(fit) {
  process <- estimated_process(fit)
  energy <- -log(process$density)
  first <- which.min(energy)
  rows <- seq_along(energy)
  summit <- c(
    rev(cummax(energy[first:1]))[-first], cummax(energy[first:length(rows)])
  )
  apart <- summit - energy > tolerances$basin_depth
  second <- rows[apart][which.min(energy[apart])]
  wells <- process$grid[c(first, second)]
  if (length(wells) < 2 || !has_free_paths(fit) || fit$observation$error > 0) {
    return(untested)
  }
  trips <- vapply(list(wells, rev(wells)), function(ends) {
    counted <- counted_passages(fit, ends[1], ends[2])
    c(unlist(counted), passage_times(process, fit$domain, ends[1], ends[2]))
  }, numeric(3))
  ratio <- sum(trips[3, ]) / sum(trips[2, ])
  if (!isTRUE(min(trips[1, ]) >= diagnosis_tolerances$least[["passages"]])) {
    return(untested)
  }
  # Missed arrivals can only lengthen the counted time.
  z <- beyond_tolerance(
    max(log(ratio), 0), 1 / sqrt(min(trips[1, ])), diagnosis_tolerances$passages
  )
  list(
    statistic = ratio, p_value = chi_square_p(z),
    picture = round_trips(fit, wells, sum(trips[3, ]))
  )
}

# The counted time of a round trip when the path is seen at every 1st, 2nd, 4th,
# ... point, beside the `fitted` one. Under inertia it grows with that lag.
round_trips <- function(fit, wells, fitted) {
  paths <- fit$data$paths
  lags <- 2^(0:log2(min(4 * fit$observation$lag, max(paths$runs[3, ]) - 1)))
  counted <- vapply(lags, function(lag) {
    sum(
      counted_passages(fit, wells[1], wells[2], lag)$counted,
      counted_passages(fit, wells[2], wells[1], lag)$counted
    )
  }, 1)
  duration <- lags * paths$extent$duration / paths$steps
  new_frame(duration = duration, counted = counted, fitted = fitted)
}

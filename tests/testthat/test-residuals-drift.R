expect_standard_normal <- function(score, independent = length(score)) {
  levels <- c(0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
  found <- stats::ecdf(score)(stats::qnorm(levels))
  errors <- (found - levels) / sqrt(levels * (1 - levels) / independent)
  testthat::expect_lt(max(abs(errors)), 4)
}

test_that("scores are those of the Ornstein-Uhlenbeck law, at any times", {
  withr::local_seed(1)
  x <- sample_ou(40000, 0.1)
  for (kept in list(seq(1, 40000, 5), sort(sample(40000, 8000)))) {
    fit <- fit_drift(x[kept], time = kept / 10, period = Inf, sigma = sqrt(2))
    keep <- exp(-diff(kept) / 10)
    exact <- (x[kept][-1] - keep * x[kept][-8000]) / sqrt(1 - keep^2)
    expect_lt(root_mean_square(residuals(fit) - exact), 0.04)
  }
})

test_that("scores are normal with a tilt and a varying sigma", {
  expect_standard_normal(residuals(motor_fit()))
  expect_standard_normal(residuals(wells_fit()))
  expect_length(residuals(motor_fit()), nobs(motor_fit()))
})

test_that("steps far smaller than a cell give the scaled increments", {
  withr::local_seed(2)
  moves <- stats::rnorm(5000, sd = 1e-5)
  fit <- fit_drift(cumsum(c(0, moves)), 1e-10, period = 1, sigma = 1)
  exact <- (moves - fitted(fit) * 1e-10) / 1e-5
  expect_equal(residuals(fit), exact, tolerance = 0.001)
})

test_that("the expansion in time agrees with the chain", {
  process <- fitted_process(motor_fit())
  pairs <- expand.grid(u = 0:9 / 10, move = -3:3 / 250, duration = 2e-4)
  expect_true(all(is_short_step(process, pairs$duration)))
  chain <- chain_scores(process, pairs, 2e-4)
  expect_lt(max(abs(normal_scores(process, pairs) - stats::qnorm(chain))), 0.03)
})

test_that("noise, rounding, gaps and the lag are allowed for", {
  withr::local_seed(3)
  x <- simulate_diffusion(two_modes, 10, 0.001)$x
  noisy <- x + stats::rnorm(length(x), sd = 0.02)
  fit <- fit_drift(noisy, 0.001, period = 1, sigma = 1, noise = 0.02, lag = 1)
  expect_standard_normal(residuals(fit), 5000)

  rounded <- replace(round(x * 30) / 30, 5000, NA)
  fit <- fit_drift(rounded, 0.001, period = 1, sigma = 1, noise = 0, lag = 3)
  expect_length(residuals(fit), 10000 - 2 * 3)
  expect_standard_normal(residuals(fit), 3000)
  expect_repeatable(function() residuals(fit))
})

test_that("after a very long gap the law is the stationary one", {
  pairs <- list(u = c(0.4, 0.6), move = c(0.15, -0.05), duration = c(1e6, 1e6))
  score <- normal_scores(fitted_process(ou_fit()), pairs)
  exact <- (from_standard(ou_fit()$domain, 0.55) - 50) / 3
  expect_equal(score, rep(exact, 2), tolerance = 0.15)
})

test_that("a fit without its path has no residuals", {
  fit <- ou_fit()
  fit$data$paths <- NULL
  expect_refused(residuals(fit), "does not hold the path")
})

test_that("a drift that no lattice can follow still has residuals", {
  fit <- motor_fit()
  series <- which(is_series(fit$posterior$model$kind))
  fit$posterior$mean[series] <- 1e7 * fit$posterior$mean[series]
  expect_equal(stats::median(abs(residuals(fit))), largest_score)
})

test_that("blocks of pairs hold every pair once, in order", {
  withr::local_seed(1)
  walk <- replace(cumsum(rnorm(300)), c(40, 43, 200), NA)
  paths <- fit_drift(list(walk, walk[1:30]), 1, period = Inf)$data$paths
  for (lag in c(1, 3)) {
    moves <- function(paths) sample_pairs(paths, lag, Inf)$move
    each <- lapply(pair_blocks(paths, lag, 64), moves)
    expect_identical(unlist(each), moves(paths))
    expect_lte(max(lengths(each)), 64)
  }
})

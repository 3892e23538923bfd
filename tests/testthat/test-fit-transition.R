set.seed(1)
path <- simulate_diffusion(two_modes, 300, dt = 0.001)$x
grid <- (1:64) / 64
thinned <- function(stride) path[seq(1, length(path), stride)]
error_of <- function(fit) root_mean_square(predict(fit, grid) - two_modes(grid))
expect_right <- function(fit, error = 0.6) {
  expect_lt(error_of(fit), error)
  expect_true(holds(credible_band(fit, level = 0.999), two_modes))
  expect_equal(summary(fit)$sigma, 1, tolerance = 0.03)
}

test_that("coarse samples give the drift that the continuous fit misses", {
  for (stride in c(10, 30)) {
    fit <- function(...) {
      fit_drift(thinned(stride), stride / 1000, period = 1, ...)
    }
    expect_right(fit(), error = 0.8)
    expect_lt(error_of(fit()), 0.7 * error_of(fit(likelihood = "continuous")))
  }
})

test_that("irregular times, gaps, rounding and outliers are borne", {
  kept <- sort(sample(length(path), 3e4))
  expect_right(fit_drift(path[kept] %% 1, time = kept / 1000, period = 1))
  x <- thinned(5)
  expect_right(fit_drift(replace(x, sample(6e4, 1e4), NA), 0.005, period = 1))
  for (step in c(1 / 360, 0.02, 0.1)) {
    fit <- fit_drift(round(x / step) * step, 0.005, period = 1)
    expect_right(fit)
    expect_match(summary(fit)$notes, "Rounding", all = FALSE)
  }
  spiked <- fit_drift(
    replace(path, sample(3e5, 300), runif(300)) %% 1, 0.001, period = 1
  )
  expect_right(spiked)
  expect_match(summary(spiked)$notes, "outliers", all = FALSE)
})

test_that("a motor's mean drift is found, wrapped or not", {
  motor <- function(x) 20 + 4 * sin(2 * pi * x)
  error <- function(x) {
    root_mean_square(predict(fit_drift(x), grid) - motor(grid))
  }
  expect_lt(error(simulate_diffusion(motor, 200, 0.01, wrap = TRUE)), 0.5)
  # Here a typical step is more than half a period.
  expect_lt(error(simulate_diffusion(motor, 200, 0.03)), 1)
})

test_that("measurement noise is estimated, or taken as given", {
  for (noise in c(0.01, 0.03)) {
    x <- path + rnorm(length(path), sd = noise)
    fit <- fit_drift(x, 0.001, period = 1)
    expect_right(fit)
    expect_equal(summary(fit)$noise / noise, 1, tolerance = 0.1)
  }
  expect_output(print(fit), "measurement sd")
  expect_right(fit_drift(x, 0.001, period = 1, noise = 0.03))
  expect_identical(summary(fit_drift(path, 0.001, period = 1))$noise, 0)
})

test_that("inertia leads to a longer lag, which the user can override", {
  smooth <- as.vector(stats::filter(path, rep(1 / 4, 4), sides = 1))
  fit <- fit_drift(smooth, 0.001, period = 1)
  expect_gte(summary(fit)$lag, 4)
  expect_match(summary(fit)$notes, "not Markov at their own step", all = FALSE)
  expect_lt(error_of(fit), 1)
  forced <- summary(fit_drift(smooth, 0.001, period = 1, lag = 1))
  expect_identical(forced$lag, 1)
  expect_false(forced$markov)
})

test_that("overlapping pairs are not overcounted", {
  width <- function(...) {
    band <- credible_band(fit_drift(
      ..., period = 1, prior = sobolev_prior(2, 10, terms = 8)
    ))
    mean(band$upper - band$lower)
  }
  expect_equal(width(path, 0.001, lag = 10), width(thinned(10), 0.01),
               tolerance = 0.05)
})

test_that("data with long memory are said to hold at no lag", {
  velocity <- sample_ou(4000, 0.002)
  fit <- fit_drift(cumsum(velocity) / 200, 1, period = 1)
  expect_false(summary(fit)$markov)
  expect_match(summary(fit)$notes, "no lag tried holds", all = FALSE)
})

test_that("independent samples fix the density but not the time scale", {
  x <- rnorm(2000, 0.5, 0.04)
  fit <- fit_drift(x, 1, period = 1)
  at <- seq(0.3, 0.7, 0.002)
  expect_lt(
    sum(abs(predict(fit, at, "density") - dnorm(at, 0.5, 0.04))) / 1000, 0.04
  )
  expect_match(summary(fit)$notes, "time scale is unknown", all = FALSE)
  band <- credible_band(fit, 0.45)
  expect_gt(band$lower, 0)
  expect_gt(band$upper / band$lower, 20)
})

test_that("an Ornstein-Uhlenbeck process is found at any location and scale", {
  x <- sample_ou(2e4, 0.5)
  at <- seq(-1.5, 1.5, 0.1)
  fit <- fit_drift(x, 0.5, period = Inf)
  expect_lt(
    root_mean_square(predict(fit, at) + at) / root_mean_square(at), 0.07
  )
  moved <- fit_drift(1e-3 + 1e-9 * x, 0.5e6, period = Inf)
  expect_equal(predict(moved, 1e-3 + 1e-9 * at) * 1e15, predict(fit, at),
               tolerance = 1e-3)

  outside <- credible_band(fit, c(0, 4, 8, 16))
  expect_false(is.unsorted(outside$upper - outside$lower))
  expect_lt(outside$estimate[4], outside$estimate[3])
  again <- simulate(fit, seed = 1, start = 30)$x
  expect_lt(max(abs(again[-(1:100)])), 8)

  spiked <- fit_drift(replace(x, 100, -999), 0.5, period = Inf)
  expect_lt(max(abs(predict(spiked, at) - predict(fit, at))), 0.02)
  expect_match(summary(spiked)$notes, "2 steps", all = FALSE)
})

test_that("a Cox-Ingersoll-Ross process is found by both likelihoods", {
  sigma <- function(x) 0.5 * sqrt(x)
  at <- seq(0.5, 1.8, 0.05)
  for (dt in c(0.001, 0.2)) {
    x <- simulate_diffusion(
      function(x) 1 - x, 100 + 5e3 * dt, dt, Inf, sigma, start = 1
    )
    fit <- fit_drift(
      x, likelihood = if (dt < 0.1) "continuous" else "transition"
    )
    expect_true(holds(credible_band(fit, at, 0.999), function(x) 1 - x))
    expect_equal(predict(fit, at, "sigma"), sigma(at), tolerance = 0.05)
  }
})

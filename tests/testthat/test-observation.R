# What the default model allows for, on dX = -X dt + sqrt(2) dW unless stated.

expect_ornstein_uhlenbeck <- function(fit, tolerance = 0.05) {
  expect_equal(summary(fit)$sigma, sqrt(2), tolerance = tolerance)
  expect_equal(diff(predict(fit, c(-1, 1))), -2, tolerance = 4 * tolerance)
}

test_that("a box has walls and no drift, and nothing leaves it", {
  withr::local_seed(1)
  x <- abs((cumsum(rnorm(1e4, 0, 0.03)) + 1.5) %% 2 - 1)
  for (bounds in list(NULL, c(0, 1))) {
    fit <- fit_drift(x, 0.001, period = Inf, bounds = bounds)
    expect_equal(summary(fit)$bounds, c(0, 1), tolerance = 0.01)
    expect_equal(predict(fit, c(-0.02, 1.02), "density"), c(0, 0))
    expect_true(all(abs(simulate(fit)$x - 0.5) <= 0.5))
    expect_true(all(equilibria(fit)$probability < 0.95))
  }
  expect_refused(fit_drift(x, 1, period = Inf, bounds = c(0.2, 1)), "beyond")
  expect_refused(fit_drift(x, 1, period = 1, bounds = c(0, 1)), "real line")
})

test_that("a sigma that spans decades or vanishes is found", {
  withr::local_seed(2)
  x <- exp(cumsum(rnorm(25000, 0.055 / 250, 0.3 / sqrt(250))))
  at <- quantile(x, c(0.02, 0.5, 0.98), names = FALSE)
  fit <- fit_drift(x, 1 / 250, period = Inf)
  expect_equal(predict(fit, at, "sigma") / at, rep(0.3, 3), tolerance = 0.05)
  expect_equal(predict(fit, at, "diffusion"), predict(fit, at, "sigma")^2 / 2)

  # Cox-Ingersoll-Ross, where Feller's condition fails.
  keep <- exp(-0.05)
  x <- Reduce(function(x, i) {
    (1 - keep) * rchisq(1, 1, x * keep / (1 - keep))
  }, 1:1e4, 1, accumulate = TRUE)
  at <- c(0.01, 0.2, 3)
  found <- predict(fit_drift(x, 0.05, period = Inf), at, "sigma")
  expect_equal(found / sqrt(at), rep(2, 3), tolerance = 0.05)
})

test_that("motion blur is allowed for, stated or not", {
  withr::local_seed(3)
  x <- colMeans(matrix(sample_ou(4e5, 0.005), 20))
  for (exposure in list(0.1, NULL)) {
    fit <- fit_drift(x, 0.1, period = Inf, exposure = exposure)
    expect_ornstein_uhlenbeck(fit, 0.03)
  }
  expect_refused(fit_drift(x, 0.1, period = Inf, exposure = 1), "longer than")
})

test_that("faults of a sensor are set aside, and the fit says so once", {
  withr::local_seed(4)
  x <- sample_ou(1e4, 0.1)
  faulty <- list(
    "far outside" = replace(x, sample(1e4, 80), -999),
    sticks = replace(x, 500:1500, x[500]), Rounding = round(x)
  )
  for (cause in names(faulty)) {
    said <- capture_messages(
      fit <- seriesbayes::fit_drift(faulty[[cause]], 0.1, period = Inf)
    )
    expect_length(said, 1)
    expect_match(said, cause)
    expect_ornstein_uhlenbeck(fit, 0.08)
  }
  expect_ornstein_uhlenbeck(fit_drift(x + c(0, NA), 0.1, period = Inf))
  expect_silent(seriesbayes::fit_drift(x, 0.1, period = Inf))
})

test_that("noise is found at very uneven steps", {
  withr::local_seed(5)
  steps <- sample(c(0.002, 0.5), 4000, TRUE)
  x <- Reduce(function(x, dt) {
    x * exp(-dt) + rnorm(1, 0, sqrt(-expm1(-2 * dt)))
  }, steps[-1], 0, accumulate = TRUE)
  fit <- fit_drift(x + rnorm(x, sd = 0.2), time = cumsum(steps), period = Inf)
  expect_ornstein_uhlenbeck(fit, 0.08)
  expect_equal(summary(fit)$noise, 0.2, tolerance = 0.1)
})

test_that("a volatility that changes in time widens sigma's band", {
  withr::local_seed(6)
  width <- function(volatility) {
    fit <- fit_drift(cumsum(rnorm(1e4, sd = volatility)), 1, period = Inf)
    band <- credible_band(fit, what = "sigma")
    min(log(band$upper / band$lower))
  }
  expect_gt(width(exp(0.4 * sample_ou(1e4, 0.01))), 3 * width(1))
})

test_that("white noise gets a wide band and a sentence", {
  withr::local_seed(7)
  expect_message(
    fit <- seriesbayes::fit_drift(rnorm(2000), 1, period = Inf),
    "no information about the size of a drift"
  )
  band <- credible_band(fit, 1, what = "diffusion")
  expect_gt(band$upper / band$lower, 10)
})

test_that("noise as large as the well is found", {
  withr::local_seed(8)
  fit <- fit_drift(sample_ou(5e4, 0.02) + rnorm(5e4), 0.02, period = Inf)
  expect_equal(summary(fit)$noise, 1, tolerance = 0.05)
  expect_ornstein_uhlenbeck(fit, 0.25)
})

test_that("noise wider than each of two wells leaves their barrier", {
  withr::local_seed(9)
  drift <- function(x) 12 * x * (1 - x^2)
  x <- simulate_diffusion(drift, 300, 0.01, Inf, sqrt(2), start = 1)$x
  fit <- fit_drift(x + rnorm(x, sd = 0.25), 0.01, period = Inf)
  expect_equal(summary(fit)$noise, 0.25, tolerance = 0.05)
  expect_equal(summary(fit)$sigma, sqrt(2), tolerance = 0.15)
  expect_equal(barrier_height(fit, -1, 1)$estimate[1], 3, tolerance = 0.25)
})

test_that("levels that a move hardly spans leave one equilibrium", {
  withr::local_seed(10)
  # Wright and Fisher's model with mutation: the mean move is linear.
  count <- Reduce(
    function(k, i) rbinom(1, 50, 0.01 + 0.98 * k / 50), 1:3e4, 25,
    accumulate = TRUE
  )
  found <- equilibria(fit_drift(count, 1, period = Inf))
  expect_equal(found$type[found$probability > 0.95], "stable")

  voter <- utils::read.csv(real_file("voter_pairwise.csv"), header = FALSE)
  found <- equilibria(fit_drift(voter[[1]], time = voter[[2]], period = Inf))
  expect_equal(found$type[found$probability > 0.95], "stable")
})

test_that("a wall that long steps press on is not a sigma that vanishes", {
  withr::local_seed(32)
  replicate(5, {
    # Each step's lowest point is drawn exactly, and pushes its end back.
    move <- rnorm(4000, -0.04, 0.1)
    lowest <- (move - sqrt(move^2 - 0.02 * log(runif(4000)))) / 2
    walk <- cumsum(move)
    x <- walk - pmin(0, cummin(walk - move + lowest))
    fit <- fit_drift(x, 0.01, period = Inf)
    at <- quantile(x, c(0.02, 0.5, 0.98))
    expect_equal(unname(predict(fit, at, "sigma")), rep(1, 3), tolerance = 0.06)
    expect_false(any(equilibria(fit)$probability > 0.95))
  })
})

test_that("a small noise that only the shortest steps show is found", {
  withr::local_seed(33)
  found <- replicate(5, {
    step <- exp(rnorm(3000, -3, 1.8))
    x <- Reduce(function(x, step) {
      rnorm(1, x * exp(-step), sqrt(-expm1(-2 * step) / 2))
    }, step[-1], 0, accumulate = TRUE)
    noise <- function(x) {
      summary(fit_drift(x, time = cumsum(step), period = Inf))$noise
    }
    c(noise(x), noise(x + rnorm(3000, sd = 0.04)))
  })
  expect_equal(found, rbind(0, rep(0.04, 5)), tolerance = 0.15)
})

test_that("blur in a double well is not read as a sigma that varies", {
  withr::local_seed(34)
  drift <- function(x) 5 * x * (1 - x^2)
  fine <- simulate_diffusion(drift, 1200, 0.005, Inf)$x
  fit <- fit_drift(colMeans(matrix(fine[-1], 12)), 0.06, period = Inf)
  expect_match(summary(fit)$notes, "exposure", all = FALSE)
  sigma <- predict(fit, c(-1.2, 0, 1.2), "sigma")
  expect_lt(max(abs(sigma - 1)), 0.06)
})

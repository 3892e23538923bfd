test_that("a fixed prior agrees with dense algebra", {
  set.seed(1)
  x <- c(runif(150, 0, 3), rep(1, 7))
  weights <- runif(157, 0.5, 2)
  y <- sin(pi * x) + rnorm(157, sd = 0.3 / sqrt(weights))
  fit <- fit_signal(
    y, x, 2, sobolev_prior(1.5, 0.8, terms = 16), weights = weights, sigma = 0.3
  )
  design <- cbind(1, paper_basis(x / 2, 16))
  variance <- 0.64 * rep(1:8, each = 2)^-4
  precision <- crossprod(design, weights * design) /
    0.09 +
    diag(c(0, 1 / variance))
  shift <- crossprod(design, weights * y) / 0.09
  expect_equal(
    unname(coef(fit)), drop(solve(precision, shift)), tolerance = 1e-7
  )
  expect_equal(unname(vcov(fit)), solve(precision), tolerance = 1e-7)
  evidence <- sum(dnorm(y, 0, 0.3 / sqrt(weights), log = TRUE)) + (
    crossprod(shift, solve(precision, shift)) - determinant(precision)$modulus -
      sum(log(variance)) + log(2 * pi)
  ) / 2
  expect_equal(summary(fit)$log_evidence, c(evidence), tolerance = 1e-7)
})

test_that("the noise, the ends and the derivative of a signal are right", {
  set.seed(2)
  truth <- function(x) exp(2 * x) + sin(5 * x)
  x <- seq(0, 1, length.out = 1009)
  fit <- fit_signal(truth(x) + rnorm(1009, sd = 0.05), x)
  expect_equal(summary(fit)$sigma / 0.05, 1, tolerance = 0.08)
  expect_lt(max(abs(fitted(fit) - truth(x))), 0.04)
  slope <- function(x) 2 * exp(2 * x) + 5 * cos(5 * x)
  band <- credible_band(fit, level = 0.999, what = "derivative")
  expect_true(holds(band, slope))
  expect_lt(root_mean_square(band$estimate - slope(band$x)), 0.4)
  for (what in c("signal", "derivative")) {
    beyond <- credible_band(fit, c(0.5, 1, 1.5), what = what)
    expect_false(is.unsorted(beyond$upper - beyond$lower))
  }
})

test_that("the fit does not depend on units, offsets, order or empty rows", {
  set.seed(3)
  x <- runif(200)
  y <- sin(7 * x) + rnorm(200, sd = 0.2)
  plain <- fitted(fit_signal(y, x))
  for (unit in c(1e-12, 1e12)) {
    moved <- fit_signal((y + 1e4) * unit, (x - 1e3) / unit)
    expect_equal(fitted(moved) / unit - 1e4, plain, tolerance = 1e-5)
  }
  padded <- fit_signal(
    c(rev(y), NA, 5, 100), c(rev(x), 0.5, NA, 0.5), weights = c(rep(3, 202), 0)
  )
  expect_equal(fitted(padded)[200:1], plain, tolerance = 1e-6)
  expect_identical(nobs(padded), 200L)
  expect_identical(
    is.na(residuals(padded))[200:203], c(FALSE, TRUE, TRUE, FALSE)
  )
})

test_that("fast oscillations, kinks and exact data get the terms they need", {
  set.seed(4)
  x <- (1:3000) / 3000
  fast <- sin(2 * pi * 70 * x)
  expect_lt(
    root_mean_square(fitted(fit_signal(fast + rnorm(3000, sd = 0.5))) - fast),
    0.2
  )
  kink <- function(x) 5 * abs(x - 0.37)
  covered <- replicate(15, {
    holds(credible_band(fit_signal(kink(x) + rnorm(3000, sd = 0.1), x)), kink)
  })
  expect_gte(sum(covered), 11)
  for (exact in list(2 * x + 1, sin(5 * x))) {
    expect_lt(max(abs(fitted(fit_signal(exact, x)) - exact)), 1e-4)
  }
})

test_that("series, dates and formulas are understood", {
  plain <- fit_signal(as.vector(Nile), 1871:1970)
  expect_equal(fitted(fit_signal(Nile)), fitted(plain))
  table <- data.frame(flow = as.vector(Nile), year = 1871:1970, w = 2)
  fit <- fit_signal(flow ~ year, table, weights = w)
  expect_equal(predict(fit, data.frame(year = 1900)), predict(plain, 1900))
  logged <- fit_signal(flow ~ log(year), data = table)
  expect_equal(predict(logged, table), fitted(logged))
  expect_refused(predict(fit, data.frame(x = 1)), "column called year")
  days <- as.Date("2020-01-01") + 0:99
  dated <- fit_signal(table$flow, days)
  expect_equal(predict(dated, days), fitted(plain), tolerance = 1e-6)
  expect_s3_class(credible_band(dated)$x, "Date")
})

test_that("other priors and tunings smooth too", {
  set.seed(5)
  x <- (1:300) / 300
  y <- sin(2 * pi * x) + rnorm(300, sd = 0.3)
  priors <- list(
    sobolev_prior(tuning = "empirical"), sobolev_prior(scale = 1),
    sobolev_prior(smoothness = 2), belitser_ghosal_prior(1:3)
  )
  for (prior in priors) {
    fit <- fit_signal(y, x, period = 1, prior = prior)
    expect_lt(root_mean_square(fitted(fit) - sin(2 * pi * x)), 0.1)
  }
})

test_that("bad input is refused with its cause", {
  expect_refused(fit_signal(1:4), "too few points")
  expect_refused(fit_signal(1:9, rep(1:3, 3)), "too few points")
  expect_refused(fit_signal(rep(2, 9)), "constant")
  expect_refused(fit_signal(numeric()), "empty")
  expect_refused(fit_signal(letters), "numeric")
  expect_refused(fit_signal(c(1:9, Inf)), "infinite at position 10")
  expect_refused(fit_signal(1:9, 1:8), "length 8")
  expect_refused(fit_signal(1:9, weights = 1:8), "length 8")
  expect_refused(fit_signal(1:9, weights = -1:7), "negative")
  expect_refused(fit_signal(Nile, period = -1), "`period`")
  expect_refused(fit_signal(Nile, prior = waaij_prior()), "not defined")
  expect_refused(fit_signal(mpg ~ wt + hp + am, mtcars), "limit is two")
  expect_refused(fit_signal(mpg ~ absent, mtcars), "absent")
})

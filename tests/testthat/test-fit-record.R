path <- withr::with_seed(1, simulate_diffusion(two_modes, 20, 4e-4))

test_that("update() refits with other arguments", {
  fit <- seriesbayes::fit_drift(path)
  prior <- sobolev_prior(terms = 8)
  expect_equal(
    coef(update(fit, prior = prior)), coef(fit_drift(path, prior = prior))
  )
  expect_length(coef(update(fit_signal(Nile), prior = prior)), 10)
})

test_that("a fit does not change with the variables of its sigma", {
  size <- 1
  fit <- fit_drift(path, sigma = function(x) size + 0 * x)
  before <- passage_time(fit, 0.2, 0.6)
  size <- 5
  expect_identical(passage_time(fit, 0.2, 0.6), before)
})

test_that("logLik() is the density of the moves in the user's units", {
  moves <- diff(path$x)
  truth <- sum(dnorm(moves, two_modes(path$x[-1] - moves) * 4e-4, 0.02, TRUE))
  fits <- list(
    fit_drift(path), fit_drift(path, likelihood = "transition"),
    fit_drift(path, prior = waaij_prior()), fit_drift(path, sigma = 1)
  )
  for (fit in fits) expect_lt(abs(logLik(fit) - truth), 40)
  degrees <- fit_drift(360 * path$x, 4e-4, period = 360)
  expect_equal(
    c(logLik(degrees)), c(logLik(fits[[1]])) - length(moves) * log(360)
  )
})

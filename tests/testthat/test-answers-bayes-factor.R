test_that("a formula asks whether there is a drift, and whether it is linear", {
  withr::local_seed(1)
  expect_gt(bayes_factor(ou_fit(), ~0), 1e10)
  expect_lt(bayes_factor(ou_fit(), ~x), 3)
  expect_gt(bayes_factor(wells_fit(), ~x), 1e10)
  expect_lt(bayes_factor(fit_drift(simulate_diffusion(0, 100, 0.01)), ~0), 3)
})

test_that("it asks the same of a signal", {
  withr::local_seed(2)
  x <- 1:200 / 200
  line <- fit_signal(2 * x + rnorm(200), x)
  expect_gt(bayes_factor(line, ~0), 1e6)
  expect_lt(bayes_factor(line, ~x), 3)
  expect_gt(bayes_factor(fit_signal(sin(9 * x) + rnorm(200), x), ~x), 1e3)
})

test_that("two fits are compared only on the same data and measure", {
  withr::local_seed(3)
  path <- simulate_diffusion(two_modes, 100, 0.005)
  fit <- fit_drift(path)
  smooth <- fit_drift(path, prior = sobolev_prior(terms = 2))
  found <- bayes_factor(fit, smooth)
  expect_equal(attr(found, "log"), c(logLik(fit) - logLik(smooth)))
  expect_gt(found, 1e6)
  expect_refused(bayes_factor(fit, fit_drift(path[1:5000, ])), "different data")
  expect_refused(bayes_factor(fit, fit_drift(path, lag = 2)), "lag")
  expect_refused(
    bayes_factor(
      fit, fit_drift(path, likelihood = "continuous")
    ), "not comparable"
  )
})

test_that("a jump is a signal, and correlated noise is not", {
  withr::local_seed(4)
  x <- 1:400 / 400
  expect_gt(bayes_factor(fit_signal((x > 0.4) + rnorm(400) / 3, x), ~x), 1e6)
  wander <- replicate(5, bayes_factor(fit_signal(sample_ou(400, 0.4), x), ~1))
  expect_lt(median(wander), 3)
})

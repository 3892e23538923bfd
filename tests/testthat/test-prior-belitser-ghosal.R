test_that("one q gives the posterior of section 2", {
  withr::local_seed(1)
  for (n in c(0.01, 100, 1e12)) {
    for (q in c(0.05, 1, 20)) {
      x <- noisy_sequence(60, n, q)
      fit <- fit_sequence(x, n, belitser_ghosal_prior(q))
      precision <- n + (1:60)^(2 * q + 1)
      expect_within(coef(fit) / (n * x / precision), 1, 1e-10)
      expect_within(vcov(fit) * precision, diag(60), 1e-10)
      expect_within(as.double(logLik(fit)), smoothness_evidence(x, n, q), 1e-10)
    }
  }
})

test_that("a finite mixture is the direct computation of section 3", {
  withr::local_seed(1)
  q <- c(2, 0.05, 20, 0.5, 1, 1.05, 7, 19.5, 0.06)
  weights <- c(1, 2, 3, 0, 5, 1, 1e-8, 1, 4)
  for (n in c(1e-3, 1, 1e3, 1e6, 1e12)) {
    for (truth in c(0.05, 1, 20)) {
      for (size in c(1, 7, 300)) {
        x <- noisy_sequence(size, n, truth)
        fit <- fit_sequence(x, n, belitser_ghosal_prior(q, weights))
        wanted <- sequence_reference(x, n, q, weights)
        expect_within(hyperparameters(fit)$weight, wanted$weight, 1e-10)
        expect_posterior(fit, wanted, 1e-10)
      }
    }
  }
  expect_equal(hyperparameters(fit)$smoothness, q)
  expect_equal(hyperparameters(fit)$scale, rep(1, 9))
})

test_that("50,000 coordinates keep that accuracy", {
  withr::local_seed(1)
  q <- c(0.05, 0.499, 0.4999, 0.5, 0.501, 2, 20)
  for (n in c(100, 1e6, 1e12)) {
    x <- noisy_sequence(5e4, n, 0.5)
    fit <- fit_sequence(x, n, belitser_ghosal_prior(q))
    wanted <- sequence_reference(x, n, q)
    expect_within(hyperparameters(fit)$weight, wanted$weight, 1e-10)
    expect_posterior(fit, wanted, 1e-10)
  }
})

test_that("the mixture's covariance and draws couple the coordinates", {
  withr::local_seed(1)
  q <- c(0.3, 2)
  x <- noisy_sequence(12, 50, 0.5)
  weights <- weights_for(x, 50, q, c(0.4, 0.6))
  fit <- fit_sequence(x, 50, belitser_ghosal_prior(q, weights))
  wanted <- sequence_reference(x, 50, q, weights)
  covariance <- diag(drop(wanted$variances %*% c(0.4, 0.6))) +
    0.4 * 0.6 * tcrossprod(wanted$means[, 1] - wanted$means[, 2])
  expect_within(vcov(fit), covariance, 1e-10)
  draws <- posterior_draws(fit, 2e4)
  expect_moments(draws, wanted$mean, wanted$variance)
  signs <- sign(x)
  expect_moments(
    draws %*% signs, sum(signs * wanted$mean),
    drop(signs %*% covariance %*% signs)
  )
})

test_that("bad smoothnesses and weights are named", {
  expect_refused(belitser_ghosal_prior(), "`q` is missing")
  for (q in list(0, c(1, -1), NA_real_, Inf, "1", numeric(), 101)) {
    expect_refused(belitser_ghosal_prior(q), "`q`")
  }
  for (weights in list(c(1, -1), c(0, 0), 1, c(1, NA), c("a", "b"))) {
    expect_refused(belitser_ghosal_prior(1:2, weights), "`weights`")
  }
})

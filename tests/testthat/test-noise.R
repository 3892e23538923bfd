ar_noise <- function(n, ar) sample_ou(n, -log(ar))

test_that("correlated noise agrees with dense algebra on any design", {
  withr::local_seed(1)
  for (x in list(1:60, c(1:30, 35:64), sort(runif(60, 0, 60)))) {
    weights <- runif(60, 0.5, 2)
    y <- sin(x / 8) + rnorm(60, sd = 0.3)
    fit <- fit_signal(
      y, x, prior = sobolev_prior(1.5, 0.8, terms = 12), weights = weights,
      sigma = 0.3, correlation = 0.6
    )
    noise <- 0.09 * 0.6^(abs(outer(x, x, `-`)) / median(diff(x))) /
      sqrt(outer(weights, weights))
    u <- 1 / 6 + (x - min(x)) / diff(range(x)) * 2 / 3
    design <- cbind(1, u - 0.5, paper_basis(u, 12))
    variance <- 0.64 * rep(1:6, each = 2)^-4
    precision <- crossprod(design, solve(noise, design)) +
      diag(c(0, 0, 1 / variance))
    shift <- crossprod(design, solve(noise, y))
    mean <- drop(solve(precision, shift))
    expect_equal(unname(coef(fit)), mean, tolerance = 1e-6)
    expect_equal(unname(vcov(fit)), solve(precision), tolerance = 1e-6)
    density <- function(r) {
      -c(determinant(2 * pi * noise)$modulus + sum(r * solve(noise, r))) / 2
    }
    expect_equal(c(logLik(fit)), density(residuals(fit)), tolerance = 1e-6)
    evidence <- density(y) + log(2 * pi) +
      (sum(shift * mean) - determinant(precision)$modulus - sum(
        log(variance)
      )) / 2
    expect_equal(summary(fit)$log_evidence, c(evidence), tolerance = 1e-6)
  }
})

test_that("integrating the noise level out gives Student's law", {
  for (dof in c(6, 20, 100)) {
    rule <- variance_rule(dof)
    tail <- sum(
      rule$weight * pnorm(qt(0.025, dof) / sqrt(dof * exp(rule$node)))
    )
    expect_equal(tail, 0.025, tolerance = 0.03)
  }
})

test_that("few points get a band of their own size", {
  for (data in list(women, longley[c("GNP", "Employed")])) {
    fit <- fit_signal(data[[2]], data[[1]])
    band <- credible_band(fit)
    width <- (band$upper - band$lower) / sd(fit$data$y)
    expect_true(mean(width) < 0.75 && max(width) < 2)
    expect_gt(sigma(fit), 0.1)
  }
  expect_gt(sigma(fit_signal(LakeHuron)), 0.5)
})

test_that("rounding at a vast scale is not taken for a perfect fit", {
  withr::local_seed(5028)
  x <- runif(100)
  y <- sin(11 * pi * x) * (1 + x) + rnorm(100, sd = 0.35)
  expect_equal(sigma(fit_signal(y, x)), 0.35, tolerance = 0.25)
})

test_that("correlation is learnt, covered and simulated", {
  withr::local_seed(1)
  truth <- function(x) sin(2 * pi * x)
  x <- 1:400 / 400
  runs <- replicate(10, {
    fit <- fit_signal(truth(x) + 0.3 * ar_noise(400, 0.7), x)
    noise <- simulate(fit)[[1]] - fitted(fit)
    c(
      holds(credible_band(fit), truth), fit$observation$correlation,
      cor(noise[-1], noise[-400])
    )
  })
  expect_gte(sum(runs[1, ]), 8)
  expect_equal(rowMeans(runs)[2:3], c(0.7, 0.7), tolerance = 0.1)
})

test_that("a long series is binned, and keeps its noise", {
  withr::local_seed(1)
  x <- 1:5e4 / 5e4
  for (ar in c(1e-9, 0.8)) {
    fit <- fit_signal(sin(6 * x) + 0.5 * ar_noise(5e4, ar), x)
    expect_equal(sigma(fit), 0.5, tolerance = 0.04)
    expect_lt(abs(fit$observation$correlation - ar), 0.05)
  }
  y <- sin(6 * x) + rnorm(5e4)
  exact <- fit_signal(y, x, prior = sobolev_prior(2, 1, 16), sigma = 1)
  binned <- fit_sites(
    list(x = x, y = y, weights = 1), exact$domain, exact$prior, 1, 0
  )
  # The squares of the bins' slopes count as their mean, with an sd of 45.
  expect_lt(abs(binned$tuned$log_evidence - summary(exact)$log_evidence), 135)
  tied <- rep(1:5, 4000)
  expect_equal(
    sigma(fit_signal(tied^2 + rnorm(2e4), tied)), 1, tolerance = 0.02
  )
})

test_that("a noise level that grows along x is followed", {
  withr::local_seed(1)
  x <- 1:1000 / 1000
  fit <- fit_signal(sin(6 * x) + rnorm(1000, sd = 0.03 * (1 + 19 * x)), x)
  limits <- predict(fit, c(0.1, 0.9), interval = "prediction")
  wanted <- 2 * 1.96 * 0.03 * (1 + 19 * c(0.1, 0.9))
  expect_equal(
    (limits[, "upr"] - limits[, "lwr"]) / wanted, c(1, 1), tolerance = 0.15
  )
})

test_that("a steep line costs no digits", {
  withr::local_seed(1)
  x <- 1:200 / 200
  y <- sin(2 * pi * x) + rnorm(200, sd = 0.1)
  expect_equal(
    fitted(fit_signal(y + 1e8 * x, x)) - 1e8 * x, fitted(fit_signal(y, x)),
    tolerance = 1e-3
  )
})

test_that("a bad correlation is refused", {
  for (bad in list(1, -0.2, TRUE, "a")) {
    expect_refused(fit_signal(Nile, correlation = bad), "`correlation` must be")
  }
  expect_refused(fit_signal(dist ~ speed, cars, correlation = 0.5), "ties")
})

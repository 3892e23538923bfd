set.seed(1)
x <- runif(400)
fits <- list(
  signal = fit_signal(abs(x - 0.4) * 5 + rnorm(400, sd = 0.1), x),
  paper = fit_drift(
    simulate_diffusion(two_modes, 80, 0.001),
    sigma = 1, prior = waaij_prior(), likelihood = "continuous"
  ),
  sequence = fit_sequence(sin(1:300) / (1:300) + rnorm(300, sd = 0.05), 400)
)
at <- seq(0.01, 0.99, length.out = 99)

test_that("bands hold their stated mass within 0.01", {
  for (fit in fits) {
    draws <- t(posterior_draws(fit, 2e4, at))
    for (level in c(0.5, 0.95)) {
      mass <- function(type, summarise) {
        band <- credible_band(fit, at, level, type)
        mean(summarise(draws >= band$lower & draws <= band$upper))
      }
      slack <- 0.01 + 2 * sqrt(level * (1 - level) / 2e4)
      whole <- mass("simultaneous", function(inside) colSums(!inside) == 0)
      expect_lt(abs(whole - level), slack)
      expect_lt(abs(mass("pointwise", identity) - level), 0.006)
    }
  }
})

test_that("fits and bands repeat themselves and leave the seed alone", {
  seed <- .Random.seed
  for (fit in fits) {
    expect_identical(credible_band(fit), credible_band(fit))
    expect_identical(credible_ball(fit), credible_ball(fit))
  }
  expect_identical(coef(fit_signal(Nile)), coef(fit_signal(Nile)))
  expect_identical(.Random.seed, seed)
})

test_that("a band at very many points matches one at few", {
  many <- c(at, runif(5000, 0.01, 0.99))
  for (fit in fits[1:2]) {
    expect_equal(
      credible_band(fit, many, type = "pointwise")[1:99, ],
      credible_band(fit, at, type = "pointwise"), tolerance = 1e-3
    )
  }
})

test_that("draws follow the seed and the posterior's moments", {
  draw <- function() withr::with_seed(3, posterior_draws(fits$signal, 5))
  expect_identical(draw(), draw())
  for (fit in list(
    fits$sequence, fit_drift(simulate_diffusion(two_modes, 50, 0.01))
  )) {
    draws <- posterior_draws(fit, 1e4)
    deviation <- sqrt(diag(vcov(fit)))
    expect_lt(max(abs(colMeans(draws) - coef(fit)) / deviation), 0.05)
    expect_lt(max(abs(apply(draws[, 1:6], 2, sd) / deviation[1:6] - 1)), 0.04)
  }
})

test_that("bad requests are refused", {
  fit <- fits$signal
  expect_refused(credible_band(lm(dist ~ speed, cars)), "must come from")
  expect_refused(credible_band(fit, level = 95), "`level`")
  expect_refused(credible_band(fit, at = c(1, NA)), "element 2")
  expect_refused(credible_band(fit, type = "both"), "`type`")
  expect_refused(credible_band(fit, what = "potential"), "`what`")
  expect_refused(posterior_draws(fit), "missing")
  expect_refused(posterior_draws(fit, 1e9), "at most")
  expect_refused(posterior_draws(fit, 1, what = "derivative"), "`at`")
})

test_that("a band at a high level holds its mass too", {
  fit <- fit_drift(simulate_diffusion(two_modes, 50, 0.01))
  band <- credible_band(fit, 1:9 / 10, 0.999, "pointwise", "density")
  draws <- t(posterior_draws(fit, 5e4, 1:9 / 10, "density"))
  outside <- mean(draws < band$lower | draws > band$upper)
  expect_gt(outside, 0.0005)
  expect_lt(outside, 0.0015)
})

test_that("order statistics are a sort's, also with ties and infinities", {
  withr::local_seed(21)
  draws <- cbind(
    rnorm(999), rcauchy(999)^3, round(rnorm(999)), 7, c(-Inf, rnorm(998)),
    c(Inf, -Inf, rnorm(997)), 1e-320 * runif(999)
  )
  ranks <- c(25, 500, 975, 1, 999)
  expect_identical(
    order_statistics(t(draws), ranks), t(apply(draws, 2, sort)[ranks, ])
  )
})

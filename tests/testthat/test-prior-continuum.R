flat <- function(q) rep(1, length(q))

test_that("a density on q agrees with integrate(), however narrow the peak", {
  withr::local_seed(1)
  cases <- list(
    list(size = 5, n = 10, q = 1, density = flat, range = c(0.05, 20)),
    list(size = 200, n = 1e4, q = 1, density = dexp, range = c(0, 10)),
    list(size = 200, n = 1e6, q = 0.3, density = flat, range = c(0.5, 3)),
    list(size = 30, n = 1e12, q = 8, density = sqrt, range = c(0.05, 20)),
    list(size = 2000, n = 1e12, q = 0.7, density = dexp, range = c(0.05, 20))
  )
  for (case in cases) {
    n <- case$n
    x <- noisy_sequence(case$size, n, case$q)
    fit <- fit_sequence(x, n, continuum_prior(case$density, case$range))
    wanted <- integrate_smoothness(x, n, case$density, case$range)
    expect_within(as.double(logLik(fit)), wanted$log_evidence, 1e-8)
    expect_within(summary(fit)$smoothness, wanted$mean(identity), 1e-8)
    i <- ceiling(case$size / 2)
    variance <- function(q) 1 / (n + i^(2 * q + 1))
    kept <- wanted$mean(function(q) n * variance(q))
    expect_within(coef(fit)[i] / x[i], kept, 1e-8)
    spread <- wanted$mean(function(q) {
      n * variance(q) + n * x[i]^2 * (n * variance(q) - kept)^2
    })
    expect_within(n * vcov(fit)[i, i], spread, 1e-8)
  }
})

test_that("a density with a jump is integrated up to the jump", {
  withr::local_seed(1)
  x <- noisy_sequence(100, 1e4)
  fit <- fit_sequence(x, 1e4, continuum_prior(function(q) dunif(q, 0.3, 1.01)))
  wanted <- integrate_smoothness(x, 1e4, flat, c(0.3, 1.01))
  expect_within(as.double(logLik(fit)), wanted$log_evidence, 1e-8)
  expect_within(summary(fit)$smoothness, wanted$mean(identity), 1e-8)
})

test_that("the countable set agrees with a sum over its points", {
  withr::local_seed(1)
  # The levels past the last are spread as evenly as it is, and weigh as much.
  depth <- 13
  level <- rep(seq_len(depth), 2^(seq_len(depth) - 1))
  q <- 0.25 + 3 * (2 * sequence(2^(seq_len(depth) - 1)) - 1) / 2^level
  mass <- 2^(1 - 2 * level) * ifelse(level == depth, 2, 1)
  for (case in list(list(20, 100, flat), list(150, 1e10, dexp))) {
    n <- case[[2]]
    x <- noisy_sequence(case[[1]], n, 0.8)
    prior <- continuum_prior(case[[3]], c(0.25, 3.25), countable = TRUE)
    fit <- fit_sequence(x, n, prior)
    wanted <- sequence_reference(x, n, q, mass * case[[3]](q))
    expect_posterior(fit, wanted, 1e-7)
    expect_within(summary(fit)$smoothness, sum(q * wanted$weight), 1e-7)
  }
})

test_that("a bad density or range is named", {
  expect_refused(continuum_prior(1), "`density` must be a function")
  for (range in list(1, c(2, 1), c(1, 1), c(-1, 1), c(1, 101), c(1, Inf))) {
    expect_refused(continuum_prior(range = range), "`range`")
  }
  expect_refused(continuum_prior(countable = "yes"), "`countable`")
  fit <- function(density) fit_sequence(1 / 1:9, 10, continuum_prior(density))
  expect_refused(fit(function(q) -q), "`density` must return")
  expect_refused(fit(function(q) 1:2), "`density` must return")
  expect_refused(fit(function(q) q / 0), "`density` must return")
  expect_refused(fit(function(q) 0 * q), "`density` is zero")
})

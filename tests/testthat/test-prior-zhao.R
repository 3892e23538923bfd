test_that("geometric truncation agrees with the double sum", {
  withr::local_seed(1)
  q <- c(1, 0.05, 20, 0.5)
  for (n in c(1, 1e3, 1e12)) {
    for (used in c(4, 30)) {
      x <- (1:30 <= used) * rnorm(30) / 1:30 + rnorm(30) / sqrt(n)
      fit <- fit_sequence(x, n, zhao_prior(q, 4:1, truncation = 0.8))
      expect_double_sum(fit, zhao_posterior(x, n, q, 4:1, dgeom(0:229, 0.2)))
    }
  }
})

test_that("given weights of k may stop before or after the data", {
  withr::local_seed(1)
  n <- runif(20, 50, 500)
  x <- noisy_sequence(20, n)
  for (truncation in list(c(0, 1, 0, 2, 5), runif(20), runif(45))) {
    fit <- fit_sequence(x, n, zhao_prior(c(0.5, 1, 2), c(0, 1, 2), truncation))
    expect_double_sum(fit, zhao_posterior(x, n, c(0.5, 1, 2), 0:2, truncation))
  }
})

test_that("coordinates may be missing", {
  withr::local_seed(1)
  x <- replace(noisy_sequence(20, 200), c(3, 20), NA)
  fit <- fit_sequence(x, 200, zhao_prior(1, truncation = 30:1))
  expect_double_sum(fit, zhao_posterior(x, 200, 1, 1, 30:1))
})

test_that("draws are truncated as the posterior says", {
  withr::local_seed(1)
  x <- noisy_sequence(10, 100, 0.5)
  fit <- fit_sequence(x, 100, zhao_prior(c(0.5, 1)))
  wanted <- zhao_posterior(x, 100, c(0.5, 1), c(1, 1), dgeom(0:399, 0.1))
  draws <- posterior_draws(fit, 2e4)
  expect_moments(draws, wanted$mean, wanted$variance)
  expect_share(draws[, 10] == 0, sum(wanted$weight[wanted$k < 10]))
})

test_that("a ball counts unobserved coordinates up to the truncation", {
  withr::local_seed(1)
  x <- noisy_sequence(15, 1e3, 0.2)
  fit <- fit_sequence(x, 1e3, zhao_prior(0.2, truncation = rep(1, 60)))
  wanted <- zhao_posterior(c(x, rep(NA, 45)), 1e3, 0.2, 1, rep(1, 60))
  expect_within(mixture_mass(credible_ball(fit, 0.9), wanted), 0.9, 1e-3)
})

test_that("a bad truncation is named", {
  for (truncation in list(0, 1, NA, "a", c(1, -1), c(0, 0), numeric())) {
    expect_refused(zhao_prior(1, truncation = truncation), "`truncation`")
  }
  expect_refused(zhao_prior(), "`q` is missing")
  expect_refused(zhao_prior(1:2, 1:3), "`weights` has length 3")
  expect_refused(fit_signal(Nile, prior = zhao_prior(1)), "not defined for a")
})

test_that("a long sequence is cut only where no truncation point has mass", {
  set.seed(3)
  size <- 40000
  x <- c(1, -0.5, numeric(size - 2)) + rnorm(size, sd = 0.01)
  for (late in c(0, 100)) {
    x[39000] <- late
    variance <- seq_len(size)^-1.2
    gain <- dnorm(x, sd = sqrt(1e-4 + variance), log = TRUE) -
      dnorm(x, sd = 0.01, log = TRUE)
    log_mass <- dgeom(seq_len(size) - 1, 0.1, log = TRUE) + cumsum(gain)
    mass <- proportions(exp(log_mass - max(log_mass)))
    fit <- fit_sequence(x, 1e4, zhao_prior(0.1))
    expect_equal(
      coef(fit), rev(cumsum(rev(mass))) * x * variance / (variance + 1e-4)
    )
    expect_equal(
      as.double(logLik(fit)),
      max(log_mass) - log(max(mass)) + sum(dnorm(x, sd = 0.01, log = TRUE))
    )
  }
})

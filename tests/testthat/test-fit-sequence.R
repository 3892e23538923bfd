smoothnesses <- c(0.05, 0.5, 1, 2, 20)
mixed <- belitser_ghosal_prior(smoothnesses)

test_that("precisions may differ and coordinates may be missing", {
  withr::local_seed(1)
  for (size in c(40, 5000)) {
    for (n in list(300, 10^runif(size, -2, 12))) {
      x <- noisy_sequence(size, n)
      for (missing in list(integer(), c(1, 7, size))) {
        x[missing] <- NA
        fit <- fit_sequence(x, n, mixed)
        expect_posterior(fit, sequence_reference(x, n, smoothnesses), 1e-10)
        expect_equal(nobs(fit), size - length(missing))
      }
    }
  }
})

test_that("a matrix of replicates is reduced to its column means", {
  withr::local_seed(1)
  y <- matrix(rnorm(25 * 12, rep(1 / 1:12, each = 25)), 25)
  expect_posterior(
    fit_sequence(y, prior = mixed),
    sequence_reference(colMeans(y), 25, smoothnesses), 1e-10
  )
  y[1:5, 2] <- NA
  y[, 4] <- NA
  precision <- 1:12 * c(25, 20, rep(25, 10))
  expect_posterior(
    fit_sequence(y, 1:12, mixed),
    sequence_reference(colMeans(y, na.rm = TRUE), precision, smoothnesses),
    1e-10
  )
})

test_that("empirical tuning finds the highest evidence", {
  withr::local_seed(1)
  x <- 40 * noisy_sequence(100, 1e4)
  n <- 1e4 / 40^2
  variances <- function(q, scale) scale^2 * (1:100)^(-2 * q - 1)
  fit <- fit_sequence(x, n, sobolev_prior(tuning = "empirical"))
  found <- hyperparameters(fit)
  prior <- matrix(variances(found$smoothness, found$scale))
  expect_posterior(fit, mixture_posterior(x, n, prior, 1), 1e-9)
  best <- optim(c(1, 3), function(p) {
    -sequence_evidence(x, n, variances(p[1], exp(p[2])))
  })
  expect_lte(-best$value - as.double(logLik(fit)), 1e-4)
})

test_that("the default prior works in any units", {
  withr::local_seed(1)
  x <- noisy_sequence(200, 1e4)
  for (tuning in c("empirical", "hierarchical")) {
    prior <- sobolev_prior(tuning = tuning)
    wanted <- coef(fit_sequence(x, 1e4, prior))
    for (unit in c(1e-9, 1e9)) {
      fit <- fit_sequence(unit * x, 1e4 / unit^2, prior)
      expect_within(coef(fit) / unit, wanted, 1e-6)
    }
  }
})

test_that("positions read the sequence in the Fourier basis", {
  withr::local_seed(1)
  x <- noisy_sequence(30, 200)
  fit <- fit_sequence(x, 200, belitser_ghosal_prior(1))
  wanted <- sequence_reference(x, 200, 1)
  at <- c(0, 0.13, 0.5, 0.99)
  basis <- cbind(1, paper_basis(at, 29))
  expect_within(predict(fit, at), drop(basis %*% wanted$mean), 1e-10)
  expect_moments(
    posterior_draws(fit, 1e4, at), drop(basis %*% wanted$mean),
    drop(basis^2 %*% wanted$variance)
  )
})

test_that("bands and balls cover truths drawn from the prior", {
  withr::local_seed(1)
  withr::local_options(seriesbayes.threads = 1)
  q <- c(0.3, 1, 2)
  hits <- replicate(200, {
    theta <- rnorm(20) * (1:20)^(-sample(q, 1) - 0.5)
    x <- theta + rnorm(20, sd = 0.1)
    fit <- fit_sequence(x, 100, belitser_ghosal_prior(q))
    ball <- credible_ball(fit, 0.7, tail = FALSE)
    truth <- function(i) theta[i]
    c(
      holds(credible_band(fit, level = 0.7), truth),
      holds(credible_band(fit, level = 0.7, type = "pointwise")[5, ], truth),
      sum((theta - ball$center)^2) <= ball$radius^2
    )
  })
  for (kind in 1:3) expect_share(hits[kind, ], 0.7)
})

test_that("bad data are named", {
  expect_refused(fit_sequence(1:3), "`n`.* is missing")
  for (n in list(0, -1, NA_real_, Inf, "1", c(1, 0, 1))) {
    expect_refused(fit_sequence(1:3, n), "`n`")
  }
  expect_refused(fit_sequence(1:3, 1:2), "`n` has length 2")
  expect_refused(fit_sequence(numeric(), 1), "`x` is empty")
  expect_refused(fit_sequence(c(NA_real_, NA), 1), "`x` is empty")
  expect_refused(fit_sequence(letters, 1), "`x` must be numeric")
  expect_refused(fit_sequence(c(1, Inf), 1), "infinite at position 2")
  expect_refused(fit_sequence(1e200, 1), "too extreme")
  expect_refused(fit_sequence(1:3, 1, waaij_prior()), "not defined for a seq")
  expect_refused(fit_sequence(1:3, 1, q = 1), "Unknown argument `q`")
  expect_refused(
    fit_sequence(c(NA, NA, 1), 1, sobolev_prior(terms = 2)), "is observed"
  )
})

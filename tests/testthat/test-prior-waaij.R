deep_wells <- function(x) 25 * sin(4 * pi * x)

rough_drift <- function(x) 6 * sign(sin(2 * pi * x))

# A weak slow wave and a strong fast one pull the hyperparameters two ways.
two_scales <- function(x) sin(2 * pi * x) + 6 * sin(30 * pi * x)

test_that("the reference integrals are the paper's, term by term", {
  withr::local_seed(1)
  steps <- runif(500, 0.001, 0.004)
  x <- euler_path(two_modes, steps)
  basis <- paper_basis(x[-501], 21)
  integrals <- path_integrals(x, steps, 21)
  expect_within(integrals$gram, crossprod(basis, steps * basis), 1e-12)
  expect_within(integrals$shift, drop(crossprod(basis, diff(x))), 1e-12)
  expect_within(
    dense_evidence(integrals, 1, 3),
    dense_posterior(integrals, 1, 3)$log_evidence, 1e-12
  )
})

test_that("up to 500 terms the posterior is that of dense algebra", {
  withr::local_seed(1)
  cases <- list(
    list(two_modes, 1.5, alpha = 1, s = 2),
    list(two_modes, 37.9, alpha = 0.6, s = 30), list(two_modes, 200),
    list(rough_drift, 500), list(deep_wells, 65),
    list(deep_wells, 150, alpha = 2, s = 1000),
    list(deep_wells, 300, alpha = 0.55, s = 20)
  )
  for (case in cases) {
    x <- simulate_diffusion(case[[1]], case[[2]], 0.005)$x
    fit <- fit_waaij(x, 0.005, case[["alpha"]], case[["s"]])
    integrals <- path_integrals(x, 0.005, floor(case[[2]]))
    expect_dense(fit, fitted_posterior(fit, integrals))
  }
})

test_that("irregular times, wrapping and other units change nothing", {
  withr::local_seed(1)
  steps <- runif(2e4, 0.001, 0.005)
  x <- euler_path(two_modes, steps)
  time <- cumsum(c(0, steps))
  integrals <- path_integrals(x, steps, floor(sum(steps)))
  for (units in list(c(1, 1), c(360, 25), c(1e-4, 3e-7))) {
    period <- units[1]
    sigma <- units[2]
    fit <- fit_drift(
      period * (x - round(x)),
      time = time * period^2 / sigma^2, period = period, sigma = sigma,
      prior = waaij_prior(), likelihood = "continuous"
    )
    expect_dense(fit, fitted_posterior(fit, integrals), sigma^2 / period)
  }
})

test_that("the MMLE is the global maximum in each case of Theorem 1", {
  withr::local_seed(1)
  cases <- list(list(alpha = 1.5), list(s = 2), list())
  for (drift in c(two_modes, two_scales, deep_wells, function(x) 0 * x)) {
    x <- simulate_diffusion(drift, 70, 0.002)$x
    integrals <- path_integrals(x, 0.002, 70)
    for (case in cases) {
      for (discrete in c(FALSE, TRUE)) {
        fit <- fit_waaij(x, 0.002, case$alpha, case$s, discrete = discrete)
        set <- search_set(fit, integrals, case$alpha, case$s, discrete)
        reached <- fitted_posterior(fit, integrals)$log_evidence
        expect_true(set$inside)
        expect_lte(set$highest - reached, 1e-6)
        expect_within(as.double(logLik(fit)), reached, 1e-8)
      }
    }
  }
})

test_that("the summary says when the maximum is on the edge", {
  withr::local_seed(1)
  x <- simulate_diffusion(deep_wells, 10, 0.001)$x
  for (discrete in c(FALSE, TRUE)) {
    fit <- fit_waaij(x, 0.001, alpha = 1, discrete = discrete)
    expect_equal(summary(fit)$edge, "s")
    expect_output(print(summary(fit)), "edge of the set")
    fit <- fit_waaij(x, 0.001, s = 1, discrete = discrete)
    expect_equal(summary(fit)$edge, "alpha")
  }
  expect_equal(hyperparameters(fit_waaij(x, 0.001, alpha = 1))$scale, 10)
  rough <- fit_waaij(x, 0.001, s = 1, delta = 0.2)
  expect_equal(hyperparameters(rough)$smoothness, 0.7)
  expect_length(summary(fit_waaij(x, 0.001, 1, 10))$edge, 0)
  x <- simulate_diffusion(two_modes, 100, 0.002)$x
  expect_length(summary(fit_waaij(x, 0.002, alpha = 1))$edge, 0)
})

long_series <- list(
  "a smooth drift" = list(two_modes, 700),
  "a rough drift" = list(rough_drift, 700, alpha = 0.55, s = 3),
  "deep wells" = list(deep_wells, 700, alpha = 0.55, s = 3),
  "a strong rough drift" = list(function(x) 3 * rough_drift(x), 1200),
  "a wide prior" = list(rough_drift, 2000, alpha = 0.55, s = 30)
)

for (name in names(long_series)) {
  test_that(paste("above 500 terms the stated bounds hold for", name), {
    case <- long_series[[name]]
    terms <- case[[2]]
    long <- Sys.getenv("SERIESBAYES_LONG_TESTS") == "true"
    skip_if(terms > 1000 && !long, "SERIESBAYES_LONG_TESTS is not true")
    withr::local_seed(1)
    x <- euler_path(case[[1]], rep(0.005, 200 * terms))
    fit <- fit_waaij(x, 0.005, case[["alpha"]], case[["s"]])
    wanted <- fitted_posterior(fit, path_integrals(x, 0.005, terms))
    expect_within(coef(fit), wanted$mean, 1e-8)
    expect_within(
      as.double(logLik(fit)), wanted$log_evidence, fit$tuning$error + 1e-8
    )
    at <- (1:101) / 101
    basis <- paper_basis(at, terms)
    deviation <- sqrt(rowSums((basis %*% wanted$covariance) * basis))
    band <- credible_band(fit, at, type = "pointwise")
    expect_within(band$estimate, drop(basis %*% wanted$mean), 1e-7)
    width <- (band$upper - band$estimate) / qnorm(0.975)
    expect_within(
      width / deviation, 1, if (fit$tuning$error < 1) 0.01 else 0.07
    )
  })
}

test_that("draws have the posterior's moments", {
  withr::local_seed(1)
  x <- simulate_diffusion(deep_wells, 20, 0.002)$x
  fit <- fit_waaij(x, 0.002, 1, 20)
  wanted <- dense_posterior(path_integrals(x, 0.002, 20), 1, 20)
  expect_moments(
    posterior_draws(fit, 1e4), wanted$mean, diag(wanted$covariance)
  )
  at <- (1:9) / 9
  basis <- paper_basis(at, 20)
  expect_moments(
    posterior_draws(fit, 1e4, at), drop(basis %*% wanted$mean),
    rowSums((basis %*% wanted$covariance) * basis)
  )
})

test_that("bands and balls cover truths drawn from the prior", {
  withr::local_seed(1)
  withr::local_options(seriesbayes.threads = 1)
  runs <- 200
  truths <- matrix(rnorm(runs * 6), runs) * rep(3 * (1:6)^-1.5, each = runs)
  paths <- matrix(rnorm(runs * 1201, sd = sqrt(0.005)), runs)
  for (i in 1:1200) {
    drift <- rowSums(paper_basis(paths[, i], 6) * truths)
    paths[, i + 1] <- paths[, i] + 0.005 * drift + paths[, i + 1]
  }
  at <- (1:16) / 16
  hits <- vapply(seq_len(runs), function(run) {
    truth <- function(x) drop(paper_basis(x, 6) %*% truths[run, ])
    fit <- fit_waaij(paths[run, ], 0.005, 1, 3)
    ball <- credible_ball(fit, 0.7)
    c(
      holds(credible_band(fit, at, 0.7), truth),
      holds(credible_band(fit, 0.3, 0.7, "pointwise"), truth),
      sum((ball$center - truths[run, ])^2) <= ball$radius^2
    )
  }, logical(3))
  for (kind in 1:3) expect_share(hits[kind, ], 0.7)
})

test_that("a T too small for the set is refused", {
  withr::local_seed(1)
  path <- function(duration) simulate_diffusion(two_modes, duration, 0.001)$x
  expect_refused(fit_waaij(path(0.9), 0.001, 1, 1), "needs T from 1")
  expect_refused(fit_waaij(path(1.3), 0.001), "too small")
  expect_length(coef(fit_waaij(path(1.4), 0.001)), 1)
  expect_refused(fit_waaij(path(2.6), 0.001, discrete = TRUE), "too small")
  expect_length(coef(fit_waaij(path(2.8), 0.001, discrete = TRUE)), 2)
  expect_refused(fit_waaij(path(5), 0.001, delta = 1), "too small")
})

test_that("bad arguments are named", {
  expect_refused(waaij_prior(alpha = 0), "`alpha`")
  expect_refused(waaij_prior(alpha = 1:2), "`alpha`")
  expect_refused(waaij_prior(s = -1), "`s`")
  expect_refused(waaij_prior(s = Inf), "`s`")
  expect_refused(waaij_prior(delta = 0), "`delta`")
  expect_refused(waaij_prior(discrete = NA), "`discrete`")
  expect_refused(
    fit_drift(sin(1:500), dt = 0.1, period = Inf, prior = waaij_prior()),
    "period"
  )
})

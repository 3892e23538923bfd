test_that("sequence slopes are those of Theorems 2.1 and 3.1", {
  priors <- lapply(list(0.5, 1, 2, c(0.5, 1, 2)), belitser_ghosal_prior)
  truth <- sobolev_truth(1, terms = 1e4)
  found <- summary(contraction_study(truth, 10^(2:7), priors, 3, seed = 1))
  expect_equal(found$theory, -c(1 / 4, 1 / 3, 1 / 5, 1 / 3))
  expect_lt(max(abs(found$slope - found$theory)), 0.04)
  expect_equal(found$smoothness, c(0.5, 1, 2, 1), tolerance = 1e-6)
})

test_that("a drift's slope is that of van Waaij's Theorem 1", {
  found <- summary(contraction_study(
    sobolev_truth(1, terms = 200), c(30, 1000), waaij_prior(alpha = 1),
    replicates = c(12, 3), model = "drift", seed = 1
  ))
  expect_equal(found$theory, -1 / 3)
  expect_lt(abs(found$slope - found$theory), 0.06)
})

test_that("the radius holds its mass around the whole truth", {
  set.seed(1)
  truth <- series_truth(function(x) 0.4 + two_modes(x) + sinpi(1000 * x))
  path <- simulate_diffusion(two_modes, 20, 0.001)
  at <- (0:2047) / 2048
  for (prior in list(waaij_prior(), sobolev_prior(terms = 16))) {
    fit <- fit_drift(path, sigma = 1, prior = prior, likelihood = "continuous")
    gaps <- t(posterior_draws(fit, 1000, at)) - predict(truth, at)
    radius <- measure_radius(fit, truth, list(level = 0.8))
    expect_lt(abs(mean(colMeans(gaps^2) < radius^2) - 0.8), 0.04)
    expect_equal(
      mean_error(fit, truth),
      root_mean_square(predict(fit, at) - predict(truth, at))
    )
  }
  truth <- sobolev_truth(0.5, terms = 1e4)
  x <- coef(truth)[1:50] + rnorm(50, sd = 0.1)
  fit <- fit_sequence(x, 100, belitser_ghosal_prior(0.5))
  expect_equal(
    unname(measure_radius(fit, truth, list(level = 0.8))),
    credible_ball(fit, 0.8, center = coef(truth))$radius, tolerance = 1e-4
  )
})

test_that("a slope is given exactly where the papers state one", {
  slope <- function(prior, smoothness, model) {
    theoretical_slope(list(prior), smoothness, model)
  }
  expect_equal(slope(sobolev_prior(2, 1), 1, "sequence"), -0.2)
  expect_equal(slope(belitser_ghosal_prior(1:2, 0:1), 1, "sequence"), -0.2)
  expect_equal(slope(continuum_prior(countable = TRUE), 2, "sequence"), -0.4)
  expect_equal(slope(zhao_prior(2), 2, "sequence"), -0.4)
  expect_equal(slope(waaij_prior(alpha = 1.5), 2, "drift"), -0.4)
  expect_equal(slope(waaij_prior(s = 1), 2, "drift"), -0.4)
  expect_equal(slope(waaij_prior(), 0.25, "drift"), -1 / 6)
  silent <- c(
    slope(belitser_ghosal_prior(1:2), 1.5, "sequence"),
    slope(continuum_prior(), 2, "sequence"),
    slope(zhao_prior(1), 2, "sequence"), slope(sobolev_prior(), 2, "sequence"),
    slope(waaij_prior(alpha = 1), 2, "drift"),
    slope(waaij_prior(s = 1), 0.5, "drift"), slope(waaij_prior(), NA, "drift"),
    slope(waaij_prior(1, 1), 1, "drift"), slope(sobolev_prior(), 1, "drift")
  )
  expect_true(all(is.na(silent)))
})

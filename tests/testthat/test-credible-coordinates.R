test_that("one Gaussian gives Sidak's band", {
  withr::local_seed(1)
  for (size in c(1, 30, 5000)) {
    x <- noisy_sequence(size, 1e3)
    band <- credible_band(fit_sequence(x, 1e3, belitser_ghosal_prior(1)))
    width <- qnorm((1 + 0.95^(1 / size)) / 2) / sqrt(1e3 + seq_len(size)^3)
    expect_equal(band$x, seq_len(size))
    expect_within((band$upper - band$estimate) / width, 1, 1e-4)
    expect_within((band$estimate - band$lower) / width, 1, 1e-4)
  }
})

test_that("a mixture's bands hold their mass", {
  withr::local_seed(1)
  expect_band_masses(noisy_sequence(20, 100, 0.5), 100, c(0.2, 1, 3))
  expect_band_masses(noisy_sequence(2000, 1e3, 0.5), 1e3, c(0.3, 0.5, 1))
  expect_band_masses(noisy_sequence(2e4, 1e7, 0.5), 1e7, c(0.48, 0.5, 0.52))
})

test_that("they hold it when neighbours differ in precision", {
  withr::local_seed(1)
  n <- 10^runif(3000, 2, 8)
  x <- replace(noisy_sequence(3000, n, 0.5), sample(3000, 300), NA)
  expect_band_masses(x, n, c(0.45, 0.5, 0.55))
})

test_that("they hold it when one late coordinate stands out", {
  withr::local_seed(1)
  for (late in 2000:2002) {
    x <- replace(noisy_sequence(3000, 1e6, 0.5), late, 0.03)
    expect_band_masses(x, 1e6, c(0.45, 0.55))
  }
})

test_that("bands under a random truncation hold their share of the draws", {
  withr::local_seed(1)
  fit <- fit_sequence(noisy_sequence(25, 200), 200, zhao_prior(c(0.5, 1)))
  draws <- t(posterior_draws(fit, 1e4))
  band <- credible_band(fit, level = 0.9)
  expect_share(colSums(draws < band$lower | draws > band$upper) == 0, 0.9)
  # The atom at zero can only add to a pointwise interval's mass.
  band <- credible_band(fit, level = 0.9, type = "pointwise")
  expect_gte(min(rowMeans(band$lower <= draws & draws <= band$upper)), 0.885)
})

test_that("confint() is the pointwise band", {
  fit <- fit_sequence(1 / 1:20, 100, belitser_ghosal_prior(c(0.5, 1)))
  band <- credible_band(fit, level = 0.8, type = "pointwise")
  expect_equal(unname(confint(fit, level = 0.8)), cbind(band$lower, band$upper))
})

test_that("limits hold their mass where the data no longer move the prior", {
  withr::local_seed(1)
  case <- partly_moved(4e4, 100, c(1, 1.3), most = 5000)
  wanted <- case$wanted
  band <- credible_band(case$fit, level = 0.9, type = "pointwise")
  expect_within(mass_below(band$lower, wanted) %*% wanted$weight, 0.05, 1e-3)
  expect_within(mass_below(band$upper, wanted) %*% wanted$weight, 0.95, 1e-3)
})

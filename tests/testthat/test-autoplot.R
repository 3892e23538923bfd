skip_if_not_installed("ggplot2")

layers <- function(...) ggplot2::ggplot_build(ggplot2::autoplot(...))$data

test_that("autoplot() draws a fit's band with its data", {
  fit <- fit_signal(Nile)
  drawn <- layers(fit, level = 0.8)
  expect_equal(drawn[[1]]$ymax, credible_band(fit, level = 0.8)$upper)
  expect_equal(drawn[[2]]$y, as.vector(Nile))
  expect_equal(drawn[[4]]$x, local_features(fit)$place[1])
  expect_length(layers(fit, "derivative"), length(drawn) - 1)
  expect_equal(layers(fit_sequence(1 / 1:10, 100))[[1]]$x, log10(1:10))
  expect_refused(ggplot2::autoplot(fit, "potential"), "`what`")
})

test_that("autoplot() shows where a path spent its time", {
  set.seed(1)
  fit <- fit_drift(simulate_diffusion(two_modes, 20, 0.001), sigma = 1)
  drawn <- layers(fit)
  expect_equal(max(drawn[[2]]$ymax), min(drawn[[1]]$ymin))
  bars <- layers(fit, "density", at = 1:9 / 10)[[2]]
  expect_equal(sum(bars$ymax * (bars$xmax - bars$xmin)), 1)
})

test_that("autoplot() draws studies", {
  design <- list(sobolev_truth(1, 1, 50), c(10, 100), belitser_ghosal_prior(1))
  rates <- do.call(contraction_study, c(design, 2, seed = 1))
  drawn <- layers(rates)
  expect_equal(diff(drawn[[1]]$y), -1 / 3)
  expect_equal(diff(drawn[[2]]$y), summary(rates)$slope)
  coverage <- do.call(coverage_study, c(design, 2, seed = 1))
  expect_equal(layers(coverage)[[2]]$y, summary(coverage)$coverage)
})

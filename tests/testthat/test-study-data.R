test_that("the chunks of a stream join into one path", {
  set.seed(1)
  chunks <- stream_path(series_truth(1), 1000, 0.01, list, chunk = 400)
  expect_equal(lengths(chunks) - 1, c(333, 334, 333))
  expect_equal(chunks[[2]][1], chunks[[1]][334] %% 1)
})

test_that("streamed nodes give the fit of the whole path", {
  set.seed(1)
  x <- simulate_diffusion(two_modes, 40, 0.001)$x
  halves <- lapply(list(x[1:20001], x[20001:40001]), node_statistics, 0.001, 40)
  fits <- lapply(list(x, do.call(c, halves)), function(data) {
    fit_drift(data, 0.001, NULL, 1, 1, waaij_prior(1, 2), "continuous")
  })
  expect_equal(coef(fits[[2]]), coef(fits[[1]]), tolerance = 1e-8)
})

test_that("a long path is streamed for the transition likelihood too", {
  study <- coverage_study(
    series_truth(2), 4300, sobolev_prior(tuning = "empirical"), 1,
    model = "drift", dt = 0.001, seed = 1
  )
  expect_lt(study$error, 0.1)
})

test_that("the automatic step shortens with roughness and duration", {
  step <- function(smoothness, duration) {
    fine_step(sobolev_truth(smoothness, terms = 1e4), duration)
  }
  expect_lt(step(0.5, 1e3), step(1, 1e3) / 5)
  expect_lt(step(1, 1e4), step(1, 1e3) / 3)
  expect_equal(fine_step(series_truth(0), 50), 0.01)
})

test_that("a mixture that must be too rough is given enough coordinates", {
  priors <- list(belitser_ghosal_prior(c(0.25, 0.5, 3)))
  study <- contraction_study(sobolev_truth(1), c(1e4, 1e6), priors, 1, seed = 1)
  expect_equal(study$terms, c(400, 4000))
})

test_that("bands and balls cover truths drawn from the prior", {
  set.seed(1)
  truths <- lapply(1:200, function(i) series_truth(rnorm(256) / (1:256)^1.5))
  study <- coverage_study(truths, 100, belitser_ghosal_prior(1), 1, level = 0.7)
  expect_lt(abs(mean(study$covered) - 0.7), 0.1)
  expect_lt(abs(mean(study$ball_covered) - 0.7), 0.1)
  pointwise <- coverage_study(
    truths[1:20], 100, belitser_ghosal_prior(1), 1,
    level = 0.7, type = "pointwise"
  )
  expect_lt(abs(mean(pointwise$share) - 0.7), 0.03)
})

test_that("coarse sampling ruins the continuous likelihood's band alone", {
  run <- function(...) {
    summary(coverage_study(
      series_truth(two_modes), 200, sobolev_prior(tuning = "empirical"), 3,
      model = "drift", sigma = 1, seed = 1, ...
    ))
  }
  continuous <- run(dt = c(2e-4, 0.02), likelihood = "continuous")
  expect_equal(continuous$interval, c(2e-4, 0.02))
  expect_gt(continuous$share[1], 0.95)
  expect_equal(continuous$coverage[2], 0)
  expect_gt(run(dt = 0.02)$share, 0.95)
})

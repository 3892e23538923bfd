set.seed(1)
x <- simulate_diffusion(two_modes, 120, 0.002)$x
chunked <- function(x, ...) {
  ends <- round(seq(1, length(x), length.out = 4))
  do.call(
    c, lapply(1:3, function(i) drift_statistics(x[ends[i]:ends[i + 1]], ...))
  )
}
# The features' sampler would add its own Monte Carlo error.
fit_drift <- function(..., prior = sobolev_prior(features = FALSE)) {
  seriesbayes::fit_drift(..., prior = prior)
}
expect_close <- function(fit, whole, at) {
  one <- credible_band(fit, at)
  other <- credible_band(whole, at)
  gap <- abs(as.matrix(one[-1] - other[-1])) / (other$upper - other$lower)
  expect_lt(max(gap), 0.1)
}

test_that("merged chunks give the fit of the whole path", {
  merged <- chunked(x, 0.002, period = 1)
  expect_output(print(merged), "60,000 steps")
  for (prior in list(sobolev_prior(), waaij_prior())) {
    fit <- function(x) {
      fit_drift(x, 0.002, period = 1, prior = prior, likelihood = "continuous")
    }
    expect_equal(coef(fit(merged)), coef(fit(x)), tolerance = 1e-6)
  }
  at <- 0:20 / 20
  expect_close(fit_drift(merged), fit_drift(x, 0.002, period = 1), at)
  noisy <- x + rnorm(length(x), sd = 0.03)
  expect_close(
    fit_drift(chunked(noisy, 0.002, period = 1)),
    fit_drift(noisy, 0.002, period = 1), at
  )
})

test_that("chunks on the real line merge, whatever their ranges", {
  y <- 1e6 + sample_ou(3e4, 0.02)
  merged <- c(
    chunked(y[1:300], 0.02, period = Inf),
    chunked(y[300:3e4], 0.02, period = Inf)
  )
  for (likelihood in c("continuous", "transition")) {
    expect_close(
      fit_drift(merged, likelihood = likelihood),
      fit_drift(y, 0.02, period = Inf, likelihood = likelihood), 1e6 + -4:4 / 2
    )
  }
})

test_that("different time steps merge", {
  parts <- list(x[1:3e4], x[seq(3e4, 6e4, 5)])
  merged <- c(
    drift_statistics(parts[[1]], 0.002, period = 1),
    drift_statistics(parts[[2]], 0.01, period = 1)
  )
  whole <- fit_drift(
    list(ts(parts[[1]], deltat = 0.002), ts(parts[[2]], deltat = 0.01)),
    period = 1
  )
  expect_close(fit_drift(merged), whole, 0:20 / 20)
})

write_colvar <- function(x, file) {
  writeLines(c(
    "#! FIELDS time phi", "#! SET min_phi 0", "#! SET max_phi 1",
    sprintf("%.3f %.9f", seq_along(x) * 0.002, x %% 1)
  ), file)
  file
}

test_that("files are read in chunks without losing a step", {
  file <- write_colvar(x, withr::local_tempfile())
  statistics <- drift_statistics(file, column = "phi", rows = 1.5e4)
  fit <- function(x) fit_drift(x, likelihood = "continuous")
  expect_identical(nobs(fit(statistics)), 6e4)
  expect_equal(
    coef(fit(statistics)), coef(fit(read_trajectory(file))), tolerance = 1e-6
  )
  expect_refused(residuals(fit(statistics)), "does not hold the path")
  expect_refused(drift_statistics(write_colvar(1, file)), "two consecutive")
})

test_that("two worker processes give the same statistics as one", {
  skip_on_cran()
  skip_if_not_installed("future")
  files <- c(
    write_colvar(x[1:5000], withr::local_tempfile()),
    write_colvar(x[5000:9000], withr::local_tempfile())
  )
  alone <- drift_statistics(as.list(files))
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  expect_identical(drift_statistics(files), alone)
  expect_refused(drift_statistics(c(files, "absent")), "absent")
})

test_that("what cannot be merged or changed is refused", {
  one <- drift_statistics(x[1:500], 0.002, period = 1)
  expect_refused(c(one, drift_statistics(x[1:500], 1, period = 2)), "periods")
  expect_refused(c(one, 3), "not 3")
  expect_refused(fit_drift(one, dt = 1), "own times")
  expect_refused(fit_drift(one, lag = 3), "1, 2, 4")
  expect_refused(drift_statistics(x, 1, period = 1, column = 2), "`column`")
})

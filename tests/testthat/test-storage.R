test_that("objects saved in every released format still open", {
  files <- list.files(test_path("fixtures"), "^format-", full.names = TRUE)
  expect_length(files, storage_format)
  for (stored in lapply(files, readRDS)) {
    bands <- lapply(stored$fits, credible_band, 1:5 / 6, type = "pointwise")
    expect_equal(bands, stored$bands, tolerance = 1e-4)
    for (fit in stored$fits) expect_output(print(fit), "log evidence")
    twice <- c(stored$statistics, stored$statistics)
    expect_identical(nobs(fit_drift(twice)), 2 * stored$steps)
  }
})

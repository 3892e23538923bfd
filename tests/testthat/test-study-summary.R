test_that("the slope and its standard error are those of least squares", {
  size <- rep(c(1, 10, 100), each = 2)
  value <- size^-0.3 * exp(c(-0.1, 0.1))
  found <- log_log_slope(size, value)
  expect_equal(found$slope, -0.3)
  expect_equal(found$se, 0.1 / (sqrt(2) * log(10)))
  expect_true(is.na(log_log_slope(1:2, 1:2)$se))
})

test_that("a study prints, subsets and joins as a data frame", {
  truths <- list(rough = sobolev_truth(1, 1, 50), sobolev_truth(2, 1, 50))
  study <- contraction_study(
    truths, c(1e4, 100), belitser_ghosal_prior(1), 2, seed = 1
  )
  expect_output(print(study), "8 fits, n = 100 to 10,000")
  expect_equal(as.character(summary(study)$truth), c("rough", "smoothness 2"))
  parts <- split(study, study$truth)
  expect_equal(summary(parts$rough)$slope, summary(study)$slope[1])
  expect_equal(summary(rbind(parts[[2]], parts[[1]])), summary(study))
  expect_identical(class(study[c("size", "radius")]), "data.frame")
  expect_identical(study[, "radius"], study$radius)
  expect_output(print(study[0, ]), "no rows")
  expect_refused(summary(study[0, ]), "no rows")
})

test_that("a coverage of 0 or 1 has an interval, and prints no se", {
  priors <- list(wide = sobolev_prior(0.1, 10), tight = sobolev_prior(6, 1e-6))
  study <- coverage_study(
    series_truth(1), 100, priors, 5, level = 0.9999, seed = 1
  )
  table <- summary(study)
  expect_equal(table$coverage, c(1, 0))
  wilson <- suppressWarnings(prop.test(5, 5, correct = FALSE))$conf.int
  expect_equal(table$lower, c(wilson[1], 0))
  expect_equal(table$upper, c(1, 1 - wilson[1]))
  expect_false(any(grepl("\\bse\\b", capture.output(print(study)))))
})

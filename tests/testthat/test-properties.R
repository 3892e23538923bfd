test_that("awkward input gives a finite result or a clear error", {
  set.seed(1)
  runs <- if (identical(Sys.getenv("SERIESBAYES_LONG_TESTS"), "true")) {
    1000
  } else {
    40
  }
  models <- list(
    list(fit_drift, awkward_drift), list(fit_signal, awkward_signal),
    list(fit_sequence, awkward_sequence)
  )
  check <- function(model, awkward, runs) {
    outcomes <- replicate(runs, outcome(model, awkward()))
    expect_setequal(union(outcomes, "refused"), c("finite", "refused"))
  }
  for (model in models) {
    check(model[[1]], model[[2]], runs)
  }
  check(fit_drift, awkward_pair(awkward_drift), runs / 3)
  check(fit_signal, awkward_pair(awkward_signal), runs / 3)
})

test_that("integers, compact sequences and values on the edge are data", {
  set.seed(2)
  degrees <- as.integer(round(cumsum(rnorm(3000, sd = 20))) %% 360)
  fit <- function(x) coef(fit_drift(x, time = 1:3000, period = 360L))
  expect_identical(fit(degrees), fit(as.double(degrees)))
  expect_equal(
    fit(replace(degrees, degrees == 0, 360)), fit(degrees), tolerance = 1e-6
  )
  expect_identical(
    coef(fit_sequence(1:20, 1L)), coef(fit_sequence(1:20 + 0, 1))
  )
  two <- fit_drift(
    c(0.1, 0.2), 0.01, period = 1, sigma = 1, likelihood = "continuous"
  )
  expect_gt(predict(two, 0.1), 0)
})

test_that("a path whose typical move is zero gets a fit", {
  fit <- suppressMessages(fit_drift(
    c(0, 0, 0.25, 0.5, 0.5),
    time = c(0, 17.3, 17.32, 118.4, 118.4005), period = 1
  ))
  band <- credible_band(fit)
  expect_true(all(band$lower < 0 & band$upper > 0))
})

test_that("any number of gaps, at any place in a block, is found", {
  set.seed(3)
  for (size in c(5, 33, 64, 1000)) {
    x <- replace(cumsum(rnorm(size)), 2 + sample(size - 2, size %/% 15), NA)
    paths <- as_paths(x, 1, NULL, 1e3)
    move <- diff(x)
    paired <- c(x[-1][!is.na(move)], x[-size][!is.na(move)])
    expect_equal(paths$steps, sum(!is.na(move)))
    expect_equal(
      unlist(paths$extent[c("lowest", "highest", "longest_move")]),
      c(range(paired), max(abs(move), na.rm = TRUE)),
      ignore_attr = TRUE
    )
  }
})

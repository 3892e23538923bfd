small_study <- function(...) {
  contraction_study(
    sobolev_truth(1, terms = 50), c(10, 20), waaij_prior(alpha = 1), c(3, 2),
    model = "drift", ...
  )
}

test_that("a seed fixes the numbers and leaves R's stream alone", {
  withr::local_seed(5)
  before <- .Random.seed
  first <- small_study(seed = 1)
  expect_identical(.Random.seed, before)
  expect_equal(first$size, c(10, 10, 10, 20, 20))
  expect_false(anyDuplicated(first$radius) > 0)
  rm(".Random.seed", envir = globalenv())
  expect_identical(small_study(seed = 1), first)
  expect_false(exists(".Random.seed", globalenv()))
  set.seed(1)
  expect_identical(small_study(), first)
  expect_false(identical(small_study(), first))
})

test_that("two workers give the numbers of one", {
  skip_on_cran()
  skip_if_not_installed("future")
  installed <- dir.exists(file.path(find.package("seriesbayes"), "Meta"))
  skip_if_not(installed, "Workers need the installed package.")
  alone <- small_study(seed = 2)
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  expect_true(has_workers())
  expect_identical(small_study(seed = 2), alone)
})

test_that("a list of priors stands for the one with the most evidence", {
  candidates <- lapply(c(1, 3, 100), function(k) sobolev_prior(0.1, 1, k))
  study <- contraction_study(
    series_truth(c(1, -1, 1)), c(1e3, 1e4),
    list(candidates, three = candidates[[2]]), 2, seed = 1
  )
  expect_equal(levels(study$prior), c("best of 3", "three"))
  radii <- split(study$radius, study$prior)
  expect_equal(radii[[1]], radii[[2]])
})

test_that("bad designs are refused", {
  truth <- sobolev_truth(1, terms = 10)
  refused <- function(cause, ...) {
    expect_refused(contraction_study(truth, c(10, 20), ...), cause)
  }
  expect_refused(contraction_study(truth), "must both be given")
  expect_refused(contraction_study(sin, 1:2), "series_truth")
  expect_refused(contraction_study(truth, 10), "at least two")
  expect_refused(contraction_study(truth, c(10, 10)), "holds 10 twice")
  expect_refused(coverage_study(truth, -1), "`sizes`")
  expect_refused(coverage_study(truth, 1, type = "both"), "`type`")
  refused("`prior` must come from", priors = list("sobolev"))
  refused("not defined for a sequence", priors = waaij_prior())
  refused("one for each", replicates = 1:3)
  refused("`replicates`", replicates = 0)
  refused("`model`", model = "signal")
  refused("is for a diffusion", dt = 0.1)
  refused("`level`", level = 1)
  refused("`seed`", seed = "a")
  refused("`likelihood`", likelihood = "exact")
  refused("`sigma`", sigma = -1)
  refused("Unknown argument", seeds = 1)
  refused("would have 2 steps", model = "drift", dt = 5)
  expect_refused(
    coverage_study(truth, 1e12, belitser_ghosal_prior(0.1)), "1e7 coordinates"
  )
})

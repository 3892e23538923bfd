results <- function(...) {
  set.seed(1)
  path <- seriesbayes::simulate_diffusion(
    function(x) sin(2 * pi * x), 200, 1e-3
  )
  drift <- seriesbayes::fit_drift(path, likelihood = "transition")
  sequence <- seriesbayes::fit_sequence(rnorm(3e4) / (1:3e4), 1e6)
  step <- seriesbayes::fit_signal(rep(0:1, each = 200) + rnorm(400))
  list(
    seriesbayes::credible_band(drift), seriesbayes::posterior_draws(drift, 500),
    stats::coef(seriesbayes::fit_drift(path, likelihood = "continuous")),
    stats::coef(sequence),
    seriesbayes::credible_band(step)
  )
}
expected <- results()

# Evaluates a function of one argument in a new R process.
in_new_process <- function(task, argument = NULL) {
  files <- withr::local_tempfile(fileext = c(".rds", ".R"))
  environment(task) <- globalenv()
  saveRDS(list(task, argument, .libPaths()), files[1])
  writeLines(
    c(
      "file <- commandArgs(TRUE)[1]", "job <- readRDS(file)",
      ".libPaths(job[[3]])", "library(seriesbayes)",
      "saveRDS(job[[1]](job[[2]]), file)"
    ),
    files[2]
  )
  status <- system2(file.path(R.home("bin"), "Rscript"), shQuote(rev(files)))
  expect_identical(status, 0L)
  readRDS(files[1])
}

test_that("results do not depend on the number of threads", {
  withr::local_options(seriesbayes.threads = 1)
  expect_equal(results(), expected, tolerance = 1e-10)
})

test_that("fits work in a forked process after a threaded call", {
  skip_on_os("windows")
  skip_on_cran()
  forked <- parallel::mclapply(1:2, function(i) results(), mc.cores = 2)
  expect_equal(forked[[2]], expected, tolerance = 1e-10)
})

test_that("results agree without AVX2", {
  skip_on_cran()
  withr::local_envvar(SERIESBAYES_AVX2 = "false")
  expect_equal(in_new_process(results), expected, tolerance = 1e-5)
})

test_that("fits and statistics survive saveRDS() into a new process", {
  skip_on_cran()
  set.seed(2)
  path <- simulate_diffusion(two_modes, 30, 0.01)
  stored <- list(fit_drift(path), fit_signal(Nile), drift_statistics(path))
  bands <- function(stored) {
    lapply(c(stored[1:2], list(fit_drift(stored[[3]]))), credible_band)
  }
  expect_equal(in_new_process(bands, stored), bands(stored))
  stored[[1]]$format <- 99L
  expect_refused(predict(stored[[1]], 1), "newer seriesbayes")
})

test_that("OpenMP's variables set the threads; the option reaches workers", {
  skip_on_cran()
  threads <- function(...) .Call(getFromNamespace("C_threads", "seriesbayes"))
  for (name in c("OMP_NUM_THREADS", "OMP_THREAD_LIMIT")) {
    withr::with_envvar(
      stats::setNames("1", name), expect_equal(in_new_process(threads), 1)
    )
  }
  skip_if_not_installed("future")
  future::plan("multisession", workers = 2)
  withr::defer(future::plan("sequential"))
  withr::local_options(seriesbayes.threads = 1)
  found <- run_tasks(list("seriesbayes.threads"), getOption, label = "Option")
  expect_equal(found, list(1))
})

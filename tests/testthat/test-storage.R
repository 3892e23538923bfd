files <- list.files(test_path("fixtures"), "^format-", full.names = TRUE)
releases <- lapply(files, readRDS)
at <- 1:5 / 6

test_that("fits saved in every released format keep their numbers", {
  expect_length(files, storage_format)
  for (stored in releases) {
    fits <- stored$fits
    expect_equal(lapply(fits, coef), stored$coefficients)
    expect_equal(lapply(fits, hyperparameters), stored$hyperparameters)
    expect_equal(
      lapply(fits, credible_band, at), stored$bands, tolerance = 1e-6
    )
    expect_equal(
      lapply(fits[names(stored$sigma)], credible_band, at, what = "sigma"),
      stored$sigma, tolerance = 1e-6
    )
  }
})

test_that("every method takes a stored fit", {
  withr::local_pdf(NULL)
  for (fit in releases[[1]]$fits) {
    expect_output(print(fit), "log evidence")
    plot(fit)
    plot(fit, what = "evidence")
    numbers <- c(
      vcov(fit), confint(fit), logLik(fit), nobs(fit), predict(fit, at),
      credible_ball(fit)$radius, posterior_draws(fit, 2),
      difference_band(fit, fit, at)$upper
    )
    expect_true(all(is.finite(numbers)))
    expect_gt(NROW(simulate(fit)), 1)
    if (!is_drift(fit)) {
      expect_length(residuals(fit), length(fitted(fit)))
      next
    }
    times <- suppressMessages(passage_time(fit, 0.4, 0.6))
    expect_true(times$lower > 0 && all(predict(fit, at, "density") > 0))
    expect_s3_class(diagnose(fit, FALSE), "seriesbayes_diagnosis")
  }
  expect_refused(update(releases[[1]]$fits$line, lag = 2), "kept no call")
})

test_that("stored statistics are fitted and merged", {
  best <- sobolev_prior(tuning = "empirical")
  for (stored in releases) {
    for (name in names(stored$statistics)) {
      one <- stored$statistics[[name]]
      expect_equal(
        predict(fit_drift(one, likelihood = "continuous", prior = best), at),
        stored$statistics_bands[[name]]$estimate, tolerance = 0.05
      )
      newest <- releases[[storage_format]]$statistics[[name]]
      expect_equal(
        c(logLik(fit_drift(one))), c(logLik(fit_drift(newest))),
        tolerance = 0.02
      )
      expect_identical(nobs(fit_drift(c(one, newest))), 2 * newest$steps)
    }
  }
})

test_that("stored fits and statistics of two coordinates keep their numbers", {
  for (stored in releases[-1]) {
    expect_equal(
      lapply(stored$fields, credible_band, cbind(at, at)), stored$field_bands,
      tolerance = 1e-6
    )
    fit <- fit_drift(stored$field_statistics, likelihood = "continuous")
    expect_equal(
      predict(fit, cbind(at, at)), stored$field_drift, tolerance = 0.05
    )
  }
})

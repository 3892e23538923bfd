set.seed(1)
fits <- list(
  signal = fit_signal(dist ~ speed, data = cars),
  sequence = fit_sequence(c(1, NA, rnorm(18, sd = 0.1)), 100),
  drift = fit_drift(
    simulate_diffusion(two_modes, 10, 0.01),
    sigma = 1, prior = waaij_prior(), likelihood = "continuous"
  )
)

test_that("tidy() and glance() agree with the model methods", {
  skip_if_not_installed("generics")
  for (fit in fits) {
    table <- generics::tidy(fit, conf.int = TRUE, conf.level = 0.8)
    expect_equal(table$estimate, unname(coef(fit)))
    expect_equal(table$std.error, sqrt(unname(diag(vcov(fit)))))
    expect_equal(table$conf.high, unname(confint(fit, level = 0.8)[, 2]))
  }
  expect_named(generics::tidy(fits$drift), c("term", "estimate", "std.error"))
  rows <- do.call(rbind, lapply(fits, generics::glance))
  expect_equal(rows$model, names(fits))
  expect_equal(rows$logLik, unname(vapply(fits, logLik, 1)))
  expect_equal(is.na(rows$sigma), c(FALSE, TRUE, FALSE))
  study <- coverage_study(series_truth(1), 10, belitser_ghosal_prior(1), 2)
  expect_identical(generics::tidy(study), summary(study))
  expect_refused(generics::tidy(fits$drift, conf.int = "yes"), "`conf.int`")
  expect_refused(generics::tidy(fits$drift, TRUE, 95), "`conf.level`")
})

test_that("augment() has a row for each observation or new position", {
  skip_if_not_installed("generics")
  for (fit in fits) {
    table <- generics::augment(fit, conf.int = TRUE)
    expect_equal(table$.fitted, fitted(fit))
    expect_true(all(table$.lower < table$.fitted))
  }
  expect_equal(generics::augment(fits$signal)$.resid, residuals(fits$signal))
  expect_equal(generics::augment(fits$sequence)$x, 1:20)
  new <- data.frame(id = 1:3, speed = c(20, NA, 10))
  table <- generics::augment(fits$signal, new, conf.int = TRUE)
  band <- credible_band(fits$signal, c(20, 10), type = "pointwise")
  expect_named(table, c("id", "speed", ".fitted", ".lower", ".upper"))
  expect_equal(table$.upper, c(band$upper[1], NA, band$upper[2]))
  expect_equal(
    generics::augment(fits$drift, 0.3, what = "density"),
    data.frame(x = 0.3, .fitted = predict(fits$drift, 0.3, "density"))
  )
})

test_that("draws come in each format of the posterior package", {
  skip_if_not_installed("posterior")
  for (format in c("matrix", "df", "array", "list", "rvars")) {
    convert <- getExportedValue("posterior", paste0("as_draws_", format))
    draws <- withr::with_seed(1, convert(fits$drift, n = 5, at = c(0, 0.5)))
    expect_s3_class(draws, paste0("draws_", format))
    draws <- posterior::as_draws_matrix(draws)
    expect_equal(posterior::variables(draws), c("drift[1]", "drift[2]"))
    direct <- withr::with_seed(1, posterior_draws(fits$drift, 5, c(0, 0.5)))
    expect_equal(as.vector(draws), as.vector(direct))
  }
  draws <- posterior::as_draws(fits$sequence, 3)
  expect_equal(posterior::variables(draws), paste0("theta[", 1:20, "]"))
  expect_refused(posterior::as_draws(fits$drift, draws = 3), "Unknown argument")
})

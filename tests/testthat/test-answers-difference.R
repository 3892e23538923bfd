test_that("the band holds the true difference and excludes zero", {
  at <- seq(-1.2, 1.2, by = 0.1)
  withr::local_seed(1)
  other <- fit_drift(sample_ou(5000, 0.2), 0.2, period = Inf)
  band <- difference_band(wells_fit(), other, at, level = 0.999)
  expect_named(band, c("x", "estimate", "lower", "upper"))
  expect_equal(band$estimate, predict(wells_fit(), at) - predict(other, at))
  expect_true(holds(band, function(x) wells_drift(x) + x))
  expect_true(any(band$lower > 0))

  band <- difference_band(wells_fit(), other, what = "sigma", level = 0.999)
  expect_equal(range(band$x), wells_fit()$domain$window)
  expect_true(all(band$upper[abs(band$x) < 1] < 0))
})

test_that("the two posteriors are drawn independently", {
  fit <- motor_fit()
  at <- c(45, 135, 225)
  for (what in c("drift", "density")) {
    one <- credible_band(fit, at, type = "pointwise", what = what)
    both <- difference_band(fit, fit, at, type = "pointwise", what = what)
    ratio <- (both$upper - both$lower) / (one$upper - one$lower)
    expect_equal(ratio, rep(sqrt(2), 3), tolerance = 0.07)
  }
  expect_repeatable(function() difference_band(fit, fit, 45))
  expect_equal(range(difference_band(fit, fit)$x), c(0, 360))
})

test_that("signals can be compared, and unlike fits cannot", {
  nile <- fit_signal(Nile)
  band <- difference_band(fit_signal(Nile + 500), nile)
  expect_equal(band$estimate, rep(500, nrow(band)), tolerance = 1e-4)
  expect_refused(difference_band(nile), "`other`")
  expect_refused(difference_band(ou_fit(), nile), "`other` must come from")
  expect_refused(difference_band(ou_fit(), motor_fit()), "different periods")
  expect_refused(difference_band(ou_fit(), wells_fit()), "do not overlap")
  expect_refused(difference_band(nile, nile, 1:6000), "at most 5,000")
})

speeds <- data.frame(speed = c(10, 12, 14))
stopping <- fit_signal(dist ~ speed, cars)

test_that("a formula means in predict() what it meant in the fit", {
  local_fit <- function() {
    half <- function(x) x / 2
    by <- 3
    fit_signal(dist ~ half(speed * by), cars)
  }
  fits <- list(
    fit_signal(dist ~ scale(speed), cars), fit_signal(dist ~ 1 + speed, cars),
    fit_signal(dist ~ ., cars), local_fit()
  )
  for (fit in fits) {
    expect_equal(
      predict(fit, speeds), predict(stopping, speeds), tolerance = 1e-4
    )
  }
  expect_refused(predict(fits[[1]], 10), "must be a data frame")
  expect_refused(fit_signal(dist ~ 0 + speed, cars), "has a constant")
})

test_that("positions are converted to the data's units, or refused", {
  y <- as.vector(Nile)
  days <- as.Date("2024-01-01") + 0:99
  midnights <- as.POSIXct(format(days), tz = "Asia/Tokyo")
  wanted <- predict(fit_signal(y, 0:99), 15)
  lapse <- fit_signal(y, as.difftime(0:99, units = "days"))
  found <- c(
    predict(fit_signal(y, midnights), days[16]),
    predict(fit_signal(y, days), midnights[16]),
    predict(lapse, as.difftime(360, units = "hours"))
  )
  expect_equal(found, rep(wanted, 3), tolerance = 1e-4)
  expect_refused(predict(lapse, days), "class Date .* class difftime")
  expect_refused(credible_band(stopping, days), "plain numbers")
  weekly <- fit_signal(y, days, as.difftime(1, units = "weeks"))
  expect_equal(predict(weekly, days[1]), predict(weekly, days[8]))
  expect_refused(
    difference_band(fit_signal(y, days), fit_signal(y, midnights)), "units"
  )
  expect_refused(
    in_shared_units(list(list(), list()), list(days, midnights)), "day, s"
  )
})

test_that("angles are converted between conventions", {
  skip_if_not_installed("circular")
  angles <- circular::circular(c(0.3, 2, 5))
  compass <- circular::conversion.circular(
    angles, "degrees", zero = pi / 2, rotation = "clock"
  )
  series <- in_shared_units(lapply(list(angles, compass), as_series, "x"), NULL)
  expect_equal(series[[2]]$values %% (2 * pi), c(0.3, 2, 5))
  expect_equal(series[[2]]$period, 2 * pi)
  turn <- circular::circular(1:100 * 3.6, units = "degrees")
  fit <- fit_signal(as.vector(Nile), turn)
  expect_equal(predict(fit, circular::circular(pi / 2)), predict(fit, 450))
})

test_that("intervals and standard errors are those of lm() for a line", {
  withr::local_seed(1)
  data <- data.frame(x = 1:60, y = 1:60 + rnorm(60))
  line <- lm(y ~ x, data)
  fit <- fit_signal(
    y ~ x, data, prior = sobolev_prior(1, 1e-6), sigma = sigma(line)
  )
  new <- data.frame(x = c(5, NA, 40))
  for (interval in c("confidence", "prediction")) {
    found <- predict(fit, new, se.fit = TRUE, interval = interval, level = 0.9)
    wanted <- predict(
      line, new, se.fit = TRUE, interval = interval, level = 0.9,
      scale = sigma(line), df = Inf
    )
    expect_equal(unname(found$fit), unname(wanted$fit), tolerance = 1e-4)
    expect_equal(found$se.fit, unname(wanted$se.fit), tolerance = 1e-4)
  }
  free <- update(fit, sigma = NULL)
  expect_equal(AIC(free), AIC(line), tolerance = 1e-5)
  expect_refused(
    predict(fit, 1, "derivative", interval = "prediction"), "for the values"
  )
})

test_that("AIC() does not depend on the units of y", {
  gaps <- vapply(c(1, 1000), function(k) {
    scaled <- I(k * dist) ~ speed
    AIC(fit_signal(scaled, cars)) - AIC(lm(scaled, cars))
  }, 1)
  expect_equal(gaps[1], gaps[2], tolerance = 1e-4)
  expect_lt(abs(gaps[1]), 10)
})

test_that("R's other generics behave as for lm()", {
  expect_equal(formula(stopping), dist ~ speed, ignore_attr = TRUE)
  expect_equal(model.frame(stopping), cars[2:1], ignore_attr = "terms")
  expect_identical(sigma(stopping), summary(stopping)$sigma)
  expect_equal(
    fitted(update(stopping, sqrt(.) ~ .)),
    fitted(fit_signal(sqrt(dist) ~ speed, cars))
  )
  expect_refused(formula(fit_signal(Nile)), "no formula")
  expect_identical(
    colnames(confint(stopping, 1, 0.999)), c("0.05 %", "99.95 %")
  )
  withr::local_seed(1)
  stream <- .Random.seed
  expect_identical(simulate(stopping, seed = 2), simulate(stopping, seed = 2))
  expect_identical(.Random.seed, stream)
  skip_if_not_installed("generics")
  expect_named(
    generics::augment(stopping, interval = "confidence", se_fit = TRUE),
    c("speed", "dist", ".fitted", ".resid", ".lower", ".upper", ".se.fit")
  )
  skip_if_not_installed("ggplot2")
  layer <- ggplot2::layer_data(
    ggplot2::ggplot(cars, map_columns(x = "speed", y = "dist")) +
      ggplot2::geom_smooth(method = fit_signal, formula = y ~ x)
  )
  expect_equal(
    layer$ymax, credible_band(stopping, layer$x, type = "pointwise")$upper
  )
})

test_that("a signal's diagnosis passes good noise and names bad noise", {
  withr::local_seed(1)
  withr::local_pdf(NULL)
  x <- 1:400 / 400
  good <- diagnose_signal(fit_signal(sin(6 * x) + rnorm(400), x), TRUE)
  expect_output(print(good), "consistent")
  skewed <- diagnose_signal(fit_signal(sin(6 * x) + runif(400)^3, x), FALSE)
  expect_output(print(skewed), "fails on shape")
  expect_output(print(diagnose_signal(fit_signal(uspop), FALSE)), "Nothing")
})

test_that("plots take a colour and can be overlaid", {
  withr::local_pdf(NULL)
  plot(stopping, col = "red", lwd = 1)
  frame <- par("usr")
  plot(fit_signal(Nile), add = TRUE)
  expect_identical(par("usr"), frame)
  band <- difference_band(stopping, stopping)
  expect_equal(plot(band)$upper, band$upper)
})

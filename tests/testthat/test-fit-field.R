test_that("a linear field is found at a long step, with its noise", {
  withr::local_seed(1)
  root <- rbind(c(1, 0), c(-1.2, 1.6))
  slope <- rbind(c(1, 0.5), c(-1, 1.5))
  x <- sample_linear(2e4, 0.3, slope, root)
  fit <- fit_drift(x, 0.3, period = plane)
  at <- some_points(x)
  expect_field_covered(fit, at, -at %*% t(slope))
  expect_lt(relative_error(predict(fit, at), -at %*% t(slope)), 0.08)
  expect_equal(sigma(fit), c(1, 2), tolerance = 0.02)
  expect_equal(summary(fit)$correlation, -0.6, tolerance = 0.04)
  expect_identical(summary(fit)$likelihood, "transition")
  euler <- fit_drift(x, 0.3, period = plane, likelihood = "continuous")
  expect_gt(relative_error(predict(euler, at), -at %*% t(slope)), 0.15)
  given <- fit_drift(x, 0.3, period = plane, sigma = root)
  expect_equal(sigma(given), c(1, 2))
  expect_field_covered(given, at, -at %*% t(slope))
})

test_that("a few waves on the torus are found one by one", {
  withr::local_seed(2)
  path <- simulate_diffusion(sheared_waves, 1000, 0.03, c(1, 1), wrap = TRUE)
  at <- grid_points(list(1:12 / 12, 1:12 / 12))
  truth <- sheared_waves(at[, 1], at[, 2])
  fit <- fit_drift(path)
  expect_field_covered(fit, at, truth)
  series <- fit_drift(path, prior = sobolev_prior(features = FALSE))
  expect_lt(
    relative_error(predict(fit, at), truth),
    min(0.06, relative_error(predict(series, at), truth))
  )
})

test_that("neither the axes' order, their units nor an angle's zero matter", {
  withr::local_seed(3)
  drift <- function(x, y) cbind(1 + sin(x) + y, cos(x) - y)
  x <- simulate_diffusion(drift, 200, 0.1, c(2 * pi, Inf), c(1, 0.5))$x
  at <- some_points(x, 20)
  fit <- fit_drift(x, 0.1, period = c(2 * pi, Inf))
  change <- function(x) {
    cbind(1000 * x[, 2] - 7, (x[, 1] * 180 / pi + 100) %% 360)
  }
  other <- fit_drift(change(x), 0.1, period = c(Inf, 360))
  expect_equal(
    unname(predict(other, change(at))),
    unname(predict(fit, at)[, 2:1]) * rep(c(1000, 180 / pi), each = 20),
    tolerance = 1e-4
  )
  limits <- c("estimate", "lower", "upper")
  expect_equal(
    credible_band(other, change(at), what = "free_energy")[limits],
    credible_band(fit, at, what = "free_energy")[limits], tolerance = 1e-4
  )
  expect_field_covered(fit, at, drift(at[, 1], at[, 2]))
})

test_that("a flux is weighed, and can be stated", {
  withr::local_seed(4)
  turning <- sample_linear(3000, 0.2)
  fit <- fit_drift(turning, 0.2, period = plane)
  expect_gt(bayes_factor(fit, "reversible"), 1e6)
  closed <- fit_drift(turning, 0.2, period = plane, reversible = TRUE)
  expect_equal(bayes_factor(fit, closed), bayes_factor(fit, "reversible"))
  expect_equal(entropy_production(closed)$upper, 0)
  expect_equal(c(predict(closed, c(1, 0), "current")), c(0, 0))
  # An equilibrium whose noise is correlated has a drift with a curl.
  root <- rbind(c(1, 0), c(0.8, 0.6))
  flux <- replicate(4, {
    x <- sample_linear(3000, 0.2, tcrossprod(root) %*% diag(c(1, 3)), root)
    summary(fit_drift(x, 0.2, period = plane))$flux
  })
  expect_lt(median(flux), 0.5)
})

test_that("noise, gaps, uneven times and wild values are allowed for", {
  withr::local_seed(5)
  x <- sample_linear(3e4, 0.05)
  at <- some_points(x)
  truth <- spiral(at[, 1], at[, 2])
  check <- function(x, ...) {
    fit <- fit_drift(x, ..., period = plane)
    expect_field_covered(fit, at, truth)
    expect_field_covered(fit, at, 1, "sigma")
    expect_lt(relative_error(predict(fit, at), truth), 0.15)
    fit
  }
  noisy <- check(x + cbind(0, rnorm(3e4, sd = 0.12)), 0.05)
  # The noise's posterior standard deviation is about 5% of it.
  expect_equal(summary(noisy)$noise, c(0, 0.12), tolerance = 0.15)
  check(replace(x, sample(6e4, 3000), NA), 0.05)
  check(replace(x, c(70, 9000, 40000), c(-999, -999, 15)), 0.05)
  check(round(x * 5) / 5, 0.05)
  rows <- sort(sample(3e4, 6000))
  check(x[rows, ], time = 0.05 * rows)
  check(lapply(0:999, function(i) x[30 * i + 1:30, ]), 0.05)
})

test_that("inertia is met by a longer lag", {
  withr::local_seed(6)
  x <- stats::filter(sample_linear(4e4, 0.02, diag(2)), rep(0.25, 4))
  fit <- fit_drift(unclass(x)[5:39995, ], 0.02, period = plane)
  expect_gt(summary(fit)$lag, 4)
  expect_equal(sigma(fit), c(1, 1), tolerance = 0.08)
})

test_that("a sigma that varies is a scalar field", {
  withr::local_seed(7)
  sigma <- function(x, y) exp(0.3 * sinpi(2 * x) + 0.2 * cospi(2 * y))
  path <- simulate_diffusion(0, 100, 0.005, c(1, 1), sigma)
  fit <- fit_drift(path)
  at <- some_points(path$x)
  expect_true(summary(fit)$sigma_varies)
  expect_field_covered(fit, at, rep(sigma(at[, 1], at[, 2]), 2), "sigma")
  expect_field_covered(fit, at, 0)
})

test_that("a cycle with little noise is fitted by the expansion", {
  withr::local_seed(8)
  cycle <- function(x, y) (1 - x^2 - y^2) * cbind(x, y) + 5 * cbind(-y, x)
  path <- simulate_diffusion(cycle, 200, 0.02, plane, 0.15, start = c(1, 0))
  fit <- fit_drift(path)
  at <- some_points(path$x)
  expect_identical(summary(fit)$likelihood, "Ito-Taylor")
  expect_field_covered(fit, at, cycle(at[, 1], at[, 2]))
  expect_field_covered(fit, at, 0.15, "sigma")
  expect_equal(apply(residuals(fit), 2, sd), c(x = 1, y = 1), tolerance = 0.03)
  expect_refused(predict(fit, at, "density"), "outweighs the noise")
  withr::local_pdf(NULL)
  expect_match(levels(plot(fit)$panel), "time spent")
  # Nothing went near this corner.
  band <- credible_band(fit, rbind(c(1.3, 1.3), c(1, 0)))
  expect_gt(band$upper[1] - band$lower[1], 2 * (band$upper[2] - band$lower[2]))
})

test_that("biased windows give the unbiased field", {
  withr::local_seed(9)
  centres <- grid_points(list(-2:2 * 0.6, c(-0.5, 0.5)))
  windows <- lapply(1:10, function(i) {
    simulate_diffusion(function(x, y) {
      two_wells(x, y) - 5 * cbind(x - centres[i, 1], y - centres[i, 2])
    }, 40, 0.04, plane, start = centres[i, ])
  })
  bias <- harmonic_bias(centres, 20)
  fit <- fit_drift(windows, bias = bias, kT = 2)
  at <- some_points(do.call(rbind, lapply(windows, `[[`, "x")))
  expect_field_covered(fit, at, two_wells(at[, 1], at[, 2]))
  expect_equal(
    diff(
      predict(fit, rbind(c(1, 0), c(0, 0)), "free_energy")
    ), 4, tolerance = 0.2
  )
  recorded <- Map(
    function(path, bias) cbind(path$x, u = bias(path$x)), windows, bias
  )
  expect_equal(
    predict(fit_drift(recorded, 0.04, period = plane, bias = "u", kT = 2), at),
    predict(fit, at), tolerance = 1e-3
  )
  stored <- fit_drift(drift_statistics(windows, bias = bias, kT = 2))
  expect_lt(relative_error(predict(stored, at), predict(fit, at)), 0.05)
  changing <- lapply(
    recorded, function(x) x + outer(seq_len(nrow(x)) / 100, c(0, 0, 1))
  )
  expect_refused(
    fit_drift(changing, 0.04, period = plane, bias = "u"), "changes in time"
  )
  expect_refused(fit_drift(windows, bias = harmonic_bias(1:10, 1)), "matrix")
})

test_that("statistics merge, from chunks and from files", {
  withr::local_seed(10)
  path <- simulate_diffusion(sheared_waves, 200, 0.01, c(1, 1), wrap = TRUE)
  at <- some_points(path$x)
  whole <- credible_band(fit_drift(path), at)
  expect_agrees <- function(statistics) {
    gap <- predict(fit_drift(statistics), at) - whole$estimate
    expect_lt(max(abs(gap) / (whole$upper - whole$estimate)), 0.4)
  }
  parts <- list(path[1:8000, ], path[8000:20001, ])
  merged <- do.call(c, lapply(parts, drift_statistics))
  expect_equal(merged$steps, 2e4)
  expect_agrees(merged)
  files <- vapply(parts, function(part) {
    file <- withr::local_tempfile(.local_envir = teardown_env())
    utils::write.csv(cbind(time = part$time, part$x), file, row.names = FALSE)
    file
  }, "")
  expect_agrees(drift_statistics(files, column = c("x", "y"), period = c(1, 1)))
  line <- drift_statistics(path$x[, 1], 0.01, period = 1)
  expect_refused(c(merged, line), "different periods")
})

test_that("a fit is the same on every call, and leaves the random stream", {
  withr::local_seed(11)
  x <- sample_linear(1500, 0.2)
  seed <- .Random.seed
  band <- function(threads) {
    withr::local_options(seriesbayes.threads = threads)
    credible_band(fit_drift(x, 0.2, period = plane), x[1:5, ])
  }
  expect_identical(band(1), band(2))
  expect_identical(.Random.seed, seed)
})

test_that("bad input of two columns is refused with its cause", {
  withr::local_seed(12)
  x <- sample_linear(200, 0.2)
  fit <- function(x, ...) fit_drift(x, 0.2, period = plane, ...)
  expect_refused(fit(cbind(1:200, x[, 1])), "Column 1 .* the time")
  expect_refused(
    fit(data.frame(x[, 1], Sys.Date() + 1:200)), "Column 2 .* the time"
  )
  expect_refused(fit(cbind(x, x)), "limit is two")
  expect_refused(fit(list(x, x[, 1])), "must have two columns")
  expect_refused(fit(cbind(x[, 1], 3)), "constant")
  expect_refused(fit(cbind(x[, 1], 2 * x[, 1])), "in step")
  expect_refused(fit(x, bounds = c(0, 1)), "one coordinate")
  expect_refused(fit(x, sigma = matrix(1, 2, 2)), "singular")
  expect_refused(fit(x, prior = waaij_prior()), "sobolev_prior")
  expect_refused(fit(x, prior = sobolev_prior(terms = 1000)), "at most 612")
  expect_refused(fit_drift(x, 0.2, period = 1:3), "`period`")
  expect_refused(fit_drift(x, 0.2), "`period` is missing")
  expect_refused(predict(fit(x), 1:3), "two numeric columns")
  expect_refused(credible_ball(fit(x)), "one coordinate")
})

centers <- seq(-1.4, 1.4, by = 0.2)
windows <- withr::with_seed(1, {
  simulate_windows(double_well_system, centers, 60, 2000, 0.005)
})
biases <- harmonic_bias(centers, 60)
fit <- fit_drift(windows, bias = biases)
at <- seq(-1.3, 1.3, 0.1)
energy_of <- function(fit) predict(fit, at, "free_energy")

# A PLUMED file for each window, with its bias in kJ/mol.
write_windows <- function(rows, energy, frame = parent.frame()) {
  vapply(rows, function(i) {
    file <- withr::local_tempfile(.local_envir = frame)
    path <- windows[[i]]
    writeLines(c(
      "#! FIELDS time d wall.bias spring.bias",
      sprintf("%.3f %.6f 0 %.6f", path$time, path$x, energy(path, i))
    ), file)
    file
  }, "")
}

test_that("windows give the free energy and the diffusion coefficient", {
  reference <- wham(lapply(windows, `[[`, "x"), biases, seq(-1.35, 1.35, 0.1))
  expect_lt(sd(energy_of(fit) - reference$free_energy), 0.2)
  expect_lt(sd(energy_of(fit) - double_well_system$free_energy(at)), 0.4)
  expect_equal(
    predict(fit, at, "diffusion"), double_well_system$diffusion(at),
    tolerance = 0.05
  )
  expect_equal(sd(residuals(fit)), 1, tolerance = 0.02)
  withr::local_pdf(NULL)
  checks <- diagnose(fit, plot = TRUE)$checks
  expect_true(checks$pass[checks$name == "overlap"])
})

test_that("windows across the seam of a circle are fitted", {
  withr::local_seed(2)
  centers <- (0:23) / 12 * pi
  paths <- simulate_windows(torsion_system, centers, 80, 2000, 0.005)
  wrapped <- lapply(paths, function(path) (path$x + pi) %% (2 * pi) - pi)
  fit <- fit_drift(
    wrapped, 0.005, period = 2 * pi, bias = harmonic_bias(centers, 80)
  )
  reference <- wham(wrapped, harmonic_bias(centers, 80), 0:96 * pi / 48, 2 * pi)
  found <- predict(fit, reference$x, "free_energy")
  expect_lt(sd(found - reference$free_energy), 0.2)
  expect_refused(fit_drift(
    wrapped[[13]], 0.005, period = 2 * pi, bias = function(x) 40 * (x - pi)^2
  ), "period")
})

test_that("energies come in the units of kT", {
  joules <- fit_drift(
    windows, bias = harmonic_bias(centers, 60 * 2.494), kT = 2.494
  )
  expect_equal(energy_of(joules), 2.494 * energy_of(fit), tolerance = 1e-4)
  expect_equal(
    barrier_height(joules, -1, 1)$estimate,
    c(2.494, 1) * barrier_height(fit, -1, 1)$estimate, tolerance = 1e-4
  )
})

test_that("a bias may be a function, a column, or part of a summary", {
  files <- write_windows(seq_along(centers), function(path, i) {
    2.494 * biases[[i]](path$x)
  })
  read <- read_trajectory(files, "d", period = Inf)
  plain <- lapply(centers, function(center) function(x) 30 * (x - center)^2)
  statistics <- function(...) drift_statistics(..., column = "d", period = Inf)
  same <- list(
    fit_drift(read, bias = plain),
    fit_drift(read, bias = "spring.bias", kT = 2.494),
    fit_drift(drift_statistics(windows, bias = biases)),
    fit_drift(statistics(files, bias = biases)),
    fit_drift(statistics(files, bias = "spring.bias", kT = 2.494))
  )
  for (i in seq_along(same)) {
    unit <- c(1, 2.494, 1, 1, 2.494)[i]
    expect_lt(sd(energy_of(same[[i]]) / unit - energy_of(fit)), 0.1)
  }
  table <- data.frame(x = windows[[8]]$x, U = biases[[8]](windows[[8]]$x))
  expect_equal(
    predict(fit_drift(table, 0.005, period = Inf, bias = "u"), -2:2 / 10),
    predict(fit_drift(windows[[8]], bias = biases[[8]]), -2:2 / 10),
    tolerance = 0.02
  )
})

test_that("a recorded bias is neither ignored nor wrongly taken as static", {
  file <- write_windows(8, function(path, i) path$time / 2 * exp(-path$x^2))
  read <- read_trajectory(file, "d", period = Inf)
  expect_refused(fit_drift(read), "bias = \"spring.bias\".*bias = FALSE")
  expect_refused(drift_statistics(file, column = "d", period = Inf), "biased")
  expect_refused(fit_drift(read, bias = "spring.bias"), "changes in time")
  expect_refused(fit_drift(read, bias = "other"), "spring.bias")
  expect_equal(
    coef(fit_drift(read, bias = FALSE)),
    coef(fit_drift(read$x, 0.005, period = Inf))
  )
  unbiased <- write_windows(8, function(path, i) 0)
  expect_named(read_trajectory(unbiased, "d"), c("time", "x"))
})

test_that("a gap between windows widens the band and fails the diagnosis", {
  kept <- abs(centers) > 0.9
  apart <- fit_drift(windows[kept], bias = biases[kept])
  width <- function(fit) {
    with(free_energy_difference(fit, c(-1.2, -0.8), c(0.8, 1.2)), upper - lower)
  }
  expect_gt(width(apart), 2 * width(fit))
  checks <- diagnose(apart, plot = FALSE)$checks
  expect_false(checks$pass[checks$name == "overlap"])
})

test_that("a bad bias is refused with its cause", {
  expect_refused(fit_drift(windows, bias = biases[1:3]), "3 functions")
  expect_refused(fit_drift(windows, bias = 3), "must be a function")
  expect_refused(fit_drift(windows, bias = function(x) x + NA), "finite")
  expect_refused(fit_drift(windows, bias = biases, kT = 0), "kT")
  expect_refused(harmonic_bias(1:3, 1:2), "stiffness")
  expect_refused(
    fit_drift(windows, bias = biases, likelihood = "continuous"), "transition"
  )
  summary <- drift_statistics(windows[[1]])
  expect_refused(fit_drift(summary, bias = biases[[1]]), "drift_statistics")
})

test_that("worker processes reduce biased files as one process does", {
  skip_on_cran()
  skip_if_not_installed("future")
  files <- write_windows(7:9, function(path, i) biases[[i]](path$x))
  statistics <- function(bias) {
    drift_statistics(files, column = "d", period = Inf, bias = bias)
  }
  # A user's function may refer to the workspace, which a worker does not have.
  assign("spring_constant", 60, globalenv())
  withr::defer(rm("spring_constant", envir = globalenv()))
  own <- lapply(centers[7:9], function(center) {
    bias <- bquote(function(x) spring_constant * (x - .(center))^2 / 2)
    eval(bias, globalenv())
  })
  kinds <- list(biases[7:9], own, "spring.bias")
  alone <- lapply(kinds, statistics)
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  expect_identical(lapply(kinds, statistics), alone)
})

test_that("many short windows do not inflate the noise", {
  withr::local_seed(41)
  windows <- lapply(1:20, function(centre) {
    shocks <- rnorm(1000, sd = sqrt(-expm1(-0.08) / 2))
    first <- rnorm(1, 0, 0.7)
    path <- stats::filter(shocks, exp(-0.04), "recursive", init = first)
    centre + c(path) + rnorm(1000, sd = 0.14)
  })
  fit <- fit_drift(windows, 0.04, period = Inf, bias = harmonic_bias(1:20, 2))
  expect_equal(summary(fit)$noise / 0.14, 1, tolerance = 0.06)
  expect_equal(sigma(fit), 1, tolerance = 0.06)
})

# A fit whose posterior mean is the given process in the plane: an energy of
# a x^2 + b y^2 with D = 1/2, turning at this `speed`. Its other parts are those
# of a short fit.
exact_field <- function(a, b, speed = 0) {
  x <- withr::with_seed(1, sample_linear(3000, 0.3)) * 1.3
  fit <- fit_drift(x, 0.3, period = plane, reversible = speed == 0)
  domain <- fit$domain
  fit$basis$metric <- diag(0.5 / domain$span^2)
  process <- fitted_field(fit)
  u <- fit$data$occupation$u
  at <- user_points(domain, u)
  drift <- cbind(-a * at[, 1] - speed * at[, 2], speed * at[, 1] - b * at[, 2])
  own <- which(
    process$terms$series > 0 & rowSums(process$terms$functions > 3) == 0
  )
  own <- own[process$terms$series[own] < 3]
  own <- setdiff(own, utils::tail(own[process$terms$kind[own] == "flux"], 1))
  design <- vapply(own, function(term) {
    process$x <- replace(0 * process$x, term, 1)
    c(field_drift(process, point_axes(u)))
  }, c(drift))
  fit$posterior$mean[] <- 0
  fit$posterior$mean[own] <- qr.solve(
    design, c(by_axis(drift[, domain$order], 1 / domain$span))
  )
  fit
}

test_that("a rotation leaves the density, and has its current and entropy", {
  fit <- exact_field(1, 1, 2)
  at <- rbind(c(0, 0), c(1, 0), c(-0.5, 1))
  density <- exp(-rowSums(at^2)) / pi
  expect_equal(predict(fit, at, "density"), density, tolerance = 0.01)
  expect_equal(
    unname(predict(fit, at, "current")), 2 * density * cbind(-at[, 2], at[, 1]),
    tolerance = 0.02
  )
  expect_equal(
    diff(predict(fit, at, "free_energy")), c(1, 0.25), tolerance = 0.01
  )
  expect_equal(entropy_production(fit)$estimate, 8, tolerance = 0.02)
})

test_that("the time to leave a disc is the radial integral", {
  inner <- function(r) (1 - exp(-r^2)) / 2
  exact <- integrate(function(r) 2 * exp(r^2) / r * inner(r), 0, 1.5)$value
  for (speed in c(0, 1)) {
    found <- passage_time(exact_field(1, 1, speed), c(0, 0), function(x, y) {
      x^2 + y^2 > 1.5^2
    })
    expect_equal(found$estimate, exact, tolerance = 0.02)
  }
})

test_that("between half planes the answers are those of one coordinate", {
  fit <- exact_field(1, 2)
  left <- list(c(-Inf, -1), c(-Inf, Inf))
  right <- rbind(c(0.7, -Inf), c(Inf, Inf))
  scale <- function(to) integrate(function(x) exp(x^2), -1, to)$value
  x <- c(-0.6, 0, 0.4)
  expect_equal(
    committor(fit, left, right, cbind(x, 0.3))$estimate,
    vapply(x, scale, 1) / scale(0.7), tolerance = 0.01
  )
  expect_equal(
    free_energy_difference(fit, left, right)$estimate,
    log(pnorm(-sqrt(2)) / pnorm(-0.7 * sqrt(2))), tolerance = 0.05
  )
  expect_refused(committor(fit, c(-1, 0), c(1, 0)), "one basin")
  expect_refused(passage_time(fit, c(0, 0), function(x, y) x > 99), "no cell")
  expect_refused(passage_time(fit, c(0, 0), "right"), "a point, a box")
})

test_that("the linearised curves have the slopes of the estimates", {
  withr::local_seed(2)
  sigma <- function(x, y) exp(0.3 * sinpi(2 * x))
  fit <- fit_drift(simulate_diffusion(sheared_waves, 300, 0.01, c(1, 1), sigma))
  at <- rbind(c(0.2, 0.3), c(0.7, 0.9))
  step <- 1e-4 * rnorm(fit$posterior$mean) * sqrt(
    diag(fit$posterior$covariance)
  )
  moved <- fit
  moved$posterior$mean <- fit$posterior$mean + step
  for (what in field_choices) {
    curve <- new_curve(fit, at, what)
    expect_equal(
      1e6 * (new_curve(moved, at, what, FALSE)$mean - curve$mean),
      1e6 * drop(curve$design %*% step), tolerance = 0.03, label = what
    )
  }
  value <- function(fit) {
    chain <- stationary_chain(fit, FALSE)
    region <- as_region(fit, chain, list(c(0.9, 0.1), c(0.4, 0.6)), TRUE)
    found <- backward_solution(chain, fit$domain, list(region), 0, 1)
    cbind(found$value, solve_chain(chain, found$system, found$forcing %*% step))
  }
  here <- value(fit)
  expect_equal(
    1e6 * (value(moved)[, 1] - here[, 1]), 1e6 * here[, 2], tolerance = 0.01
  )
})

test_that("a double well has its equilibria, basins and passages", {
  withr::local_seed(3)
  fit <- fit_drift(simulate_diffusion(two_wells, 1500, 0.05, plane))
  found <- equilibria(fit, 0.999)
  found <- found[found$probability > 0.95, ]
  expect_identical(found$type, c("stable", "saddle", "stable"))
  expect_true(all(found$x_lower < -1:1 & -1:1 < found$x_upper))
  expect_true(all(found$y_lower < 0 & 0 < found$y_upper))
  difference <- free_energy_difference(fit, c(-1, 0), c(0.8, 0.2), 0.999)
  expect_true(difference$lower < 0 && difference$upper > 0)
  time <- passage_time(fit, c(-1, 0), c(1, 0))
  expect_gt(time$passages, 50)
  expect_equal(time$estimate, time$counted, tolerance = 0.25)
  middle <- committor(fit, c(-1, 0), c(1, 0), rbind(c(-1, 0), c(0, 0)), 0.999)
  expect_true(middle$lower[2] < 0.5 && middle$upper[2] > 0.5)
  expect_identical(middle$upper[1], 0)
})

test_that("a cycle has a source, and a walk nothing sure", {
  withr::local_seed(4)
  cycle <- function(x, y) (1 - x^2 - y^2) * cbind(x, y) + cbind(-y, x)
  found <- equilibria(
    fit_drift(simulate_diffusion(cycle, 500, 0.1, plane, 0.6))
  )
  expect_identical(found$type[found$probability > 0.95], "source")
  sure <- replicate(5, {
    walk <- apply(matrix(rnorm(4000), ncol = 2), 2, cumsum)
    any(equilibria(fit_drift(walk, 1, period = plane))$probability > 0.95)
  })
  expect_lte(sum(sure), 1)
})

test_that("on a circle the entropy is the velocity times the force", {
  withr::local_seed(5)
  found <- entropy_production(
    fit_drift(simulate_diffusion(3, 300, 0.01)), 0.999
  )
  expect_true(found$lower < 18 && 18 < found$upper && found$upper < 23)
  line <- fit_drift(sample_linear(500, 0.2)[, 1], 0.2, period = Inf)
  expect_identical(entropy_production(line)$upper, 0)
})

test_that("the density under a flux is that of a long run of the fit", {
  withr::local_seed(6)
  oscillator <- function(x, y) cbind(y - x^3 / 4, (1 - x^2) * y - x)
  fit <- fit_drift(simulate_diffusion(oscillator, 300, 0.05, plane, 0.8))
  x <- simulate(fit, duration = 1e4)$x
  at <- grid_points(list(-30:30 / 5, -30:30 / 5))
  mass <- predict(fit, at, "density") / 25
  expect_equal(sum(mass), 1, tolerance = 0.02)
  expect_equal(
    c(crossprod(at * sqrt(mass))), c(crossprod(x)) / nrow(x), tolerance = 0.1
  )
})

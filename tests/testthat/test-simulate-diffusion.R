# Monte Carlo checks allow 4.5 standard errors, taken from 50 batches so that
# they hold for dependent draws.
expect_mean <- function(values, expected) {
  batches <- colMeans(matrix(values[seq_len(length(values) %/% 50 * 50)], , 50))
  expect_lt(abs(mean(batches) - expected), 4.5 * sd(batches) / sqrt(50))
}

last_points <- function(paths) paths$x[paths$time == max(paths$time)]

# For drift / sigma^2 of mean zero, on the circle of length 1.
expect_stationary <- function(drift, sigma = function(x) 1 + 0 * x,
                              duration = 2000) {
  grid <- (seq_len(1e5) - 0.5) / 1e5
  density <- exp(cumsum(2 * drift(grid) / sigma(grid)^2) / 1e5) / sigma(grid)^2
  mass <- colSums(matrix(density, ncol = 5)) / sum(density)
  x <- simulate_diffusion(drift, duration, 0.1, sigma = sigma, wrap = TRUE)$x
  for (bin in 1:5) expect_mean(floor(5 * x) + 1 == bin, mass[bin])
}

test_that("the result is a trajectory on the requested times", {
  path <- simulate_diffusion(5, 0.3, 0.1, period = 2, sigma = 0, start = -7.5)
  expect_s3_class(path, "seriesbayes_trajectory")
  expect_named(path, c("time", "x"))
  expect_equal(path$time, c(0, 0.1, 0.2, 0.3))
  expect_equal(path$x, -7.5 + 5 * path$time)
  expect_identical(attr(path, "period"), 2)
  expect_identical(simulate_diffusion(0, 2.5, 1L)$time, c(0, 1, 2))

  paths <- simulate_diffusion(1, 2, 1, Inf, sigma = 0, start = c(0, 1e6))
  expect_identical(paths$path, rep(1:2, each = 3))
  expect_equal(paths$x - rep(c(0, 1e6), each = 3), paths$time)
})

test_that("paths follow the seed, and wrapping changes nothing else", {
  draw <- function(...) simulate_diffusion(sin, 50, 0.1, 2 * pi, ...)$x
  set.seed(1)
  first <- draw()
  expect_false(identical(draw(), first))
  set.seed(1)
  expect_identical(draw(), first)
  set.seed(1)
  expect_equal(draw(wrap = TRUE), first %% (2 * pi))
  expect_identical(wrap_positions(-1e-20, 1), 0)
})

test_that("Brownian increments are independent normals, tails included", {
  set.seed(2)
  z <- diff(simulate_diffusion(0, 2e6, 1)$x)
  breaks <- c(-Inf, -4, -3.65, qnorm(1:199 / 200), 3.65, 4, Inf)
  counts <- tabulate(findInterval(z, breaks), length(breaks) - 1)
  expect_gt(chisq.test(counts, p = diff(pnorm(breaks)))$p.value, 1e-5)
  expect_mean(z^2, 1)
  expect_mean(z^4, 3)
  expect_mean(z[-1] * z[-length(z)], 0)

  ends <- last_points(simulate_diffusion(0, 1, 1, paths = 1e5))
  expect_mean(ends^2, 1)
  expect_mean(ends[-1] * ends[-length(ends)], 0)
})

test_that("a coarse dt gives Ornstein-Uhlenbeck's law in any units", {
  set.seed(3)
  for (units in list(c(0, 1), c(1e6, 1e-3), c(0, 1e-12), c(-1e13, 1e12))) {
    path <- simulate_diffusion(
      function(x) units[1] - x, 5e4, 1, Inf, units[2], start = units[1]
    )
    z <- (path$x - units[1]) / units[2]
    expect_mean(z^2, 1 / 2)
    expect_mean(z[-1] * z[-length(z)], exp(-1) / 2)
  }
})

test_that("`inner` fixes the steps of a scheme of second order", {
  decay <- function(...) {
    simulate_diffusion(function(x) -x, 1, 1, Inf, 0, start = 1, ...)$x[2]
  }
  expect_equal(decay(inner = 1), 1 / 2)
  expect_equal(decay(inner = 10), (1 - 0.1 + 0.1^2 / 2)^10)
  expect_equal(decay(), exp(-1), tolerance = 1e-3)
})

test_that("Cox-Ingersoll-Ross has its law, whether or not it reaches zero", {
  set.seed(4)
  for (scale in c(0.5, 1.6)) {
    expect_silent(paths <- simulate_diffusion(
      function(x) 1 - x, 1, 1, Inf, function(x) scale * sqrt(x),
      start = 0.5, paths = 1e4
    ))
    x <- last_points(paths)
    expect_gte(min(x), 0)
    unit <- scale^2 * (1 - exp(-1)) / 4
    u <- pchisq(x / unit, 4 / scale^2, ncp = 0.5 * exp(-1) / unit)
    for (level in c(0.05, 0.5, 0.95)) expect_mean(u < level, level)
  }
})

test_that("a varying sigma is read in Ito's sense", {
  set.seed(5)
  paths <- simulate_diffusion(0, 1, 1, Inf, identity, start = 1, paths = 2e4)
  expect_mean(log(last_points(paths)), -1 / 2)
  expect_mean((log(last_points(paths)) + 1 / 2)^2, 1)
})

test_that("a coarse dt gives the stationary density on the circle", {
  set.seed(6)
  bump <- function(x) 100 * exp(-(x / 0.002)^2)
  expect_stationary(function(x) 3 * sin(2 * pi * x) + 2 * cos(6 * pi * x))
  expect_stationary(function(x) 2 * sign(0.5 - x))
  expect_stationary(function(x) 8 * abs(x - 0.5) - 2)
  expect_stationary(function(x) bump(x - 0.3) - bump(x - 0.8), duration = 300)
  expect_stationary(function(x) 0, function(x) 1 + sin(2 * pi * x) / 2)
  expect_stationary(function(x) 0, function(x) 1 + (x > 0.4))
})

test_that("a tilted potential gives Stratonovich's mean velocity", {
  set.seed(7)
  potential <- function(x) -2 * x + 3 * cos(2 * pi * x) / (2 * pi)
  grid <- (1:500 - 0.5) / 500
  climb <- outer(grid, grid, function(x, y) potential(x + y) - potential(x))
  velocity <- (1 - exp(-4)) / (2 * mean(exp(2 * climb)))
  drift <- function(x) 2 + 3 * sin(2 * pi * x)
  expect_mean(diff(simulate_diffusion(drift, 2e4, 1)$x), velocity)
  expect_mean(diff(simulate_diffusion(drift, 1000, 1, Inf)$x), velocity)
})

test_that("a path that cannot go on is an error", {
  set.seed(8)
  refused <- function(drift, message, ...) {
    expect_error(
      simulate_diffusion(drift, 1000, 1, Inf, start = 1, ...), message,
      class = "seriesbayes_error"
    )
  }
  refused(function(x) x^3, "explodes")
  refused(function(x) -x^2, "explodes")
  refused(exp, "explodes")
  refused(function(x) if (x < 2) 1 else NaN, "reached x = 2")
  refused(-1, "reached x = 0", sigma = sqrt)
  refused(function(x) -1e12 * x, "too many inner steps")
  refused(0, "too many inner steps", inner = 1e8, paths = 2)
})

test_that("bad arguments are named", {
  refused <- function(call, message) {
    expect_error(call, message, class = "seriesbayes_error")
  }
  refused(simulate_diffusion(0, 1), "must all be given")
  refused(simulate_diffusion("x", 1, 1), "`drift` must be a function")
  refused(simulate_diffusion(0, -1, 1), "`duration`")
  refused(simulate_diffusion(0, 1, NA), "`dt`")
  refused(simulate_diffusion(0, 1, 2), "must not exceed")
  refused(simulate_diffusion(0, 1e9, 1e-3), "the limit is 500,000,000")
  refused(simulate_diffusion(0, 1, 1, period = 0), "`period`")
  refused(simulate_diffusion(0, 1, 1, sigma = -1), "must not be negative")
  refused(simulate_diffusion(0, 1, 1, start = Inf), "`start`")
  refused(simulate_diffusion(0, 1, 1, start = 1:2, paths = 3), "each of the 3")
  refused(simulate_diffusion(0, 1, 1, paths = 0), "`paths`")
  refused(simulate_diffusion(0, 1, 1, inner = 1.5), "`inner`")
  refused(simulate_diffusion(0, 1, 1, wrap = NA), "`wrap`")
  refused(simulate_diffusion(0, 1, 1, strat = 1), "`strat`")
})

test_that("a fit whose sigma vanishes at a wall that it reaches is simulated", {
  withr::local_seed(51)
  path <- simulate_diffusion(
    function(x) 0.3 - x, 600, 0.1, Inf, sqrt, start = 0.3
  )
  x <- simulate(fit_drift(path), duration = 2000)$x
  # The stationary law is Gamma(0.6, 2).
  expect_gte(min(x), 0)
  expect_equal(c(mean(x), mean(x < 0.05)), c(0.3, 0.27), tolerance = 0.15)
})

test_that("a linear field has its exact law at a coarse step", {
  withr::local_seed(1)
  root <- rbind(c(1, 0), c(0.5, 2))
  x <- simulate_diffusion(spiral, 3e4, 1, plane, root)$x
  slope <- rbind(c(1, 1), c(-1, 1))
  stationary <- solve(
    diag(2) %x% slope + slope %x% diag(2), c(tcrossprod(root))
  )
  expect_equal(c(cov(x)), stationary, tolerance = 0.03)
  decay <- exp(-1) * rbind(c(cos(1), -sin(1)), c(sin(1), cos(1)))
  expect_lt(max(abs(t(qr.solve(x[-30001, ], x[-1, ])) - decay)), 0.03)
})

test_that("a sigma that varies gives Ito's stationary density", {
  withr::local_seed(2)
  sigma <- function(x) exp(0.25 * cospi(2 * x[, 1]))
  x <- simulate_diffusion(0, 5000, 0.1, c(1, 1), sigma, wrap = TRUE)$x
  expect_true(all(x >= 0 & x < 1))
  expect_equal(
    mean(cospi(2 * x[, 1])), -besselI(0.5, 1) / besselI(0.5, 0),
    tolerance = 0.05
  )
})

test_that("a drift may take a matrix, two vectors or one point", {
  path <- function(drift) {
    withr::with_seed(
      3, simulate_diffusion(drift, 5, 0.1, plane, start = c(1, 2))
    )
  }
  expect_equal(path(function(p) spiral(p[, 1], p[, 2])), path(spiral))
  expect_equal(path(function(p) c(-p[1] - p[2], p[1] - p[2])), path(spiral))
  expect_refused(path(function(x, y) x), "two numbers")
})

test_that("paths go far from their starts, and stop where they cannot", {
  starts <- rbind(c(0, 0), c(500, -3))
  path <- simulate_diffusion(c(2, -1), 100, 0.5, plane, 0, start = starts)
  expect_equal(
    unname(path$x[c(201, 402), ]), starts + rep(c(200, -100), each = 2)
  )
  expect_identical(path$path, rep(1:2, each = 201))
  expect_refused(
    simulate_diffusion(
      function(x, y) cbind(-1 + 0 * sqrt(x), 0), 9, 1, plane, 0, start = c(1, 0)
    ),
    "not finite"
  )
  expect_refused(simulate_diffusion(0, 1, 0.1, plane, start = 1:3), "`start`")
  expect_refused(simulate_diffusion(0, 1, 0.1, plane, -1), "`sigma`")
})

# Diffusions of two coordinates, and dense references for them.

plane <- c(Inf, Inf)

sheared_waves <- function(x, y) {
  cbind(
    pi * sinpi(2 * x) + 0.8 * pi * sinpi(2 * (x - y)) + sinpi(2 * y),
    -0.8 * pi * sinpi(2 * (x - y)) - 1.2 * pi * cospi(4 * y)
  )
}

two_wells <- function(x, y) cbind(4 * x * (1 - x^2), -2 * y)

spiral <- function(x, y) cbind(-x - y, x - y)

# Exact samples of dX = -A X dt + root dW, which do not use the simulator.
sample_linear <- function(n, dt, slope = rbind(c(1, 1), c(-1, 1)),
                          root = diag(2)) {
  found <- eigen(slope)
  decay <- Re(
    found$vectors %*% (exp(-dt * found$values) * solve(found$vectors))
  )
  stationary <- matrix(solve(
    diag(2) %x% slope + slope %x% diag(2), c(tcrossprod(root))
  ), 2)
  x <- matrix(rnorm(2 * n), n) %*% chol(
    stationary - decay %*% stationary %*% t(decay)
  )
  for (i in 2:n) x[i, ] <- x[i, ] + decay %*% x[i - 1, ]
  x
}

some_points <- function(x, count = 100) {
  unname(x[round(seq(1, nrow(x), length.out = count)), ])
}

# The band, at a level that seldom misses by chance, holds the truth.
expect_field_covered <- function(fit, at, truth, what = "drift") {
  band <- credible_band(fit, at, level = 0.999, what = what)
  expect_true(all(band$lower <= c(truth) & c(truth) <= band$upper))
  invisible(band)
}

relative_error <- function(estimate, truth) {
  sqrt(sum((estimate - truth)^2) / sum(truth^2))
}

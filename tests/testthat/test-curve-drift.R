set.seed(1)
sigma <- function(x) 1.5 + 0.4 * cos(pi * x)
circle <- fit_drift(simulate_diffusion(
  function(x) 1.5 + 3 * sin(pi * x), 600, 0.01, period = 2, sigma = sigma
))
line <- fit_drift(5 + 2 * sample_ou(5000, 0.2), 0.2, period = Inf)

test_that("the drift is minus the slope of the potential", {
  for (case in list(list(circle, c(0.3, 1.9, 2.5)), list(line, c(4, 7, 40)))) {
    potential <- function(shift) {
      predict(case[[1]], case[[2]] + shift, "potential")
    }
    expect_equal(
      (potential(-1e-5) - potential(1e-5)) / 2e-5,
      predict(case[[1]], case[[2]]), tolerance = 1e-6
    )
  }
})

test_that("the density integrates to 1 and carries a constant current", {
  x <- (1:200) / 100
  density <- predict(circle, x, "density")
  expect_equal(mean(density) * 2, 1, tolerance = 1e-3)
  spread <- predict(circle, x, "sigma")^2 * density / 2
  current <- predict(circle, x) * density -
    (spread[c(2:200, 1)] - spread[c(200, 1:199)]) / 0.02
  expect_lt(sd(current) / mean(current), 0.02)

  x <- seq(-20, 30, 0.02)
  density <- predict(line, x, "density")
  expect_equal(sum(density) * 0.02, 1, tolerance = 1e-3)
  expect_lt(sum(abs(density - dnorm(x, 5, 2))) * 0.01, 0.06)
  energy <- predict(line, c(3, 5), "free_energy")
  expect_equal(diff(energy), -diff(log(predict(line, c(3, 5), "density"))))
})

test_that("every curve's bands hold their stated mass", {
  at <- seq(0.05, 2, length.out = 40)
  for (what in c("drift", "sigma", "potential", "density", "free_energy")) {
    draws <- t(posterior_draws(circle, 6000, at, what))
    inside <- function(type) {
      band <- credible_band(circle, at, 0.9, type, what)
      draws >= band$lower & draws <= band$upper
    }
    expect_equal(
      mean(colSums(!inside("simultaneous")) == 0), 0.9, tolerance = 0.025
    )
    expect_equal(mean(inside("pointwise")), 0.9, tolerance = 0.015)
  }
})

test_that("the density is zero far from the data on the line", {
  band <- credible_band(line, c(5, 100), what = "density")
  expect_identical(unlist(band[2, -1], use.names = FALSE), c(0, 0, 0))
})

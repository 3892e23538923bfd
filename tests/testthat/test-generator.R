# Everything that a fit says about its process comes from one drift and sigma.

test_that("density, free energy, barriers and basins agree", {
  fit <- wells_fit()
  x <- seq(-2.5, 2.5, 0.002)
  density <- predict(fit, x, "density")
  energy <- predict(fit, x, "free_energy")
  expect_lt(sd((energy + log(density))[density > 0]), 1e-3)
  between <- energy[x >= -1 & x <= 1]
  expect_equal(
    barrier_height(fit, -1, 1)$estimate[1], max(between) - between[1],
    tolerance = 0.005
  )
  expect_equal(
    free_energy_difference(fit, c(-2, -0.2), c(0.5, 2))$estimate,
    log(sum(density[x > -2 & x < -0.2]) / sum(density[x > 0.5 & x < 2])),
    tolerance = 0.02
  )

  # The textbook integrals, from the fit's own curves.
  resistance <- 1 / (density * predict(fit, x, "diffusion"))
  rows <- x >= -1 & x <= 1
  expect_equal(
    passage_time(fit, -1, 1)$estimate,
    sum((cumsum(density) * resistance)[rows]) * 0.002^2, tolerance = 0.02
  )
  expect_equal(
    committor(fit, -1, 1, c(-0.5, 0, 0.5))$estimate,
    (cumsum(resistance[rows]) / sum(resistance[rows]))[c(251, 501, 751)],
    tolerance = 0.01
  )
})

test_that("a long simulation from a fit has its density and passage times", {
  fit <- wells_fit()
  path <- simulate_diffusion(
    function(x) predict(fit, x), 4e4, 0.02, Inf,
    function(x) predict(fit, x, "sigma"), start = 1
  )
  edges <- seq(-3, 3, 0.2)
  observed <- tabulate(findInterval(path$x, edges), 30) / nrow(path)
  fitted <- 0.2 * predict(fit, edges[-1] - 0.1, "density")
  expect_lt(sum(abs(observed - fitted)) / 2, 0.025)
  counted <- passage_time(fit_drift(path), -1, 1)
  expect_gt(counted$passages, 1000)
  expect_equal(
    counted$counted, passage_time(fit, -1, 1)$estimate, tolerance = 0.15
  )
})

test_that("with no drift the committor is linear", {
  withr::local_seed(1)
  fit <- fit_drift(simulate_diffusion(0, 2000, 0.1, period = 6, sigma = 2))
  found <- committor(fit, 1, 3, c(1, 1.5, 2, 3, 4, 6))
  expect_equal(found$estimate, c(0, 0.25, 0.5, 1, 0.75, 0.25), tolerance = 0.03)
})

test_that("a motor has its velocity and the time of a turn", {
  withr::local_seed(2)
  fit <- fit_drift(simulate_diffusion(20, 100, 0.002))
  expect_equal(summary(fit)$velocity, 20, tolerance = 0.02)
  expect_equal(passage_time(fit, 0, 1)$estimate, 1 / 20, tolerance = 0.02)
})

test_that("with no flux the free energy closes round the circle", {
  withr::local_seed(3)
  path <- simulate_diffusion(
    function(x) -5 * sin(2 * x), 300, 0.02, 2 * pi, 1.4
  )
  fit <- fit_drift(path, reversible = TRUE)
  up <- barrier_height(fit, 0, pi, direction = "increasing")$estimate[1]
  back <- barrier_height(fit, pi, 0, direction = "decreasing")$estimate[1]
  expect_equal(up - back, diff(predict(fit, c(0, pi), "free_energy")),
               tolerance = 0.02, ignore_attr = TRUE)
  expect_lt(abs(mean(predict(fit, 1:200 * pi / 100) /
                       predict(fit, 1:200 * pi / 100, "diffusion"))), 0.005)
})

test_that("two states of one well are not two basins", {
  expect_refused(free_energy_difference(ou_fit(), 49, 53), "No barrier")
})

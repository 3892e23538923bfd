test_that("the zeros of a double well are found", {
  found <- equilibria(wells_fit(), level = 0.999)
  expect_equal(found$type, c("stable", "unstable", "stable"))
  expect_covers(found, -1:1)
  expect_gt(min(found$probability), 0.99)
  expect_lt(max(abs(predict(wells_fit(), found$estimate))), 1e-3)
})

test_that("the zeros on a tilted circle are found, in degrees", {
  found <- equilibria(motor_fit(), level = 0.999)
  shift <- asin(36 / 140) * 90 / pi
  expect_equal(found$type, rep(c("stable", "unstable"), 2))
  expect_covers(found, 90 * 1:4 + c(shift, -shift))
})

test_that("an interval is that of the zero in independent draws", {
  withr::local_seed(1)
  found <- equilibria(ou_fit())
  x <- seq(49, 51, by = 0.01)
  zeros <- x[rowSums(posterior_draws(ou_fit(), 2000, x) > 0)]
  limits <- stats::quantile(zeros, c(0.025, 0.975), names = FALSE)
  expect_lt(max(abs(c(found$lower, found$upper) - limits)), 0.04)
})

test_that("a zero on the seam is found once, with a whole interval", {
  withr::local_seed(2)
  path <- simulate_diffusion(function(x) -4 * sin(2 * pi * x), 50, 0.01)
  found <- equilibria(fit_drift(path), level = 0.999)
  expect_equal(nrow(found), 2)
  stable <- found[found$type == "stable", ]
  expect_covers(stable, round(stable$estimate))
  expect_lt(stable$upper - stable$lower, 0.15)
})

test_that("a doubtful zero has the probability that its well exists", {
  withr::local_seed(3)
  path <- simulate_diffusion(function(x) 3 * sin(2 * pi * x), 50, 0.01)
  # With one frequency a draw has two zeros or none.
  fit <- fit_drift(path, prior = sobolev_prior(terms = 2, tuning = "empirical"))
  x <- 0:1000 / 1000
  # Lifts the drift until it barely dips below zero.
  lift <- -0.98 * min(predict(fit, x)) / fit$basis$unit
  model <- fit$posterior$model
  head <- seq_along(model$fixed)
  model$shift[head] <- model$shift[head] + model$gram[, 1] * lift
  model$shift[1] <- model$shift[1] + lift / model$fixed[1]
  fit$posterior <- new_posterior(model, fit$posterior$components)
  below <- x[predict(fit, x) < 0]
  dips <- mean(rowSums(posterior_draws(fit, 2000, below)) < 0)
  expect_lt(dips, 0.95)
  expect_equal(equilibria(fit)$probability, rep(dips, 2), tolerance = 0.08)
})

test_that("a drift without zeros gives no rows", {
  withr::local_seed(4)
  found <- equilibria(fit_drift(simulate_diffusion(8, 20, 0.005)))
  expect_equal(dim(found), c(0, 5))
  expect_refused(equilibria(fit_signal(Nile)), "fit_drift")
})

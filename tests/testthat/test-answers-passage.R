test_that("Brownian motion on a circle takes d (period - d) / sigma^2", {
  withr::local_seed(1)
  path <- simulate_diffusion(0, 2000, 0.1, period = 6, sigma = 2)
  found <- passage_time(fit_drift(path), c(2, 10, 1), 1, level = 0.999)
  expect_equal(found$estimate, c(1 * 5, 3 * 3, 0) / 4, tolerance = 0.05)
  expect_covers(found, c(1 * 5, 3 * 3, 0) / 4)
})

test_that("an Ornstein-Uhlenbeck process has its known passage times", {
  exact <- function(from, to) {
    4 * integral(function(z) stats::pnorm(z) / stats::dnorm(z), from, to)
  }
  found <- passage_time(ou_fit(), c(50, 56, 50), c(53, 50, 50), level = 0.999)
  truth <- c(exact(0, 1), exact(-2, 0), 0)
  expect_named(found, c(
    "from", "to", "estimate", "lower", "upper", "passages", "counted", "unit"
  ))
  expect_equal(found$estimate, truth, tolerance = 0.08)
  expect_covers(found, truth)
})

test_that("Kramers' integral holds with a varying sigma", {
  pull <- function(x) 2 * wells_drift(x) / wells_sigma(x)^2
  climb <- function(x) stats::integrate(pull, 0, x)$value
  speed <- function(x) 2 * exp(climb(x)) / wells_sigma(x)^2
  truth <- integral(function(y) exp(-climb(y)) * integral(speed, -3, y), -1, 1)
  found <- passage_time(wells_fit(), -1, 1, level = 0.999)
  expect_covers(found, truth)
  expect_lt(found$upper / found$lower, 2)
})

test_that("on a tilted circle the time is that of simulated paths", {
  withr::local_seed(2)
  fit <- motor_fit()
  step <- 0.004
  x <- rep(100, 4000)
  grid <- seq(-120, 300, by = 0.1)
  drift <- predict(fit, grid)
  sigma <- predict(fit, grid, "sigma")
  time <- 0
  while (length(x) > 0) {
    time <- time + step * length(x) / 4000
    i <- round((x + 120) * 10) + 1
    x <- x + drift[i] * step + sigma[i] * sqrt(step) * stats::rnorm(length(x))
    # Siegmund's correction for crossings between the steps.
    x <- x[abs(x - 90) < 180 - 0.5826 * sigma[i] * sqrt(step)]
  }
  expect_equal(passage_time(fit, 100, 270)$estimate, time, tolerance = 0.05)
})

test_that("an unknown time scale is pointed out", {
  fit <- ou_fit()
  fit$observation$time_scale_known <- FALSE
  expect_message(passage_time(fit, 50, 50), "time scale")
})

test_that("passage_time() is repeatable and checks its arguments", {
  fit <- ou_fit()
  expect_repeatable(function() passage_time(fit, 50, 51))
  expect_refused(passage_time(fit_signal(Nile), 1, 2), "fit_drift")
  expect_refused(passage_time(fit, 50), "must both be given")
  expect_refused(passage_time(fit, "a", 50), "`from` must hold numbers")
  expect_refused(passage_time(fit, 50, 500), "`to` is 500, too far")
  expect_refused(passage_time(fit, 50:51, 50:52), "same length")
  expect_refused(passage_time(fit, 50, 51, level = 95), "`level`")
})

test_that("passages are counted as a walk along the path counts them", {
  withr::local_seed(3)
  path <- simulate_diffusion(function(x) -x, 60, 0.05, Inf)
  # The time from each first crossing of -0.5 to the next one of 0.5.
  fine <- approx(path$time, path$x, n = 6e5)
  state <- rep(NA, 6e5)
  state[which(diff(fine$y > -0.5) != 0)] <- "start"
  state[which(diff(fine$y > 0.5) != 0)] <- "end"
  state <- c("none", na.omit(state))[cumsum(!is.na(state)) + 1]
  count <- sum(head(state, -1) == "start" & state[-1] == "end")
  found <- passage_time(fit_drift(path), -0.5, 0.5)
  expect_equal(found$passages, count)
  expect_equal(
    found$counted, 60 * mean(state == "start") / count, tolerance = 1e-3
  )
})

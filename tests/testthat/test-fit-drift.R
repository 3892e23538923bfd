set.seed(1)
fine <- simulate_diffusion(two_modes, 20, dt = 2e-4)$x
coarse <- simulate_diffusion(two_modes, 150, dt = 0.01)$x
grid <- (0:40) / 40

each_likelihood <- function(check) {
  check(fine, 2e-4, "continuous")
  check(coarse, 0.01, "transition")
}

test_that("the default prior agrees with dense algebra", {
  prior <- sobolev_prior(smoothness = 1.2, scale = 3, terms = 20)
  fit <- fit_drift(fine, 2e-4, period = 1, sigma = 1, prior = prior,
                   likelihood = "continuous")
  design <- cbind(1, paper_basis(fine[-length(fine)], 20))
  velocity <- (fine[length(fine)] - fine[1]) / 20
  variance <- c((10 + 3 * abs(velocity))^2, 9 * rep(1:10, each = 2)^-3.4)
  covariance <- solve(crossprod(design) * 2e-4 + diag(1 / variance))
  shift <- crossprod(design, diff(fine))
  expect_equal(unname(coef(fit)), drop(covariance %*% shift), tolerance = 1e-8)
  expect_equal(unname(vcov(fit)), covariance, tolerance = 1e-8)
  evidence <- crossprod(shift, covariance %*% shift) +
    determinant(covariance)$modulus - sum(log(variance))
  expect_equal(c(logLik(fit)), c(evidence) / 2, tolerance = 1e-8)
})

test_that("the fit does not depend on units, wrapping or the angle's zero", {
  each_likelihood(function(x, dt, likelihood) {
    band <- function(x, dt, period, at) {
      fit <- fit_drift(x, dt, period = period, likelihood = likelihood)
      as.matrix(credible_band(fit, at)[-1])
    }
    plain <- band(x, dt, 1, grid)
    expect_equal(band(x %% 1, dt, 1, grid), plain, tolerance = 1e-6)
    expect_equal(band((x + 0.37) %% 1 - 0.5, dt, 1, grid - 0.13), plain,
                 tolerance = 1e-6)
    for (unit in c(1e-12, 360, 1e12)) {
      expect_equal(
        band(x * unit, dt / unit, unit, grid * unit) / unit^2, plain,
        tolerance = 1e-6
      )
    }
  })
})

test_that("whole turns added at random are not taken for motion", {
  turned <- fine %% 1 + sample(-3:3, length(fine), replace = TRUE)
  expect_equal(
    coef(fit_drift(turned, 2e-4, period = 1)),
    coef(fit_drift(fine, 2e-4, period = 1)), tolerance = 1e-5
  )
})

test_that("one long step of an unwrapped path stands as it is", {
  x <- c(0, cumsum(replace(rnorm(3000, 0.002, 0.02), 50, 0.6)))
  fit <- fit_drift(x, 0.01, period = 1, likelihood = "continuous")
  expect_equal(summary(fit)$sigma, sqrt(mean(diff(x)^2) / 0.01))
})

test_that("no step crosses a gap or joins two paths", {
  each_likelihood(function(x, dt, likelihood) {
    first <- x[1:5000]
    second <- x[9001:15000] + 0.4
    fit <- function(x, ...) {
      fit_drift(x, ..., period = 1, likelihood = likelihood)
    }
    listed <- fit(list(first, second), dt)
    expect_identical(nobs(listed), 10998)
    expect_equal(coef(fit(c(first, NA, NA, second), dt)), coef(listed))
    times <- list(seq_along(first) * dt, seq_along(second) * dt)
    expect_equal(coef(fit(list(first, second), time = times)), coef(listed),
                 tolerance = 1e-6)
  })
})

test_that("no step joins two values with the same time", {
  time <- c(1:3000, 3000:6000) / 100
  x <- coarse[1:6001]
  expect_equal(
    coef(fit_drift(x, time = time, period = 1)),
    coef(fit_drift(list(x[1:3000], x[3001:6001]), 0.01, period = 1))
  )
})

test_that("series classes carry their times and periods", {
  plain <- fit_drift(coarse, 0.01, period = 1)
  same <- function(fit, factor = 1) {
    expect_equal(coef(fit) * factor, coef(plain), tolerance = 1e-6)
  }
  same(fit_drift(ts(coarse, deltat = 0.01), period = 1))
  same(fit_drift(data.frame(coarse), 0.01, period = 1))
  days <- as.Date("1980-01-01") + seq_along(coarse)
  same(fit_drift(coarse, time = days, period = 1), 100)
  seconds <- as.POSIXct("2020-01-01", tz = "UTC") + seq_along(coarse)
  same(fit_drift(coarse, time = as.POSIXlt(seconds), period = 1), 100)
  minutes <- as.difftime(seq_along(coarse), units = "mins")
  same(fit_drift(coarse, time = minutes, period = 1), 100)
  frames <- new_trajectory(
    coarse, 10 * seq_along(coarse), period = 1, frames = TRUE
  )
  same(fit_drift(frames, dt = 0.001))
  timed <- new_trajectory(coarse, seq_along(coarse), period = 1)
  same(fit_drift(timed, dt = 0.01))
  skip_if_not_installed("xts")
  same(fit_drift(zoo::zoo(coarse, seq_along(coarse) / 100), period = 1))
  same(fit_drift(xts::xts(coarse, days), period = 1), 100)
  skip_if_not_installed("circular")
  degrees <- circular::circular(360 * coarse %% 1, units = "degrees")
  same(fit_drift(degrees, 0.01), 1 / 360)
})

test_that("auto switches likelihood with the step, without a jump", {
  expect_identical(
    summary(fit_drift(coarse, 0.01, period = 1))$likelihood, "transition"
  )
  x <- simulate_diffusion(function(x) 2 * sin(2 * pi * x), 10, dt = 5e-5)
  auto <- fit_drift(x)
  expect_identical(summary(auto)$likelihood, "continuous")
  one <- credible_band(auto, grid)
  other <- credible_band(fit_drift(x, likelihood = "transition"), grid)
  width <- one$upper - one$lower
  expect_lt(max(abs(one$estimate - other$estimate) / width), 0.06)
  expect_lt(abs(mean((other$upper - other$lower) / width) - 1), 0.15)
})

test_that("arcs that are never visited get wide bands", {
  x <- simulate_diffusion(
    function(x) 50 * sin(2 * pi * x), 20, 1e-3, start = 0.5
  )
  band <- credible_band(fit_drift(x), c(0.5, 0))
  width <- band$upper - band$lower
  expect_gt(width[2], 5 * width[1])
})

test_that("a varying sigma is learnt or taken as known by both likelihoods", {
  sigma <- function(x) 2^(sin(2 * pi * x) / 2)
  for (dt in c(1e-4, 0.01)) {
    x <- simulate_diffusion(two_modes, 1e5 * dt, dt, sigma = sigma)
    likelihood <- if (dt < 0.01) "continuous" else "transition"
    learnt <- fit_drift(x, likelihood = likelihood)
    found <- predict(learnt, grid, what = "sigma")
    expect_lt(root_mean_square(found / sigma(grid) - 1), 0.03)
    known <- fit_drift(x, sigma = sigma, likelihood = likelihood)
    expect_equal(predict(known, grid, what = "sigma"), sigma(grid))
    expect_true(holds(credible_band(known, level = 0.999), two_modes))
    constant <- fit_drift(x, sigma = "constant", likelihood = likelihood)
    expect_false(summary(constant)$sigma_varies)
  }
})

test_that("bands cover at their level when the truth is drawn from the prior", {
  prior <- sobolev_prior(smoothness = 1.5, scale = 2, terms = 12)
  covered <- replicate(60, {
    truth <- c(rnorm(1), rnorm(12, sd = 2 * rep(1:6, each = 2)^-2))
    drift <- function(x) {
      drop(cbind(1, paper_basis(c(x, 0), 12)) %*% truth)[seq_along(x)]
    }
    x <- simulate_diffusion(drift, 40, dt = 0.01)
    fit <- fit_drift(x, sigma = 1, prior = prior, lag = 1, noise = 0)
    holds(credible_band(fit, grid, level = 0.7), drift)
  })
  expect_gt(binom.test(sum(covered), 60, 0.7)$p.value, 0.002)
})

test_that("every prior works with either likelihood", {
  priors <- list(
    sobolev_prior(tuning = "empirical"), sobolev_prior(terms = 9),
    waaij_prior(), waaij_prior(discrete = TRUE),
    belitser_ghosal_prior(c(0.2, 0.5)), continuum_prior(range = c(0.1, 2))
  )
  each_likelihood(function(x, dt, likelihood) {
    for (prior in priors) {
      fit <- fit_drift(
        x, dt, period = 1, prior = prior, likelihood = likelihood
      )
      expect_gt(cor(predict(fit, grid), two_modes(grid)), 0.7)
    }
  })
  paper <- fit_drift(coarse, 0.01, period = 1, sigma = 1, prior = waaij_prior())
  expect_length(coef(paper), 150)
})

test_that("bad input is refused with its cause", {
  x <- coarse[1:100]
  fit <- function(x, ...) fit_drift(x, 0.01, period = 1, ...)
  expect_refused(fit(numeric()), "empty")
  expect_refused(fit(list()), "empty")
  expect_refused(fit(c(1, NA)), "two consecutive")
  expect_refused(fit(rep(1, 50)), "constant")
  expect_refused(fit(replace(x, 7, Inf)), "infinite at position 7")
  expect_refused(fit(letters), "numeric")
  expect_refused(fit(1:3e9), "2e9")
  expect_refused(fit(factor(x)), "numeric")
  expect_refused(fit(cbind(x, x)), "in step")
  expect_refused(fit(x[1:3]), "too few")
  expect_refused(fit(x + 1e12), "too many periods")
  expect_refused(fit_drift(x * 1e70, 1, period = Inf), "extreme")
  expect_refused(fit_drift(x, 0.01), "`period` is missing")
  expect_refused(fit_drift(x, period = 1), "time step is missing")
  expect_refused(fit_drift(x, -1, period = 1), "`dt`")
  expect_refused(fit_drift(x, 1, period = 0), "`period`")
  expect_refused(fit(x, time = 1:100), "not both")
  timed <- function(time) fit_drift(x, time = time, period = 1)
  expect_refused(timed(1:99), "length 99")
  expect_refused(timed(list(1:100, 1:100)), "2 paths")
  expect_refused(timed(c(1:21, 5:83)), "goes back at row 22 \\(21 to 5\\)")
  expect_refused(timed(rep(1, 100)), "never rises")
  expect_refused(timed(replace(1:100, 4, NA)), "NA at row 4")
  expect_refused(timed(as.character(1:100)), "numbers, dates")
  expect_refused(fit(new_trajectory(x, (1:100)^2)), "uneven")
  expect_refused(
    fit_drift(
      list(new_trajectory(x, period = 1), new_trajectory(x, period = 2)), 1
    ),
    "different periods"
  )
  expect_refused(fit(x, sigma = -1), "`sigma`")
  expect_refused(fit(x, sigma = function(x) -x^2), "positive")
  expect_refused(fit(x, sigma = function(x) 1:2), "one number for each")
  expect_refused(fit(x, sigma = function(x) stop("no")), "fails")
  expect_refused(fit(x, prior = "sobolev"), "`prior`")
  expect_refused(fit(x, prior = zhao_prior(1)), "not defined for a drift")
  expect_refused(fit(x, prior = sobolev_prior(terms = 1e4)), "at most")
  expect_refused(fit(x, likelihood = "euler"), "`likelihood`")
  expect_refused(fit(x, likelihood = "continuous", lag = 2), "transition")
  expect_refused(fit(x, lag = 500), "`lag` is 500")
  expect_refused(fit(x, noise = -1), "`noise`")
  expect_refused(fit(x, sigam = 1), "`sigam`")
  expect_refused(fit_drift(x, 1, period = Inf, prior = waaij_prior()), "finite")
})

test_that("many short paths give the same fit in a list and between gaps", {
  tracks <- matrix(coarse[1:6000], 20)
  expect_equal(
    coef(fit_drift(split(tracks, col(tracks)), 0.01, period = 1)),
    coef(fit_drift(c(rbind(tracks, NA)), 0.01, period = 1))
  )
})

test_that("a long path's coarser pass leaves the fit as it is", {
  withr::local_seed(1)
  x <- simulate_diffusion(function(x) 2 * sin(2 * pi * x), 60, dt = 5e-5)
  one <- credible_band(fit_drift(x), grid)
  other <- credible_band(fit_drift(x, likelihood = "continuous"), grid)
  width <- one$upper - one$lower
  expect_lt(max(abs(one$estimate - other$estimate) / width), 0.005)
})

test_that("a walk that drifts far has its own sigma", {
  withr::local_seed(1)
  for (velocity in c(0.8, 5, 50)) {
    x <- cumsum(rnorm(2e4, velocity))
    fit <- fit_drift(x, 1, period = Inf)
    band <- credible_band(fit, median(x))
    expect_equal(summary(fit)$sigma, 1, tolerance = 0.02)
    expect_lt(band$upper - band$lower, 0.1)
    expect_equal(band$estimate, velocity, tolerance = 0.03 / velocity)
  }
})

test_that("a path that its drift carries along is not taken for memory", {
  withr::local_seed(1)
  drift <- function(x) 2 + sin(x / 100)
  x <- simulate_diffusion(drift, 3000, 1, Inf, 0.3)$x
  fit <- fit_drift(x, 1, period = Inf)
  at <- seq(200, 4500, 100)
  expect_equal(summary(fit)$sigma, 0.3, tolerance = 0.1)
  expect_equal(predict(fit, at), drift(at), tolerance = 0.05)
})

test_that("one curve of growth or decay gives its drift and sigma", {
  withr::local_seed(1)
  for (drift in list(function(x) x * (1 - x), function(x) 1 - x)) {
    x <- simulate_diffusion(drift, 6, 0.008, Inf, 0.003, start = 0.05)$x
    fit <- fit_drift(x, 0.008, period = Inf)
    at <- 1:9 / 10
    expect_equal(summary(fit)$sigma / 0.003, 1, tolerance = 0.1)
    expect_lt(max(abs(predict(fit, at) - drift(at))), 0.02)
  }
})

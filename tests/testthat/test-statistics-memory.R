# The test of the lag that a normal process with this autocovariance would give.
exact_test <- function(covariance, error = 0.005) {
  function(lag) {
    kept <- covariance(lag * 1:2) / covariance(0)
    list(
      correlation = (kept[1]^2 - kept[2]) / (1 - kept[1]^2), error = error,
      variance = covariance(0) * (1 - kept[1]^2), retained = kept[1]
    )
  }
}

judge <- function(test, lag, ...) {
  judge_lag(test, lag, c(diffusion = 1, ..., memory = 1), 2)
}

test_that("the distortions of inertia and blur are those of their processes", {
  # Langevin's equation whose overdamped limit is dX = -0.04 X dt + dW.
  rates <- Re(polyroot(c(0.04, -1, 0.6)))
  langevin <- function(t) {
    (rates[2] * exp(-rates[1] * t) - rates[1] * exp(-rates[2] * t)) /
      diff(rates) / 0.08
  }
  blurred <- function(t) {
    2 / 0.1^2 / 0.2 *
      ifelse(t > 0, (cosh(0.1) - 1) * exp(-0.1 * t), 0.1 + expm1(-0.1))
  }
  corrected <- function(covariance, lag, ...) {
    test <- exact_test(covariance)
    rate <- -log(test(lag)$retained) / lag
    2 * rate * covariance(0) * exp(judge(test, lag, ...)$distortion$mean)
  }
  for (lag in c(2, 4)) {
    expect_equal(corrected(langevin, lag, inertia = 1), 1, tolerance = 0.02)
  }
  expect_equal(corrected(blurred, 1, blur = 1), 1, tolerance = 0.02)
  expect_false(judge(exact_test(langevin), 1, inertia = 1)$passes)
})

test_that("heavy noise is told from a fast motion, and given longer lags", {
  noisy <- exact_test(function(t) exp(-0.01 * t) + (t == 0), 0.001)
  found <- judge(noisy, 1, heavy = 1)
  expect_true(found$passes)
  expect_equal(found$noise, 1)
  expect_equal(noisy_lags(list(steps = 1e6), noisy, 1, 1), c(1, 16, 64))
  motion <- exact_test(function(t) exp(-0.01 * t) + exp(-1.5 * t))
  expect_false(judge(motion, 1, heavy = 1)$passes)
})

test_that("a distortion is integrated out as dense algebra does it", {
  set.seed(1)
  gram <- crossprod(matrix(rnorm(40), 10))
  kind <- c("constant", "wave", "sigma_constant", "sigma_wave")
  model <- new_model(gram, rnorm(4), kind, numeric(4), rep(1, 4))
  level <- c(0, 0, 1, 0)
  error <- solve(gram) + diag(0.2 * level)
  estimate <- solve(gram, model$shift) + 0.3 * level
  found <- undistort(model, list(mean = 0.3, variance = 0.2))
  expect_equal(found$gram, solve(error))
  expect_equal(found$shift, solve(error, estimate))
  expect_equal(
    found$log_factor,
    (sum(model$shift * solve(gram, model$shift)) - sum(estimate * found$shift) -
       log(det(gram %*% error))) / 2
  )
})

test_that("blur that a short path hardly shows widens sigma's band", {
  set.seed(2)
  covered <- replicate(20, {
    x <- colMeans(matrix(sample_ou(4000, 0.005), 20))
    fit <- fit_drift(x, 0.1, period = Inf)
    credible_band(fit, 0, what = "sigma")$upper > sqrt(2)
  })
  expect_gte(mean(covered), 0.7)
})

test_that("a series' hyperparameters are averaged as by quadrature", {
  set.seed(3)
  terms <- sigma_terms(circle_domain(1), 6)
  estimate <- c(0, 0.2, -0.1, 0.05, 0, 0.03, 0)
  model <- do.call(new_model, c(list(diag(200, 7), 200 * estimate), terms))
  set <- sigma_search_set(terms$kind)
  found <- series_mixture(model, set)
  grid <- do.call(rbind, Map(function(smoothness, upper, log_weight) {
    step <- (upper + 10) / 400
    t(vapply(upper - step * (1:400 - 0.5), function(log_scale) {
      v <- exp(2 * log_scale - (2 * smoothness + 1) * terms$log_index[-1])
      kept <- 200 * v / (1 + 200 * v)
      mass <- step * sum(kept)^set$power * exp(
        log_weight + set$reward * sqrt(sum(kept)) +
          sum(100 * kept * estimate[-1]^2 + log(1 - kept) / 2)
      )
      mass * c(1, kept)
    }, numeric(7)))
  }, set$smoothness, set$upper, set$log_weight))
  total <- sum(grid[, 1]) + exp(-set$log_odds)
  expect_equal(found$present, sum(grid[, 1]) / total, tolerance = 0.02)
  kept <- 200 * found$variances / (1 + 200 * found$variances)
  expect_equal(
    drop(kept %*% found$weight), colSums(grid[, -1]) / total, tolerance = 0.05
  )
})

# The result of the Laplace loop on a path, with its likelihood.
transition_fit <- function(x, dt, period, noise = NULL) {
  request <- list(
    prior = sobolev_prior(), bounds = no_walls, likelihood = "transition"
  )
  data <- drift_data(x, dt, NULL, period, request)
  markov <- list(
    lag = 1, holds = TRUE, noise = noise, test = markov_tests(data)
  )
  task <- transition_task(data, replace(request, "lag", 1), markov)
  transition_mode(task, task$size, NULL, no_walls)
}

test_that("a constant drift has the wrapped normal law's maximum", {
  withr::local_seed(1)
  for (dt in c(0.002, 0.03)) {
    moves <- rnorm(2e4, 5 * dt, sqrt(dt))
    exact <- optim(c(5, 0), function(theta) {
      turns <- outer(moves, -2:2, `+`)
      -sum(log(rowSums(dnorm(turns, theta[1] * dt, exp(theta[2]) * sqrt(dt)))))
    }, hessian = TRUE)
    error <- sqrt(diag(solve(exact$hessian)))
    fit <- fit_drift(
      cumsum(c(0, moves)) %% 1, dt, period = 1, sigma = "constant", lag = 1,
      noise = 0, likelihood = "transition",
      prior = sobolev_prior(1, 1e-6, terms = 2)
    )
    found <- c(coef(fit)[[1]], log(summary(fit)$sigma))
    expect_lt(max(abs(found - exact$par) / error), 0.4)
    expect_equal(sqrt(vcov(fit)[1, 1]) / error[1], 1, tolerance = 0.1)
  }
})

test_that("a linear drift has the Ornstein-Uhlenbeck law's maximum", {
  withr::local_seed(2)
  x <- sample_ou(2e4, 0.5)
  exact <- lm(x[-1] ~ x[-2e4])
  keep <- coef(exact)[[2]]
  rate <- -log(keep) / 0.5
  fit <- fit_drift(
    x, 0.5, period = Inf, sigma = "constant", lag = 1, noise = 0,
    prior = sobolev_prior(1, 1e-6, terms = 2)
  )
  expect_equal(-diff(predict(fit, 0:1)), rate, tolerance = 0.006)
  expect_equal(
    summary(fit)$sigma, sigma(exact) * sqrt(2 * rate / (1 - keep^2)),
    tolerance = 0.003
  )
})

test_that("the score and the information match numerical derivatives", {
  withr::local_seed(3)
  tilted <- function(x) 4 + two_modes(x)
  cases <- list(
    list(simulate_diffusion(tilted, 500, 0.01)$x, 0.01, 1),
    list(simulate_diffusion(tilted, 25, 5e-4)$x, 5e-4, 1),
    list(sample_ou(5e4, 0.2) + rnorm(5e4, sd = 0.2), 0.2, Inf, 0.04)
  )
  for (case in cases) {
    found <- do.call(transition_fit, case)
    at <- function(x) .Call(C_likelihood, found$likelihood, found$x, x)
    mode <- at(found$x)
    for (run in 1:3) {
      direction <- rnorm(found$x, sd = 0.1) / sqrt(diag(mode$information))
      slope <- function(x) sum(at(x)$gradient * direction)
      away <- found$x + 20 * direction
      rise <- at(away + direction / 20)$log_likelihood -
        at(away - direction / 20)$log_likelihood
      expect_equal(slope(away) / (10 * rise), 1, tolerance = 1e-3)
      curvature <- (slope(found$x - direction) - slope(found$x + direction)) / 2
      expected <- sum(direction * mode$information %*% direction)
      expect_equal(expected / curvature, 1, tolerance = 0.25)
    }
  }
})

test_that("the Gaussian approximation agrees with a plain MCMC", {
  withr::local_seed(4)
  dt <- 0.02
  x <- simulate_diffusion(function(x) 3 * sin(2 * pi * x), 60, dt)$x %% 1
  fit <- fit_drift(
    x, dt, period = 1, sigma = "constant", lag = 1, noise = 0,
    reversible = FALSE,
    prior = sobolev_prior(smoothness = 1, scale = 3, terms = 2)
  )

  # The forward equation in a Fourier basis, solved by its eigenvectors.
  k <- -7:7
  from <- exp(-2i * pi * outer(x[-length(x)], k))
  to <- exp(2i * pi * outer(x[-1], k))
  log_posterior <- function(theta) {
    upper <- complex(real = theta[3], imaginary = -theta[2]) / sqrt(2)
    drift <- theta[1] *
      diag(15) +
      upper * outer(k, k, function(i, j) i == j + 1) +
      Conj(upper) * outer(k, k, function(i, j) i == j - 1)
    operator <- -2i * pi * k * drift - diag(2 * pi^2 * k^2 * exp(theta[4]))
    modes <- eigen(operator * dt, symmetric = FALSE)
    step <- modes$vectors %*% (exp(modes$values) * solve(modes$vectors))
    density <- Re(rowSums((to %*% step) * from))
    sum(log(pmax(density, 1e-12))) - sum((theta[1:3] / c(10, 3, 3))^2) / 2
  }
  theta <- c(0, 2, 0, 0)
  value <- log_posterior(theta)
  chain <- t(replicate(2500, {
    proposal <- theta + rnorm(4, sd = c(0.13, 0.17, 0.15, 0.03))
    proposed <- log_posterior(proposal)
    if (log(runif(1)) < proposed - value) {
      theta <<- proposal
      value <<- proposed
    }
    theta
  }))[-(1:200), 1:3]
  deviation <- unname(sqrt(diag(vcov(fit))))
  expect_lt(max(abs(colMeans(chain) - coef(fit)) / deviation), 0.35)
  expect_lt(max(abs(apply(chain, 2, sd) / deviation - 1)), 0.2)
})

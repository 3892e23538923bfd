# Kinds of ordinary data, for bench/coverage-drift.R. Each function simulates
# one data set, as list(arguments of fit_drift(), drift, sigma).

autoregression <- function(n, keep, deviation) {
  shocks <- rnorm(n, sd = deviation * sqrt(1 - keep^2))
  as.vector(
    stats::filter(shocks, keep, "recursive", init = rnorm(1, 0, deviation))
  )
}

# dX = -X dt + dW.
ornstein_uhlenbeck <- function(n, dt) autoregression(n, exp(-dt), sqrt(0.5))

data_set <- function(x, dt, drift = function(x) -x, sigma = function(x) 1,
                     period = Inf, seen = x, ...) {
  list(
    arguments = list(x = x, dt = dt, period = period, ...), drift = drift,
    sigma = sigma, seen = seen
  )
}

simulated <- function(drift, sigma, duration, dt, start, period = Inf) {
  x <- simulate_diffusion(drift, duration, dt, period, sigma, start = start)$x
  data_set(if (is.finite(period)) x %% period else x, dt, drift, sigma, period)
}

cox_ingersoll_ross <- function(size, n = 1e4, dt = 0.05) {
  keep <- exp(-dt)
  unit <- size^2 * (1 - keep) / 4
  x <- Reduce(
    function(x, i) unit * rchisq(1, 4 / size^2, x * keep / unit), 2:n, 1,
    accumulate = TRUE
  )
  data_set(x, dt, function(x) 1 - x, function(x) size * sqrt(x))
}

# A barrier of 4 kT on which the diffusion coefficient is `top` times as large.
barrier <- function(top) {
  bump <- function(x) (top - 1) * exp(-x^2 / 0.18)
  drift <- function(x) -(1 + bump(x)) * 16 * x * (x^2 - 1) - x / 0.09 * bump(x)
  simulated(drift, function(x) sqrt(2 + 2 * bump(x)), 500, 0.05, 1)
}

blurred <- function(n, dt, ...) {
  data_set(colMeans(matrix(ornstein_uhlenbeck(20 * n, dt / 20), 20)), dt, ...)
}

altered <- function(n, dt, alter) {
  x <- ornstein_uhlenbeck(n, dt)
  data_set(alter(x), dt, seen = x)
}

uneven <- function(steps, noise) {
  x <- Reduce(function(x, dt) {
    x * exp(-dt) + rnorm(1, 0, sqrt(-expm1(-2 * dt) / 2))
  }, steps[-1], 0, accumulate = TRUE)
  data_set(x + rnorm(x, 0, noise), NULL, seen = x, time = cumsum(steps))
}

no_drift <- function(x) 0 * x

kinds <- list(
  plain = function() altered(5000, 0.1, identity),
  short = function() altered(100, 0.1, identity),
  walk = function() data_set(cumsum(rnorm(2000)), 1, no_drift),
  box = function() {
    x <- abs((cumsum(rnorm(1e4, 0, sqrt(0.001))) + 1.5) %% 2 - 1)
    data_set(x, 0.001, no_drift)
  },
  tilted_wall = function() {
    free <- cumsum(rnorm(1e6, -3e-5, sqrt(1e-5)))
    x <- (free - pmin(0, cummin(free)))[1:1e4 * 100]
    data_set(x, 0.001, function(x) -3 + 0 * x)
  },
  pressed_wall = function() {
    # Each step's lowest point is drawn exactly, and pushes its end back.
    move <- rnorm(5000, -0.1, sqrt(0.1))
    lowest <- (move - sqrt(move^2 - 0.2 * log(runif(5000)))) / 2
    free <- cumsum(move)
    x <- free - pmin(0, cummin(free - move + lowest))
    data_set(x, 0.1, function(x) -1 + 0 * x)
  },
  double_well = function() {
    simulated(
      function(x) 4 * x * (1 - x^2), function(x) 1 + 0 * x, 300, 0.05, 1
    )
  },
  jump = function() {
    simulated(
      function(x) 1 - x - 3 * (x > 0.2), function(x) 1 + 0 * x, 1000, 0.02, 0
    )
  },
  geometric = function() {
    x <- exp(cumsum(rnorm(25000, 0.055 / 250, 0.3 / sqrt(250))))
    data_set(x, 1 / 250, function(x) 0.1 * x, function(x) 0.3 * x)
  },
  feller = function() cox_ingersoll_ross(1.3),
  not_feller = function() cox_ingersoll_ross(2),
  wright_fisher = function() {
    simulated(
      function(x) 0.6 - 1.2 * x, function(x) sqrt(x * (1 - x)), 300, 0.02, 0.5
    )
  },
  barrier_doubles = function() barrier(2),
  barrier_halves = function() barrier(0.5),
  volatility = function() {
    sigma <- exp(autoregression(1e4, 0.99, 0.4) - 0.16)
    data_set(cumsum(rnorm(1e4, sd = sigma)), 1, no_drift)
  },
  blur_stated = function() blurred(2e4, 0.15, exposure = 0.15),
  blur_learnt = function() blurred(2e4, 0.15),
  blur_short = function() blurred(200, 0.1),
  blurred_wells = function() {
    drift <- function(x) 6 * x * (1 - x^2)
    x <- simulate_diffusion(drift, 1000, 0.0025, Inf, start = 1)$x
    data_set(colMeans(matrix(x[-1], 20)), 0.05, drift)
  },
  uneven_noise = function() uneven(sample(c(0.002, 0.5), 2000, TRUE), 0.15),
  faint_uneven_noise = function() uneven(exp(rnorm(3000, -3, 1.5)), 0.04),
  noise = function() altered(1e4, 0.05, function(x) x + rnorm(x, sd = 0.1)),
  heavy_noise = function() {
    altered(5e4, 0.02, function(x) x + rnorm(x, sd = 0.7))
  },
  noisy_wells = function() {
    set <- simulated(
      function(x) 12 * x * (1 - x^2), function(x) sqrt(2) + 0 * x, 200, 0.01, 1
    )
    set$arguments$x <- set$seen + rnorm(set$seen, sd = 0.2)
    set
  },
  inertia = function() {
    velocity <- x <- numeric(2e5)
    shocks <- rnorm(2e5, sd = sqrt(0.005) / 0.05)
    for (i in 2:2e5) {
      velocity[i] <- 0.9 * velocity[i - 1] - 0.1 * x[i - 1] + shocks[i]
      x[i] <- x[i - 1] + 0.005 * velocity[i]
    }
    data_set(x[1:2e4 * 10], 0.05)
  },
  few_levels = function() altered(5000, 0.1, function(x) round(x / 0.7) * 0.7),
  sentinel_100 = function() altered(100, 0.1, function(x) replace(x, 50, -999)),
  sentinel_5000 = function() {
    altered(5000, 0.1, function(x) replace(x, sample(5000, 50), -999))
  },
  stuck = function() {
    altered(2000, 0.1, function(x) replace(x, 500:700, x[500]))
  },
  alternate = function() altered(1e4, 0.05, function(x) x + c(0, NA)),
  equilibrium_angle = function() {
    drift <- function(x) -6 * sin(2 * x) - 4 * cos(x)
    simulated(drift, function(x) sqrt(2) + 0 * x, 500, 0.02, 0, 2 * pi)
  }
)

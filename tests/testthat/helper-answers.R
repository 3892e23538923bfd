# Returns a function that makes its value under `seed` once, on the first call.
once <- function(seed, make) {
  value <- NULL
  function() value <<- value %||% withr::with_seed(seed, make())
}

# Two wells on a tilted circle, in degrees, with a varying sigma.
motor_drift <- function(x) 36 + 140 * sinpi(x / 90)
motor_sigma <- function(x) 110 + 25 * cospi(x / 180)
motor_fit <- once(1, function() {
  fit_drift(simulate_diffusion(motor_drift, 1500, 0.1, 360, motor_sigma))
})

# Two wells on the line, with a varying sigma.
wells_drift <- function(x) x - x^3
wells_sigma <- function(x) 0.8 + 0.15 * tanh(x)
wells_fit <- once(2, function() {
  fit_drift(simulate_diffusion(wells_drift, 2000, 0.1, Inf, wells_sigma))
})

# Drift -(x - 50) / 4 and stationary standard deviation 3.
ou_fit <- once(3, function() {
  fit_drift(50 + 3 * sample_ou(10000, 0.5), dt = 2, period = Inf)
})

integral <- function(f, lower, upper) {
  stats::integrate(Vectorize(f), lower, upper, rel.tol = 1e-5)$value
}

# In kT and in the potential's units.
true_barrier <- function(drift, sigma, from, to) {
  x <- seq(from, to, length.out = 101)
  fall <- function(f) vapply(x, function(end) integral(f, from, end), 1)
  exponent <- function(y) 2 * drift(y) / sigma(y)^2
  c(max(2 * log(sigma(x) / sigma(from)) - fall(exponent)), max(-fall(drift)))
}

expect_covers <- function(rows, truth) {
  testthat::expect_true(all(rows$lower <= truth & truth <= rows$upper))
}

expect_repeatable <- function(call) {
  withr::local_seed(1)
  before <- get(".Random.seed", globalenv())
  first <- call()
  testthat::expect_identical(get(".Random.seed", globalenv()), before)
  stats::runif(1)
  testthat::expect_identical(call(), first)
}

# Saves objects of every kind in the installed release's storage format, with
# numbers that later releases must get from them. Run it once for each format.

library(seriesbayes)
set.seed(1)
wave <- function(x) 5 * sin(2 * pi * x)
swell <- function(x) 1 + 0.4 * cos(2 * pi * x)
environment(swell) <- baseenv()
circle <- simulate_diffusion(wave, 8, dt = 0.02)
fine <- simulate_diffusion(wave, 1.2, dt = 0.002)
varying <- simulate_diffusion(wave, 3, dt = 0.003, sigma = swell)
line <- simulate_diffusion(function(x) 0.5 - x, 40, 0.1, Inf, 0.6)
noisy <- line$x + rnorm(nrow(line), sd = 0.1)
uneven <- line[sort(sample(nrow(line), 150)), ]
means <- rnorm(20) / 1:20
speed <- cars$speed / 30
few <- sobolev_prior(terms = 8)

fits <- suppressMessages(list(
  circle = fit_drift(circle),
  continuous = fit_drift(fine, likelihood = "continuous", prior = few),
  varying = fit_drift(varying, prior = few),
  varying_continuous = fit_drift(
    varying, likelihood = "continuous", prior = few
  ),
  known = fit_drift(varying, sigma = swell, prior = few),
  waaij = fit_drift(
    circle, sigma = 1, prior = waaij_prior(), likelihood = "continuous"
  ),
  waaij_transition = fit_drift(circle, prior = waaij_prior(1)),
  drift_mixture = fit_drift(circle, prior = belitser_ghosal_prior(1:2)),
  drift_continuum = fit_drift(fine, prior = continuum_prior(range = 1:2)),
  line = fit_drift(line),
  noise = fit_drift(noisy, 0.1, period = Inf, noise = 0.1, prior = few),
  lag = fit_drift(line, lag = 3, prior = few),
  uneven = fit_drift(uneven, prior = few),
  independent = fit_drift(rnorm(200, 0.5, 0.3), 1, period = Inf, prior = few),
  from_statistics = fit_drift(drift_statistics(circle), prior = few),
  signal = fit_signal(dist ~ I(speed / 30), cars),
  periodic = fit_signal(cars$dist, speed, 1, few, weights = speed),
  signal_mixture = fit_signal(means, 1:20 / 20, 1, belitser_ghosal_prior(1)),
  sequence = fit_sequence(replace(means, 3, NA), 100),
  mixture = fit_sequence(means, 100, belitser_ghosal_prior(1:2)),
  continuum = fit_sequence(means, 100, continuum_prior(range = 1:2)),
  zhao = fit_sequence(means, 100, zhao_prior(1))
))
statistics <- list(
  circle = drift_statistics(circle[1:100, ]),
  line = drift_statistics(uneven[1:60, ])
)
at <- 1:5 / 6
drifts <- Filter(function(fit) inherits(fit, "seriesbayes_drift"), fits)
stored <- list(
  fits = fits, coefficients = lapply(fits, coef),
  hyperparameters = lapply(fits, hyperparameters),
  bands = lapply(fits, credible_band, at),
  sigma = lapply(drifts, credible_band, at, what = "sigma"),
  statistics = statistics,
  statistics_bands = lapply(statistics, function(one) {
    best <- sobolev_prior(tuning = "empirical")
    credible_band(fit_drift(one, likelihood = "continuous", prior = best), at)
  })
)
turning <- simulate_diffusion(
  function(x, y) cbind(-sin(x) - y, sin(x) - y), 30, 0.2, c(2 * pi, Inf)
)
fields <- list(
  drift = fit_drift(turning, prior = few),
  surface = fit_signal(mpg ~ wt + drat, mtcars, prior = few)
)
stored$fields <- fields
stored$field_bands <- lapply(fields, credible_band, cbind(at, at))
stored$field_statistics <- drift_statistics(turning[1:40, ])
stored$field_drift <- predict(
  fit_drift(stored$field_statistics, likelihood = "continuous"), cbind(at, at)
)
format <- statistics$circle$format
saveRDS(
  stored, paste0("tests/testthat/fixtures/format-", format, ".rds"),
  compress = "xz"
)

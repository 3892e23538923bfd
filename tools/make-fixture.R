# Saves one object of each kind in the current storage format, with numbers that
# later releases must get from them. Run it once for each new format.

library(seriesbayes)
set.seed(1)
path <- simulate_diffusion(function(x) 5 * sin(2 * pi * x), 8, dt = 0.02)
fits <- list(
  fit_drift(path), fit_signal(cars$dist, cars$speed / 30),
  fit_sequence(rnorm(20) / 1:20, 100, zhao_prior(1))
)
statistics <- drift_statistics(path[1:40, ])
stored <- list(
  fits = fits, bands = lapply(fits, credible_band, 1:5 / 6, type = "pointwise"),
  statistics = statistics, steps = nobs(fit_drift(statistics))
)
file <- paste0("tests/testthat/fixtures/format-", statistics$format, ".rds")
saveRDS(stored, file, compress = "xz")

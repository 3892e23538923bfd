# Small calls that between them reach every C routine, for tools/sanitize.sh.

library(seriesbayes)
set.seed(1)
drift <- function(x) 3 * sin(2 * pi * x)
path <- simulate_diffusion(drift, 20, 0.004)
fit <- fit_drift(path)
credible_band(fit, 1:7 / 7)
credible_band(fit, 1:7 / 7, type = "pointwise")
predict(fit, 0.5, "density")
posterior_draws(fit, 3, 0.5)
fit_drift(path, sigma = 1, prior = waaij_prior(), likelihood = "continuous")
noisy <- replace(path$x + rnorm(5001, sd = 0.05), 10, NA)
fit_drift(noisy, 0.004, period = 1, lag = 2)
rows <- sort(sample(5001, 300))
fit_drift(round(path$x[rows], 1), time = rows, period = Inf)
fit_drift(c(drift_statistics(path[1:999, ]), drift_statistics(path)))
head(residuals(fit))

credible_ball(fit_signal(Nile))
passage_time(fit, 0.2, 0.7)
x <- (1:1501)^-1.5 + rnorm(1501, sd = 0.01)
sequence <- fit_sequence(x, 1e4, belitser_ghosal_prior(c(0.9, 1, 1.1)))
head(credible_band(sequence))
head(credible_band(sequence, 1:9 / 9))
smallest_ball(sequence)$radius

file <- tempfile()
header <- "#! FIELDS time x"
writeLines(c(header, paste(1:5, 1:5), header, paste(1:5, 5:1)), file)
read_trajectory(file)

# Umbrella sampling: coverage, and the free energy's error beside WHAM's.
# Usage, from the package's root: Rscript bench/biased.R [runs]
library(seriesbayes)
source("tests/testthat/helper-windows.R")
runs <- as.integer(c(commandArgs(TRUE), 40)[1])

line <- seq(-1.4, 1.4, by = 0.2)
sparse <- seq(-1.35, 1.35, by = 0.45)
circle <- (0:23) / 24 * 2 * pi
design <- function(system, centers, stiffness, steps, dt, start = centers) {
  as.list(environment())
}
designs <- list(
  ample = design(double_well_system, line, 60, 5000, 0.005),
  ample_circle = design(torsion_system, circle, 80, 5000, 0.005),
  barely_overlapping = design(double_well_system, sparse, 200, 300, 0.001),
  off_equilibrium = design(
    double_well_system, line, 60, 100, 0.001, line - 0.5
  ),
  gap = design(
    double_well_system, line[abs(line - 0.3) > 0.4], 150, 2000, 0.002
  )
)

# The error of an efficient estimator that sees the paths without a break, and
# knows the diffusion coefficient and that the free energy is a quartic.
oracle_error <- function(values, design, x) {
  slopes <- outer(values, 1:4, function(x, k) k * x^(k - 1))
  weight <- design$dt * design$system$diffusion(values) / 2
  root <- chol(crossprod(slopes, weight * slopes))
  errors <- outer(x, 1:4, `^`) %*% backsolve(root, matrix(rnorm(4000), 4))
  mean(apply(errors, 2, sd))
}

one_run <- function(design) {
  system <- design$system
  windows <- do.call(simulate_windows, design)
  biases <- harmonic_bias(design$centers, design$stiffness)
  time <- system.time(
    fit <- suppressMessages(fit_drift(windows, bias = biases))
  )
  edges <- if (is.finite(system$period)) c(0, system$period) else c(-1.3, 1.3)
  edges <- seq(edges[1], edges[2], length.out = 81)
  reference <- wham(lapply(windows, `[[`, "x"), biases, edges, system$period)
  x <- reference$x
  truth <- system$free_energy(x)
  energy <- credible_band(fit, x, what = "free_energy")
  diffusion <- credible_band(fit, x, what = "diffusion")
  # The free energy's zero is its mean over the data.
  values <- unlist(lapply(windows, `[[`, "x"))
  centred <- truth - mean(system$free_energy(values))
  holds <- function(band, truth) all(band$lower <= truth & truth <= band$upper)
  c(
    free_energy_covered = holds(energy, centred),
    diffusion_covered = holds(diffusion, system$diffusion(x)),
    error = sd(energy$estimate - truth),
    wham_error = sd(reference$free_energy - truth),
    oracle = if (system$period == Inf) oracle_error(values, design, x) else NA,
    seconds = time[["elapsed"]]
  )
}

set.seed(1)
table <- t(sapply(designs, function(design) {
  rowMeans(replicate(runs, one_run(design)))
}))
print(round(cbind(table, ratio = table[, "error"] / table[, "wham_error"]), 3))

# Time: 100 windows of 1e5 points beside one unbiased path of 1e7.
centers <- (0:99) / 100 * 2 * pi
windows <- simulate_windows(torsion_system, centers, 200, 1e5, 0.001)
path <- simulate_diffusion(function(x) sin(3 * x), 1e5, 0.01, 2 * pi)
seconds <- function(...) {
  once <- function(run) system.time(suppressMessages(fit_drift(...)))
  min(sapply(1:3, once)["elapsed", ])
}
print(c(
  windows = seconds(windows, bias = harmonic_bias(centers, 200)),
  one_path = seconds(path)
))

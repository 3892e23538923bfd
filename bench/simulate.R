# Recorded points a second of simulate_diffusion() and sde::sde.sim(), each with
# its default arguments. sde.sim() takes one step for each point; ours takes as
# many inner steps as accuracy needs.
#   Rscript bench/simulate.R

library(seriesbayes)
invisible(suppressMessages(loadNamespace("sde")))

cases <- list(
  periodic = list(
    drift = quote(3 * sin(2 * pi * x) + 2 * cos(6 * pi * x)), sigma = 1,
    period = 1
  ),
  steep = list(drift = quote(30 * sin(2 * pi * x)), sigma = 1, period = 1),
  ornstein_uhlenbeck = list(drift = quote(-x), sigma = 1, period = Inf),
  cox_ingersoll_ross = list(
    drift = quote(1 - x), sigma = quote(0.5 * sqrt(x)), period = Inf
  )
)
dt <- 1e-3

as_function <- function(body) as.function(c(formals(identity), body))

points_per_second <- function(points, simulate) {
  points / median(replicate(3, system.time(simulate(points))[["elapsed"]]))
}

compare <- function(case) {
  ours <- points_per_second(5e6, function(points) {
    simulate_diffusion(
      as_function(case$drift), points * dt, dt, case$period,
      as_function(case$sigma),
      start = 1
    )
  })
  peer <- points_per_second(2e4, function(points) {
    suppressMessages(sde::sde.sim(
      X0 = 1, T = points * dt, N = points,
      drift = as.expression(case$drift), sigma = as.expression(case$sigma)
    ))
  })
  c(seriesbayes = ours, sde = peer, ratio = ours / peer)
}

set.seed(1)
print(signif(t(vapply(cases, compare, numeric(3))), 3))

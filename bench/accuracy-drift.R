# Error and coverage of the default drift fit beside the binned GAM.
#   Rscript bench/accuracy-drift.R [paths for each truth, 20]

source("bench/common.R")
source("bench/truths.R")
runs <- replicates(20)
u <- (1:256 - 0.5) / 256

compare <- function(x, dt, truth) {
  fit <- fit_drift(x, dt, period = 1)
  peer <- gam_curve(binned_gam(x, dt), u)
  list(fit = fit, score = c(
    score_band(credible_band(fit, u), truth(u)),
    peer = sqrt(mean((peer - truth(u))^2))
  ))
}

summarise <- function(results, by) {
  groups <- split(results, results[by], drop = TRUE, lex.order = TRUE)
  t(vapply(groups, function(group) {
    c(
      error = geometric_mean(group$error),
      over_gam = geometric_mean(group$error / group$peer),
      covered = mean(group$covered), width = geometric_mean(group$width)
    )
  }, numeric(4)))
}

cases <- expand.grid(run = seq_len(runs), truth = names(drifts))
plain <- run_cases(cases, seed = 1000, function(case) {
  truth <- drifts[[case$truth]]
  path <- simulate_diffusion(truth, 1000, 1e-4, wrap = TRUE)$x
  designs <- expand.grid(
    dt = c(1e-4, 1e-3, 0.01, 0.03),
    duration = c(100, 1000)
  )
  scores <- Map(
    function(dt, duration) {
      compare(path[seq(1, duration * 1e4 + 1, dt * 1e4)], dt, truth)$score
    },
    designs$dt,
    designs$duration
  )
  data.frame(truth = case$truth, designs, do.call(rbind, scores))
})
show_table("By duration and step", summarise(plain, c("duration", "dt")))
show_table("By truth", summarise(plain, "truth"))
show_table(
  "Coverage by truth and step",
  tapply(plain$covered, plain[c("truth", "dt")], mean)
)
show_table("Overall coverage", mean(plain$covered))

shapes <- c(drifts, list(
  sawtooth = function(x) 6 * ((x - 0.3) %% 1) - 3,
  square = function(x) 3 * sign(sinpi(2 * x - 0.2)),
  sine_and_jump = function(x) 2 * sinpi(2 * x) + 4 * ((x - 0.77) %% 1 - 0.5)
))
cases <- expand.grid(run = seq_len(runs), truth = names(shapes))
local <- run_cases(cases, seed = 1500, function(case) {
  truth <- shapes[[case$truth]]
  path <- simulate_diffusion(truth, 1000, 0.001)
  score <- function(features) {
    fit <- fit_drift(path, prior = sobolev_prior(features = features))
    score_band(credible_band(fit, u), truth(u))
  }
  data.frame(case, t(score(TRUE)), without = t(score(FALSE)))
})
show_table(
  "With and without local features, T = 1000, dt = 0.001",
  aggregate(local[-(1:2)], local["truth"], mean)
)

cases <- expand.grid(run = seq_len(ceiling(runs / 4)), truth = names(drifts))
sigma <- function(x) 2^(sin(2 * pi * x + 1) / 2)
varying <- run_cases(cases, seed = 2000, function(case) {
  truth <- drifts[[case$truth]]
  x <- simulate_diffusion(truth, 1000, 0.01, sigma = sigma, wrap = TRUE)$x
  found <- compare(x, 0.01, truth)
  relative <- predict(found$fit, u, "sigma") / sigma(u) - 1
  data.frame(
    all = "all", t(found$score),
    sigma_rms = sqrt(mean(relative^2)), sigma_worst = max(abs(relative))
  )
})
show_table("Sigma varying twofold, T = 1000, dt = 0.01", cbind(
  summarise(varying, "all"), t(colMeans(varying[c("sigma_rms", "sigma_worst")]))
))

noisy <- run_cases(cases, seed = 3000, function(case) {
  truth <- drifts[[case$truth]]
  path <- simulate_diffusion(truth, 1000, 0.001)$x
  do.call(rbind, lapply(c(0, 0.01, 0.03), function(noise) {
    x <- (path + rnorm(length(path), sd = noise)) %% 1
    data.frame(case, noise = noise, t(compare(x, 0.001, truth)$score))
  }))
})
show_table("Measurement noise, T = 1000, dt = 0.001", summarise(noisy, "noise"))
show_table(
  "Noise of 0.01, by truth", summarise(noisy[noisy$noise == 0.01, ], "truth")
)

lines <- list(
  ornstein_uhlenbeck = list(drift = function(x) -x, sigma = sqrt(2), dt = 0.5),
  double_well = list(
    drift = function(x) 4 * x * (1 - x^2),
    sigma = 1,
    dt = 0.1
  ),
  cox_ingersoll_ross = list(
    drift = function(x) 1 - x, sigma = function(x) 0.7 * sqrt(x), dt = 0.2
  )
)
cases <- expand.grid(run = seq_len(3 * runs), truth = names(lines))
line <- run_cases(cases, seed = 4000, function(case) {
  model <- lines[[case$truth]]
  x <- simulate_diffusion(
    model$drift, 2e4 * model$dt, model$dt, Inf, model$sigma, start = 1
  )$x
  fit <- fit_drift(x, model$dt, period = Inf)
  band <- credible_band(fit)
  at <- mean(x) + sd(x) * seq(-1.5, 1.5, 0.05)
  relative <- function(estimate) {
    sqrt(sum((estimate - model$drift(at))^2) / sum(model$drift(at)^2))
  }
  moves <- data.frame(u = x[-length(x)], rate = diff(x) / model$dt)
  peer <- mgcv::bam(rate ~ s(u), data = moves, discrete = TRUE)
  data.frame(
    truth = case$truth, t(score_band(band, model$drift(band$x))[-1]),
    error = relative(predict(fit, at)), peer = relative(gam_curve(peer, at))
  )
})
show_table(
  "Real line, 2e4 points: relative error over 1.5 sd, band over the range",
  summarise(line, "truth")
)

# The installed package beside an earlier release, in one run: each in a process
# of its own, taking turns on the same data.
#   Rscript bench/baseline.R LIBRARY [speed] [accuracy]
# LIBRARY holds the earlier release; see docs/performance.md.

source("bench/common.R")
source("bench/truths.R")
arguments <- commandArgs(trailingOnly = TRUE)
wanted <- function(part) length(arguments) == 1 || part %in% arguments

releases <- parallel::makeCluster(2)
libraries <- list(NULL, arguments[1])
invisible(parallel::clusterApply(releases, libraries, function(lib) {
  .libPaths(c(lib, .libPaths()))
  suppressMessages(source("bench/common.R"))
  source("bench/truths.R")
  NULL
}))

# Evaluates a call in this release (1) or the earlier one (2).
run_in <- function(release, call) {
  parallel::clusterCall(releases[release], eval, call, globalenv())[[1]]
}

# The releases take turns for about three seconds, after a call to warm up.
compare_times <- function(job, data, call) {
  prepare <- bquote({
    set.seed(1)
    .(data)
    NULL
  })
  for (release in 1:2) run_in(release, prepare)
  timing <- bquote({
    start <- Sys.time()
    suppressMessages(.(call))
    as.double(Sys.time() - start, units = "secs")
  })
  turn <- function(...) vapply(1:2, run_in, 1, timing)
  turns <- max(min(round(3 / sum(turn())), 40), 1)
  seconds <- apply(vapply(seq_len(turns), turn, numeric(2)), 1, median)
  data.frame(
    job, now = seconds[1], before = seconds[2], ratio = seconds[1] / seconds[2]
  )
}

time_drift <- function(n, dt, likelihood = "auto") {
  compare_times(
    paste("drift,", likelihood, n, "points, dt", dt),
    bquote(
      x <- simulate_diffusion(timing_drift, .(n * dt), .(dt), wrap = TRUE)$x
    ),
    bquote(
      credible_band(fit_drift(x, .(dt), period = 1, likelihood = .(likelihood)))
    )
  )
}

time_signal <- function(n, name, truth) {
  compare_times(
    paste("signal,", name, n),
    bquote({
      x <- runif(.(n))
      y <- .(truth) + rnorm(.(n), sd = 0.3)
    }),
    quote(credible_band(fit_signal(y, x)))
  )
}

rough <- alist(
  kink = 6 * abs(x - 0.6), step = 2 * (x > 0.3),
  Doppler = 6 * sqrt(x - x^2) * sin(6.6 / (x + 0.05))
)

time_all <- function() {
  do.call(rbind, c(
    Map(
      time_drift, c(1e7, 1e7, 1e6, 1e5, 1e4, 1e3, 1e4, 1e3),
      c(1e-4, rep(0.01, 5), 0.1, 0.1)
    ),
    Map(time_drift, c(1e7, 1e6), c(1e-4, 0.01), "continuous"),
    lapply(c(1e4, 1e3), function(n) {
      compare_times(
        paste("drift, random times", n),
        bquote({
          x <- simulate_diffusion(timing_drift, .(n / 100), 0.001)
          x <- x[sort(sample(nrow(x), .(n))), ]
        }),
        quote(fit_drift(x))
      )
    }),
    lapply(10^(3:6), time_signal, "smooth", quote(timing_signal(x))),
    Map(time_signal, rep(c(1e4, 1e3), each = 3), names(rough), rough),
    list(
      compare_times(
        "drift on the line, 1e5",
        quote(x <- simulate_diffusion(function(x) x - x^3, 1e4, 0.1, Inf)),
        quote(credible_band(fit_drift(x)))
      ),
      compare_times(
        "treering", NULL, quote(credible_band(fit_signal(treering)))
      ),
      compare_times(
        "sequence, 1e6 by 100", quote(z <- timing_sequence(1e6)),
        quote(fit_sequence(z, 1e4, belitser_ghosal_prior(1:100 / 20)))
      ),
      compare_times("sequence, 1e6", NULL, quote(fit_sequence(z, 1e4))),
      compare_times(
        "waaij_prior(), T = 1e4",
        quote(x <- simulate_diffusion(timing_drift, 1e4, 0.002)),
        quote(credible_band(fit_drift(
          x, sigma = 1, prior = waaij_prior(), likelihood = "continuous"
        )))
      ),
      compare_times(
        "drift_statistics(), 5e6", NULL, quote(drift_statistics(x))
      ),
      compare_times(
        "simulate_diffusion(), 1e6", NULL,
        quote(simulate_diffusion(timing_drift, 1e4, 0.01))
      )
    )
  ))
}

# The error and coverage for each truth and design, `runs` paths each.
score_drifts <- function(drifts, runs) {
  u <- (1:256 - 0.5) / 256
  designs <- data.frame(
    duration = c(100, 100, 1000, 1000, 300, 300),
    dt = c(1e-3, 0.03, 1e-3, 0.01, 0.01, 1e-3), swell = c(0, 0, 0, 0, 0.5, 0),
    noise = c(0, 0, 0, 0, 0, 0.02)
  )
  cases <- merge(
    expand.grid(run = seq_len(runs), truth = names(drifts)), designs
  )
  scores <- lapply(seq_len(nrow(cases)), function(i) {
    case <- cases[i, ]
    truth <- drifts[[case$truth]]
    set.seed(7000 + i)
    sigma <- function(x) 2^(case$swell * sin(2 * pi * x + 1))
    x <- simulate_diffusion(truth, case$duration, case$dt, sigma = sigma)$x
    x <- (x + rnorm(length(x), sd = case$noise)) %% 1
    fit <- suppressMessages(fit_drift(x, case$dt, period = 1))
    score_band(credible_band(fit, u), truth(u))
  })
  cbind(cases, do.call(rbind, scores))
}

compare_errors <- function(truths, runs) {
  both <- parallel::clusterCall(releases, score_drifts, truths, runs)
  by_design <- function(f, name, release) {
    tapply(both[[release]][[name]], do.call(paste, both[[1]][3:6]), f)
  }
  ratio <- function(name) {
    by_design(geometric_mean, name, 1) / by_design(geometric_mean, name, 2)
  }
  cbind(
    error = ratio("error"), width = ratio("width"),
    covered = by_design(mean, "covered", 1),
    before = by_design(mean, "covered", 2)
  )
}

if (wanted("speed")) show_table("Seconds", time_all())
if (wanted("accuracy")) {
  show_table(
    "Over the earlier release's, by duration, dt, swell of sigma and noise",
    compare_errors(drifts, 8)
  )
}
parallel::stopCluster(releases)

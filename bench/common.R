# The peers, and what the benchmarks share. Run each from the package's root.

library(seriesbayes)
suppressPackageStartupMessages(library(mgcv))

# The strongest peer found for a drift on a period of 1: REML on the mean
# increments in 512 bins, weighted by the time spent, with known scale.
binned_gam <- function(x, dt, sigma = 1) {
  move <- diff(x)
  move <- move - round(move)
  bin <- as.integer(x[-length(x)] %% 1 * 512) + 1L
  count <- tabulate(bin, 512)
  time <- count[count > 0] * dt
  bins <- data.frame(
    u = (which(count > 0) - 0.5) / 512, rate = rowsum(move, bin)[, 1] / time
  )
  mgcv::gam(
    rate ~ s(u, bs = "cc", k = 20),
    data = bins, weights = time, scale = sigma^2, method = "REML",
    knots = list(u = c(0, 1))
  )
}

gam_curve <- function(fit, u) as.vector(predict(fit, data.frame(u = u)))

# mgcv's simultaneous band, by simulation from its Bayesian covariance.
gam_band <- function(fit, u) {
  design <- predict(fit, data.frame(u = u), type = "lpmatrix")
  covariance <- vcov(fit, unconditional = TRUE)
  deviation <- sqrt(rowSums((design %*% covariance) * design))
  draws <- design %*% t(mgcv::rmvn(1000, 0 * coef(fit), covariance))
  width <- quantile(apply(abs(draws) / deviation, 2, max), 0.95) * deviation
  estimate <- drop(design %*% coef(fit))
  list(estimate = estimate, lower = estimate - width, upper = estimate + width)
}

score_band <- function(band, truth) {
  c(
    error = sqrt(mean((band$estimate - truth)^2)),
    covered = all(band$lower <= truth & truth <= band$upper),
    width = mean(band$upper - band$lower)
  )
}

geometric_mean <- function(x) exp(mean(log(x)))

# Runs `one` on each row of `cases`, with its own seed, on two cores.
run_cases <- function(cases, one, seed) {
  results <- parallel::mclapply(seq_len(nrow(cases)), function(i) {
    set.seed(seed + i)
    one(cases[i, ])
  }, mc.cores = if (.Platform$OS.type == "unix") 2 else 1)
  failed <- Filter(function(result) inherits(result, "try-error"), results)
  if (length(failed) > 0) stop(failed[[1]])
  do.call(rbind, results)
}

show_table <- function(title, table) {
  cat("\n", title, "\n", sep = "")
  print(table, digits = 3)
}

replicates <- function(default) {
  as.integer(c(commandArgs(trailingOnly = TRUE), default)[1])
}

# The median seconds of up to five calls, fewer if they are slow, and the peak
# megabytes that R took beyond what it held, C workspace included.
measure <- function(call, where = parent.frame()) {
  before <- sum(gc(reset = TRUE)[, 2])
  once <- function() {
    start <- Sys.time()
    eval(call, where)
    as.double(Sys.time() - start, units = "secs")
  }
  seconds <- once()
  used <- gc()
  while (length(seconds) < 5 && sum(seconds) < 2) seconds <- c(seconds, once())
  c(seconds = median(seconds), megabytes = sum(used[, ncol(used)]) - before)
}

# A row for each call, named after it.
measure_calls <- function(calls, where, how = measure, prefix = "") {
  found <- t(vapply(calls, how, numeric(2), where))
  rownames(found) <- paste0(prefix, substr(vapply(calls, deparse1, ""), 1, 50))
  found
}

# Curves for timing that no default was tuned on.
timing_drift <- function(x) 2.5 * cos(2 * pi * x) - 1.5 * sin(4 * pi * x + 1)
timing_signal <- function(x) cos(8 * x) * exp(x) + x
timing_sequence <- function(n) cos(1:n) / (1:n)^1.3 + rnorm(n, sd = 0.01)

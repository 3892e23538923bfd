# Error and coverage of fit_signal() on curves with local features, beside
# cycle-spun wavelet thresholding, BayesThresh (both from wavethresh) and mgcv's
# adaptive smooth. Each curve has three times the noise's standard deviation.
# The peers are slow, so coverage takes five times as many runs without them.
#   Rscript bench/accuracy-features.R [runs for each truth and size, 4]

source("bench/common.R")

# The first four are those of Donoho and Johnstone (1994).
knots <- c(10, 13, 15, 23, 25, 40, 44, 65, 76, 78, 81) / 100
truths <- list(
  blocks = function(x) {
    outer(x, knots, `>`) %*% c(4, -5, 3, -4, 5, -4.2, 2.1, 4.3, -3.1, 2.1, -4.2)
  },
  bumps = function(x) {
    widths <- c(5, 5, 6, 10, 10, 30, 10, 10, 5, 8, 5) / 1000
    crossprod(
      (1 + abs(outer(knots, x, `-`)) / widths)^-4,
      c(4, 5, 3, 4, 5, 4.2, 2.1, 4.3, 3.1, 5.1, 4.2)
    )
  },
  heavisine = function(x) 4 * sin(4 * pi * x) - sign(x - 0.3) - sign(0.72 - x),
  doppler = function(x) sqrt(x * (1 - x)) * sin(2.1 * pi / (x + 0.05)),
  step = function(x) 1.5 * (x > 0.55) + x,
  kinks = function(x) 6 * pmax(x - 0.3, 0) - 14 * pmax(x - 0.7, 0),
  spike = function(x) sin(3 * x) + 3 * exp(-((x - 0.4) / 0.01)^2),
  lorentz = function(x) sin(3 * x) + 3 / (1 + ((x - 0.4) / 0.01)^2),
  trapezoid = function(x) {
    approx(c(0, 0.2, 0.35, 0.6, 0.85, 1), c(0, 0, 2, 2.5, 0, 0.5), x)$y
  },
  # Neither of these peaks has the shape of a feature.
  sech = function(x) exp(x) + 5 / cosh((x - 0.23) / 0.006),
  skewed = function(x) cos(2 * x) + 10 * dgamma((x - 0.6) / 0.006, 3)
)

peers <- list(
  spun = function(y, x) {
    spun <- wavethresh::wst(y, filter.number = 8, family = "DaubLeAsymm")
    wavethresh::AvBasis(wavethresh::threshold(
      spun, policy = "manual", type = "hard", value = sqrt(2 * log(length(y))),
      levels = 3:(log2(length(y)) - 1)
    ))
  },
  bayes = function(y, x) wavethresh::BAYES.THR(y, plotfn = FALSE),
  adaptive = function(y, x) {
    fitted(bam(y ~ s(x, bs = "ad", k = 80)))
  }
)

cases <- expand.grid(
  run = seq_len(5 * replicates(4)), n = 4^(4:7), truth = names(truths)
)
results <- run_cases(cases, seed = 17000, function(case) {
  x <- (seq_len(case$n) - 0.5) / case$n
  truth <- drop(truths[[case$truth]](x))
  truth <- 3 * truth / sd(truth)
  y <- truth + rnorm(case$n)
  errors <- vapply(peers, function(peer) {
    if (case$run %% 5 == 0) sqrt(mean((peer(y, x) - truth)^2)) else NA
  }, 1)
  data.frame(
    case, t(score_band(credible_band(fit_signal(y, x), x), truth)), t(errors)
  )
})

# The best peer is chosen afresh for each truth and size.
both <- na.omit(results)
cell <- function(error) ave(log(error), both$truth, both$n)
ratio <- both$error / exp(do.call(pmin, lapply(both[names(peers)], cell)))
by_cell <- function(x, cases, f) {
  addmargins(tapply(x, cases[c("truth", "n")], f), FUN = f, quiet = TRUE)
}
show_table("Error over the best peer's", by_cell(ratio, both, geometric_mean))
show_table("Whole curve covered", by_cell(results$covered, results, mean))

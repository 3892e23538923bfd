# How often the default 95% bands hold the drift and sigma, from the data's 1%
# to its 99% quantile, for each kind of data in bench/kinds.R; and how often the
# fit is sure of a zero that the drift does not have, or finds all that it has.
#   Rscript bench/coverage-drift.R [runs of each kind, 100] [kind ...]

source("bench/common.R")
source("bench/kinds.R")
runs <- replicates(100)
chosen <- commandArgs(trailingOnly = TRUE)[-1]
if (length(chosen) == 0) chosen <- names(kinds)

cases <- expand.grid(
  run = seq_len(runs), kind = chosen, stringsAsFactors = FALSE
)
results <- run_cases(cases, seed = 5000, function(case) {
  set <- kinds[[case$kind]]()
  seconds <- system.time(
    fit <- suppressMessages(do.call(fit_drift, set$arguments)), gcFirst = FALSE
  )
  ends <- quantile(set$seen, c(0.01, 0.99), names = FALSE)
  at <- seq(ends[1], ends[2], length.out = 61)
  covered <- function(what) {
    score_band(
      credible_band(fit, at, what = what), set[[what]](at)
    )[["covered"]]
  }
  truth <- set$drift(seq(min(set$seen), max(set$seen), length.out = 500))
  zeros <- sum(diff(truth > 0) != 0)
  sigma <- credible_band(fit, at, what = "sigma")
  sure <- sum(equilibria(fit)$probability > 0.95)
  data.frame(
    kind = case$kind, drift = covered("drift"), sigma = covered("sigma"),
    surely_varies = max(sigma$lower) > min(sigma$upper),
    false_zero = sure > zeros,
    all_zeros = sure >= zeros, seconds = seconds[[3]]
  )
})
shares <- aggregate(
  results[-1], list(kind = factor(results$kind, chosen)), mean
)
show_table(paste("Shares of", runs, "runs"), shares)

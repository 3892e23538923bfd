# Error and coverage of fit_signal() beside smooth.spline() and mgcv with REML.
# The designs are regular and scattered in turn, with noise of sd 0.2 to 0.5.
#   Rscript bench/accuracy-signal.R [runs for each truth and size, 18]

source("bench/common.R")
source("bench/truths.R")

cases <- expand.grid(
  run = seq_len(replicates(18)), n = 10^(2:5), truth = names(signals)
)
results <- run_cases(cases, seed = 5000, function(case) {
  truth <- signals[[case$truth]]
  n <- case$n
  x <- if (case$run %% 2 == 1) (seq_len(n) - 0.5) / n else runif(n)
  y <- truth(x) + rnorm(n, sd = c(0.2, 0.35, 0.5)[case$run %% 3 + 1])
  u <- seq(min(x), max(x), length.out = 256)
  gam <- mgcv::bam(
    y ~ s(u, k = 40, bs = "cr"),
    data = data.frame(u = x, y = y), discrete = n > 1000
  )
  # Its default tolerance fails on points that nearly tie.
  spline <- predict(smooth.spline(x, y, tol = 1e-4), u)$y
  data.frame(
    case, t(score_band(credible_band(fit_signal(y, x), u), truth(u))),
    gam = t(score_band(gam_band(gam, u), truth(u))),
    spline = sqrt(mean((spline - truth(u))^2))
  )
})

# The better peer is chosen afresh for each truth and size.
cell <- function(error) ave(log(error), results$truth, results$n)
results$better <- exp(pmin(cell(results$gam.error), cell(results$spline)))
summarise <- function(group) {
  c(
    over_better = geometric_mean(group$error / group$better),
    over_gam = geometric_mean(group$error / group$gam.error),
    over_spline = geometric_mean(group$error / group$spline),
    covered = mean(group$covered), gam_covered = mean(group$gam.covered),
    width_over_gam = geometric_mean(group$width / group$gam.width)
  )
}
continuous <- results[results$truth != "step", ]
show_table("By truth", t(sapply(split(results, results$truth), summarise)))
show_table(
  "By size, continuous truths",
  t(sapply(split(continuous, continuous$n), summarise))
)
show_table("Overall", rbind(
  all = summarise(results), continuous = summarise(continuous)
))

# Error and coverage of fit_signal() with few points and with awkward noise,
# beside mgcv: gamm() with corAR1() for correlated noise, and otherwise gam().
#   Rscript bench/accuracy-noise.R [runs for each setting, 40]

source("bench/common.R")

setting <- function(n, noise = function(x) rnorm(length(x), sd = 0.3),
                    design = function() seq_len(n) / n, slope = 0, ar = FALSE) {
  list(design = design, noise = noise, slope = slope, ar = ar)
}
serial <- function(n, ar) {
  setting(
    n, function(x) 0.3 * sqrt(1 - ar^2) * c(arima.sim(list(ar = ar), n)),
    ar = TRUE
  )
}
far <- function(x) setting(design = function() c(runif(100), x))
growing <- function(x) rnorm(length(x), sd = 0.03 * (1 + 19 * x))
settings <- list(
  "n = 8" = setting(8), "n = 15" = setting(15), "n = 30" = setting(30),
  "one x at 5" = far(5), "one x at 30" = far(30), "one x at 100" = far(100),
  "AR 0.3, n = 200" = serial(200, 0.3), "AR 0.6, n = 100" = serial(100, 0.6),
  "AR 0.7, n = 500" = serial(500, 0.7), "AR 0.9, n = 500" = serial(500, 0.9),
  "growing, n = 200" = setting(200, growing),
  "growing, n = 2000" = setting(2000, growing),
  "slope 1e8" = setting(200, slope = 1e8)
)

cases <- expand.grid(run = seq_len(replicates(40)), setting = names(settings))
results <- run_cases(cases, seed = 6000, function(case) {
  own <- settings[[case$setting]]
  shape <- list(function(x) sin(2 * pi * x), function(x) exp(-3 * x) * 3)
  truth <- function(x) shape[[case$run %% 2 + 1]](x) + own$slope * x
  u <- sort(own$design())
  data <- data.frame(u, y = truth(u) + own$noise(u))
  peer <- if (own$ar) {
    gamm(
      y ~ s(u), data = data, correlation = nlme::corAR1(), method = "REML"
    )$gam
  } else {
    suppressWarnings(
      gam(y ~ s(u, k = min(10, nrow(data) - 1)), data = data, method = "REML")
    )
  }
  data.frame(
    case, t(score_band(credible_band(fit_signal(y ~ u, data), u), truth(u))),
    gam = t(score_band(gam_band(peer, u), truth(u)))
  )
})
groups <- split(results, results$setting)
show_table("By setting", t(sapply(groups, function(group) {
  c(
    covered = mean(group$covered), gam_covered = mean(group$gam.covered),
    error_over_gam = geometric_mean(group$error / group$gam.error),
    width_over_gam = geometric_mean(group$width / group$gam.width)
  )
})))

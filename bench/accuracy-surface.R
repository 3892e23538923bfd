# fit_signal(z ~ x + y) beside gam(z ~ te(x, y)), at scattered points.
#   Rscript bench/accuracy-surface.R [runs for each surface and size]
# The peer is the better, for each surface and size, of 5 by 5 and 10 by 10
# terms.

source("bench/common.R")

surfaces <- list(
  plane = function(x, y) x - 2 * y,
  saddle = function(x, y) 8 * (x - 0.4) * (y - 0.6),
  additive = function(x, y) sin(5 * x) + exp(2 * y) / 3,
  one_axis = function(x, y) sin(9 * x),
  two_hills = function(x, y) {
    3.2 * exp(-(x - 0.2)^2 / 0.09 - (y - 0.3)^2 / 0.16) +
      2.1 * exp(-(x - 0.7)^2 / 0.09 - (y - 0.8)^2 / 0.16)
  },
  ridge = function(x, y) tanh(6 * (x - y)),
  ripples = function(x, y) sin(9 * x) * cos(7 * y) * 2,
  peak = function(x, y) 4 * exp(-40 * ((x - 0.6)^2 + (y - 0.4)^2))
)
grid <- expand.grid(x = 1:25 / 26, y = 1:25 / 26)

one_run <- function(case) {
  surface <- surfaces[[case$surface]]
  data <- data.frame(x = runif(case$n), y = runif(case$n))
  data$z <- surface(data$x, data$y) + rnorm(case$n, sd = 0.3)
  truth <- surface(grid$x, grid$y)
  peer <- function(k) {
    fit <- mgcv::gam(z ~ te(x, y, k = k), data = data, method = "REML")
    sqrt(mean((predict(fit, grid) - truth)^2))
  }
  band <- credible_band(fit_signal(z ~ x + y, data), grid)
  data.frame(
    case, t(score_band(band, truth)), small = peer(5), large = peer(10)
  )
}

runs <- run_cases(expand.grid(
  run = seq_len(replicates(4)), n = c(150, 600, 3000),
  surface = names(surfaces), stringsAsFactors = FALSE
), one_run, 8000)
table <- aggregate(
  runs[c("error", "small", "large")], runs[c("n", "surface")], geometric_mean
)
table$over_default <- table$error / table$small
table$over_better <- table$error / pmin(table$small, table$large)
ratios <- c("over_default", "over_better")
for (by in c("surface", "n")) {
  show_table(paste("By", by), cbind(
    aggregate(table[ratios], table[by], geometric_mean),
    covered = tapply(runs$covered, runs[[by]], mean)
  ))
}
show_table(
  "All", c(sapply(table[ratios], geometric_mean), covered = mean(runs$covered))
)

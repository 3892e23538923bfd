# A drift of two coordinates beside the binned GAM and Langevin2D, at T = 1000.
#   Rscript bench/accuracy-field.R [paths for each field and step]
# Errors are the root mean square length of the difference: over the torus, or
# in the plane over the path.

source("bench/common.R")
source("bench/fields.R")

# Langevin2D's binned means, with empty bins left out of its error.
langevin_drift <- function(path, field, at) {
  if (!requireNamespace("Langevin", quietly = TRUE)) {
    return(NA * at)
  }
  x <- path$x
  bins <- 20
  if (all(is.finite(field$period))) {
    # It knows no period, so every 12 points start again in the unit square.
    first <- seq(1, nrow(x) - 11, by = 9)
    rows <- c(outer(c(0:11, NA, NA, NA), first, `+`))
    x <- x[rows, ] - floor(x[rep(first, each = 15), ])
    bins <- ceiling(10 * diff(range(x, na.rm = TRUE)))
  }
  found <- Langevin::Langevin2D(
    x, bins, 1:3, sf = 1 / diff(path$time[1:2]), reqThreads = 1
  )
  bin <- vapply(1:2, function(axis) {
    findInterval(at[, axis], found$U[, axis], all.inside = TRUE)
  }, at[, 1])
  cbind(found$D1[cbind(bin, 1)], found$D1[cbind(bin, 2)])
}

one_run <- function(case) {
  field <- fields[[case$field]]
  path <- simulate_path(field, 1000, case$dt)
  at <- if (all(is.finite(field$period))) {
    as.matrix(expand.grid(1:32 - 0.5, 1:32 - 0.5)) / 32
  } else {
    path$x[seq(1, nrow(path), length.out = 1024), ]
  }
  truth <- c(field$drift(at[, 1], at[, 2]))
  error <- function(estimate) sqrt(2 * mean((estimate - truth)^2, na.rm = TRUE))
  fit <- suppressMessages(fit_drift(path))
  band <- credible_band(fit, at)
  peer <- field_gam(path$x, diff(path$time[1:2]), field$period, field$sigma)
  data.frame(
    case, error = error(band$estimate),
    gam = error(c(sapply(peer, predict, list(x = at[, 1], y = at[, 2])))),
    langevin = error(c(langevin_drift(path, field, at))),
    covered = score_band(band, truth)[["covered"]],
    sure_flux = summary(fit)$flux > 0.95
  )
}

runs <- run_cases(expand.grid(
  run = seq_len(replicates(4)), dt = c(0.001, 0.01, 0.03),
  field = names(fields), stringsAsFactors = FALSE
), one_run, 7000)
runs$ratio <- runs$error / runs$gam
by_case <- function(columns, f) {
  aggregate(runs[columns], runs[c("dt", "field")], f)
}
show_table("By field and step", merge(
  by_case(c("error", "gam", "langevin", "ratio"), geometric_mean),
  by_case(c("covered", "sure_flux"), mean), sort = FALSE
))
torus <- vapply(fields[runs$field], function(x) all(is.finite(x$period)), NA)
show_table(
  "Error over the GAM's, on the torus",
  tapply(runs$ratio[torus], runs$dt[torus], geometric_mean)
)
reversible <- vapply(fields[runs$field], `[[`, NA, "reversible")
show_table("Shares of all runs", c(
  runs = nrow(runs), covered = mean(runs$covered),
  false_flux = mean(runs$sure_flux[reversible]),
  found_flux = mean(runs$sure_flux[!reversible])
))

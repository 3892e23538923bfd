# Default fits of every unbiased series in the folder that SERIESBAYES_DATA
# names: their time, with a band, beside that of mgcv::gam (REML) on the same
# increments, and each fitted density over its histogram. Scripts that are given
# after the picture's name are run too.
#   Rscript bench/real-data.R [densities.png] [script ...]

source("bench/common.R")
arguments <- commandArgs(trailingOnly = TRUE)
real <- function(name) file.path(Sys.getenv("SERIESBAYES_DATA"), name)
read <- function(name, ...) suppressMessages(read_trajectory(real(name), ...))

colvar <- "ala2_unbiased_bsd.COLVAR"
columns <- scan(real(colvar), "", nlines = 1, quiet = TRUE)[-(1:3)]
series <- sapply(columns, simplify = FALSE, function(column) {
  path <- read(colvar, column)
  list(x = path$x, dt = 0.2, period = c(attr(path, "period"), Inf)[1])
})
cells <- as.matrix(utils::read.table(real("cell_tracks.txt")))
voter <- utils::read.csv(real("voter_pairwise.csv"), header = FALSE)
fish <- read("fish_etroplus.csv", 1:2)$x
yield <- read("DGS10.csv")
ice <- read("NGRIP_10yr.csv", "d18O", backwards = TRUE)
angle <- function(x, dt) list(x = x, dt = dt, period = 360)
series <- c(series, list(
  cells = list(x = c(t(cbind(cells, NA))), dt = 1, period = Inf),
  voter = list(x = voter[[1]], time = voter[[2]], period = Inf),
  fish = list(x = atan2(fish[, 2], fish[, 1]), dt = 0.12, period = 2 * pi),
  yield = list(x = yield$x, time = as.double(yield$time), period = Inf),
  ice = list(x = ice$x, time = ice$time, period = Inf),
  water_psi = angle(read("ala2_water_cpptraj_psi.dat")$x, 0.2),
  rama_phi = angle(read("ala2_water_rama.xvg", "phi")$x, 0.02),
  rama_psi = angle(read("ala2_water_rama.xvg", "psi")$x, 0.02),
  valine = angle(read("valine_chi_gangle.xvg")$x, 0.2)
))

increments_gam <- function(x, period, dt = diff(time), time = NULL) {
  move <- diff(x)
  if (is.finite(period)) {
    move <- move - period * round(move / period)
    x <- x %% period
  }
  steps <- data.frame(x = x[-length(x)], rate = move / dt, dt = dt)
  mgcv::gam(
    rate ~ s(x, bs = if (is.finite(period)) "cc" else "tp"),
    data = steps[is.finite(steps$rate), ], weights = dt, method = "REML"
  )
}

grDevices::png(c(arguments, tempfile())[1], 2000, 1600)
graphics::par(mfrow = c(8, 8), mar = c(2, 2, 1.5, 0.5))
table <- t(vapply(names(series), function(name) {
  seconds <- function(f, then = identity) {
    once <- function() then(suppressMessages(do.call(f, series[[name]])))
    min(replicate(2, system.time(once(), gcFirst = FALSE)[["elapsed"]]))
  }
  fit <- suppressMessages(do.call(fit_drift, series[[name]]))
  plot(fit, what = "density", main = name)
  c(
    lag = summary(fit)$lag, diagnosis_passes = diagnose(fit, FALSE)$pass,
    seconds = seconds(fit_drift, credible_band), gam = seconds(increments_gam)
  )
}, numeric(4)))
invisible(grDevices::dev.off())
ratio <- table[, "seconds"] / table[, "gam"]
show_table("Default fits", cbind(table, ratio))
show_table("Time over gam's", quantile(ratio, c(0, 0.5, 1)))

# Each angle is cut into halves, and into quarters that are compared in pairs.
agree <- function(one, same_lag) {
  lag <- if (same_lag) summary(suppressMessages(do.call(fit_drift, one)))$lag
  parts <- function(count) {
    part <- ceiling(seq_along(one$x) / length(one$x) * count)
    lapply(split(one$x, part), function(x) {
      suppressMessages(fit_drift(x, one$dt, period = one$period, lag = lag))
    })
  }
  fits <- c(parts(2), parts(4))
  at <- quantile(one$x, 1:99 / 100, names = FALSE, na.rm = TRUE)
  vapply(c("drift", "sigma", "free_energy"), function(what) {
    sum(vapply(c(1, 3, 5), function(i) {
      band <- difference_band(fits[[i]], fits[[i + 1]], at, what = what)
      all(band$lower <= 0 & 0 <= band$upper)
    }, NA))
  }, 1)
}
angles <- Filter(function(one) is.finite(one$period), series)
show_table(
  "Pairs of disjoint parts that agree, of 3", sapply(angles, agree, FALSE)
)
show_table("The same at the whole run's lag", sapply(angles, agree, TRUE))

for (script in arguments[-1]) {
  cat("\n", basename(script), "\n", sep = "")
  source(script, local = new.env())
}

# Real paths of two coordinates: each fit's marginal free energies beside the
# fits of one coordinate.
#   SERIESBAYES_DATA=folder Rscript bench/real-field.R

source("bench/common.R")

read <- function(file, ...) {
  suppressMessages(
    read_trajectory(file.path(Sys.getenv("SERIESBAYES_DATA"), file), ...)
  )
}
cases <- list(
  water = list(read("ala2_water_rama.xvg", c("phi", "psi")), dt = 0.02),
  vacuum = list(read("ala2_unbiased_bsd.COLVAR", c("phi", "psi")), dt = 0.2),
  fish = list(read("fish_etroplus.csv", 1:2, period = Inf), dt = 0.12)
)

# From the data's 1% to its 99% quantile: the largest gap between the log
# densities, over the half width of the band of one coordinate.
compare <- function(path, dt) {
  seconds <- system.time(fit <- suppressMessages(fit_drift(path, dt)))[[3]]
  period <- attr(path, "period")
  gaps <- vapply(1:2, function(axis) {
    x <- path$x[, axis]
    at <- quantile(x, seq(0.01, 0.99, by = 0.02), na.rm = TRUE, names = FALSE)
    span <- if (is.finite(period[1])) period[1] else 2.5
    other <- (1:200 - 100.5) / 200 * span
    points <- as.matrix(expand.grid(at, other))[, c(axis, 3 - axis)]
    marginal <- rowMeans(
      matrix(predict(fit, points, "density"), length(at))
    ) * span
    one <- suppressMessages(fit_drift(x, dt, period = period[axis]))
    band <- log(credible_band(one, at, what = "density")[-1])
    gap <- log(marginal) - band$estimate
    c(
      max(
        pmax(
          gap / (band$upper - band$estimate), gap / (band$lower - band$estimate)
        )
      ),
      max(abs(gap))
    )
  }, numeric(2))
  c(
    seconds = seconds, lag = summary(fit)$lag, flux = summary(fit)$flux,
    over_band = gaps[1, ], in_kT = gaps[2, ]
  )
}

show_table("Marginals", t(sapply(cases, function(case) do.call(compare, case))))

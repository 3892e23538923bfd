# Total variation between the fitted density and a 36-bin histogram, for the
# alanine dipeptide runs in the folder that SERIESBAYES_DATA names.
#   Rscript bench/real-data.R

source("bench/common.R")
source("tests/testthat/helper-histogram.R")
real <- function(name) file.path(Sys.getenv("SERIESBAYES_DATA"), name)

psi <- read_trajectory(real("ala2_water_cpptraj_psi.dat"), period = 360)
strides <- stats::setNames(1:25, 1:25)
show_table("psi in water, by stride", t(sapply(strides, function(stride) {
  part <- psi[seq(1, nrow(psi), stride), ]
  c(
    default = total_variation(fit_drift(part, 0.2), psi$x),
    continuous = total_variation(
      fit_drift(part, 0.2, sigma = "constant", likelihood = "continuous"), psi$x
    )
  )
})))

show_table("gmx rama", sapply(c("phi", "psi"), function(angle) {
  x <- read_trajectory(real("ala2_water_rama.xvg"), angle)
  fit <- fit_drift(x, 0.02)
  c(distance = total_variation(fit, x$x), lag = summary(fit)$lag)
}))

# Writes the example trajectory and the README's picture. Run it from the
# package's root, with the package installed:
#   Rscript tools/make-example.R

library(seriesbayes)

# The potential, in kT, is -0.3 sin(psi) - 1.25 cos(2 psi - 1), and the drift
# is -sigma^2 / 2 times its slope.
drift <- quote(0.06 * cos(psi) - 0.5 * sin(2 * psi - 1))
variance <- 0.4

set.seed(1)
path <- simulate_diffusion(
  function(psi) eval(drift),
  duration = 3000, dt = 0.2, period = 2 * pi, sigma = sqrt(variance),
  start = 0.5
)
psi <- (path$x + pi) %% (2 * pi) - pi

file <- file.path("inst", "extdata", "simulated_dihedral.COLVAR")
writeLines(
  c(
    "#! FIELDS time psi",
    "#! SET min_psi -pi",
    "#! SET max_psi pi",
    paste0(
      "# Simulated, not measured. Radians and ps; true drift ", deparse(drift),
      ", true sigma sqrt(", variance, ")."
    ),
    sprintf(" %.1f %.4f", path$time, psi)
  ),
  file
)

angles <- simulate_diffusion(
  function(phi, psi) {
    cbind(sin(phi + 1) - 1.4 * sin(2 * phi) + 0.6 * sin(psi - phi),
          0.7 * cos(psi) - sin(2 * psi - 1) - 0.6 * sin(psi - phi))
  },
  duration = 3000, dt = 0.2, period = c(2 * pi, 2 * pi)
)$x
angles <- (angles * 180 / pi + 180) %% 360 - 180
colnames(angles) <- c("phi", "psi")
jpeg("man/figures/README-fits.jpg", 900, 370, pointsize = 14, quality = 90)
par(mfrow = 1:2, mar = c(4, 4, 1, 1))
plot(fit_drift(read_trajectory(file, "psi")))
plot(fit_drift(angles, dt = 0.2, period = c(360, 360)))
dev.off()

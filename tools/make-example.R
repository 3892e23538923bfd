# Writes the example trajectory. Run it from the package's root, with the
# package installed:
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
  file.path("inst", "extdata", "simulated_dihedral.COLVAR")
)

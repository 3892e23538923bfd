test_that("the density of psi in water is right at every stride", {
  psi <- read_trajectory(real_file("ala2_water_cpptraj_psi.dat"), period = 360)
  for (stride in c(1, 5, 25)) {
    fit <- fit_drift(psi[seq(1, nrow(psi), stride), ], dt = 0.2)
    expect_lt(total_variation(fit, psi$x), 0.04)
  }
})

test_that("angles that are not Markov at their step get a lag", {
  for (angle in c("phi", "psi")) {
    x <- suppressMessages(read_trajectory(
      real_file("ala2_water_rama.xvg"), angle
    ))
    fit <- fit_drift(x, dt = 0.02)
    expect_gt(summary(fit)$lag, 8)
    # The histogram is typical of runs as long, simulated from the posterior.
    runs <- simulate(fit, 40, seed = 1)
    typical <- tapply(runs$x, runs$path, total_variation, fit = fit)
    expect_lt(total_variation(fit, x$x), max(typical))
  }
})

test_that("valine's density is found and its time scale is not claimed", {
  chi <- read_trajectory(real_file("valine_chi_gangle.xvg"))
  fit <- fit_drift(chi)
  expect_lt(total_variation(fit, chi$x), 0.04)
  expect_match(summary(fit)$notes, "time scale is unknown", all = FALSE)
})

test_that("every other real file gives finite bands", {
  fish <- real_file("fish_etroplus.csv")
  heading <- atan2(read_trajectory(fish, 2)$x, read_trajectory(fish, 1)$x)
  colvar <- real_file("ala2_unbiased_bsd.COLVAR")
  fits <- list(
    fit_drift(heading, dt = 0.12, period = 2 * pi),
    fit_drift(read_trajectory(colvar, "phi")),
    fit_drift(read_trajectory(colvar, "psi")),
    fit_drift(read_trajectory(real_file("DGS10.csv"), period = Inf)),
    fit_drift(read_trajectory(
      real_file("NGRIP_10yr.csv"), "d18O", backwards = TRUE, period = Inf
    ))
  )
  for (fit in fits) {
    band <- credible_band(fit)
    expect_true(all(
      is.finite(band$upper - band$lower) & band$lower < band$upper
    ))
  }
})

test_that("valine's umbrella windows give WHAM's profile, but no time scale", {
  folder <- dirname(real_file("valine_umbrella/centers.dat"))
  springs <- utils::read.table(file.path(folder, "centers.dat"))
  paths <- read_trajectory(sprintf("%s/prod%d_dihed.xvg", folder, 0:25))
  biases <- harmonic_bias(springs$V1, springs$V2 * (pi / 180)^2 / 2.494)
  fit <- fit_drift(paths, bias = biases)
  reference <- wham(split(paths$x, paths$path), biases, 0:120 * 3, 360)
  found <- predict(fit, reference$x, "free_energy")
  expect_lt(sd(found - reference$free_energy), 0.3)
  band <- credible_band(fit, what = "diffusion")
  expect_gt(min(band$upper / band$lower), 10)

  opes <- read_trajectory(real_file("ala2_opes.COLVAR"), "phi")
  expect_refused(fit_drift(opes), "opes.bias")
  expect_refused(fit_drift(opes, bias = "opes.bias", kT = 2.494), "in time")
})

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
    expect_lt(total_variation(fit, x$x), 0.04)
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

test_that("waves, their slopes and their integrals match sin() and cos()", {
  set.seed(1)
  u <- c(0, 0.25, 0.5, 1, -3.75, runif(30, -2, 2))
  for (waves in c(1, 6, 2047)) {
    speed <- rep(2 * pi * ceiling(seq_len(waves) / 2), each = length(u))
    cosine <- rep(seq_len(waves) %% 2 == 0, each = length(u))
    coefficients <- rnorm(waves)
    for (order in -1:1) {
      angle <- speed * u + (cosine + order) * pi / 2
      design <- matrix(sqrt(2) * speed^order * sin(angle), length(u))
      expect_equal(wave_design(u, waves, order), design, tolerance = 1e-10)
      expect_equal(
        series_values(coefficients, u, 0, order), drop(design %*% coefficients),
        tolerance = 1e-10
      )
    }
  }
})

test_that("a design times draws with zeros is their matrix product", {
  set.seed(2)
  drift <- fit_drift(simulate_diffusion(function(x) -x, 200, 0.1, Inf))
  curves <- list(
    new_curve(drift, -1:1, "drift"), new_curve(drift, c(0, 50), "drift"),
    new_curve(drift, -1:1, "potential"), new_curve(drift, 0, "density"),
    new_curve(fit_signal(Nile), c(1871, 1970), "derivative"),
    new_curve(fit_sequence(rnorm(40) / 1:40, 100), 1:3 / 4, "signal")
  )
  for (curve in curves) {
    rows <- matrix(rnorm(131 * ncol(curve$design)), 131)
    rows[1:70, 3] <- 0
    expect_equal(times_design(curve, rows), tcrossprod(curve$design, rows))
  }
})

set.seed(1)
path <- simulate_diffusion(two_modes, 40, 0.01)
drift <- fit_drift(path)
signal <- fit_signal(Nile, prior = sobolev_prior(features = FALSE))
sequence <- fit_sequence((1:60)^-1.5 + rnorm(60, sd = 0.05), 400)

test_that("coefficients multiply the documented basis", {
  at <- c(0.1, 0.45, 0.8)
  series <- function(fit) {
    drop(cbind(1, paper_basis(at, length(coef(fit)) - 1)) %*% coef(fit))
  }
  # A drift's coefficients hold only the projection of its features.
  smooth <- fit_drift(path, prior = sobolev_prior(features = FALSE))
  expect_equal(predict(smooth, at), series(smooth))
  expect_equal(predict(sequence, at), series(sequence))
  expect_identical(
    names(coef(drift))[1:4], c("constant", "sin1", "cos1", "sin2")
  )
  u <- 1 / 6 + at * 2 / 3
  design <- cbind(1, u - 0.5, paper_basis(u, length(coef(signal)) - 2))
  expect_equal(predict(signal, 1871 + 99 * at), drop(design %*% coef(signal)))
})

test_that("intervals agree with the covariance", {
  for (fit in list(drift, sequence)) {
    limits <- confint(fit, 1:3, level = 0.9)
    expect_identical(colnames(limits), c("5 %", "95 %"))
    expect_equal(
      unname(limits[, 2] - limits[, 1]),
      unname(2 * qnorm(0.95) * sqrt(diag(vcov(fit))[1:3])), tolerance = 0.05
    )
  }
  expect_identical(rownames(confint(drift, "cos1")), "cos1")
  expect_identical(nrow(confint(sequence)), 60L)
  expect_refused(confint(drift, "tan1"), "`parm`")
  expect_refused(vcov(fit_sequence(rnorm(10001), 1)), "10,000")
})

test_that("fitted values, residuals and predictions line up with the data", {
  expect_equal(fitted(signal) + residuals(signal), as.vector(Nile))
  expect_equal(fitted(sequence), coef(sequence))
  expect_equal(fitted(drift), predict(drift, path$x[-nrow(path)]))
  expect_identical(is.na(predict(drift, c(1, NA))), c(FALSE, TRUE))
  expect_refused(predict(drift, "a"), "`newdata`")
  expect_refused(predict(drift, Inf), "finite")
  expect_refused(predict(sequence, what = "derivative"), "`newdata`")
})

test_that("simulated data look like the data", {
  sets <- simulate(signal, 200, seed = 1)
  expect_equal(sd(unlist(sets - fitted(signal))), summary(signal)$sigma,
               tolerance = 0.02)
  expect_equal(sd(unlist(simulate(sequence, 200) - coef(sequence))), 0.05,
               tolerance = 0.03)
  again <- simulate(drift, seed = 1)
  expect_identical(nrow(again), nrow(path))
  expect_equal(sd(diff(again$x)) / sd(diff(path$x)), 1, tolerance = 0.05)
})

test_that("fits and priors print what they are", {
  expect_output(print(drift), "period 1, from 4,000 steps.*transition")
  expect_output(print(signal), "Signal from 100 points")
  expect_output(print(sequence), "Sequence of 60")
  expect_output(
    print(waaij_prior(1, discrete = TRUE)), "alpha 1, s learnt, discrete"
  )
  expect_output(print(belitser_ghosal_prior(1:3)), "3 values of q")
  expect_output(print(zhao_prior(2)), "q 2, random truncation")
  expect_output(print(continuum_prior()), "0.05 to 20, prior density")
})

test_that("plots return what they draw", {
  withr::local_pdf(NULL)
  for (what in c("drift", "sigma", "potential", "density", "free_energy")) {
    expect_equal(
      plot(drift, what, at = 0:9 / 9),
      credible_band(drift, 0:9 / 9, what = what)
    )
  }
  expect_equal(plot(signal, main = "%s {x}"), credible_band(signal))
  expect_equal(plot(sequence)$estimate, coef(sequence))
  expect_true(all(diff(plot(sequence, "shrinkage")$kept) < 0))
  marginal <- plot(signal, "smoothness")
  widths <- marginal$smoothness * diff(log(marginal$smoothness))[1]
  expect_equal(sum(widths * marginal$density), 1, tolerance = 1e-3)
  paper <- fit_drift(path, sigma = 1, prior = waaij_prior())
  expect_identical(plot(paper, "smoothness")$weight, 1)
  surface <- plot(paper, "evidence")
  best <- which(surface$log_evidence == 0, arr.ind = TRUE)
  expect_equal(
    surface$scale[best[2]], hyperparameters(paper)$scale, tolerance = 0.5
  )
  expect_refused(plot(signal, "shrinkage"), "`what`")
})

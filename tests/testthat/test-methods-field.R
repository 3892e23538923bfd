field_fit <- withr::with_seed(1, fit_drift(
  `colnames<-`(sample_linear(4000, 0.2), c("u", "v")), 0.2, period = plane
))

test_that("predictions, bands and draws list the first component first", {
  at <- rbind(c(1, 0), c(0, 1), c(0.5, 0.5))
  mean <- predict(field_fit, at)
  expect_identical(colnames(mean), c("u", "v"))
  expect_equal(predict(field_fit, data.frame(v = at[, 2], u = at[, 1])), mean)
  expect_equal(predict(field_fit, rbind(at, NA))[4, ], c(u = NA_real_, v = NA))
  band <- credible_band(field_fit, at)
  expect_identical(band$component, rep(c("u", "v"), each = 3))
  expect_equal(band$estimate, c(mean))
  withr::local_seed(2)
  for (what in field_choices) {
    band <- credible_band(field_fit, at, what = what)
    draws <- t(posterior_draws(field_fit, 2000, at, what))
    inside <- colSums(draws < band$lower | draws > band$upper) == 0
    expect_equal(mean(inside), 0.95, tolerance = 0.02, label = what)
  }
})

test_that("a band over many points holds its mass", {
  withr::local_seed(3)
  at <- matrix(runif(6000, -1.5, 1.5), ncol = 2)
  band <- credible_band(field_fit, at)
  draws <- t(posterior_draws(field_fit, 1000, at))
  inside <- colSums(draws < band$lower | draws > band$upper) == 0
  expect_equal(mean(inside), 0.95, tolerance = 0.04)
})

test_that("the model methods take a fit of two coordinates", {
  fit <- field_fit
  expect_equal(unname(sqrt(diag(vcov(fit)))), generics::tidy(fit)$std.error)
  expect_identical(rownames(confint(fit)), names(coef(fit)))
  expect_identical(dim(fitted(fit)), c(3999L, 2L))
  expect_output(print(fit), "diffusion in u and v")
  file <- withr::local_tempfile()
  saveRDS(fit, file)
  expect_identical(
    credible_band(readRDS(file), c(0, 1)), credible_band(fit, c(0, 1))
  )
  again <- simulate(fit, seed = 1, duration = 3000)
  expect_equal(unname(cov(again$x)), diag(0.5, 2), tolerance = 0.2)
})

test_that("the residuals are those of the exact law, and are checked", {
  withr::local_seed(4)
  x <- sample_linear(1e4, 0.2, diag(2))
  fit <- fit_drift(x, 0.2, period = plane)
  exact <- (x[-1, ] - exp(-0.2) * x[-1e4, ]) / sqrt(-expm1(-0.4) / 2)
  expect_gt(min(diag(cor(residuals(fit), exact))), 0.97)
  expect_equal(apply(residuals(fit), 2, sd), c(x = 1, y = 1), tolerance = 0.01)
  expect_gt(min(diagnose(fit, FALSE)$checks$p_value), 1e-4)
  x[5001:1e4, 2] <- 1.3 * x[5001:1e4, 2]
  verdict <- diagnose(fit_drift(x, 0.2, period = plane), FALSE)
  expect_false(verdict$checks$pass[verdict$checks$name == "halves"])
  withr::local_pdf(NULL)
  expect_identical(plot(verdict), verdict)
})

test_that("maps fade where no data are, and streamlines follow the drift", {
  withr::local_pdf(NULL)
  cells <- plot(field_fit)
  radius <- sqrt(cells$x^2 + cells$y^2)
  expect_identical(min(cells$opacity[radius < 1]), 1)
  expect_lt(min(cells$opacity[radius > 3]), 0.7)
  expect_identical(nlevels(plot(field_fit, "width")$panel), 2L)
  lines <- field_picture(field_fit, "drift", 0.95, "pointwise")$lines
  along <- predict(field_fit, cbind(lines$x, lines$y))
  step <- cbind(lines$xend - lines$x, lines$yend - lines$y)
  cosine <- rowSums(along * step) / sqrt(rowSums(along^2) * rowSums(step^2))
  expect_gt(quantile(cosine, 0.05), 0.98)
  skip_if_not_installed("ggplot2")
  for (what in c("drift", "width")) {
    built <- ggplot2::ggplot_build(ggplot2::autoplot(field_fit, what))
    expect_gte(nrow(built$data[[1]]), 65^2)
  }
})

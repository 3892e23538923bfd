sawtooth <- function(x) 8 * ((x - 0.62) %% 1) - 4

test_that("a jump in the drift is found and covered under both likelihoods", {
  set.seed(1)
  path <- simulate_diffusion(sawtooth, 100, 2e-4)
  u <- (1:100 - 0.5) / 100
  for (likelihood in c("continuous", "transition")) {
    fit <- fit_drift(path, likelihood = likelihood)
    found <- local_features(fit, 0.99)[1, ]
    expect_equal(found$kind, "jump")
    expect_gt(found$probability, 0.8)
    expect_lt(abs(found$place - 0.62), 0.01)
    expect_lt(abs(found$size + 8), found$size_upper - found$size_lower)
    band <- credible_band(fit, u)
    expect_true(all(band$lower <= sawtooth(u) & sawtooth(u) <= band$upper))
  }
})

test_that("what follows from a drift includes its features", {
  set.seed(2)
  friction <- function(x) -2 * sign(x - 0.5)
  path <- simulate_diffusion(friction, 1500, 0.01, period = Inf)
  fit <- fit_drift(drift_statistics(path))
  expect_equal(local_features(fit)$kind[1], "jump")
  x <- c(-0.2, 0.3, 0.48, 0.52, 1)
  expect_equal(predict(fit, x), friction(x), tolerance = 0.1)
  expect_equal(
    predict(fit, x, what = "density"), 2 * exp(-4 * abs(x - 0.5)),
    tolerance = 0.05
  )
  expect_equal(
    diff(predict(fit, c(0.5, 1), what = "potential")), 1, tolerance = 0.05
  )
  expect_equal(equilibria(fit)$estimate[1], 0.5, tolerance = 0.02)
  # From the bottom of the well to a distance d: (exp(4 d) - 1) / 4 - d / 2.
  time <- passage_time(fit, 0.5, 1, level = 0.99)
  expect_equal(time$estimate, expm1(2) / 4 - 0.25, tolerance = 0.1)
  again <- simulate_diffusion(fit, 500, 0.01)$x
  expect_equal(mean(abs(again - 0.5)), 0.25, tolerance = 0.1)
})

test_that("single waves sharpen a drift, and count in its coefficients", {
  set.seed(3)
  drift <- function(x) 3 * sin(2 * pi * x) + 2 * cos(10 * pi * x)
  path <- simulate_diffusion(drift, 300, 0.001)
  fit <- fit_drift(path)
  plain <- fit_drift(path, prior = sobolev_prior(features = FALSE))
  u <- 1:100 / 100
  error <- function(fit) sqrt(mean((predict(fit, u) - drift(u))^2))
  expect_lt(error(fit), 0.8 * error(plain))
  expect_true(any(abs(local_features(fit)$width - 0.2) < 1e-9))
  expect_equal(nrow(local_features(plain)), 0)
  expect_equal(
    series_values(unname(coef(fit)), u, 1), predict(fit, u), tolerance = 0.01
  )
  error <- sqrt(diag(vcov(fit))[c("sin1", "cos5")])
  expect_true(all(abs(coef(fit)[c("sin1", "cos5")] - c(3, 2) / sqrt(2)) <
                    4 * error & error < 0.15))
})

test_that("a feature's likelihood is that of its nearest series", {
  set.seed(4)
  u <- stats::runif(200)
  design <- series_design(u, 1, 8)
  series <- do.call(new_model, c(
    list(crossprod(design), drop(crossprod(design, stats::rnorm(200)))),
    curve_terms(sobolev_prior(), 4, 8)
  ))
  best <- list(smoothness = 1, scale = 1)
  nodes <- point_nodes(1:512 / 512, list(1), new_grid(128, 0, 1))
  job <- drift_feature_job(series, best, circle_domain(1), nodes)
  feature <- new_features("bump", 0.3, log(0.1))
  grid <- 1:1000 / 1000
  nearest <- design %*%
    qr.solve(series_design(grid, 1, 8), feature_values(feature, grid, TRUE))
  model <- append_features(job$series, feature, project_features(job, feature))
  expect_equal(model$gram, crossprod(cbind(design, nearest)), tolerance = 1e-5)
  sampled <- with_features(list(job), list(feature))
  expect_equal(sampled$gram, model$gram)
  expect_equal(sampled$shift, model$shift)
})

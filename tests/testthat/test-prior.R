# The example of CONTRIBUTING.md: smoothness 1, and an exponential prior on the
# scale, over a `grid`.
example_prior <- function(grid) new_prior("example", grid = grid)

example_family <- function(prior) {
  list(
    title = "Example", models = c("drift", "signal", "sequence"),
    details = function() paste(length(prior$grid), "scales"),
    search_set = function(setting) {
      scale <- prior$grid / setting$prior_unit
      new_search_set(1, min(scale), max(scale))
    },
    tune = function(problem, setting, ...) {
      scale <- prior$grid / setting$prior_unit
      log_mass <- drop(log_evidence(problem, 1, scale)) +
        log(proportions(exp(-prior$grid)))
      best <- scale[which.max(log_mass)]
      list(
        best = search_scale(problem, new_search_set(1, best, best))[[1]],
        components = new_components(1, scale, normalise_logs(log_mass)),
        log_evidence = log_sum_exp(log_mass), learnt = 0, edge = character()
      )
    }
  )
}

test_that("a constructor and a family make a prior for every model", {
  # The namespace is locked, and looks in the workspace next.
  assign("example_family", example_family, globalenv())
  withr::defer(rm("example_family", envir = globalenv()))
  set.seed(1)
  grid <- 1:20 / 4
  prior <- example_prior(grid)

  x <- (1:50)^-1.5 + rnorm(50, sd = 0.1)
  variance <- outer((1:50)^-3, grid^2)
  log_mass <- colSums(dnorm(variance * 0 + x, 0, sqrt(variance + 0.01), TRUE))
  weight <- proportions(exp(log_mass - grid))
  fit <- fit_sequence(x, 100, prior)
  expect_equal(hyperparameters(fit)$weight, weight)
  expect_equal(
    unname(coef(fit)), x * drop((variance / (variance + 0.01)) %*% weight)
  )

  curve <- function(x) 3 * sin(2 * pi * x)
  u <- 1:200 / 200
  fits <- list(
    fit_signal(curve(u) + rnorm(200), u, period = 1, prior = prior),
    fit_drift(simulate_diffusion(curve, 200, 0.01), prior = prior)
  )
  for (fit in fits) {
    expect_output(print(fit), "Example prior (20 scales)", fixed = TRUE)
    expect_equal(hyperparameters(fit)$scale, grid)
    band <- credible_band(fit, u, level = 0.999)
    expect_true(all(band$lower < curve(u) & curve(u) < band$upper))
  }
})

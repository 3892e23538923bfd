# Shares over seeds. Each bound is one that a calibrated fit fails about once in
# a thousand tries.

test_that("the truth's rank is uniform when it is drawn from the prior", {
  withr::local_seed(1)
  prior <- sobolev_prior(smoothness = 1.5, scale = 2, terms = 8)
  deviation <- c(1, 2 * rep(1:4, each = 2)^-2)
  for (case in list(c(2e-4, 10), c(0.02, 40))) {
    scores <- replicate(60, {
      truth <- rnorm(9, sd = deviation)
      drift <- function(x) {
        drop(cbind(1, paper_basis(c(x, 0), 8)) %*% truth)[seq_along(x)]
      }
      fit <- fit_drift(
        simulate_diffusion(drift, case[2], case[1]), sigma = 1, prior = prior,
        reversible = FALSE
      )
      colMeans(t(t(posterior_draws(fit, 400, 0:2 / 3)) < drift(0:2 / 3)))
    })
    for (point in 1:3) {
      counts <- tabulate(pmin(floor(4 * scores[point, ]), 3) + 1, 4)
      expect_gt(chisq.test(counts)$p.value, 2e-4)
    }
  }
})

test_that("95% bands and intervals hold a double well in most runs", {
  withr::local_seed(2)
  at <- seq(-1.5, 1.5, 0.1)
  barrier <- true_barrier(wells_drift, wells_sigma, -1, 1)
  exponent <- function(x) {
    integral(function(y) 2 * wells_drift(y) / wells_sigma(y)^2, 0, x)
  }
  passage <- integral(function(y) {
    mass <- integral(function(z) exp(exponent(z)) / wells_sigma(z)^2, -3, y)
    2 * exp(-exponent(y)) * mass
  }, -1, 1)
  inside <- function(rows, truth) rows$lower <= truth & truth <= rows$upper
  covered <- replicate(30, {
    fit <- fit_drift(
      simulate_diffusion(wells_drift, 1000, 0.1, Inf, wells_sigma)
    )
    c(
      holds(credible_band(fit, at), wells_drift),
      holds(credible_band(fit, at, what = "sigma"), wells_sigma),
      inside(barrier_height(fit, -1, 1), barrier),
      inside(passage_time(fit, -1, 1), passage)
    )
  })
  expect_gte(min(rowSums(covered)), 24)
})

test_that("95% bands hold a drift on a circle at any sampling interval", {
  withr::local_seed(3)
  for (dt in c(5e-4, 0.01, 0.04)) {
    covered <- replicate(20, {
      fit <- fit_drift(simulate_diffusion(two_modes, 1e4 * sqrt(dt) / 10, dt))
      holds(credible_band(fit), two_modes)
    })
    expect_gte(sum(covered), 15)
  }
})

test_that("a random walk seldom gets a sure equilibrium", {
  withr::local_seed(4)
  sure <- replicate(30, {
    fit <- fit_drift(cumsum(rnorm(1000)), 1, period = Inf)
    any(equilibria(fit)$probability > 0.95)
  })
  expect_lte(sum(sure), 7)
})

test_that("Pinsker's risk is equation 1.1", {
  # At q = 1 the constant is 3^(1/3) / 2^(2/3).
  expect_equal(pinsker_risk(c(1, 1000), 1, 8), 2 * 0.75^(1 / 3) * c(1, 0.01))
})

test_that("Pinsker's filter has the least worst-case risk of linear rules", {
  cases <- list(c(50, 1, 2), c(1e4, 0.5, 1), c(1e3, 3, 0.1), c(0.1, 1, 1))
  for (case in cases) {
    n <- case[1]
    worst <- function(w) {
      bias <- (1 - c(w, 0))^2 / seq_len(length(w) + 1)^(2 * case[2])
      case[3] * max(bias) + sum(w^2) / n
    }
    filter <- pinsker_filter(n, case[2], case[3])
    expect_true(all(filter > 0))
    expect_equal(worst(filter), sum(filter) / n)
    direct <- optimize(function(slope) {
      worst(pmax(1 - slope * (1:1000)^case[2], 0))
    }, c(0, 1), tol = 1e-12)
    expect_equal(worst(filter), direct$objective, tolerance = 1e-6)
  }
  limit <- sum(pinsker_filter(1e12, 1, 3)) / 1e12
  expect_equal(limit / pinsker_risk(1e12, 1, 3), 1, tolerance = 1e-3)
})

test_that("the posterior mean's risk is the direct sum, tail included", {
  theta <- c(1, -0.5, 0.25)
  i <- 1:2e6
  for (n in c(10, 1e8)) {
    kept <- n / (n + i^2)
    direct <- sum(((1 - kept[1:3]) * theta)^2) + sum(kept^2) / n
    expect_equal(posterior_mean_risk(theta, n, 0.5), direct, tolerance = 1e-7)
  }
})

test_that("the posterior mean's risk is that of fit_sequence()", {
  truth <- sobolev_truth(1, terms = 200)
  study <- contraction_study(
    truth, c(100, 1000), belitser_ghosal_prior(2), 100, seed = 1
  )
  measured <- as.vector(tapply(study$error^2, study$size, mean))
  exact <- posterior_mean_risk(truth, c(100, 1000), 2)
  expect_equal(measured / exact, c(1, 1), tolerance = 0.08)
})

test_that("bad yardsticks are refused", {
  expect_refused(pinsker_risk(0, 1), "`n`")
  expect_refused(pinsker_risk(1, -1), "`q`")
  expect_refused(pinsker_filter(1, 1, bound = 0), "`bound`")
  expect_refused(pinsker_filter(1e12, 0.1), "over 1e7 weights")
  expect_refused(posterior_mean_risk(NA, 1, 1), "`theta`")
})

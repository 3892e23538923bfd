test_that("a score's posterior obeys Tweedie's formula", {
  score <- c(0.3, 2, 3.5, 6, 40)
  # Scores with a count of 0 are looked at, and change nothing.
  at <- function(probe) {
    found <- weigh_scores(
      c(score, probe), c(200, 10, 3, 2, 1, 0 * probe), numeric(8)
    )
    lapply(found[c("log_odds", "noise", "variance")], `[`, -(1:5))
  }
  probe <- c(1, 3, 7)
  log_slab <- function(s) at(s)$log_odds + dnorm(s, log = TRUE)
  sides <- cbind(
    log_slab(probe - 1e-3), log_slab(probe), log_slab(probe + 1e-3)
  )
  expect_equal(
    at(probe)$noise, drop(sides %*% c(1, 0, -1)) / 2e-3, tolerance = 1e-5
  )
  expect_equal(
    at(probe)$variance, 1 + drop(sides %*% c(1, -2, 1)) / 1e-6, tolerance = 1e-4
  )
})

test_that("sparse means are kept, and every summary has them", {
  withr::local_seed(1)
  theta <- replace(numeric(200), c(50, 120, 121), c(9, -7, 3))
  fit <- fit_sequence(theta + rnorm(200), 1)
  expect_lt(sum((coef(fit) - theta)^2), 25)
  expect_setequal(local_features(fit)$place[1:2], c(50, 120))
  draws <- posterior_draws(fit, 2e4)
  expect_lt(max(abs(colMeans(draws) - coef(fit))), 0.06)
  expect_equal(apply(draws, 2, var), diag(vcov(fit)), tolerance = 0.1)
  band <- credible_band(fit, level = 0.9)
  inside <- colSums(t(draws) < band$lower | t(draws) > band$upper) == 0
  expect_equal(mean(inside), 0.9, tolerance = 0.03)
  ball <- credible_ball(fit, 0.5, tail = FALSE)
  expect_equal(
    ball$radius, median(sqrt(colSums((t(draws) - ball$center)^2))),
    tolerance = 0.3
  )
})

test_that("one large coordinate does not spoil the rest", {
  withr::local_seed(1)
  for (size in c(500, 3e4)) {
    theta <- sin(1:size) / (1:size)^1.5
    for (place in c(1, 400)) {
      own <- replace(theta, place, 100)
      x <- replace(own + rnorm(size, sd = 0.01), 7, NA)
      band <- credible_band(fit_sequence(x, 1e4))
      expect_lt(mean(own < band$lower | own > band$upper), 0.02)
    }
  }
})

test_that("standard errors and names are taken", {
  x <- c(a = 3, b = -1, c = NA, d = 0.2)
  se <- c(1, 0.5, NA, 0.1)
  fit <- fit_sequence(x, se = se)
  expect_equal(coef(fit), coef(fit_sequence(x, c(1, 4, 1, 100))))
  expect_named(fitted(fit), letters[1:4])
  expect_identical(rownames(confint(fit, "b")), "b")
  expect_identical(rownames(credible_band(fit)), letters[1:4])
  expect_refused(fit_sequence(x, 1, se = 1), "not both")
  expect_refused(fit_sequence(x, se = 1:2), "`se` has length 2")
  expect_refused(fit_sequence(x, se = 0), "`se` must be finite and above 0")
})

test_that("equal variances give chi-squared radii", {
  for (size in c(1, 2, 5, 400)) {
    # These precisions make every posterior variance 1e-6.
    n <- 1e6 - seq_len(size)^2
    fit <- fit_sequence(cos(seq_len(size)), n, belitser_ghosal_prior(0.5))
    for (level in c(0.01, 0.5, 0.95, 0.999)) {
      ball <- credible_ball(fit, level, tail = FALSE)
      expect_within(pchisq(1e6 * ball$radius^2, size), level, 1e-6)
      moved <- credible_ball(fit, level, FALSE, center = coef(fit) + 2e-3)
      expect_within(pchisq(1e6 * moved$radius^2, size, 4 * size), level, 1e-6)
    }
    expect_equal(ball$center, coef(fit))
  }
})

test_that("a sequence's ball counts the infinite tail", {
  withr::local_seed(1)
  for (q in list(0.05, 0.5, 2, c(0.3, 0.5, 1))) {
    for (size in c(10, 300)) {
      x <- noisy_sequence(size, 1e3, q[1])
      weights <- weights_for(x, 1e3, q, seq_along(q))
      fit <- fit_sequence(x, 1e3, belitser_ghosal_prior(q, weights))
      wanted <- sequence_reference(x, 1e3, q, weights)
      expect_within(mixture_mass(credible_ball(fit), wanted, q), 0.95, 1e-5)
      observed <- credible_ball(fit, 0.6, tail = FALSE)
      expect_within(mixture_mass(observed, wanted), 0.6, 1e-5)
      longer <- credible_ball(fit, center = 1 / seq_len(size + 20))
      expect_within(mixture_mass(longer, wanted, q), 0.95, 1e-5)
    }
  }
})

test_that("a drift's ball holds its mass under the dense posterior", {
  withr::local_seed(1)
  x <- simulate_diffusion(function(x) 10 * sin(2 * pi * x), 40, 0.002)$x
  fit <- fit_waaij(x, 0.002, 0.7, 8)
  wanted <- dense_posterior(path_integrals(x, 0.002, 40), 0.7, 8)
  shape <- eigen(wanted$covariance, symmetric = TRUE)
  for (center in list(NULL, c(7, 0.5))) {
    ball <- credible_ball(fit, 0.9, center = center)
    gap <- wanted$mean - c(ball$center, numeric(40))[1:40]
    gap <- drop(crossprod(shape$vectors, gap))
    expect_within(imhof_mass(ball$radius^2, gap, shape$values), 0.9, 1e-5)
  }
  expect_equal(smallest_ball(fit, 0.9), credible_ball(fit, 0.9))
})

test_that("a curve's ball holds its share of the draws, in its units", {
  withr::local_seed(1)
  path <- simulate_diffusion(two_modes, 40, 0.001)$x
  x <- sort(runif(150, 10, 30))
  y <- 50 * sin(pi * x / 5) + rnorm(150, sd = 20)
  cases <- list(
    list(range = c(0, 360), fit = fit_drift(
      360 * path, dt = 2, period = 360, likelihood = "continuous"
    )),
    list(range = c(0, 20), fit = fit_signal(y, x, period = 20)),
    list(range = range(x), fit = fit_signal(y + 3 * x, x))
  )
  for (case in cases) {
    at <- case$range[1] + diff(case$range) * (1:200 - 0.5) / 200
    gaps <- t(posterior_draws(case$fit, 4000, at)) - predict(case$fit, at)
    radius <- credible_ball(case$fit, 0.8)$radius
    expect_share(colMeans(gaps^2) <= radius^2, 0.8)
    expect_lte(smallest_ball(case$fit, 0.8)$radius, radius * (1 + 1e-9))
  }
})

test_that("the smallest ball is that of a brute-force search", {
  # The second coordinate is near 3 under one q and near 0 under the other.
  x <- c(0.5, 3)
  q <- c(0.05, 4)
  n <- c(400, 25)
  z <- qnorm((1:400 - 0.5) / 400)
  for (share in c(0.2, 0.5, 0.7, 0.8)) {
    weights <- weights_for(x, n, q, c(share, 1 - share))
    wanted <- sequence_reference(x, n, q, weights)
    # The first coordinate has one law under both, so its mean is the centre.
    mass <- function(second, radius) {
      half <- sqrt(pmax(radius^2 - wanted$variances[1, 1] * z^2, 0))
      sum(wanted$weight * vapply(1:2, function(j) {
        law <- function(t) {
          pnorm(t, wanted$means[2, j], sqrt(wanted$variances[2, j]))
        }
        mean(law(second + half) - law(second - half))
      }, 1))
    }
    radius <- function(second) {
      uniroot(function(r) mass(second, r) - 0.75, c(0, 5), tol = 1e-9)$root
    }
    grid <- seq(0, 3, by = 0.1)
    start <- grid[which.min(vapply(grid, radius, 1))]
    best <- optimize(radius, start + c(-0.1, 0.1))
    fit <- fit_sequence(x, n, belitser_ghosal_prior(q, weights))
    ball <- smallest_ball(fit, tail = FALSE)
    expect_within(ball$radius / best$objective, 1, 1e-3)
    expect_within(ball$center, c(wanted$mean[1], best$minimum), 0.01)
    expect_within(mass(ball$center[[2]], ball$radius), 0.75, 1e-3)
  }
})

test_that("no centre between two components does better", {
  withr::local_seed(1)
  q <- c(0.2, 1.5)
  x <- noisy_sequence(40, 200, 0.3)
  for (share in c(0.15, 0.5, 0.85)) {
    weights <- weights_for(x, 200, q, c(share, 1 - share))
    wanted <- sequence_reference(x, 200, q, weights)
    fit <- fit_sequence(x, 200, belitser_ghosal_prior(q, weights))
    ball <- smallest_ball(fit)
    expect_within(mixture_mass(ball, wanted, q), 0.75, 1e-5)
    rivals <- vapply(0:10 / 10, function(mix) {
      center <- drop(wanted$means %*% c(mix, 1 - mix))
      credible_ball(fit, 0.75, center = center)$radius
    }, 1)
    expect_lte(ball$radius / min(rivals), 1 + 1e-4)
  }
})

test_that("balls repeat themselves and leave the seed alone", {
  withr::local_seed(1)
  fit <- fit_sequence(noisy_sequence(30, 100), 100)
  seed <- .Random.seed
  expect_identical(credible_ball(fit), credible_ball(fit))
  expect_identical(smallest_ball(fit), smallest_ball(fit))
  expect_identical(.Random.seed, seed)
})

test_that("bad arguments are named", {
  fit <- fit_sequence(1:3, 1, belitser_ghosal_prior(1))
  for (level in list(0, 1, NA, c(0.5, 0.9), "0.9")) {
    expect_refused(credible_ball(fit, level), "`level`")
    expect_refused(smallest_ball(fit, level), "`mass`")
  }
  expect_refused(credible_ball(fit, tail = NA), "`tail`")
  expect_refused(smallest_ball(fit, tail = 1), "`tail`")
  expect_refused(credible_ball(fit, center = c(1, NA)), "`center`")
  expect_refused(credible_ball(list()), "`fit`")
  expect_refused(smallest_ball(1), "`fit`")
})

test_that("coordinates that the data leave at their prior still count", {
  withr::local_seed(1)
  q <- c(0.3, 0.35)
  case <- partly_moved(2e4, 0.05, q, most = 1.5e4)
  whole <- credible_ball(case$fit, 0.5)
  expect_within(mixture_mass(whole, case$wanted, q), 0.5, 1e-5)
  observed <- credible_ball(case$fit, 0.5, tail = FALSE)
  expect_within(mixture_mass(observed, case$wanted), 0.5, 1e-5)
})

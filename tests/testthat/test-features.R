each_kind <- new_features(
  c(feature_kinds, "spike"), c(0.31, 0.52, 0.43, 0.64, 0.3, 0.55, 0.7),
  log(c(1, 1, 0.1, 0.06, 1 / 7, 0.06, 0.05)), 0:6 / 4,
  c(0, 0, 0.4, 0.3, 0, 1, -0.6), c(0, 0, 0, 0, 0, 0.2, 0),
  c(0, 0, -0.3, 0.4, 0, 0.5, 0)
)

test_that("a peak is half as high at two places a width apart", {
  peaks <- each_kind[c(3, 4, 7), ]
  at <- function(widths) {
    diag(feature_values(peaks, peaks[, 2] + widths * exp(peaks[, 3]), FALSE))
  }
  expect_equal(cbind(at(0), at(peaks[, 7] / 2 - 0.5), at(peaks[, 7] / 2 + 0.5)),
               cbind(rep(1, 3), 0.5, 0.5))
})

test_that("derivatives and antiderivatives are those of the values", {
  u <- seq(0.005, 1.5, by = 0.01)
  for (periodic in c(FALSE, TRUE)) {
    at <- function(u, order) feature_values(each_kind, u, periodic, order)
    for (order in -1:0) {
      slope <- (at(u + 1e-6, order) - at(u - 1e-6, order)) / 2e-6
      expect_equal(slope, at(u, order + 1), tolerance = 1e-5)
    }
  }
})

feature_choice <- function(sites, correlation) {
  job <- list(sites = sites, prior = sobolev_prior())
  noise <- list(correlation = correlation, profile = 0, known = FALSE)
  c(noise_choice(job, noise, 8), list(log_weight = 0))
}

test_that("products and evidences agree with dense algebra", {
  withr::local_seed(1)
  x <- sort(runif(150))
  points <- list(x = x, y = (x > 0.3) + rnorm(150), weights = runif(150, 1, 2))
  for (domain in list(line_domain(x[1], x[150]), circle_domain(1))) {
    sites <- signal_sites(points, domain, sobolev_prior())
    choice <- feature_choice(sites, 0.4)
    u <- sites$u
    noise <- 0.4^(abs(outer(u, u, `-`)) / sites$gap) /
      sqrt(tcrossprod(sites$weights))
    design <- cbind(
      series_design(u, sites$trend, 8),
      feature_values(each_kind, u, domain$periodic)
    )
    gram <- crossprod(design, solve(noise, design))
    shift <- drop(crossprod(design, solve(noise, sites$y)))
    model <- with_features(list(choice), list(each_kind))
    expect_equal(model$gram, gram, tolerance = 1e-7)
    expect_equal(model$shift, shift, tolerance = 1e-7)

    # The sampler reaches its states by updates of one Cholesky factor.
    search <- list(
      choices = list(choice), prior = feature_prior(domain, 150, 1),
      hyperprior = new_search_set(c(1, 2), 0.1, 10),
      start = list(features = each_kind, smoothness = 1, scale = 2, chosen = 1)
    )
    for (state in sample_features(search, 3)) {
      model <- with_features(list(choice), list(state$features))
      variance <- prior_deviations(model, state)^2
      precision <- model$gram + diag(1 / variance)
      left <- sum(sites$y * solve(noise, sites$y)) -
        sum(model$shift * solve(precision, model$shift))
      expect_equal(
        -2 * state$log_evidence,
        (150 - sites$trend) * log(left) + c(determinant(precision)$modulus) +
          sum(log(variance[-seq_len(sites$trend)])),
        tolerance = 1e-4
      )
    }
  }
})

test_that("polygons miss a feature by the square of their resolution", {
  withr::local_seed(1)
  x <- sort(runif(5000))
  points <- list(x = x, y = rnorm(5000), weights = 1)
  for (domain in list(line_domain(x[1], x[5000]), circle_domain(1))) {
    choice <- feature_choice(signal_sites(points, domain, sobolev_prior()), 0.5)
    gram <- function(resolution) {
      with_features(list(choice), list(each_kind), 1, resolution)$gram
    }
    norms <- sqrt(tcrossprod(diag(gram(0))))
    for (resolution in c(0.4, 0.04)) {
      miss <- max(abs(gram(resolution) - gram(0)) / norms)
      expect_true(miss > 0 && miss < resolution^2 / 3)
    }
  }
})

test_that("with no information the sampler draws from the prior", {
  domain <- line_domain(1, 24)
  sites <- signal_sites(
    list(x = 1:24, y = sin(1:24), weights = 1e-20), domain, sobolev_prior()
  )
  choice <- feature_choice(sites, 0)
  choice$likelihood$dof <- 0
  # Bursts this short never outreach the data.
  prior <- feature_prior(domain, 24, 1)
  prior$upper[6, 5] <- log(4)
  states <- sample_features(list(
    choices = list(choice), prior = prior, hyperprior = new_search_set(1, 1, 1),
    start = list(
      features = new_features(), smoothness = 1, scale = 1, chosen = 1
    )
  ), 8000)
  counts <- vapply(states, function(state) nrow(state$features), 1)
  expect_lt(
    max(
      abs(tabulate(counts + 1, 7) / 8000 - proportions(exp(prior$log_count)))
    ),
    0.04
  )
  features <- do.call(rbind, lapply(states, `[[`, "features"))
  kind <- features[, 1]
  expect_lt(
    max(abs(proportions(tabulate(kind)) - proportions(prior$shares))), 0.05
  )
  along <- (features - prior$lower[kind, ]) /
    (prior$upper - prior$lower)[kind, ]
  for (own in 1:6) {
    means <- colMeans(along[kind == own, ])
    expect_lt(max(abs(means - 0.5), na.rm = TRUE), 0.07)
  }
})

test_that("each kind is found, in the user's units, and covered", {
  withr::local_seed(1)
  truth <- function(x) {
    3 * (x > 20) + 0.4 * pmax(x - 50, 0) + 4 * exp(-log(2) * (x - 80)^2) +
      sin(2 * pi * x / 2.5)
  }
  x <- 1:1500 / 15 + 0.01
  y <- truth(x) + rnorm(1500, sd = 0.3)
  stream <- .Random.seed
  fit <- fit_signal(y, x)
  expect_identical(fitted(fit_signal(y, x)), fitted(fit))
  found <- local_features(fit)
  found <- found[match(c("jump", "kink", "bump", "wave"), found$kind), ]
  expect_true(all(found$probability > 0.9))
  expect_equal(found$place, c(20, 50, 80, NA), tolerance = 0.01)
  expect_equal(found$size / c(3, 0.4, 4, 1), rep(1, 4), tolerance = 0.1)
  expect_equal(found$width, c(NA, NA, 2, 2.5), tolerance = 0.1)

  band <- credible_band(fit, x[1:300 * 5], level = 0.9)
  radius <- credible_ball(fit)$radius
  expect_identical(.Random.seed, stream)
  draws <- t(posterior_draws(fit, 2000, band$x))
  inside <- colSums(draws < band$lower | draws > band$upper) == 0
  expect_equal(mean(inside), 0.9, tolerance = 0.05)
  expect_equal(rowMeans(draws), band$estimate, tolerance = 1e-3)
  grid <- default_grid(fit)
  gaps <- t(posterior_draws(fit, 2000, grid)) - predict(fit, grid)
  expect_equal(mean(sqrt(colMeans(gaps^2)) < radius), 0.95, tolerance = 0.03)
  withr::local_pdf(NULL)
  expect_equal(plot(fit)$estimate, predict(fit, default_grid(fit)))
})

test_that("a fast wave in binned data and a jump on a circle are found", {
  withr::local_seed(1)
  x <- 1:2e4 / 2e4
  fast <- fit_signal(sin(2000 * pi * x) + rnorm(2e4, sd = 0.1), x)
  expect_equal(predict(fast, 0.50025), 1, tolerance = 0.02)
  x <- runif(400, 0, 30)
  teeth <- fit_signal((x - 4) %% 10 + rnorm(400, sd = 0.5), x, period = 10)
  expect_equal(
    unlist(local_features(teeth)[1, c(2, 5)]), c(place = 4, size = -10),
    tolerance = 0.03
  )
})

test_that("smooth curves have no sure feature, and none if none is allowed", {
  withr::local_seed(1)
  x <- 1:300 / 300
  likeliest <- replicate(10, {
    max(
      local_features(
        fit_signal(sin(5 * x) + rnorm(300, sd = 0.3), x)
      )$probability,
      0
    )
  })
  expect_lte(sum(likeliest > 0.9), 1)
  none <- fit_signal(
    (x > 0.5) + rnorm(300, sd = 0.1), x, prior = sobolev_prior(features = FALSE)
  )
  expect_identical(dim(local_features(none)), c(0L, 9L))
  expect_refused(sobolev_prior(features = "jump"), "`features`")
})

test_that("features do not depend on the units", {
  withr::local_seed(1)
  for (n in c(129, 300)) {
    x <- 1:n / n
    y <- 2 * (x > 0.4) + 3 * exp(-abs(x - 0.7) / 0.02) + rnorm(n, sd = 0.5)
    expect_equal(
      fitted(fit_signal(7 * y + 3, 3.3 * x + 1)),
      7 * fitted(fit_signal(y, x)) + 3, tolerance = 1e-5
    )
  }
})

test_that("bursts follow a chirp, and a peak's tails are covered", {
  withr::local_seed(1)
  x <- 1:1000 / 1000
  chirp <- 3 * exp(-((x - 0.3) / 0.05)^2) * sin(400 * x^2)
  fit <- fit_signal(chirp + x + rnorm(1000, sd = 0.5), x)
  found <- local_features(fit)[1, ]
  expect_equal(found$kind, "burst")
  expect_equal(
    c(found$place, found$width) / c(0.3, pi / 120), c(1, 1), tolerance = 0.05
  )
  expect_lt(root_mean_square(fitted(fit) - chirp - x), 0.08)
  lorentzian <- function(x) 6 / (1 + ((x - 0.6) / 0.01)^2)
  covered <- replicate(8, holds(
    credible_band(fit_signal(lorentzian(x) + rnorm(1000, sd = 0.3), x)),
    lorentzian
  ))
  expect_gte(sum(covered), 6)
})

test_that("bins keep a narrow spike, a jump's place and a daily cycle", {
  withr::local_seed(1)
  x <- 1:2e5
  truth <- 2 * (x > 61234) + 4 * exp(-log(2) * ((x - 150100) / 6)^2)
  found <- local_features(fit_signal(truth + rnorm(2e5), x))[1:2, ]
  expect_lt(max(abs(found$place - c(61234.5, 150100))), 4)
  expect_equal(found$size, c(2, 4), tolerance = 0.25)
  hour <- 1:6e4
  daily <- fit_signal(0.2 * sinpi(hour / 12) + rnorm(6e4), hour)
  expect_equal(local_features(daily)$width[1], 24, tolerance = 1e-4)
})

test_that("a Bayes factor counts the features, at their prior's cost", {
  withr::local_seed(1)
  x <- 1:2000 / 2000
  noise <- rnorm(2000)
  log_factor <- function(y, ...) {
    attr(bayes_factor(fit_signal(y, x, ...), ~x), "log")
  }
  plain <- sobolev_prior(features = FALSE)
  expect_lt(abs(log_factor(noise) - log_factor(noise, prior = plain)), 3)
  spiked <- noise + 7 * exp(-((x - 0.4) / 0.001)^2)
  expect_lt(log_factor(spiked, prior = plain), 3)
  # Half the squared score of the true shape, less the cost of finding it.
  shape <- exp(-((x - 0.4) / 0.001)^2)
  gain <- sum(spiked * shape)^2 / sum(shape^2) / 2
  expect_true(abs(gain - log_factor(spiked) - 15) < 7)
  between <- bayes_factor(
    fit_signal(spiked, x), fit_signal(spiked, x, prior = plain)
  )
  expect_true(attr(between, "log") > 5 && attr(between, "log") < gain - 8)
})

test_that("a sum of features is that of their columns", {
  withr::local_seed(61)
  kinds <- c(feature_kinds, rep("wave", 6))
  features <- new_features(kinds, runif(12), -log(c(4, 7)), shape = 0.3)
  u <- runif(1500)
  sizes <- rnorm(12)
  for (periodic in c(TRUE, FALSE)) {
    for (order in -1:1) {
      expect_equal(
        feature_values(features, u, periodic, order, sizes),
        feature_values(features, u, periodic, order) %*% sizes
      )
    }
  }
})

test_that("a long rough signal gets waves, not bursts or correlation", {
  withr::local_seed(1)
  size <- 2^17
  waves <- complex(modulus = (1:300)^-1.5, argument = runif(300, 0, 2 * pi))
  truth <- Re(fft(c(0, waves, numeric(size - 301))))
  fit <- fit_signal(truth + rnorm(size, sd = 0.1))
  expect_lt(sum(local_features(fit)$probability), 1)
  expect_lt(summary(fit)$correlation, 0.05)
  expect_lt(sqrt(mean((fitted(fit) - truth)^2)), 0.01)
})

test_that("many precise steps are jumps, and the noise is the noise's own", {
  withr::local_seed(1)
  for (case in list(c(3000, 14), c(2e4, 8), c(1e5, 25))) {
    x <- seq_len(case[1]) / case[1]
    edges <- (seq_len(case[2]) + runif(case[2], -0.3, 0.3)) / (case[2] + 1)
    sizes <- runif(case[2], 0.5, 2) * sample(c(-1, 1), case[2], TRUE)
    truth <- cumsum(c(0, sizes))[findInterval(x, edges) + 1]
    fit <- fit_signal(truth + rnorm(case[1], sd = 0.01))
    found <- subset(local_features(fit), probability > 0.5)
    expect_equal(sort(found$place) / case[1], edges, tolerance = 1e-3)
    expect_equal(summary(fit)$sigma / 0.01, 1, tolerance = 0.05)
    expect_lt(summary(fit)$correlation, 0.1)
  }
})

test_that("a spectrum of many peaks is fitted as peaks", {
  withr::local_seed(1)
  x <- 1:1000 / 1000
  peak <- function(place) runif(1, 1, 4) * exp(-((x - place) / 0.005)^2)
  truth <- rowSums(sapply(runif(18), peak))
  fit <- fit_signal(truth + rnorm(1000, sd = 0.2))
  # Least squares on the true shapes would leave 0.2 * sqrt(3 * 18 / 1000).
  expect_lt(sqrt(mean((fitted(fit) - truth)^2)), 2 * 0.2 * sqrt(54 / 1000))
  expect_equal(summary(fit)$sigma, 0.2, tolerance = 0.1)
})

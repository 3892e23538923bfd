set.seed(1)
# On either side of a panel's width, and of the order that needs several steps.
orders <- c(1, 2, 31, 32, 33, 65, 310)
random_covariance <- function(order, rank = order + 2) {
  crossprod(matrix(rnorm(rank * order), rank))
}

test_that("products match base R's across the edges of tiles", {
  for (shape in list(c(1, 1, 1), c(257, 3, 97), c(5, 0, 4), c(600, 40, 200))) {
    left <- matrix(rnorm(shape[1] * shape[2]), shape[1], shape[2])
    right <- matrix(rnorm(shape[2] * shape[3]), shape[2], shape[3])
    expect_equal(product(left, right), left %*% right)
    expect_equal(product(left, t(right), transposed = TRUE), left %*% right)
  }
})

test_that("Cholesky factors match chol(), and allow a singular matrix", {
  for (order in orders) {
    x <- random_covariance(order)
    expect_equal(cholesky(x), chol(x))
  }
  singular <- random_covariance(70, rank = 10)
  expect_equal(crossprod(cholesky(singular)), singular, tolerance = 1e-10)
  expect_refused(cholesky(diag(c(1, -1))), "cannot be computed")
})

test_that("principal axes match eigen() in any units", {
  for (order in orders) {
    x <- random_covariance(order) * 10^runif(1, -100, 100)
    found <- principal_axes(x)
    expect_equal(found$variance / x[1], rev(eigen(x / x[1])$values))
    expect_equal(crossprod(found$of * sqrt(found$variance / x[1])), x / x[1])
    expect_equal(crossprod(found$of), diag(order))
  }
})

test_that("a large head gives the evidence, moments and draws of dense R", {
  size <- 310
  model <- new_model(
    random_covariance(size), rnorm(size, sd = 20), rep("wave", size),
    log(seq_len(size)), rep(NA, size)
  )
  components <- new_components(c(0.2, 0.3, 0.5), c(1, 2, 3), c(0.5, 0.3, 0.2))
  each <- Map(function(smoothness, scale) {
    prior <- scale^2 * seq_len(size)^(-2 * smoothness - 1)
    covariance <- solve(model$gram + diag(1 / prior))
    mean <- drop(covariance %*% model$shift)
    evidence <- determinant(covariance)$modulus - sum(log(prior)) +
      sum(mean * model$shift)
    expect_equal(
      drop(log_evidence(evidence_problem(model), smoothness, scale)),
      as.double(evidence) / 2
    )
    list(mean = mean, square = covariance + tcrossprod(mean))
  }, components$smoothness, components$scale)
  average <- function(part) {
    Reduce(`+`, Map(function(one, w) w * one[[part]], each, components$weight))
  }
  covariance <- average("square") - tcrossprod(average("mean"))
  posterior <- new_posterior(model, components)
  expect_equal(posterior$mean, average("mean"))
  expect_equal(posterior$covariance, covariance)

  draws <- coefficient_draws(posterior, 4000, size)
  white <- backsolve(
    chol(covariance), t(draws) - average("mean"),
    transpose = TRUE
  )
  expect_lt(max(abs(rowMeans(white))), 5 / sqrt(4000))
  expect_lt(max(abs(tcrossprod(white) / 4000 - diag(size))), 0.15)
})

hills <- function(x, y) sin(4 * x) * exp(-y) + 2 * exp(-9 * ((x - 0.5)^2 + y^2))

surface_data <- function(n, sd = 0.2) {
  data <- data.frame(x = runif(n), y = runif(n))
  data$z <- hills(data$x, data$y) + rnorm(n, sd = sd)
  data
}

test_that("a component of the posterior is the dense conjugate one", {
  withr::local_seed(1)
  data <- surface_data(120)
  fit <- fit_signal(z ~ x + y, data, sigma = 0.2, prior = sobolev_prior(
    smoothness = 2, terms = 20, tuning = "empirical"
  ))
  terms <- fit$basis$terms
  u <- standard_points(fit$domain, as.matrix(data[1:2]))
  along <- function(u, index) {
    k <- (index - 2) %/% 2
    if (index <= 3) (u - 0.5)^(index - 1) else
      sqrt(2) * (if (index %% 2 == 0) sinpi else cospi)(2 * k * u)
  }
  design <- sapply(seq_along(terms$factor), function(j) {
    terms$factor[j] * along(u[, 1], terms$functions[j, 1]) *
      along(u[, 2], terms$functions[j, 2])
  })
  variance <- (hyperparameters(fit)$scale * exp(-2.5 * terms$log_index))^2
  precision <- diag(ifelse(terms$kind == "line", 0, 1 / variance))
  mean <- solve(
    crossprod(design) / 0.04 + precision, crossprod(design, data$z) / 0.04
  )
  expect_equal(fitted(fit), drop(design %*% mean), tolerance = 1e-5)
})

test_that("a surface is covered, from few points to many", {
  withr::local_seed(2)
  at <- grid_points(list(1:9 / 10, 1:9 / 10))
  for (n in c(40, 600, 4e4)) {
    fit <- fit_signal(z ~ x + y, surface_data(n))
    expect_field_covered(fit, at, hills(at[, 1], at[, 2]), "signal")
    expect_equal(sigma(fit), 0.2, tolerance = 3 / sqrt(min(n, 1e4)) + 0.01)
  }
  expect_lt(relative_error(predict(fit, at), hills(at[, 1], at[, 2])), 0.01)
})

test_that("a surface has R's methods", {
  withr::local_seed(3)
  data <- surface_data(200)
  data$y[3] <- NA
  fit <- fit_signal(z ~ log(x + 1) + y, data)
  expect_equal(predict(fit, data), fitted(fit))
  expect_equal(fitted(fit) + residuals(fit), replace(data$z, 3, NA))
  expect_named(model.frame(fit), c("z", "log(x + 1)", "y"))
  expect_lt(AIC(fit), AIC(lm(z ~ x + y, data)))
  limits <- predict(fit, data[-3, ], interval = "prediction")
  expect_gt(mean(limits[, 2] < data$z[-3] & data$z[-3] < limits[, 3]), 0.9)
  expect_identical(dim(simulate(fit, 2)), c(200L, 2L))
  expect_equal(generics::augment(fit)$.fitted, fitted(fit))
  same <- fit_signal(data$z, cbind(log(data$x + 1), data$y))
  expect_equal(fitted(same), fitted(fit))
  expect_output(print(diagnose(fit, FALSE)), "residuals")
  withr::local_pdf(NULL)
  expect_identical(nrow(plot(fit)), 4225L)
  expect_refused(fit_signal(z ~ x + I(2 * x), data), "one line")
})

test_that("a periodic axis closes", {
  withr::local_seed(4)
  data <- data.frame(angle = runif(300, 0, 360), y = runif(300))
  data$z <- data$y * sinpi(data$angle / 180) + rnorm(300, sd = 0.1)
  fit <- fit_signal(z ~ angle + y, data, period = c(360, Inf))
  at <- cbind(c(0, 360, 90), 0.8)
  expect_equal(predict(fit, at)[1], predict(fit, at)[2])
  expect_field_covered(fit, at, c(0, 0, 0.8), "signal")
})

model_of <- function(drift) {
  list(
    drift = as_coefficient(drift, "drift"), sigma = as_coefficient(1, "sigma")
  )
}

test_that("a table holds the potential of a drift with fine detail", {
  frequency <- 2 * pi * c(1, 37, 1024, 4096, 8192)
  drift <- function(x) drop(cos(outer(x, frequency)) %*% rep(1, 5))
  table <- circle_table(model_of(drift), 1)
  heights <- (table$drift[-1] + table$drift[-length(table$x)]) / 2
  exact <- drop(sin(outer(table$x[-1], frequency)) %*% (1 / frequency))
  expect_lt(max(abs(cumsum(heights * diff(table$x)) - exact)), 5e-4)
})

test_that("a narrow bump stays in the table as it widens", {
  tabulate <- new_tabulator(model_of(function(x) dnorm(x, 1, 0.01)), Inf, 1)
  for (i in 1:6) table <- tabulate(0, 0, 0)
  expect_gt(max(table$x), 1e4)
  expect_equal(max(table$drift), dnorm(0, 0, 0.01), tolerance = 1e-2)
})

test_that("a function is taken on one period and repeated", {
  path <- simulate_diffusion(function(x) 1 + x, 2 * log(2), log(2), sigma = 0)
  expect_equal(path$x, 0:2, tolerance = 5e-3)
})

test_that("functions that cannot be tabulated are named", {
  refused <- function(drift, message, ...) {
    expect_error(
      simulate_diffusion(drift, 1, 1, ...), message, class = "seriesbayes_error"
    )
  }
  refused(function(x) stop("{no}"), "`drift` failed .*[{]no[}]")
  refused(function(x) c(x, x), "`drift` must return one number")
  refused(0, "`sigma` must return one number", sigma = function(x) "a")
  refused(log, "`drift` is -Inf at x = 0")
  refused(0, "`sigma` is NaN at x = -1", period = Inf, sigma = sqrt, start = -1)
  refused(function(x) sqrt(-x^2), "another `start`", period = Inf)
  refused(function(x) 1e6 * sin(1e9 * x), "varies too quickly")
})

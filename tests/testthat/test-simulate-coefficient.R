test_that("functions need not be vectorised", {
  x <- seq(-1, 1, length.out = 5000)
  values <- function(f) as_coefficient(f, "drift")(x)
  expect_identical(values(function(x) if (x > 0) x else 0), pmax(x, 0))
  expect_identical(values(function(x) max(x, 0)), pmax(x, 0))
  expect_identical(values(function(x) x * max(x, 0)), x * pmax(x, 0))
  expect_identical(values(function(x) 2L), rep(2, 5000))
  expect_identical(values(function(x) x > 0), as.double(x > 0))
})

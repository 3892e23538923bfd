test_that("a Sobolev truth has the stated decay and mixed signs", {
  theta <- coef(sobolev_truth(1.5, amplitude = 2, terms = 1000))
  expect_equal(abs(theta), 2 / (1:1000)^2)
  expect_lt(abs(mean(sign(theta))), 0.1)
  expect_identical(coef(sobolev_truth(1.5, 2, 10)), theta[1:10])
  expect_output(print(sobolev_truth(1.5)), "smoothness 1.5 with 100,000 terms")
})

test_that("a truth's function is its series in the paper's basis", {
  x <- c(-0.3, 0.1, 0.77)
  truth <- series_truth(c(1, -2, 0.5))
  expect_equal(predict(truth, x), drop(paper_basis(x, 3) %*% coef(truth)))
  expect_output(print(truth), "unstated smoothness")
})

test_that("a function becomes its Fourier series, mean first", {
  truth <- series_truth(function(x) 0.5 + two_modes(x))
  expect_equal(coef(truth), c(0.5, c(3, 0, 0, 0, 0, 2) / sqrt(2)))
  expect_equal(predict(truth, 0.123), 0.5 + two_modes(0.123))
  kink <- series_truth(function(x) abs(x - 0.5), smoothness = 1.5)
  expect_equal(predict(kink, 1:9 / 10), abs(1:9 / 10 - 0.5), tolerance = 1e-3)
})

test_that("bad truths are refused", {
  expect_refused(sobolev_truth(), "`smoothness` is missing")
  expect_refused(sobolev_truth(0), "`smoothness`")
  expect_refused(sobolev_truth(1, amplitude = -1), "`amplitude`")
  expect_refused(sobolev_truth(1, terms = 2.5), "`terms`")
  expect_refused(series_truth(), "`x` is missing")
  expect_refused(series_truth("sin"), "`x` must hold numbers")
  expect_refused(series_truth(1, smoothness = NA), "`smoothness`")
  expect_refused(series_truth(function(x) 1), "one number for each")
  expect_refused(series_truth(log), "finite")
  expect_refused(predict(series_truth(1)), "`newdata`")
})

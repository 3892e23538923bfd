test_that("a Gauss rule keeps a distribution's moments", {
  withr::local_seed(1)
  for (size in 1:5) {
    x <- rnorm(40)
    mass <- proportions(rexp(40))
    rule <- gauss_rule(x, mass, size)
    powers <- seq_len(2 * size) - 1
    expect_length(rule$node, size)
    expect_equal(
      rule$weight %*% outer(rule$node, powers, `^`),
      mass %*% outer(x, powers, `^`)
    )
  }
  two <- gauss_rule(c(1, 3, 3), c(0.2, 0.3, 0.5), 4)
  expect_equal(c(two$node, two$weight), c(1, 3, 0.2, 0.8))
})

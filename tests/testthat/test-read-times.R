single <- function(x) {
  readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)
}

printed <- function(format, time, x = seq_along(time) %% 3) {
  paste(sprintf(format, time), x)
}

test_that("times printed with too few decimals keep every row in one path", {
  for (step in c(0.0002, 0.0005, 0.0007, 0.0025)) {
    time <- 0:2999 * step
    x <- seq_along(time) %/% 2
    file <- xvg_file(printed("%.3f", time, x), "Time (ns)")
    expect_rows(read_trajectory(file), x, time)
    expect_equal(chunked_rows(file, part_bytes = 3000), whole_rows(file))
  }
})

test_that("times in single precision or six digits get equal steps", {
  for (start in c(2e5, 3e6)) {
    time <- start + 1:1500 * 0.04
    for (format in c("%.5f", if (start < 1e6) "%g")) {
      x <- read_trajectory(xvg_file(printed(format, single(time))))
      expect_equal(diff(x$time), rep(0.04, 1499), tolerance = 1e-7)
      expect_lt(max(abs(x$time - time)), 0.041)
    }
  }
})

test_that("restarts and gaps survive among rounded times", {
  time <- c(0:300, 200:500, 700:900) * 0.0008
  x <- read_trajectory(xvg_file(printed("%.3f", time)))
  expect_equal(x$time, time)
  expect_equal(x$path, rep(1:2, c(301, 502)))
})

test_that("a missing frame or an uneven time is not taken for rounding", {
  for (time in list(c(0:49, 51:99) / 1000, cumsum(1:60 %% 7 + 1) / 1000)) {
    expect_equal(read_trajectory(xvg_file(printed("%.3f", time)))$time, time)
  }
  time <- 1.6e9 + c(0, 0.1, 0.3, 0.4, 0.6, 0.7)
  expect_identical(read_lines(printed("%.1f", time), time = 1)$time, time)
})

test_that("delimited times are evened only where a few are tied", {
  time <- 0:199 * 0.008
  expect_equal(read_lines(printed("%.2f", time), time = 1)$time, time)
  interleaved <- printed("%.2f", rep(0:99 / 100, each = 2))
  expect_refusal(read_lines(interleaved, time = 1), "stands still")
})

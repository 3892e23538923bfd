angles <- new_trajectory(
  c(170, 179, -175, NA, 10, 20), c(0:3, 0:1), rep(1:2, c(4, 2)),
  period = 360, labels = list(name = "psi", unit = "deg", time_unit = "ps")
)

# The arguments of each call that plot() makes to a graphics primitive.
drawn <- function(trajectory, primitive, ...) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  plot(trajectory, ...)
  calls <- lapply(grDevices::recordPlot()[[1]], function(x) as.list(x[[2]]))
  lapply(Filter(function(call) call[[1]]$name == primitive, calls), `[`, -1)
}

test_that("print is short and says what is known", {
  lines <- capture.output(print(angles))
  expect_equal(lines[1:3], c(
    "Trajectory of psi (deg): 6 rows in 2 paths, 1 missing",
    "time (ps): 0 to 3", "period: 360"
  ))
  expect_length(lines, 10)
  expect_output(print(new_trajectory(1)), "time: not stated\nperiod: not")
  expect_output(print(new_trajectory(1, 1, frames = TRUE)), "frame: 1 to 1")
  expect_output(print(angles[0, ]), "0 rows")
})

test_that("rows stay a trajectory and columns do not", {
  expect_equal(as.numeric(angles), angles$x)
  for (part in list(angles[5:6, ], tail(angles, 2), subset(angles, path > 1))) {
    expect_s3_class(part, "seriesbayes_trajectory")
    expect_equal(part$x, c(10, 20))
    expect_equal(attr(part, "period"), 360)
    expect_equal(attr(part, "labels"), attr(angles, "labels"))
  }
  expect_equal(angles[, "x"], angles$x)
  expect_equal(class(angles["time"]), "data.frame")
  expect_equal(angles[2, "x"], 179)
  lone <- new_trajectory(c(1, 2, 3), period = 5)
  expect_equal(attr(lone[2:3, ], "period"), 5)
  expect_equal(lone[2:3, ]$x, 2:3)
  expect_equal(lone[, "x"], 1:3)
})

test_that("no line crosses a wrap, a gap or the end of a path", {
  lines <- drawn(angles, "C_segments")
  expect_equal(lapply(lines, `[[`, 2), list(170, 10))
  expect_equal(lapply(lines, `[[`, 4), list(179, 20))
  titles <- drawn(angles, "C_title")[[1]]
  expect_equal(unname(titles[3:4]), list("time (ps)", "psi (deg)"))
})

test_that("a long trajectory is drawn with few strokes, where it has been", {
  long <- new_trajectory(rep(c(-3, 3), 1e5), period = 2 * pi)
  strokes <- drawn(long, "C_segments")[[1]]
  expect_length(strokes[[2]], 4000)
  expect_lt(max(strokes[[4]] - strokes[[2]]), 0.1)
})

test_that("unwrapped angles are folded and empty plots refused", {
  expect_equal(wrap_for_plot(c(10, 400), 360), c(10, 40))
  expect_equal(wrap_for_plot(c(-10, 560), 360), c(-10, -160))
  expect_equal(wrap_for_plot(c(170, 190), 360), c(170, 190))
  expect_refusal(plot(new_trajectory(NA_real_, period = 1)), "no values")
})

test_that("the methods work on several columns", {
  pair <- new_trajectory(
    cbind(psi = c(179, -179, -170), r = c(1, 300, 2)), 1:3, period = c(360, NA),
    labels = list(name = c("psi", "r"), unit = c("deg", NA))
  )
  expect_equal(capture.output(print(pair))[c(1, 3)], c(
    "Trajectory of psi (deg), r: 3 rows", "period: 360, not stated"
  ))
  expect_equal(as.double(pair), c(179, -179, -170, 1, 300, 2))
  expect_equal(pair[3, ]$x, cbind(psi = -170, r = 2))
  expect_equal(attr(pair[3, ], "period"), c(360, NA))
  lines <- drawn(pair, "C_segments")
  expect_equal(lapply(lines, `[[`, 2), list(-179, c(1, 300)))
  titles <- drawn(pair, "C_title")
  expect_equal(vapply(titles, `[[`, "", 4), c("psi (deg)", "r"))
})

test_that("a column that shares its matrix's memory is an ordinary value", {
  x <- matrix(1:10 / 2, 5)
  column <- take_columns(x, -1)
  other <- take_columns(x, 2)
  x[1, 2] <- 0
  other[2] <- NA
  expect_identical(column, 6:10 / 2)
  expect_identical(other, c(3, NA, 4, 4.5, 5))
  expect_identical(x[, 2], c(0, 7:10 / 2))
  expect_identical(unserialize(serialize(take_columns(x, 1), NULL)), 1:5 / 2)
})

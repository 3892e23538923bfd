restarted <- function(...) {
  header <- "#! FIELDS time x"
  read_lines(c(header, "0 1", "1 2", "2 3", header, ...))
}

test_that("a run that continues stays one path", {
  expect_rows(restarted("3 4", "4 5"), 1:5, 0:4)
  expect_rows(restarted("2 3", "3 4"), 1:4, 0:3)
})

test_that("a restart elsewhere starts a path", {
  path <- c(1, 1, 1, 2, 2)
  expect_rows(restarted("1 4", "2 5"), 1:5, c(0:2, 1:2), path)
  expect_rows(restarted("2 4", "3 5"), 1:5, c(0:2, 2:3), path)
  expect_rows(restarted("9 4", "10 5"), 1:5, c(0:2, 9:10), path)
})

test_that("times alone can start a path or repeat a row", {
  lines <- c("t,x", "0,1", "1,2", "1,2", "5,3", "0,4", "1,5")
  expect_rows(read_lines(lines), 1:5, c(0, 1, 5, 0, 1), c(1, 1, 1, 2, 2))
})

test_that("without times, a repeated header starts a path", {
  lines <- c("a,b", "1,2", "3,4", "a,b", "5,6")
  expect_rows(read_lines(lines, "b"), c(2, 4, 6), NULL, c(1, 1, 2))
})

test_that("interleaved series are refused", {
  lines <- c("time,x", paste0(rep(1:5, each = 2), ",", 1:10))
  expect_refusal(read_lines(lines), "stands still in 5 of 9")
})

test_that("an age becomes minus the age, whichever way it is listed", {
  rows <- c("10,1", "20,2", "30,3")
  for (lines in list(c("Age_BP,x", rows), c("age,x", rev(rows)))) {
    expect_refusal(read_lines(lines), "`backwards = TRUE`")
    expect_rows(read_lines(lines, backwards = TRUE), 3:1, c(-30, -20, -10))
  }
  expect_rows(read_lines(c("age,x", rows), backwards = FALSE), 1:3, 1:3 * 10)
  expect_rows(read_lines(c("t,x", rows), backwards = TRUE), 3:1, -3:-1 * 10)
})

test_that("times listed newest first keep their values", {
  years <- c("year,x", "2002,1", "2001,2", "2000,3")
  expect_refusal(read_lines(years), "`backwards = TRUE`")
  expect_rows(read_lines(years, backwards = TRUE), 3:1, 2000:2002)
  days <- c("date,x", "2020-01-02,1", "2020-01-01,2")
  expect_rows(
    read_lines(days, backwards = TRUE), 2:1, as.Date("2020-01-01") + 0:1
  )
  untimed <- read_lines(c("x", 1, 2, "x", 3), backwards = TRUE)
  expect_rows(untimed, 3:1, NULL, c(1, 2, 2))
})

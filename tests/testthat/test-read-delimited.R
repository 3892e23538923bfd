test_that("the usual spellings of a table agree", {
  spellings <- list(
    c("time,x", "0,1.5", "1,", "2,-2.25"),
    c("time;x", "0;1,5", "1;NaN", "2;-2,25"),
    c("time\tx", "0\t1,5", "1\tn/a", "2\t-2,25"),
    c("time|x", "0|1.5", "1|#N/A", "2|\u22122.25"),
    c("Time (s)  x", " 0  1.5", " 1  .", " 2  -2.25"),
    c("\ufefftime,x", "0,1.5", "", "1,NA", ",", "2,-2.25", "", ""),
    c("\"time\",\"x\"", "\"0\",\"1,5\"", "\"1\",\"\"", "\"2\",\"-2,25\""),
    c("Run 3", "rate,100", ",", "time,x", "s,m", "0,1.5", "1,.", "2,-2.25"),
    c("# notes", "# time,x", "0,1.5", "# a,b", "1,NA", "2,-2.25"),
    c("Run 3;", "# time;x", "0;1.5", "1;NA", "2;-2.25"),
    c("", "", "\"Run 3", "time,x", "0,1.5", "1,", "2,-2.25"),
    c("\"time", "(s)\",\"x", "(m)\"", "0,1.5", "1,", "2,-2.25"),
    c("time,x", "0,1.5,", "1,,", "2,-2.25,"),
    c("time,x", "0,1.5", "1", "2,-2.25"),
    c("time,x,note", "0,1.5,\"a, b\"", "1,,c", "2,-2.25,"),
    c("time x", "r1 0 1.5", "r2 1 NA", "r3 2 -2.25")
  )
  for (lines in spellings) {
    for (eol in c("\n", "\r\n", "\r", "\r\r\n")) {
      for (gzip in c(FALSE, TRUE)) {
        file <- text_file(lines, eol = eol, gzip = gzip)
        expect_rows(read_trajectory(file), c(1.5, NA, -2.25), 0:2)
      }
    }
  }
})

test_that("without a header no column is taken for time", {
  lines <- c("NaN,NaN", "1,0.5", "2,NaN", "3,0.7")
  expect_rows(read_lines(lines, 1), c(NA, 1:3))
  expect_rows(read_lines(lines, 2), c(NA, 0.5, NA, 0.7))
  expect_rows(read_lines(lines, 2, time = 1), c(0.5, NA, 0.7), 1:3)
  expect_refusal(read_lines(lines), "\"V1\", \"V2\"")
})

test_that("a title is passed over where it cannot be a header", {
  for (row in c("1;2", "1.0,2", "1\t2")) {
    expect_rows(read_lines(c("Heights", row, row), 2), c(2, 2))
  }
})

test_that("a damaged first row is not taken for a header or a comment", {
  rest <- c("3,4", "5,6")
  expect_refusal(read_lines(c("about 1,2", rest), 1), "Line 1")
  expect_rows(read_lines(c("about 1,2", rest), 2), c(2, 4, 6))
  expect_rows(read_lines(c("#DIV/0!,2", rest), 1), c(NA, 3, 5))
  expect_rows(read_lines(c("time,1,2", "0,4,5", "1,6,7"), "2"), c(5, 7), 0:1)
})

test_that("an empty line in a lone column is a gap", {
  lines <- c("x", "", "1", "", "2", "#N/A", "3", "")
  expect_rows(read_lines(lines), c(NA, 1, NA, 2, NA, 3))
})

test_that("names bring units, counters and time", {
  lines <- c("frame,Time [ms],Angle (rad),T", "1,0.5,3,300", "2,1.5,4,301")
  angle <- read_lines(lines, "angle")
  expect_rows(angle, 3:4, c(0.5, 1.5))
  expect_equal(
    attr(angle, "labels"), list(name = "Angle", unit = "rad", time_unit = "ms")
  )
  expect_true(attr(read_lines(lines, 3, time = "frame"), "frames"))
  expect_rows(read_lines(lines, "t", time = FALSE), 300:301)
  expect_rows(read_lines(c("x,T", "1,300", "2,301"), "x"), 1:2)
  expect_equal(read_lines(c("x,X", "1,2"), "X")$x, 2)
  expect_refusal(read_lines(c("x,x", "1,2"), "x"), "More than one")
  expect_refusal(read_lines(lines, 3, time = 9), "`time` is 9")
})

test_that("a doubtful decimal mark is asked for", {
  lines <- c("t\tx", "0\t1,234", "1\t2,500")
  expect_refusal(read_lines(lines), "Line 2 has \"1,234\"")
  expect_refusal(read_lines(lines), "`dec = ")
  expect_equal(read_lines(lines, dec = ",")$x, c(1.234, 2.5))
  expect_equal(read_lines(lines, dec = ".")$x, c(1234, 2500))
  expect_refusal(read_lines(c("t;x", "0;1,5", "1;1.234")), "Line 3")
  expect_equal(read_lines(c("t;x", "0;1,5", "1;1.234,5"))$x, c(1.5, 1234.5))
  expect_refusal(read_lines(c("x", "1,5", "2,5", "3,5")), "`dec = ")
  expect_equal(read_lines(c("x", "1,5", "2,5"), dec = ",")$x, c(1.5, 2.5))
})

test_that("dates become Date or POSIXct", {
  dated <- function(times, ...) {
    read_lines(c("date;x", paste0(times, ";", seq_along(times))), ...)$time
  }
  days <- as.Date("2024-01-12") + 0:1
  for (format in c("%F", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d")) {
    expect_equal(dated(format(days, format)), days)
  }
  stamps <- as.POSIXct("2024-01-13 10:30", "UTC") + c(0, 60)
  for (format in c("%F %T", "%FT%TZ", "%F %R", "%d/%m/%Y %T")) {
    expect_equal(dated(format(stamps, format)), stamps)
  }
  expect_equal(dated(format(stamps + 3600, "%FT%T+01:00")), stamps)
  months <- as.Date(c("2024-01-01", "2024-02-01"))
  expect_equal(dated(c("2024-01", "2024-02")), months)
  doubtful <- c("01/01/2024", "01/02/2024")
  expect_refusal(dated(doubtful), "Line 3 has \"01/02/2024\"")
  expect_refusal(dated("13/01/24"), "`date_format`")
  expect_equal(dated(doubtful, date_format = "%d/%m/%Y"), months)
  expect_refusal(dated(c("2024-01-13", "2024-02-30")), "Line 3")
  expect_equal(read_lines(paste0(days, ",", 1:2))$time, days)
})

test_that("Fortran's exponents and asterisks are read", {
  lines <- c("t x", "0 2.5D+02", "1 ******", "2 -4.d-1")
  expect_rows(read_lines(lines), c(250, NA, -0.4), 0:2)
  expect_rows(read_lines(c("Year,Nov", "1990,.4", "1991,***")), c(0.4, NA),
              1990:1991)
})

test_that("a date's parts may be separated by spaces", {
  lines <- c("stamp,v", "17 06 2021 08:00,1", "17 06 2021 08:30,2")
  start <- as.POSIXct("2021-06-17 08:00", "UTC")
  expect_rows(read_lines(lines), 1:2, start + c(0, 1800))
  expect_refusal(read_lines(sub("^17", "07", lines)), "`date_format`")
})

test_that("any of several header rows names a column", {
  lines <- c("AREA,FRAME", "Size,Frame", "(px),", "4,0", "5,1")
  for (name in c("AREA", "size")) expect_rows(read_lines(lines, name), 4:5, 0:1)
})

test_that("a decimal date goes before a year that rows share", {
  time <- c(1999.875, 1999.958, 2000.042, 2000.125)
  lines <- c("year,decimal date,co2", paste(floor(time), time, 1:4, sep = ","))
  expect_rows(read_lines(lines, "co2"), 1:4, time)
})

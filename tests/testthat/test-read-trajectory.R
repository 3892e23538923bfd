test_that("arguments are checked", {
  file <- text_file("x", "1")
  expect_refusal(read_trajectory(1), "`file`")
  expect_refusal(read_trajectory(tempdir()), "`file`")
  expect_refusal(read_trajectory(file, c("x", NA)), "`column`")
  expect_refusal(read_trajectory(character()), "`file`")
  expect_refusal(read_trajectory(file, track = 1:2), "`track`")
  expect_refusal(read_trajectory(file, period = 1:2), "`period`")
  expect_refusal(read_trajectory(file, 0), "`column`")
  expect_refusal(read_trajectory(file, time = TRUE), "`time`")
  expect_refusal(read_trajectory(file, period = -1), "`period`")
  expect_refusal(read_trajectory(file, dec = ";"), "`dec`")
  expect_refusal(read_trajectory(file, backward = TRUE), "`backward`")
})

test_that("files without readable data are refused", {
  expect_refusal(read_trajectory(text_file("", end = "")), "no rows")
  expect_refusal(read_lines("#! FIELDS time x"), "no rows")
  expect_refusal(read_lines(c("a,b", "c,d")), "no rows of numbers")
  file <- tempfile()
  writeBin(as.raw(c(255, 254, 49, 0)), file)
  expect_refusal(read_trajectory(file), "UTF-8")
})

test_that("bytes that are not UTF-8 do not stop the numbers", {
  file <- tempfile()
  for (odd in list(0xe9, c(0xf4, 0x90, 0x80, 0x80), c(0xef, 0xbf, 0xbf))) {
    writeBin(c(charToRaw("t,x"), as.raw(odd), charToRaw("\n0,1\n1,2\n")), file)
    expect_rows(read_trajectory(file), 1:2, 0:1)
  }
})

test_that("a damaged gzip file does not pass in silence", {
  file <- text_file("t,x", paste0(1:2e4, ",", sin(1:2e4)), gzip = TRUE)
  bytes <- readBin(file, "raw", 1e6)
  for (size in c(5000, 100001, length(bytes) - 200)) {
    writeBin(bytes[seq_len(size)], file)
    notes <- capture_messages(part <- read_trajectory(file))
    expect_match(notes[1], "unfinished")
    expect_equal(part$x, sin(part$time))
  }
  writeBin(replace(bytes, 11:40, as.raw(255)), file)
  expect_refusal(read_trajectory(file), "cannot be read")
})

test_that("names of files and columns stay text", {
  expect_refusal(read_trajectory("echo 1"), "there is none")
  file <- file.path(tempdir(), "echo {1} %s.csv")
  writeLines(c("{x},%s", "1,2", "3,4"), file)
  expect_equal(read_trajectory(file, "%s")$x, c(2, 4))
  expect_refusal(read_trajectory(file), "\"{x}\", \"%s\"")
  expect_output(print(read_trajectory(file, "{x}")), "of {x}", fixed = TRUE)
})

test_that("several columns give a matrix, with a period and a unit for each", {
  lines <- c(
    "#! FIELDS time phi d", "#! SET min_phi -pi", "#! SET max_phi pi",
    "0 1 5", "1 2 6", "1 2 6", "2 3 nan", "2 3 8"
  )
  x <- read_lines(lines, c("D", "phi"))
  values <- cbind(d = c(5, 6, NA, 8), phi = c(1:3, 3))
  expect_rows(x, values, c(0:2, 2), c(1, 1, 1, 2))
  expect_equal(attr(x, "period"), c(NA, 2 * pi))
  expect_equal(attr(read_lines(lines, 2:3, period = 4), "period"), c(4, 4))
  x <- read_lines(c("a (m),b", "1,2"), 1:2, period = c(Inf, 3))
  expect_rows(x, cbind(a = 1, b = 2))
  expect_equal(attr(x, "period"), c(Inf, 3))
  expect_equal(attr(x, "labels")$unit, c("m", NA))
  expect_refusal(read_lines(lines, c(2, 2)), "twice")
})

test_that("several files are paths of one trajectory", {
  first <- text_file("t,a,b", "0,1,5", "1,2,6", "0,3,7")
  second <- text_file("t;b;a", "1;8;4", gzip = TRUE)
  time <- c(0, 1, 0, 1)
  expect_rows(read_trajectory(c(first, second), "a"), 1:4, time, c(1, 1, 2, 3))
  both <- read_trajectory(c(first, second), c("a", "b"))
  expect_rows(both, cbind(a = 1:4, b = 5:8), time, c(1, 1, 2, 3))
  tracks <- text_file("cell,t,x", "a,0,1", "b,0,2")
  expect_equal(read_trajectory(c(tracks, tracks), track = 1)$path, 1:4)
})

test_that("files that conflict are refused, and the file is named", {
  first <- xvg_file("0 1", up = "Angle (deg)")
  refused <- function(other, text) {
    expect_refusal(read_trajectory(c(first, other)), basename(other))
    expect_refusal(read_trajectory(c(first, other)), text)
  }
  refused(xvg_file("0 1", "Time (ns)"), "from ps to ns")
  refused(xvg_file("0 1"), "from deg to nm")
  refused(xvg_file("0 1", "Time (ps)", "(deg)", "# gmx angle -ov"), "`period`")
  refused(text_file("x", 1), "`time = FALSE`")
  refused(xvg_file(c("0 1", "1 a")), "Line 4")
  cut <- xvg_file(c("0 1", "1"), up = "")
  expect_message(read_trajectory(c(first, cut)), basename(cut))
})

test_that("a plain file is read whatever its name ends in", {
  for (end in c(".gz", ".zip")) {
    file <- withr::local_tempfile(fileext = end)
    writeLines(c("t,x", "0,1", "1,2"), file)
    expect_rows(read_trajectory(file), 1:2, 0:1)
  }
})

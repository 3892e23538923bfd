test_that("arguments are checked", {
  file <- text_file("x", "1")
  expect_refusal(read_trajectory(1), "`file`")
  expect_refusal(read_trajectory(tempdir()), "`file`")
  expect_refusal(read_trajectory(file, c("a", "b")), "`column`")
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
  expect_refusal(read_trajectory(text_file("x", 1, 2, eol = "\r")), "carriage")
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

test_that("chunks of any size give the rows and paths of the whole", {
  lone <- c("x", "", 1, "", "", 2, "# c", "", 3, "x", 4, "", 5, "")
  for (lines in c(sample_files(), list(lone))) {
    column <- if (identical(lines, lone)) 1 else 2
    whole <- whole_rows(text_file(lines), column)
    for (rows in c(1, 4, 1000)) {
      file <- text_file(lines, gzip = rows == 4)
      expect_equal(chunked_rows(file, column, rows = rows), whole)
    }
  }
})

test_that("chunks are bounded and report progress", {
  for (gzip in c(FALSE, TRUE)) {
    file <- text_file("t,x", paste0(1001:3000, ",1"), gzip = gzip)
    seen <- NULL
    read_chunks(file, rows = 200, each = function(chunk, continues, bytes) {
      seen <<- rbind(seen, c(nrow(chunk), continues, bytes))
    })
    expect_lt(max(seen[, 1]), 210)
    expect_equal(seen[, 2], c(0, rep(1, nrow(seen) - 1)))
    expect_false(is.unsorted(seen[, 3]))
    expect_equal(max(seen[, 3]), file.size(file))
  }
})

test_that("a file read backwards is one chunk", {
  file <- text_file("age,x", paste0(1:9, ",", 1:9))
  expect_equal(
    chunked_rows(file, rows = 2, backwards = TRUE),
    whole_rows(file, backwards = TRUE)
  )
})

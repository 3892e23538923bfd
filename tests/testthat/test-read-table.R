test_that("a last line that is cut short is dropped with a message", {
  whole <- c("#! FIELDS time x", "0 1.25", "1 2.50")
  for (gzip in c(FALSE, TRUE)) {
    for (cut in c("2", "2 3.", "2 -")) {
      file <- text_file(whole, cut, end = "", gzip = gzip)
      expect_message(x <- read_trajectory(file), "cut short")
      expect_rows(x, c(1.25, 2.5), 0:1)
    }
  }
  expect_equal(nrow(read_trajectory(text_file(whole, end = ""))), 2)
  open <- text_file("t,x", "0,1.25", "1,2", end = "")
  expect_rows(read_trajectory(open), c(1.25, 2), 0:1)
})

test_that("a header appended to a cut line is found", {
  lines <- c("#! FIELDS time x", "0 1", "1 2", "2 3#! FIELDS time x", "0 4")
  expect_message(x <- read_lines(lines), "\"2 3\"")
  expect_rows(x, c(1, 2, 4), c(0, 1, 0), c(1, 1, 2))
})

test_that("a bad line is named wherever it stands", {
  lines <- c("#! FIELDS time x", paste(1:3000, 0.5))
  for (line in c(2, 3, 50, 2500)) {
    for (bad in c("7", "7 1 2", "7 oops", "nan 1")) {
      expect_refusal(
        read_lines(replace(lines, line, bad)), paste("Line", format_count(line))
      )
    }
  }
  twice <- c(lines[1:2], "7", lines[3:9], "7")
  expect_refusal(suppressMessages(read_lines(twice)), "Line 3")
  late <- c("t,x", "# a", "", paste0(1:3000, ",1"), "# b", "3001,a", "9,1")
  file <- text_file(late, gzip = TRUE)
  expect_refusal(read_trajectory(file), "Line 3,005 has \"a\"")
  expect_refusal(chunked_rows(file, part_bytes = 5000), "Line 3,005 has \"a\"")
})

test_that("a late comment that looks like a row is not read as one", {
  lines <- c("a,b", rep("100,100", 2e4), "#2,2", "3,3")
  expect_equal(read_lines(lines, "b")$x, c(rep(100, 2e4), 3))
})

test_that("headers are found however many they are and wherever they fall", {
  time <- seq_len(6e4)
  lines <- rbind("# step x", matrix(paste(time, time %% 7), 3))
  for (gzip in c(FALSE, TRUE)) {
    file <- text_file(lines, gzip = gzip)
    expect_rows(read_trajectory(file), time %% 7, time)
    expect_equal(chunked_rows(file, part_bytes = 3e5)$x, time %% 7)
  }
})

test_that("a comment may be very long, or end the file without a line feed", {
  rows <- paste(1:900, 0.5)
  file <- text_file(
    "#! FIELDS time x", rows[1:600], strrep("#", 3e5), rows[601:900], "# end",
    end = ""
  )
  expect_rows(read_trajectory(file), rep(0.5, 900), 1:900)
})

test_that("one odd line in a large file is read, or named", {
  time <- seq_len(3e4)
  lines <- c("t,x,note", paste0(time, ",", time %% 7, ",", strrep("a", 80)))
  lines[20001] <- paste0(lines[20001], ",,")
  expect_rows(read_lines(lines, "x"), time %% 7, time)
  lines[20001] <- "20000,oops,a"
  expect_refusal(read_lines(lines, "x"), "Line 20,001")
})

test_that("a quoted cell may hold line ends", {
  lines <- c("t,x,note", paste0(1:300, ",1,a"))
  lines[251] <- "250,1,\"see\n7,7,\nbelow\""
  expect_rows(read_lines(lines, "x"), rep(1, 300), 1:300)
  lines[261] <- "260,oops,a"
  expect_refusal(read_lines(lines, "x"), "Line 263")
})

test_that("blank lines and comments are found at any spacing", {
  time <- seq_len(5000)
  for (eol in c("\n", "\r\n", "\r")) {
    lines <- as.list(paste(time, time %% 7))
    odd <- cumsum(1:90)
    lines[odd] <- Map(c, lines[odd], rep_len(c("", "  ", "# a", "\t"), 90))
    lines <- c("#! FIELDS time x", unlist(lines))
    expect_rows(read_trajectory(text_file(lines, eol = eol)), time %% 7, time)
    lines[4800] <- "4709 oops"
    expect_refusal(read_trajectory(text_file(lines, eol = eol)), "Line 4,800")
  }
})

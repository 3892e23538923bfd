test_that("chunks of any size give the rows and paths of the whole", {
  lone <- c("x", "", 1, "", "", 2, "# c", "", 3, "x", 4, "", 5, "")
  for (lines in c(sample_files(), list(lone))) {
    column <- if (identical(lines, lone)) 1 else 2
    whole <- whole_rows(text_file(lines), column)
    # The first part must hold enough rows to show the layout.
    for (bytes in c(if (column == 1) 12:16 else 90:97, 1000)) {
      eol <- c("\n", "\r\n", "\r")[bytes %% 3 + 1]
      file <- text_file(lines, eol = eol, gzip = bytes %% 2 == 0)
      chunked <- chunked_rows(file, column, rows = 4, part_bytes = bytes)
      expect_equal(chunked, whole)
    }
  }
})

test_that("chunks are bounded and report progress", {
  for (gzip in c(FALSE, TRUE)) {
    file <- text_file("t,x", paste0(1001:3000, ",1"), gzip = gzip)
    seen <- NULL
    note <- function(chunk, continues, bytes) {
      seen <<- rbind(seen, c(nrow(chunk), continues, bytes))
    }
    read_chunks(file, rows = 200, part_bytes = 3000, each = note)
    expect_lt(max(seen[, 1]), 300)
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

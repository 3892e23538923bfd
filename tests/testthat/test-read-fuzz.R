mutate_bytes <- function(bytes) {
  at <- sample(length(bytes), 1)
  span <- at:min(at + sample(0:30, 1), length(bytes))
  marks <- charToRaw("\n\n\r\t ,;.\"#@&!()-e09{%\\")
  switch(sample(6, 1),
    bytes[seq_len(at)],
    c(bytes[-span], as.raw(10)),
    append(bytes, bytes[span], sample(length(bytes), 1)),
    append(bytes, sample(marks, sample(3, 1)), at),
    replace(bytes, at, sample(marks, 1)),
    replace(bytes, at, as.raw(sample(0:255, 1)))
  )
}

is_sound <- function(rows) {
  within <- diff(rows$path) == 0
  is.double(rows$x) && length(rows$x) > 0 &&
    length(rows$path) == length(rows$x) &&
    (length(rows$time) == 0 || all(diff(rows$time)[within] > 0))
}

# "" for a sound result or a refusal; otherwise what went wrong.
fault <- function(rows) {
  tryCatch(
    if (is_sound(suppressMessages(rows))) "" else "unsound result",
    seriesbayes_error = function(e) "",
    error = conditionMessage, warning = conditionMessage
  )
}

test_that("mutated files give a trajectory or a seriesbayes_error", {
  withr::local_seed(1)
  file <- withr::local_tempfile()
  rounds <- as.numeric(Sys.getenv("SERIESBAYES_FUZZ_ROUNDS", "20"))
  for (lines in sample_files()) {
    faults <- vapply(seq_len(rounds), function(round) {
      bytes <- charToRaw(paste0(lines, "\n", collapse = ""))
      for (i in seq_len(sample(3, 1))) bytes <- mutate_bytes(bytes)
      writeBin(bytes, file)
      paste0(
        fault(whole_rows(file, 2)), fault(whole_rows(file, 2, track = 3)),
        fault(chunked_rows(file, 2, rows = 12, part_bytes = 100))
      )
    }, "")
    expect_equal(unique(faults), "")
  }
})

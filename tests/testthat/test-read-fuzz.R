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
  path <- rows$path %||% rep(1, NROW(rows$x))
  time <- as.double(rows$time)
  sizes <- c(length(path), length(time), length(rows$bias))
  is.double(rows$x) && NROW(rows$x) > 0 && all(sizes %in% c(0, NROW(rows$x))) &&
    all(diff(path) %in% 0:1) &&
    (length(time) == 0 || all(diff(time)[diff(path) == 0] > 0))
}

# "" for a sound result or a refusal; otherwise what went wrong.
fault <- function(rows) {
  tryCatch(
    if (is_sound(suppressMessages(rows))) "" else "unsound result",
    seriesbayes_error = function(e) "",
    error = conditionMessage, warning = conditionMessage
  )
}

# What goes wrong in `read(file)` on damaged copies of `lines`.
fuzz_faults <- function(lines, read) {
  file <- withr::local_tempfile()
  rounds <- as.numeric(Sys.getenv("SERIESBAYES_FUZZ_ROUNDS", "12"))
  unique(vapply(seq_len(rounds), function(round) {
    bytes <- charToRaw(paste0(lines, "\n", collapse = ""))
    for (i in seq_len(sample(3, 1))) bytes <- mutate_bytes(bytes)
    writeBin(bytes, file)
    read(file)
  }, ""))
}

test_that("mutated files give a trajectory or a seriesbayes_error", {
  withr::local_seed(1)
  for (lines in sample_files()) {
    expect_equal(fuzz_faults(lines, function(file) {
      paste0(
        fault(whole_rows(file, 2)), fault(whole_rows(file, 2, track = 3)),
        fault(chunked_rows(file, 2, rows = 12, part_bytes = 100))
      )
    }), "")
  }
})

test_that("so do several files, columns, tracks and biases", {
  withr::local_seed(2)
  frame <- c(0:3, 6:9)
  values <- function(sep) paste(frame, frame / 8, -frame / 4, sep = sep)
  header <- c("#! FIELDS time x y r.bias", "#! SET min_x 0", "#! SET max_x 2pi")
  tables <- list(
    rep(c(header, paste(values(" "), frame)), 2),
    rep(c("# step x y E_r", paste(values(" "), 1)), 2),
    c("frame,x,y,particle", paste0(rep(values(","), each = 3), ",", 0:2)),
    c(
      "FRAME;X;Y;TRACK_ID", "Frame;X;Y;Track ID", ";(um);(um);",
      sample(outer(values(";"), c("a", "\"b c\"", ""), paste, sep = ";"))
    )
  )
  for (lines in tables) {
    whole <- text_file(lines)
    expect_true(is_sound(suppressMessages(read_trajectory(whole, 2:3))))
    expect_equal(fuzz_faults(lines, function(file) {
      paste0(
        fault(read_trajectory(c(whole, file), c("x", "y"))),
        fault(read_trajectory(c(file, whole), 3:2, track = 4)),
        fault(chunked_rows(file, "y", rows = 12, part_bytes = 150))
      )
    }), "")
  }
})

test_that("random tracks come back whole, whatever the order of rows", {
  withr::local_seed(3)
  for (round in 1:10) {
    ids <- sort(sample(c(20, 1e9)[round %% 2 + 1], 6))
    table <- do.call(rbind, lapply(seq_along(ids), function(path) {
      time <- sample(50, 1) + 0:sample(2:12, 1)
      seen <- c(TRUE, TRUE, stats::runif(length(time) - 3) < 0.7, TRUE)
      x <- ifelse(seen, sample(99, length(time)) / 4, NA)
      data.frame(path, time, x, y = -x)
    }))
    rows <- with(stats::na.omit(table), {
      keys <- list(time, path, stats::runif(length(x)))[[round %% 3 + 1]]
      paste(ids[path], time, x, y)[order(keys)]
    })
    found <- read_lines(c("cell frame x y", rows), c("x", "y"), track = "cell")
    expect_rows(found, cbind(x = table$x, y = table$y), table$time, table$path)
  }
})

spots <- function(tracks = 12, frames = 5) {
  id <- rep(seq_len(tracks), each = frames)
  frame <- 7 * id + seq_len(frames) - 1
  data.frame(id = id, frame = frame, x = 100 * id + frame)
}

table_file <- function(table, header = names(table), sep = ",", ...) {
  rows <- do.call(paste, c(table, sep = sep))
  text_file(paste(header, collapse = sep), rows, ...)
}

test_that("tracks are split in any order of rows", {
  withr::local_seed(1)
  table <- spots()
  for (rows in list(1:60, order(table$frame %% 7), sample(60))) {
    file <- table_file(table[rows, ], c("fish", "frame", "x"))
    for (track in list("Fish", 1)) {
      expect_silent(x <- read_trajectory(file, track = track))
      expect_rows(x, table$x, table$frame, table$id)
      expect_true(attr(x, "frames"))
    }
  }
})

test_that("an id column is found by its name, or asked for", {
  table <- spots()
  for (name in c("TRACK_ID", "particle", "track index", "ID", "cell_id")) {
    file <- table_file(table, c(name, "frame", "x"))
    expect_message(x <- read_trajectory(file, "x"), name)
    expect_equal(x$path, table$id)
    expect_null(read_trajectory(file, "x", track = FALSE)$path)
  }
  table$frame <- 1:5
  file <- table_file(table[order(table$frame), ], c("fish", "frame", "x"))
  expect_refusal(read_trajectory(file, "x"), "`track` which of \"fish\"")
  file <- table_file(table, c("track", "particle", "x"))
  expect_refusal(read_trajectory(file, "x"), "\"track\", \"particle\"")
})

test_that("row numbers and headings are not ids", {
  lines <- c("id,time,track,x", "1,0,10.5,4", "2,1,11.5,5")
  expect_rows(read_lines(lines, "x"), 4:5, 0:1)
})

test_that("missing frames become gaps, also among rounded times", {
  frame <- c(0:2, 5:6, 8, 3:4)
  table <- data.frame(track = rep(c("a", "b"), c(6, 2)), frame, x = 1:8)
  gapped <- c(1:3, NA, NA, 4:5, NA, 6:8)
  x <- read_trajectory(table_file(table), track = 1)
  expect_rows(x, gapped, c(0:8, 3:4), rep(1:2, c(9, 2)))
  table$frame <- round(frame / 30, 3)
  x <- read_trajectory(table_file(table, c("id", "time", "x")), track = 1)
  expect_equal(x$x, gapped)
  table$frame <- c(0, 1, 2.6, 5.3, 6, 8, 3, 4)
  x <- read_trajectory(table_file(table, c("id", "time", "x")), track = 1)
  expect_rows(x, 1:8, table$frame, rep(1:2, c(6, 2)))
})

test_that("TrackMate and Pylake tables are read", {
  lines <- c(
    "LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_T,FRAME",
    "Label,Spot ID,Track ID,X,Y,T,Frame", ",,,(micron),(micron),(sec),",
    "ID7,7,0,3,6,1,2", "ID8,8,,9,9,0,0", "ID9,9,0,1,4,0,0",
    "ID6,6,0,2,5,1.5,3"
  )
  columns <- c("POSITION_X", "POSITION_Y")
  notes <- capture_messages(x <- read_lines(lines, columns))
  expect_match(notes[1], "no \"TRACK_ID\": 1")
  values <- cbind(POSITION_X = c(1, NA, 3, 2), POSITION_Y = c(4, NA, 6, 5))
  expect_rows(x, values, 0:3, rep(1, 4))
  lines <- c(
    "# track index;time (pixels);time (seconds);position (um)", "0;4;0.2;1.5",
    "0;5;0.25;1.6", "1;4;0.2;7"
  )
  x <- suppressMessages(read_lines(lines, "position"))
  expect_rows(x, c(1.5, 1.6, 7), c(0.2, 0.25, 0.2), c(1, 1, 2))
})

test_that("a track is in one place at a time", {
  lines <- c("track,t,x", "a,0,1", "a,1,2", "a,1,2", "a,2,3")
  expect_rows(read_lines(lines, track = 1), 1:3, 0:2, rep(1, 3))
  expect_refusal(read_lines(c(lines, "a,1,5"), track = 1), "\"a\"")
  expect_refusal(read_lines(lines, 1, track = 1), "`track`")
  expect_refusal(read_lines(lines, track = "cell"), "`track` is \"cell\"")
})

test_that("without times a track keeps the order of its rows", {
  lines <- c("cell,x", "10,3", "9,5", "10,1", "9,4")
  expect_rows(read_lines(lines, track = 1), c(5, 4, 3, 1), NULL, c(1, 1, 2, 2))
})

test_that("tracks are streamed whole, a few at a time", {
  withr::local_seed(1)
  table <- spots(60, 6)
  file <- table_file(table[sample(360), ])
  before <- list.files(tempdir())
  chunks <- list()
  keep <- function(x, joined, ...) chunks <<- c(chunks, list(cbind(x, joined)))
  read_chunks(file, track = 1, part_bytes = 500, each = keep)
  expect_lt(max(vapply(chunks, nrow, 0)), 60)
  rows <- do.call(rbind, chunks)
  expect_false(any(rows$joined))
  tracks <- function(x, id) unname(split(x, id))
  expect_setequal(tracks(rows$x, rows$path), tracks(table$x, table$id))
  expect_equal(list.files(tempdir()), before)
})

test_that("trackers' other layouts are read", {
  lines <- c(
    "POSITION_X,TRACK_ID,POSITION_T", "X,Track ID,T", "(micron),,(sec)",
    "1,0,0", "2,0,0.5"
  )
  expect_equal(
    attr(read_lines(lines, "POSITION_X", time = "POSITION_T"), "labels"),
    list(name = "POSITION_X", unit = "micron", time_unit = "sec")
  )
  # trackpy's subtract_drift() has an index of frame and particle.
  lines <- c("frame,particle,x,frame,particle", "0,0,1,0,0", "0,1,5,0,1")
  x <- read_lines(lines, "x", track = "particle", time = "frame")
  expect_rows(x, c(1, 5), c(0, 0), 1:2)
  expect_message(expect_equal(read_lines(lines, "x"), x), "particle")
  lines <- c("# line index;time (pixels);position", "0;1;4", "0;2;5", "1;3;6")
  expect_message(x <- read_lines(lines, "position"), "line index")
  expect_rows(x, 4:6, 1:3, c(1, 1, 2))
})

test_that("ids that are equal only as numbers are different tracks", {
  for (ids in list(c("1.1", "1.10"), paste0("123456789012345678", 1:2))) {
    x <- read_lines(c("cell,x", paste0(ids, ",", 1:4)), track = 1)
    expect_rows(x, c(1, 3, 2, 4), NULL, c(1, 1, 2, 2))
  }
})

test_that("a very long gap adds no more than 1,000 rows", {
  x <- read_lines(c("track,frame,x", "0,0,1", "0,1,2", "0,1e9,3"), track = 1)
  expect_equal(x$x, c(1, 2, rep(NA, 1000), 3))
})

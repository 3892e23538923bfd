# The path of a real trajectory; skips the test if they are not at hand.
real_file <- function(name) {
  folder <- Sys.getenv("SERIESBAYES_DATA")
  testthat::skip_if(!nzchar(folder), "SERIESBAYES_DATA is not set")
  file.path(folder, name)
}

# A temporary file of these lines; `end` follows the last.
text_file <- function(..., eol = "\n", end = eol, gzip = FALSE) {
  file <- tempfile(fileext = if (gzip) ".gz" else "")
  output <- if (gzip) gzfile(file, "wb") else file(file, "wb")
  on.exit(close(output))
  writeBin(charToRaw(paste0(paste(c(...), collapse = eol), end)), output)
  file
}

read_lines <- function(lines, ...) read_trajectory(text_file(lines), ...)

expect_refusal <- function(object, text) {
  error <- testthat::expect_error(object, class = "seriesbayes_error")
  testthat::expect_match(conditionMessage(error), text, fixed = TRUE)
}

expect_rows <- function(trajectory, x, time = NULL, path = NULL) {
  testthat::expect_equal(
    list(x = trajectory$x, time = trajectory$time, path = trajectory$path),
    list(x = x, time = time, path = path)
  )
}

# The rows that read_chunks() hands over, with paths rebuilt from `continues`.
chunked_rows <- function(file, ...) {
  x <- time <- starts <- NULL
  read_chunks(file, ..., each = function(chunk, continues, bytes) {
    x <<- c(x, chunk$x)
    time <<- c(time, as.double(chunk$time))
    path <- if (is.null(chunk$path)) rep(1, nrow(chunk)) else chunk$path
    starts <<- c(starts, !continues, diff(path) != 0)
  })
  list(x = x, time = time, path = cumsum(starts))
}

whole_rows <- function(file, ...) {
  whole <- read_trajectory(file, ...)
  list(
    x = whole$x, time = as.double(whole$time),
    path = if (is.null(whole$path)) rep(1, nrow(whole)) else whole$path
  )
}

# A small file of each kind, with what makes that kind hard; read column 2.
sample_files <- function() {
  rows <- function(time, sep = " ") {
    paste(time, sprintf("%.3f", sin(time)), sep = sep)
  }
  plumed <- c("#! FIELDS time psi", "#! SET min_psi -pi", "#! SET max_psi pi")
  list(
    plumed = c(
      plumed, rows(0:9), plumed, rows(9:14), plumed, rows(15:20), plumed,
      rows(3:8), "#! FIELDS time a psi", paste(40:45, 0, 1:6)
    ),
    xvg = c(
      "@ xaxis label \"Time (ps)\"", "@ yaxis label \"Angle (degrees)\"",
      rows(0:9), "&", rows(10:19), "&"
    ),
    rama = c("@ title \"Ramachandran Plot\"", paste(rows(0:19), "ALA-2")),
    cpptraj = c("#Frame psi", rows(1:12), "#Frame psi", rows(1:12)),
    colvars = c(
      "# step a v", paste(rows(0:9), "( 1 , 2 )"),
      "# step a v", paste(rows(9:19), "( 1 , 2 )"), "# step a", rows(20:25)
    ),
    dated = c(
      "Rates", "date,y", paste0(as.Date("2020-01-01") + 0:20, ",", c(1:20, "."))
    ),
    semicolons = c("t;y", "", chartr(".", ",", rows(0:20, ";")), "21;", "22;1"),
    tracks = c("frame,x,cell", paste0(rows(c(0:9, 12:20), ","), ",a")),
    bare = c(rows(0:9, ","), "NaN,NaN", "# pause", rows(10:19, ","))
  )
}

xvg_file <- function(rows, across = "Time (ps)", up = "Distance (nm)", ...) {
  text_file(
    ..., paste0("@ xaxis label \"", across, "\""),
    paste0("@ yaxis label \"", up, "\""), rows
  )
}

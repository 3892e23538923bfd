#' Read a trajectory from a file
#'
#' Reads one column, with its times, from a PLUMED `COLVAR` file, a GROMACS
#' `.xvg` file, cpptraj or Colvars output, or delimited text, gzipped or not.
#' The format is told from the content. Time, units and period are kept where
#' the file states them, and left unknown where it does not.
#'
#' @section Paths and gaps:
#' A new path starts where time goes back or repeats with another value, after
#' `&` in an `.xvg` file, and at a restart whose time does not carry on from
#' the row before. A row that repeats the time and value of the one before is
#' dropped. Missing values stay as `NA`. A last line that is cut short is
#' dropped with a message.
#'
#' @param file The path of a file.
#' @param column The column to read: its name, in any letter case, or its
#'   position in the file. Not needed if there is only one besides time.
#' @param ... Must be empty; the arguments below are given by name.
#' @param time The name or position of the time column, or `FALSE` for none.
#'   By default, the one that the format defines; in delimited text, the first
#'   with a name such as `time`, `date`, `year`, `age`, `frame` or `step`, or a
#'   first column of dates.
#' @param period The period of the values, or `Inf` for the real line.
#'   Overrides what the file states.
#' @param backwards `TRUE` if time runs backwards. An age (numbers that grow
#'   down the file, or a column named like `age` or `yr_BP`) becomes minus the
#'   age, oldest row first. Other times, listed newest first, keep their values
#'   and are put oldest first. By default both are errors; `FALSE` takes a
#'   column named like an age as ordinary time.
#' @param residue For `gmx rama` output with several residues, the label of
#'   one, such as `"ALA-2"`.
#' @param dec The decimal mark of delimited text, `"."` or `","`, where the
#'   file leaves it in doubt. The other mark may then group thousands.
#' @param date_format A [strptime()] format for the time column, such as
#'   `"%d/%m/%Y"`, where the file leaves it in doubt.
#' @return A data frame of class [seriesbayes_trajectory] with the values `x`,
#'   their `time` (numbers, `Date`, or `POSIXct` in UTC) if the file has any,
#'   and `path` if there is more than one.
#' @examples
#' file <- tempfile()
#' writeLines(c(
#'   "#! FIELDS time phi psi", "#! SET min_psi -pi", "#! SET max_psi pi",
#'   "0.0 -1.2 2.9", "0.2 -1.3 3.1", "0.4 -1.1 -3.0"
#' ), file)
#' read_trajectory(file, "psi")
#'
#' writeLines(c("Age;d18O", "10;-36,1", "20;", "30;-35,3"), file)
#' read_trajectory(file, backwards = TRUE)
#' unlink(file)
#' @export
read_trajectory <- function(file, column = NULL, ..., time = NULL,
                            period = NULL, backwards = NULL, residue = NULL,
                            dec = NULL, date_format = NULL) {
  check_dots_empty(...)
  read_whole(new_reader(
    file, column,
    time = time, period = period, backwards = backwards, residue = residue,
    dec = dec, date_format = date_format
  ))
}

# Calls each(trajectory, continues, bytes) on successive chunks of about `rows`
# lines, or 16 MB of text if that is less. `...` is as for read_trajectory().
#   continues  TRUE if the first row carries on the previous chunk's last path
#   bytes      roughly how much of file.size(file) has been consumed
# Chunks are never empty and do not overlap. Paths are numbered through the
# file, and a chunk wholly in the first has no `path`. With `backwards = TRUE`
# the file is one chunk. An error can come after some chunks were handed over.
read_chunks <- function(file, column = NULL, ..., rows = 1e6, each) {
  rows <- check_count(rows)
  reader <- new_reader(file, column, ...)
  if (isTRUE(reader$backwards)) {
    whole <- read_whole(reader)
    each(whole, FALSE, file.size(file))
    return(invisible())
  }
  size <- min(ceiling(rows * reader$head$line_bytes), 2^24)
  stream_blocks(reader, size, function(blocks, bytes, last) {
    runs <- join_blocks(reader, blocks, last)
    if (length(runs$x) > 0) {
      chunk <- runs_to_trajectory(reader, runs)
      each(chunk, runs$continues, bytes)
    }
  })
  invisible()
}

read_whole <- function(reader) {
  if (!reader$head$plain) {
    unpacked <- tempfile()
    on.exit(unlink(unpacked))
    unpack_file(reader$file, unpacked)
    if (!is_truncated_gzip(reader$file, file.size(unpacked))) {
      reader$file <- unpacked
      reader$head$plain <- TRUE
    }
  }
  blocks <- list()
  size <- if (reader$head$plain) Inf else 2^22
  stream_blocks(reader, size, function(more, ...) blocks <<- c(blocks, more))
  if (isTRUE(reader$backwards)) {
    blocks <- turn_blocks(blocks, reader$stated)
  }
  runs_to_trajectory(reader, join_blocks(reader, blocks, last = TRUE))
}

# The state of one pass through a file. Besides the checked arguments:
#   head    the file's first lines, from read_file_head()
#   layout  the columns of the block being read, from choose_columns()
#   stated  the first layout that holds the wanted column
#   header  header lines met since the last row of data
#   seam    what lies between the last row and the next (see join_blocks())
new_reader <- function(file, column, ..., time = NULL, period = NULL,
                       backwards = NULL, residue = NULL, dec = NULL,
                       date_format = NULL) {
  check_dots_empty(...)
  reader <- list2env(parent = emptyenv(), list(
    file = check_file(file),
    column = if (!is.null(column)) check_column(column),
    time = if (is.null(time) || isFALSE(time)) time else check_column(time),
    period = if (!is.null(period)) check_period(period),
    backwards = if (!is.null(backwards)) check_flag(backwards),
    residue = if (!is.null(residue)) check_text(residue),
    dec = if (!is.null(dec)) check_choice(dec, c(".", ",")),
    date_format = if (!is.null(date_format)) check_text(date_format),
    seam = "none", path = 0L, moves = c(rises = 0, falls = 0, ties = 0)
  ))
  reader$head <- read_file_head(reader$file)
  layout <- first_layout(reader$head$lines, reader)
  if (!is.null(residue) && is.null(layout$residue)) {
    abort("`residue` is for `gmx rama` output, which this file is not.")
  }
  reader$skip <- layout$skip
  adopt_layout(reader, layout)
  reader
}

runs_to_trajectory <- function(reader, runs) {
  stated <- reader$stated
  time <- runs$time
  if (!is.null(time) && !is.null(stated$dates)) {
    time <- if (stated$dates$clock) .POSIXct(time, "UTC") else .Date(time)
  }
  new_trajectory(
    runs$x, time, runs$path,
    period = if (is.null(reader$period)) stated$period else reader$period,
    labels = stated$labels, frames = stated$frames
  )
}

is_text <- function(x) {
  is.character(x) && length(x) == 1 && !is.na(x) && validEnc(x) && nzchar(x)
}

check_text <- function(x, name = deparse(substitute(x))) {
  if (!is_text(x)) {
    abort("`", name, "` must be one string; it is ", describe(x), ".")
  }
  x
}

check_column <- function(x, name = deparse(substitute(x))) {
  if (is.numeric(x)) {
    return(check_count(x, name = name))
  }
  if (!is_text(x)) {
    abort(
      "`", name, "` must be the name or number of one column; it is ",
      describe(x), "."
    )
  }
  x
}

check_file <- function(file) {
  check_text(file)
  if (!utils::file_test("-f", file)) {
    abort(
      "`file` must be the path of a file; there is none at ", describe(file),
      "."
    )
  }
  normalizePath(file)
}

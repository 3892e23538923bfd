#' Read a trajectory from files
#'
#' Reads columns, with their times, from PLUMED `COLVAR` files, GROMACS `.xvg`
#' files, cpptraj or Colvars output, or delimited text such as that of LAMMPS,
#' OpenMM and particle trackers, gzipped or not. The format is told from the
#' content. Time, units and period are kept where the file states them, and
#' left unknown where it does not.
#'
#' @section Paths and gaps:
#' A new path starts with each file and each track, where time goes back or
#' repeats with another value, after `&` in an `.xvg` file, and at a restart
#' whose time does not carry on from the row before. A row that repeats the time
#' and value of the one before is dropped. Missing values stay as `NA`, and a
#' frame missing from a track becomes one. A last line that is cut short is
#' dropped with a message. Times that a simulation program has rounded are put
#' back on equal steps.
#'
#' @param file A character vector: the paths of one or more files.
#' @param column A character or numeric vector: the columns to read, by name in
#'   any letter case or by position in the file. Not needed if there is only one
#'   besides time.
#' @param ... Must be empty; the arguments below are given by name.
#' @param time The name or position of the time column, or `FALSE` for none.
#'   By default, the one that the format defines; in delimited text, the first
#'   with a name such as `time`, `date`, `year`, `age`, `frame` or `step`, or a
#'   first column of dates.
#' @param track The name or position of a column that says which track each row
#'   belongs to, or `FALSE` for none. Rows may come in any order. By default, a
#'   column with a name such as `track_id` or `particle`, with a message.
#' @param period The period of the values, or `Inf` for the real line: one
#'   number, or one for each column. Overrides what the file states.
#' @param backwards `TRUE` if time runs backwards. An age (numbers that grow
#'   down the file, or a column named like `age` or `yr_BP`) becomes minus the
#'   age, oldest row first. Other times, listed newest first, keep their values
#'   and are put oldest first. By default both are errors; `FALSE` takes a
#'   column named like an age as ordinary time.
#' @param residue For `gmx rama` output with several residues, a string: the
#'   label of one, such as `"ALA-2"`.
#' @param dec The decimal mark of delimited text, `"."` or `","`, where the
#'   file leaves it in doubt. The other mark may then group thousands.
#' @param date_format A string: the [strptime()] format of the time column, such
#'   as `"%d/%m/%Y"`, where the file leaves it in doubt.
#' @return A data frame of class [seriesbayes_trajectory] with the values `x` (a
#'   matrix for several columns), their `time` (numbers, `Date`, or `POSIXct` in
#'   UTC) if the file has any, and `path` if there are tracks or several paths.
#'   Paths are numbered from 1, in the order of `file` and then of the tracks'
#'   ids. If a PLUMED or Colvars file records bias energies that are not all
#'   zero, `bias` is their sum; see [fit_drift()].
#' @examples
#' file <- tempfile()
#' writeLines(c(
#'   "#! FIELDS time phi psi", "#! SET min_psi -pi", "#! SET max_psi pi",
#'   "0.0 -1.2 2.9", "0.2 -1.3 3.1", "0.4 -1.1 -3.0"
#' ), file)
#' read_trajectory(file, "psi")
#' read_trajectory(file, c("phi", "psi"))
#'
#' writeLines(c("frame,cell,x", "0,a,1.5", "0,b,7", "1,b,8", "2,a,1.1"), file)
#' read_trajectory(file, "x", track = "cell")
#'
#' writeLines(c("Age;d18O", "10;-36,1", "20;", "30;-35,3"), file)
#' read_trajectory(file, backwards = TRUE)
#' unlink(file)
#' @export
read_trajectory <- function(file, column = NULL, ..., time = NULL, track = NULL,
                            period = NULL, backwards = NULL, residue = NULL,
                            dec = NULL, date_format = NULL) {
  check_dots_empty(...)
  several <- is.character(file) && length(file) > 1
  readers <- lapply(
    if (several) unname(file) else list(file), new_reader, column, time = time,
    track = track, period = period, backwards = backwards, residue = residue,
    dec = dec, date_format = date_format
  )
  parts <- lapply(readers, function(reader) {
    if (several) reader$place <- paste0("In ", describe(reader$file), ": ")
    whole <- NULL
    tryCatch(
      read_file(reader, Inf, function(rows, bytes) whole <<- rows),
      seriesbayes_error = function(e) abort(reader$place, conditionMessage(e))
    )
    check_same_series(readers[[1]], reader$stated, reader$place)
    whole
  })
  before <- cumsum(c(0L, vapply(readers, `[[`, 0L, "paths")))
  for (i in if (several) seq_along(parts)) {
    rows <- parts[[i]]
    parts[[i]]$path <- before[i] + rows$path %||% rep(1L, length(rows$x))
  }
  readers[[1]]$biases <- unique(unlist(lapply(readers, `[[`, "biases")))
  as_trajectory(readers[[1]], stack_rows(parts))
}

# The state of one pass through a file. Besides the checked arguments:
#   layout   the columns of the block being read, from choose_columns()
#   stated   the first layout that holds the wanted columns
#   pending  header lines met since the last row of data
#   seam     what lies between the last row and the next (see R/read-blocks.R)
new_reader <- function(file, column, ..., time = NULL, track = NULL,
                       period = NULL, backwards = NULL, residue = NULL,
                       dec = NULL, date_format = NULL) {
  check_dots_empty(...)
  if (!utils::file_test("-f", check_text(file))) {
    abort("`file` must name a file; there is none at ", describe(file), ".")
  }
  each <- is.numeric(period) && length(period) == max(length(column), 1)
  periods <- if (each || is.null(period)) unname(period) else list(period)
  list2env(parent = emptyenv(), list(
    file = normalizePath(file), by_name = is.character(column),
    column = if (!is.null(column)) check_columns(column, Inf),
    time = check_role(time), track = check_role(track),
    period = unlist(lapply(periods, check_period)),
    backwards = if (!is.null(backwards)) check_flag(backwards),
    residue = if (!is.null(residue)) check_text(residue),
    dec = if (!is.null(dec)) check_choice(dec, c(".", ",")),
    date_format = if (!is.null(date_format)) check_text(date_format),
    seam = "none", paths = 0L, untracked = 0,
    moves = c(rises = 0, falls = 0, ties = 0)
  ))
}

is_text <- function(x) {
  is.character(x) && !anyNA(x) && all(validEnc(x) & nzchar(x))
}

check_text <- function(x, name = deparse(substitute(x))) {
  if (length(x) != 1 || !is_text(x)) {
    abort("`", name, "` must be one string; it is ", describe(x), ".")
  }
  x
}

check_columns <- function(x, most, name = deparse(substitute(x))) {
  if (length(x) == 0 || length(x) > most || !is.numeric(x) && !is_text(x)) {
    abort(
      "`", name, "` must give ", if (most > 1) "columns" else "one column",
      " by name or number; it is ", describe(x), "."
    )
  }
  unname(if (is.numeric(x)) vapply(x, check_count, 0, name = name) else x)
}

check_role <- function(x, name = deparse(substitute(x))) {
  if (is.null(x) || isFALSE(x)) x else check_columns(x, 1, name)
}

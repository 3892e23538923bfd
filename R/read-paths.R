# Joins blocks into paths, so that no step is made up and none is lost.

# Returns list(x, time, path, continues) for these blocks, carrying on from
# those joined before. A block's `seam` says what precedes it:
#   "none"    nothing: only its times can start a path
#   "header"  a restart: the path goes on only if time does, at the same pace
#   "break"   the start of another series
join_blocks <- function(reader, blocks, last) {
  before <- reader$path
  blocks <- lapply(blocks, follow_block, reader = reader)
  if (last) check_rows_found(reader)
  if (last || sum(reader$moves) > 1000) check_time_order(reader)
  gather <- function(name) {
    parts <- lapply(blocks, `[[`, name)
    if (length(parts) == 1) parts[[1]] else unlist(parts)
  }
  x <- gather("x")
  sizes <- vapply(blocks, function(block) length(block$x), 0)
  starts <- unlist(Map(
    function(block, offset) block$starts + offset, blocks, cumsum(sizes) - sizes
  ))
  path <- if (reader$path > 1) {
    rep.int(before:reader$path, diff(c(1, starts, length(x) + 1)))
  }
  list(x = x, time = gather("time"), path = path, continues = !1 %in% starts)
}

# Adds `starts`, the rows at which paths begin, and drops repeated rows.
follow_block <- function(block, reader) {
  if (is.null(block$time)) {
    block$starts <- if (reader$path == 0 || block$seam != "none") 1
  } else {
    block <- follow_times(block, reader)
  }
  reader$path <- reader$path + length(block$starts)
  block
}

# reader$previous holds the last row so far and the step that led to it.
follow_times <- function(block, reader) {
  time <- block$time
  x <- block$x
  n <- length(time)
  previous <- reader$previous
  fresh <- is.null(previous) || block$seam == "break"
  stalls <- if (is.unsorted(time, strictly = TRUE)) {
    which(time[-1] <= time[-n]) + 1
  }
  if (!fresh && time[1] <= previous$time) stalls <- c(1, stalls)
  before <- function(values, first) {
    c(if (1 %in% stalls) first, values[stalls - 1])
  }
  tied <- time[stalls] == before(time, previous$time)
  repeated <- tied & same_values(x[stalls], before(x, previous$x))
  reader$moves <- reader$moves +
    c(n - fresh - length(stalls), sum(!tied), sum(tied & !repeated))

  starts <- stalls[!repeated]
  if (fresh || jumps_ahead(block, reader)) starts <- c(1, starts)
  dropped <- stalls[repeated]
  if (length(dropped) > 0) {
    block$time <- time[-dropped]
    block$x <- x[-dropped]
  }
  block$starts <- starts - findInterval(starts, dropped)
  latest <- utils::tail(c(previous$time, utils::tail(block$time, 2)), 2)
  step <- if (length(block$time) == 0) previous$step else diff(latest)
  reader$previous <- list(time = time[n], x = x[n], step = max(step, 0))
  block
}

same_values <- function(a, b) {
  ifelse(is.na(a) | is.na(b), is.na(a) & is.na(b), a == b)
}

# Dates are exempt: they are absolute, and skip weekends.
jumps_ahead <- function(block, reader) {
  block$seam == "header" && is.null(reader$stated$dates) &&
    block$time[1] - reader$previous$time > 1.5 * reader$previous$step
}

check_rows_found <- function(reader) {
  if (is.null(reader$stated)) {
    reject_column(reader$column, reader$names, "column")
  }
  if (reader$path == 0 && length(reader$residues) > 0) {
    abort(
      "`residue` is ", describe(reader$residue), ", but the file has ",
      list_text(reader$residues), "."
    )
  }
  if (reader$path == 0) {
    abort("The file has no complete rows of data.")
  }
  if (isTRUE(reader$passed_over)) {
    inform(
      "Left out the parts of the file that have no column ",
      quote_text(reader$column), "."
    )
  }
}

# Restarts are rare. Time that mostly falls or often stands still is not that.
check_time_order <- function(reader) {
  moves <- reader$moves
  name <- quote_text(reader$stated$names[reader$stated$time])
  if (moves[["falls"]] > moves[["rises"]]) {
    abort(
      "Time runs backwards in column ", name, ". If it is an age, or the ",
      "newest row comes first, pass `backwards = TRUE`; if it is not a time, ",
      "pass `time`."
    )
  }
  if (moves[["ties"]] >= max(3, moves[["rises"]] / 2)) {
    abort(
      "Time stands still in ", format_count(moves[["ties"]]), " of ",
      format_count(sum(moves)), " steps of column ", name, ". If series are ",
      "interleaved, separate them. Otherwise name a finer column with `time`, ",
      "or pass `time = FALSE` and give the time step when fitting."
    )
  }
}

# Puts the oldest row first, and turns ages into times.
turn_blocks <- function(blocks, layout) {
  newest_first <- TRUE
  if (!is.null(layout$time)) {
    time <- as.double(unlist(lapply(blocks, `[[`, "time")))
    grows <- sum(sign(diff(time))) >= 0
    age <- is.null(layout$dates) &&
      (grows || is_age_name(layout$names[layout$time]))
    newest_first <- grows == age
    if (age) {
      blocks <- lapply(blocks, function(block) {
        block$time <- -block$time
        block
      })
    }
  }
  if (!newest_first) {
    return(blocks)
  }
  seams <- c(vapply(blocks, `[[`, "", "seam"), "none")[-1]
  rev(Map(function(block, seam) {
    list(x = rev(block$x), time = rev(block$time), seam = seam)
  }, blocks, seams))
}

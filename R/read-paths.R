# Joins blocks into paths, so that no step is made up and none is lost.

# The blocks' rows, with `path` once there are several. They carry on from the
# rows joined before, whose last two are in reader$held.
join_blocks <- function(reader, blocks, last) {
  held <- length(reader$held$x)
  parts <- lapply(blocks, `[[`, "rows")
  rows <- stack_rows(c(if (held > 0) list(reader$held), parts))
  seams <- vapply(blocks, `[[`, "", "seam")
  if (held == 0) seams[1] <- "break"
  sizes <- lengths(lapply(parts, `[[`, "x"))
  firsts <- held + cumsum(sizes) - sizes + 1
  starts <- firsts[seams == "break" | seams == "header" & is.null(rows$time)]
  if (!is.null(rows$time)) {
    stalls <- if (is.unsorted(rows$time, strictly = TRUE)) {
      setdiff(which(diff(rows$time) <= 0) + 1, c(seq_len(held), starts))
    }
    repeats <- stalls[repeats_row(rows, stalls)]
    stalls <- setdiff(stalls, repeats)
    steps <- sum(sizes) - length(starts) - length(repeats)
    falls <- sum(rows$time[stalls] < rows$time[stalls - 1])
    moves <- c(steps - length(stalls), falls, length(stalls) - falls)
    reader$moves <- reader$moves + moves
    enough <- sum(reader$moves) > input_tolerances$ordered_steps
    if (last || enough) check_time_order(reader)
    if (length(repeats) > 0) rows <- take_rows(rows, -repeats)
    kept <- function(at) at - findInterval(at, repeats)
    restarts <- kept(setdiff(firsts[seams == "header"], repeats))
    # Dates are absolute, and skip weekends.
    jumps <- if (is.null(reader$stated$dates)) jumps_at(rows$time, restarts)
    starts <- sort(union(kept(c(starts, stalls)), jumps))
  }
  n <- length(rows$x)
  reader$held <- take_rows(rows, max(n - 1, 1):n)
  paths <- reader$paths + 0:length(starts)
  reader$paths <- max(paths)
  if (reader$paths > 1) rows$path <- rep.int(paths, diff(c(1, starts, n + 1)))
  if (held == 0) return(rows)
  take_rows(rows, seq.int(held + 1L, length.out = n - held))
}

# Whether each row `at` has the time and values of the row before.
repeats_row <- function(rows, at) {
  Reduce(`&`, lapply(rows[names(rows) != "bias"], function(x) {
    (x[at] == x[at - 1]) %in% TRUE | is.na(x[at]) & is.na(x[at - 1])
  }))
}

jumps_at <- function(time, at) {
  before <- time[at - 1]
  step <- before - time[pmax(at - 2, 1)]
  at[time[at] - before > input_tolerances$gap * step]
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
      format_count(sum(moves)), " steps of column ", name, ". If the table ",
      "holds several tracks, say with `track` which of ",
      quote_text(reader$stated$names), " tells them ",
      "apart. Otherwise name a finer column with `time`, or pass ",
      "`time = FALSE` and give the time step when fitting."
    )
  }
}

# Puts the oldest row first, and turns ages into times.
turn_blocks <- function(blocks, layout) {
  time <- unlist(lapply(blocks, function(block) block$rows$time))
  grows <- !is.null(time) && sum(sign(diff(time))) >= 0
  age <- is.null(layout$dates) &&
    (grows || any(is_age_name(layout$names[layout$time])))
  seams <- c(vapply(blocks, `[[`, "", "seam"), "none")[-1]
  blocks <- Map(function(block, seam) {
    if (age) block$rows$time <- -block$rows$time
    if (grows != age) return(block)
    list(rows = lapply(block$rows, rev), seam = seam)
  }, blocks, seams)
  if (grows == age) rev(blocks) else blocks
}

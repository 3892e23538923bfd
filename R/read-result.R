# What reading returns, and what it says about the rows that it left out.

as_trajectory <- function(reader, rows) {
  stated <- reader$stated
  known <- function(x) if (length(x) > 1 || !all(is.na(x))) x
  names <- stated$names[stated$x]
  bare <- split_unit(names)$name
  if (stated$format == "delimited" && !anyDuplicated(bare)) names <- bare
  x <- rows$x
  if (length(names) > 1) {
    x <- `colnames<-`(do.call(cbind, rows[seq_along(names)]), names)
  }
  time <- rows$time
  if (identical(stated$dates$class, "Date")) time <- .Date(time)
  if (identical(stated$dates$class, "POSIXct")) time <- .POSIXct(time, "UTC")
  periods <- rep_len(reader$period %||% stated$periods[stated$x], length(names))
  labels <- list(
    name = names, unit = known(stated$units[stated$x]),
    time_unit = known(stated$units[stated$time])
  )
  labels$bias <- reader$biases
  new_trajectory(
    x, time, rows$path, known(periods), labels, stated$frames, rows$bias
  )
}

# Blocks and files are joined only if what they state does not conflict.
check_same_series <- function(reader, layout, place = NULL) {
  facts <- lapply(list(reader$stated, layout), function(one) {
    kind <- c(one$dates$class, if (one$frames) "frames", "numbers")[1]
    list(
      time = if (is.null(one$time)) "none" else kind,
      "time unit" = one$units[one$time], unit = one$units[one$x],
      period = if (is.null(reader$period)) signif(one$periods[one$x], 4)
    )
  })
  for (name in names(facts[[1]])) {
    both <- lapply(facts, `[[`, name)
    if (any(both[[1]] != both[[2]], na.rm = TRUE)) {
      abort(
        place, "The ", name, " changes from ", toString(both[[1]]), " to ",
        toString(both[[2]]), ". Read the parts separately", switch(name,
          period = ", or pass `period`", time = ", or pass `time = FALSE`"
        ), "."
      )
    }
  }
}

report_reading <- function(reader) {
  say <- function(...) inform(reader$place, ...)
  if (isTRUE(reader$unfinished)) {
    say("The gzip file is unfinished; it was read as far as it goes.")
  }
  for (line in reader$cut) {
    say("Dropped a last line that is cut short: ", quote_text(line), ".")
  }
  lacking <- paste0(
    quote_text(reader$column), ". Its columns are ", quote_text(reader$names)
  )
  if (is.null(reader$stated)) {
    abort("For `column`, no table in the file holds all of ", lacking, ".")
  }
  if (isTRUE(reader$passed_over)) {
    say("Left out the parts of the file that lack ", lacking, ".")
  }
  track <- quote_text(reader$stated$names[reader$stated$track])
  if (reader$untracked > 0) {
    say("Left out rows with no ", track, ": ", format_count(reader$untracked))
  }
  if (all(nzchar(track), is.null(reader$track), reader$paths > 1)) {
    say("Split into tracks by ", track, ". To undo that, pass `track = FALSE`.")
  }
  if (reader$paths == 0 && !is.null(reader$residues)) {
    abort("`residue` must be one of ", quote_text(reader$residues), ".")
  }
  if (reader$paths == 0) abort("The file has no complete rows of data.")
}

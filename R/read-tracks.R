# Tables of particle trackers, which hold many tracks in any order of rows.

# Fills in `track`, and then `time` from a column "t", unless they are given.
with_track <- function(layout, wanted, reader) {
  if (is.null(reader$track) && layout$format == "delimited") {
    layout$track <- find_track(layout, wanted)
  }
  if (!is.null(layout$track) && is.null(c(reader$time, layout$time))) {
    layout$time <- Find(is.finite, setdiff(grep("^t\\b", layout$names), wanted))
  }
  layout
}

# The position of the column that is plainly a track's id, or NULL: TrackMate's
# TRACK_ID, trackpy's particle, Pylake's track or line index and their like. A
# mere id may number the rows, so it must be seen to change and to recur.
find_track <- function(layout, wanted) {
  names <- gsub("[ _.]", "", tolower(layout$names))
  names[c(wanted, layout$time)] <- ""
  named <- function(pattern, recurs) {
    Filter(x = grep(pattern, names), function(position) {
      ids <- cells_at(layout$sample, position)
      !any(grepl("^-?\\d*[.,]\\d*[1-9]", ids)) &&
        (!recurs || anyDuplicated(ids) > 0 && length(unique(ids)) > 1)
    })
  }
  found <- Find(length, list(
    named("^(track|traj|trajectory|particle)(id|index|no|nr|number)?$", FALSE),
    named("^(cell|object|molecule|bead|animal|individual)?id$", TRUE),
    if ("time (pixels)" %in% layout$names) named("^lineindex$", FALSE)
  ))
  found <- drop_copies(found, layout)
  if (length(found) > 1) {
    abort(
      "Each of ", quote_text(layout$names[found]), " may tell tracks apart. ",
      "Name one with `track`, or pass `track = FALSE`."
    )
  }
  found
}

# Rows by track and time, with `path` in place of `track`.
split_tracks <- function(reader, rows) {
  rows$path <- number_tracks(rows$track)
  if (anyNA(rows$path)) {
    reader$untracked <- reader$untracked + sum(is.na(rows$path))
    rows <- take_rows(rows, !is.na(rows$path))
  }
  tracks <- max(rows$path, 0L) + 1L
  found <- .Call(C_track_steps, rows$time, rows$path, tracks)
  if (found$shortest <= 0) {
    rows <- order_in_time(rows, reader$stated)
    found <- .Call(C_track_steps, rows$time, rows$path, tracks)
  }
  gaps <- find_gaps(found, reader$stated)
  path <- rows$path
  added <- tabulate(rep.int(path[gaps$at], gaps$missed) + 1, tracks)
  sizes <- found$sizes + added
  rows[c("track", "path")] <- NULL
  rows <- Map(function(values, step) {
    .Call(C_sort_by_track, values, path, sizes, gaps, step)
  }, rows, c(x = NA, bias = 0, time = gaps$frame)[names(rows)])
  rows$path <- rep.int(reader$paths + cumsum(sizes > 0), sizes)
  reader$paths <- reader$paths + sum(sizes > 0)
  rows
}

# Small whole numbers in the order of the ids, where numbers go by their value
# and before words. NA for a missing id.
number_tracks <- function(ids) {
  small <- is.integer(ids) && isTRUE(min(ids) >= 0 && max(ids) < length(ids))
  if (small) return(ids)
  known <- unique(ids)
  text <- as_utf8(as.character(known))
  sorted <- order(number_or_na(text), text, method = "radix")
  match(ids, known[sorted[!is_missing_cell(text[sorted])]])
}

# Rows by track and time, without those that repeat another.
order_in_time <- function(rows, layout) {
  rows <- take_rows(rows, order(rows$path, rows$time, method = "radix"))
  tied <- which(diff(rows$time) == 0) + 1
  tied <- tied[rows$path[tied] == rows$path[tied - 1]]
  clash <- tied[!repeats_row(rows, tied)][1]
  if (!is.na(clash)) {
    abort(
      "Track ", quote_text(as_utf8(paste(rows$track[clash]))), " of column ",
      quote_text(layout$names[layout$track]), " has two different rows at ",
      "time ", format(rows$time[clash], digits = 15), ". Give each branch or ",
      "run its own id, or name other columns with `track` and `time`."
    )
  }
  if (length(tied) > 0) take_rows(rows, -tied) else rows
}

# The rows `at` that follow missing frames, how many they `missed`, and the time
# of a `frame`. Times count frames if every step is a multiple of the shortest,
# up to rounding, and most are the shortest. Other times are simply uneven. See
# r_track_steps() in src/r_tracks.c for `found`.
find_gaps <- function(found, layout) {
  steps <- found$steps
  gap <- steps >= input_tolerances$gap * found$shortest
  singles <- sum(pmax(found$sizes - 1, 0)) - sum(gap)
  frame <- found$shortest + sum(steps[!gap] - found$shortest) / singles
  frames <- if (any(gap)) c(found$shortest, steps) / frame else 1
  framed <- isTRUE(max(abs(frames - round(frames))) <
                     input_tolerances$frame_error)
  gap <- gap & framed & (layout$frames || sum(gap) <= singles)
  missed <- pmin(round(steps[gap] / frame) - 1, input_tolerances$longest_gap)
  list(at = found$at[gap], missed = missed, frame = frame)
}

# Deals rows into groups of whole tracks, each of about `size` bytes of text.
# reader$stored gives the group of each temporary file.
store_tracks <- function(reader, rows, size) {
  reader$ids <- union(reader$ids, rows$track)
  groups <- match(rows$track, reader$ids) %% ceiling(reader$text_bytes / size)
  for (at in split(seq_along(groups), as.integer(groups))) {
    file <- tempfile()
    reader$stored[file] <- groups[at[1]]
    or_unreadable(saveRDS(take_rows(rows, at), file, compress = FALSE))
  }
}

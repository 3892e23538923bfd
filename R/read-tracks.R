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
# TRACK_ID, trackpy's particle, Pylake's track index and their like. A mere id
# may number the rows, so it must be seen to change and to recur.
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
    named("^(cell|object|molecule|bead|animal|individual)?id$", TRUE)
  ))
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
  ids <- unique(rows$track)
  text <- as_utf8(ids)
  sorted <- order(number_or_na(text), text, method = "radix")
  sorted <- sorted[!is_missing_cell(text[sorted])]
  rows$path <- data.table::chmatch(rows$track, ids[sorted])
  rows$track <- NULL
  keys <- unname(rows[intersect(c("path", "time"), names(rows))])
  kept <- do.call(order, c(keys, na.last = NA))
  reader$untracked <- reader$untracked + length(rows$x) - length(kept)
  rows <- take_rows(rows, kept)
  if (!is.null(rows$time)) rows <- mark_gaps(rows, text[sorted], reader$stated)
  rows$path <- rows$path + reader$paths
  reader$paths <- reader$paths + length(sorted)
  rows
}

# Drops repeated rows, and adds a row of NA for each missing frame (up to 1,000
# in a row). Times count frames if every step is a multiple of the shortest, up
# to rounding, and most are the shortest. Other times are simply uneven.
mark_gaps <- function(rows, ids, layout) {
  steps <- data.table::shift(rows$time, -1) - rows$time
  steps[cumsum(tabulate(rows$path))] <- NA
  if (max(steps, 0, na.rm = TRUE) < 1.5 * min(steps, Inf, na.rm = TRUE)) {
    return(rows)
  }
  tied <- which(steps == 0) + 1
  clash <- tied[!repeats_row(rows, tied)][1]
  if (!is.na(clash)) {
    abort(
      "Track ", quote_text(ids[rows$path[clash]]), " of column ",
      quote_text(layout$names[layout$track]), " has two different rows at ",
      "time ", format(rows$time[clash], digits = 15), ". Give each branch or ",
      "run its own id, or name other columns with `track` and `time`."
    )
  }
  moving <- steps[which(steps > 0)]
  single <- moving < 1.5 * min(moving, Inf)
  frame <- mean(moving[single])
  framed <- all(abs(moving / frame - round(moving / frame)) < 0.1) &&
    (layout$frames || length(single) <= 2 * sum(single))
  copies <- rep(1, length(steps))
  gaps <- if (framed) which(steps > 1.5 * frame)
  copies[gaps] <- pmin(round(steps[gaps] / frame), 1001)
  copies[tied - 1] <- 0
  rows <- lapply(rows, rep.int, copies)
  later <- sequence(copies[gaps] - 1)
  added <- rep((cumsum(copies) - copies + 1)[gaps], copies[gaps] - 1) + later
  rows$time[added] <- rows$time[added] + later * frame
  values <- names(rows) == "x"
  replace(rows, values, lapply(rows[values], replace, added, NA))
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

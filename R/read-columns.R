# Which cells of a row to read, and what the file says about them.

matches_word <- function(names, words) {
  grepl(paste0("^(", words, ")($|[^[:alpha:]])"), names, ignore.case = TRUE)
}

is_frame_name <- function(names) {
  grepl("^(frame|step|time_?step)s?$", names, ignore.case = TRUE)
}

is_age_name <- function(names) {
  pattern <- "(^|[^[:alpha:]])(age|(k?yr|ka)?bp|b2k)($|[^[:alpha:]])"
  grepl(pattern, names, ignore.case = TRUE)
}

# Past the first column, "T" is more often a temperature.
is_time_name <- function(names, first = TRUE) {
  matches_word(names, "time|date|datetime|timestamp|year|age") |
    is_frame_name(names) |
    (first & (matches_word(names, "t|day|seconds") | is_age_name(names)))
}

# Makes `layout` the one by which the following rows are read. Its blocks are
# passed over if they lack the wanted column, which a later one may hold.
adopt_layout <- function(reader, layout) {
  reader$names <- union(reader$names, stats::na.omit(layout$names))
  layout <- choose_columns(layout, reader)
  reader$layout <- layout
  if (is.null(layout$x)) {
    return(invisible())
  }
  if (is.null(reader$stated)) {
    reader$stated <- layout
    reader$column <- layout$names[layout$x]
    if (is.numeric(reader$time)) reader$time <- layout$names[layout$time]
  }
  check_same_series(reader, layout)
}

check_same_series <- function(reader, layout) {
  periods <- c(reader$stated$period, layout$period)
  change <- if (is.null(layout$time) != is.null(reader$stated$time)) {
    "Only part of the file has a time column. Pass `time = FALSE`"
  } else if (is.null(reader$period) && any(abs(periods - periods[1]) > 1e-4,
    na.rm = TRUE
  )) {
    paste0(
      "The period changes from ", format(periods[1]), " to ",
      format(periods[2]), " within the file. Pass `period`"
    )
  }
  if (!is.null(change)) abort(change, ", or read the parts separately.")
}

# Adds to a layout the position `x` of the values and how to read them.
choose_columns <- function(layout, reader) {
  names <- layout$names
  if (!is.null(reader$time)) {
    layout["time"] <- list(if (!isFALSE(reader$time)) {
      require_column(reader$time, names, "time")
    })
  }
  may_come_later <- layout$format %in% c("plumed", "colvars", "cpptraj")
  layout$x <- if (is.null(reader$column)) {
    only_column(layout)
  } else if (may_come_later && is.character(reader$column)) {
    find_column(reader$column, names)
  } else {
    require_column(reader$column, names, "column")
  }
  if (is.null(layout$x)) {
    return(layout)
  }
  check_time_column(layout, reader$backwards)
  describe_columns(layout, reader)
}

check_time_column <- function(layout, backwards) {
  name <- layout$names[layout$time]
  if (layout$x %in% layout$time) {
    abort(
      "`column` is ", quote_text(name), ", the time column. Choose another ",
      "of ", list_columns(layout$names), ", or pass `time = FALSE`."
    )
  }
  if (is.null(backwards) && any(is_age_name(name))) {
    abort(
      "The time column, ", quote_text(name), ", is an age, which runs ",
      "against time. Pass `backwards = TRUE` to use minus the age, or ",
      "`backwards = FALSE` if it grows with time."
    )
  }
}

describe_columns <- function(layout, reader) {
  known <- function(x) if (length(x) == 1 && !is.na(x)) x
  name <- layout$names[layout$x]
  unit <- known(layout$units[layout$x])
  layout$dec <- "."
  if (layout$format == "delimited") {
    name <- split_unit(name)$name
    layout$dec <- c(reader$dec, find_decimal_mark(layout))[1]
    layout$grouped <- !is.null(reader$dec)
    layout$dates <- find_dates(layout, reader$date_format)
  }
  layout$period <- known(layout$periods[layout$x])
  layout$frames <- any(is_frame_name(layout$names[layout$time]))
  layout$labels <- list(
    name = name, unit = unit, time_unit = known(layout$units[layout$time])
  )
  # Present even if empty, so that `$` cannot match a longer name.
  layout[setdiff(c("period", "time"), names(layout))] <- list(NULL)
  layout
}

only_column <- function(layout) {
  others <- setdiff(which(!is.na(layout$names)), layout$time)
  if (length(others) > 1 && !is.null(layout$sample)) {
    others <- Filter(function(position) {
      any(looks_like_value(cells_at(layout$sample$cells, position)))
    }, others)
  }
  if (length(others) != 1) {
    abort(
      "Say which column to read with `column`, by name or number. The file ",
      "has ", list_columns(layout$names), "."
    )
  }
  others
}

# The position of a column, or NULL. An exact name goes before one in another
# case, and that before one with a unit attached.
find_column <- function(wanted, names) {
  if (is.numeric(wanted)) {
    shown <- which(!is.na(names))
    return(if (wanted <= length(shown)) shown[wanted])
  }
  found <- Find(length, list(
    which(names == wanted), which(tolower(names) == tolower(wanted)),
    which(tolower(split_unit(names)$name) == tolower(wanted))
  ))
  if (length(found) > 1) {
    abort(
      "More than one column is called ", quote_text(wanted), ". Give its ",
      "number among ", list_columns(names), "."
    )
  }
  found
}

require_column <- function(wanted, names, argument) {
  found <- find_column(wanted, names)
  if (is.null(found)) reject_column(wanted, names, argument)
  found
}

reject_column <- function(wanted, names, argument) {
  abort(
    "`", argument, "` is ", describe(wanted), ", but the file's columns are ",
    list_columns(names), "."
  )
}

list_columns <- function(names) list_text(names[!is.na(names)])

# `gmx rama` writes a row for every residue in every frame.
keep_residue <- function(reader, block) {
  labels <- block$residue
  if (is.null(labels)) {
    return(block)
  }
  found <- unique(labels)
  reader$residues <- union(reader$residues, as_utf8(found))
  wanted <- reader$residue
  if (is.null(wanted) && length(reader$residues) > 1) {
    abort(
      "The file interleaves the residues ", list_text(reader$residues),
      ". Choose one with `residue`."
    )
  }
  if (!is.null(wanted)) {
    own <- found[tolower(as_utf8(found)) == tolower(wanted)]
    block$x <- block$x[data.table::`%chin%`(labels, own)]
  }
  block$residue <- NULL
  block
}

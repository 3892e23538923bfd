# Which cells of a row to read.

matches_word <- function(names, words) {
  grepl(paste0("^(", words, ")($|[^[:alpha:]])"), names, ignore.case = TRUE)
}

is_frame_name <- function(names) {
  pattern <- "^((frame|step|time_?step)s?|time [(](pixel|frame)s?[)])$"
  grepl(pattern, names, ignore.case = TRUE)
}

is_age_name <- function(names) {
  matches_word(names, "(.*[^[:alpha:]])?(age|(k?yr|ka)?bp|b2k)")
}

# Past the first column, "T" is more often a temperature.
is_time_name <- function(names, first = TRUE) {
  matches_word(names, "time|(decimal.?)?(date|year)|datetime|timestamp|age") |
    is_frame_name(names) |
    (first & (matches_word(names, "t|day|seconds") | is_age_name(names)))
}

# Makes `layout` the one by which the following rows are read. Its blocks are
# passed over if they lack a wanted column, which a later one may hold.
adopt_layout <- function(reader, layout) {
  reader$names <- union(reader$names, layout$names)
  layout <- reader$layout <- choose_columns(layout, reader)
  if (is.null(layout$x)) return()
  if (is.null(reader$stated)) {
    reader$stated <- layout
    reader$column <- layout$names[layout$x]
    if (is.numeric(reader$time)) reader$time <- layout$names[layout$time]
  }
  check_same_series(reader, layout)
}

# Adds to a layout the positions `x` of the values, and in `select` those of
# all that is read, named by their roles.
choose_columns <- function(layout, reader) {
  for (role in c("time", "track")) {
    if (is.null(reader[[role]])) next
    layout[[role]] <- if (!isFALSE(reader[[role]])) {
      find_column(reader[[role]], layout, role)
    }
  }
  may_come_later <- layout$format != "delimited" && is.character(reader$column)
  x <- lapply(reader$column, find_column, layout, if (!may_come_later) "column")
  if (any(lengths(x) == 0)) return(layout)
  layout <- with_track(layout, unlist(x), reader)
  layout$x <- unlist(x) %||% only_column(layout)
  layout$select <- c(
    stats::setNames(layout$x, rep("x", length(layout$x))), time = layout$time,
    track = layout$track, residue = layout$residue
  )
  check_roles(layout, reader)
  energies <- setdiff(bias_columns(layout), layout$select)
  names(energies) <- rep("bias", length(energies))
  layout$select <- c(layout$select, energies)
  describe_cells(layout, reader)
}

check_roles <- function(layout, reader) {
  roles <- layout$select[names(layout$select) != "residue"]
  twice <- roles[duplicated(roles)][1]
  if (!is.na(twice)) {
    abort(
      quote_text(layout$names[twice]), " is chosen twice, once as ", switch(
        names(twice), x = "`column`", time = "the time column", "`track`"
      ), ". Choose among ", quote_text(layout$names), ", or pass FALSE for ",
      "a `time` or `track` that the file lacks."
    )
  }
  name <- layout$names[layout$time]
  if (is.null(reader$backwards) && any(is_age_name(name))) {
    abort(
      "The time column, ", quote_text(name), ", is an age, which runs ",
      "against time. Pass `backwards = TRUE` to use minus the age, or ",
      "`backwards = FALSE` if it grows with time."
    )
  }
  if (!is.null(reader$residue) && is.null(layout$residue)) {
    abort("`residue` is for `gmx rama` output, which this file is not.")
  }
}

only_column <- function(layout) {
  others <- setdiff(which(!is.na(layout$names)), c(layout$time, layout$track))
  if (length(others) > 1) others <- others[!is_frame_name(layout$names[others])]
  if (length(others) > 1 && layout$format == "delimited") {
    cells <- lapply(others, cells_at, cells = layout$sample)
    others <- others[vapply(cells, function(x) any(looks_like_value(x)), NA)]
  }
  if (length(others) != 1) {
    abort(
      "Say which column to read with `column`, by name or number. The file ",
      "has ", quote_text(layout$names), "."
    )
  }
  others
}

# The position of a column. If there is none: an error that names `argument`,
# or without one NULL. An exact name goes before one in another case, that
# before one with a unit attached, and that before one that Colvars cut short.
find_column <- function(wanted, layout, argument) {
  names <- layout$names
  found <- if (is.numeric(wanted)) {
    if (wanted <= sum(!is.na(names))) which(!is.na(names))[wanted]
  } else {
    lower <- tolower(wanted)
    Find(length, lapply(FUN = which, list(
      names == wanted, tolower(names) == lower,
      tolower(split_unit(names)$name) == lower, layout$aliases == wanted,
      layout$format == "colvars" & tolower(names) == substr(lower, 1, 21)
    )))
  }
  found <- drop_copies(found, layout)
  if (length(found) > 1) {
    abort(
      "More than one column is called ", quote_text(wanted), ". Give its ",
      "number among ", quote_text(names), "."
    )
  }
  if (is.null(found) && !is.null(argument)) {
    abort(
      "`", argument, "` is ", describe(wanted), ", but the file's columns are ",
      quote_text(names), "."
    )
  }
  found
}

# pandas writes an index as a column too, so trackpy's tables may hold `frame`
# and `particle` twice.
drop_copies <- function(positions, layout) {
  if (length(positions) < 2) return(positions)
  positions[!duplicated(lapply(positions, function(position) {
    c(layout$names[position], cells_at(layout$sample, position))
  }))]
}

# `gmx rama` writes a row for every residue in every frame.
keep_residue <- function(reader, rows) {
  labels <- rows$residue
  if (is.null(labels)) return(rows)
  rows$residue <- NULL
  found <- unique(labels)
  reader$residues <- union(reader$residues, as_utf8(found))
  if (!is.null(reader$residue)) {
    own <- found[tolower(as_utf8(found)) == tolower(reader$residue)]
    return(take_rows(rows, labels %in% own))
  }
  if (length(reader$residues) > 1 && is.null(rows$track)) {
    abort(
      "The file interleaves the residues ", quote_text(reader$residues),
      ". Choose one with `residue`."
    )
  }
  rows
}

# The columns in which programs record the energy of a bias. A PLUMED action
# may also give it by argument (`d_bias`) or shifted (`rbias`), and those count
# where its `bias` is not printed.
bias_columns <- function(layout) {
  names <- layout$names
  if (layout$format == "colvars") return(grep("^E_", names))
  if (layout$format != "plumed") return(integer())
  total <- sub("[.](.+_|r)bias$", ".bias", names)
  which(grepl("(^|[.])bias$", total) & (total == names | !total %in% names))
}

# Leaves one `bias`, the sum of those that are not all zero, if there are any.
sum_biases <- function(reader, rows) {
  select <- reader$layout$select
  own <- names(rows) == "bias"
  felt <- vapply(rows[own], function(x) any(x != 0, na.rm = TRUE), NA)
  if (any(felt)) {
    names <- reader$layout$names[select[names(select) == "bias"]]
    reader$biases <- union(reader$biases, names[felt])
  }
  c(rows[!own], if (any(felt)) list(bias = Reduce(`+`, rows[own])))
}

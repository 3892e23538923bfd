# Rows of one layout as a list of vectors: an `x` for each wanted column, then
# `time`, `track`, `residue` and `bias` where there are any.

stack_rows <- function(parts) {
  if (length(parts) == 1) return(parts[[1]])
  if ("bias" %in% unlist(lapply(parts, names))) {
    parts <- lapply(parts, function(rows) {
      bias <- rows$bias %||% numeric(length(rows$x))
      c(rows[names(rows) != "bias"], list(bias = bias))
    })
  }
  do.call(Map, c(c, unname(parts)))
}

# `file` holds only rows and blank lines after its first `skip` lines. Where
# fread() balks, they are read in slices, so that few are taken cell by cell.
read_rows <- function(file, skip, layout) {
  first <- text_lines(file, 100, skip)
  rows <- fread_rows(layout, first, file, skip = skip) %||% {
    lines <- text_lines(file, skip = skip)
    slices <- split(lines, seq_along(lines) %/% 10000L)
    stack_rows(lapply(slices, function(slice) {
      fread_rows(layout, utils::head(slice, 100), lines = slice, skip = 0) %||%
        read_ragged(slice, layout)
    }))
  }
  if (length(layout$names) > 1) return(rows)
  # In a lone column blank lines are gaps, but fread() may skip the first ones.
  top <- is_missing_cell(trim(as_utf8(readLines(file, 1000, warn = FALSE))))
  skipped <- which.min(top) - which.min(is.na(utils::head(rows$x, 1000)))
  if (skipped > 0) rows$x <- c(rep(NA, skipped), rows$x)
  rows
}

# NULL unless all rows are read without complaint. fread() takes a ragged line
# among the `first` for a title and passes it over, so they are checked here.
fread_rows <- function(layout, first, ...) {
  tabbed <- layout$sep == " " && grepl("\t", first[1], fixed = TRUE)
  sep <- if (tabbed) "\t" else layout$sep
  width <- length(layout$names)
  first <- join_quoted(first)
  widths <- lengths(split_cells(first[!is_blank(first)], sep))
  if (is_blank(first[1]) || any(widths != width)) return(NULL)
  select <- sort(unique(layout$select))
  unless_faulty({
    table <- fread_table(
      ..., sep = sep, dec = layout$dec, select = select,
      colClasses = list(character = layout$as_text),
      na.strings = c("NA", if (layout$format == "delimited") c(".", "***")),
      blank.lines.skip = width > 1
    )
    convert_rows(table[match(layout$select, select)], layout, NULL)
  })
}

# NULL after an error or a warning. Warnings are muffled, not caught, so that
# fread() can free its memory.
unless_faulty <- function(expr) {
  warned <- FALSE
  value <- withCallingHandlers(
    tryCatch(expr, error = function(e) NULL),
    warning = function(w) {
      warned <<- TRUE
      invokeRestart("muffleWarning")
    }
  )
  if (!warned) value
}

# With a visible separator, empty cells at the end of a row may come and go.
# Any other ragged line is named.
read_ragged <- function(lines, layout) {
  width <- length(layout$names)
  rows <- join_quoted(lines)
  kept <- width == 1 | !is_blank(rows)
  lines <- lines[kept]
  cells <- split_cells(rows[kept], layout$sep)
  for (row in which(lengths(cells) != width)) {
    if (layout$sep == " " || any(nzchar(cells[[row]][-seq_len(width)]))) {
      abort(
        name_line(layout$file, lines[row]), " has ", length(cells[[row]]),
        " cells where ", width, " are expected: ", quote_text(lines[row]),
        ". Mend or remove it."
      )
    }
  }
  convert_rows(lapply(layout$select, cells_at, cells = cells), layout, lines)
}

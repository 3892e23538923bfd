# Rows of one layout as a block: list(x, time). fread() parses them. Where it
# would stop early, skip rows or meet a bad cell, they are taken line by line,
# which either copes or names the line.

# A chunk as a list of one block, if it is the whole of a plain regular table;
# NULL otherwise. Spares a copy of the rows.
read_in_place <- function(reader, chunk) {
  layout <- reader$layout
  whole <- reader$head$plain && chunk$last &&
    chunk$from == reader$head$starts[reader$skip + 1] + 1
  if (!whole || is.null(layout$x)) {
    return(NULL)
  }
  rows <- first_rows(chunk$file, chunk$from, chunk$to)
  ending <- last_line(chunk$file, layout, chunk$from, chunk$to)
  if (length(layout$names) == 1 && any(ending$padded, is_blank(rows[1]))) {
    return(NULL)
  }
  block <- fread_block(reader$file, layout, rows, reader$skip, ending$cut)
  if (is.null(block)) {
    return(NULL)
  }
  report_cut(ending$cut)
  block <- keep_residue(reader, block)
  if (length(block$x) > 0) list(c(block, seam = "none")) else list()
}

# The rows in the ranges from[i] to to[i] of a chunk, as one block. Long ranges
# that fread() cannot take are halved, so that little is read line by line.
read_ranges <- function(chunk, from, to, rows, reader) {
  block <- fread_ranges(chunk$file, from, to, rows, reader$layout)
  if (!is.null(block)) {
    return(block)
  }
  first <- from[1]
  last <- to[length(to)]
  middle <- if (last - first > 2^21) {
    max(first, last_line_starts(chunk$file, first, (first + last) %/% 2))
  }
  if (!isTRUE(middle > first)) {
    return(read_by_line(chunk, from, to, reader))
  }
  half <- function(from, to) {
    kept <- from <= to
    rows <- first_rows(chunk$file, from[kept], to[kept])
    read_ranges(chunk, from[kept], to[kept], rows, reader)
  }
  Map(c, half(from, pmin(to, middle - 1)), half(pmax(from, middle), to))
}

fread_ranges <- function(file, from, to, rows, layout) {
  copy <- tempfile()
  on.exit(unlink(copy))
  # fread() loses a lone column's empty cells at either end of a file.
  lone <- length(layout$names) == 1
  guard <- charToRaw("0\n")
  if (lone) append_bytes(guard, copy)
  append_ranges(file, from, to, copy)
  if (lone) {
    closing <- read_bytes(file, max(to), max(to))
    append_bytes(c(setdiff(line_feed, closing), guard), copy)
  }
  block <- fread_block(copy, layout, rows)
  if (lone && !is.null(block)) block$x <- block$x[-c(1, length(block$x))]
  block
}

# A block, or NULL if anything is amiss. `rows` are the first lines after
# `skip`, and `cut` is the file's last line if that is to be left out.
fread_block <- function(file, layout, rows, skip = 0, cut = NULL) {
  if (!starts_regularly(rows, layout, cut)) {
    return(NULL)
  }
  # The first column shows any comment that has as many cells as a row.
  select <- sort(unique(c(1, layout$x, layout$time, layout$residue)))
  table <- fread_strictly(file, layout, skip, select, cut)
  if (length(table) != length(select) || holds_comment(table[[1]])) {
    return(NULL)
  }
  column <- function(position) table[[match(position, select)]]
  tryCatch(
    convert_block(column, layout, line_of = identity), error = function(e) NULL
  )
}

# fread() silently skips ragged lines among the first hundred.
starts_regularly <- function(rows, layout, cut) {
  rows <- rows[!is_blank(rows)]
  if (identical(utils::tail(rows, 1), cut)) rows <- rows[-length(rows)]
  rows <- utils::head(rows, 110)
  tabbed <- layout$sep == " " && any(grepl("\t", rows, fixed = TRUE))
  widths <- lengths(split_cells(rows, layout$sep))
  !tabbed && length(rows) > 1 && all(widths == length(layout$names))
}

holds_comment <- function(cells) {
  is.character(cells) && any(startsWith(cells, "#"), na.rm = TRUE)
}

# Warnings are muffled, not caught, so that fread() can free its memory.
fread_strictly <- function(file, layout, skip, select, cut) {
  warnings <- character()
  lone <- length(layout$names) == 1
  as_text <- if (isFALSE(layout$dates$native)) list(character = layout$time)
  table <- withCallingHandlers(
    tryCatch(
      data.table::fread(
        file = file, sep = layout$sep, dec = layout$dec, header = FALSE,
        skip = skip, select = select, colClasses = as_text,
        na.strings = if (layout$format == "delimited") c("NA", ".") else "NA",
        blank.lines.skip = !lone, integer64 = "double", logical01 = FALSE,
        keepLeadingZeros = FALSE, data.table = FALSE, showProgress = FALSE,
        verbose = FALSE, encoding = "UTF-8"
      ),
      error = function(e) NULL
    ),
    warning = function(w) {
      warnings <<- c(warnings, conditionMessage(w))
      invokeRestart("muffleWarning")
    }
  )
  footer <- grepl("^Discarded single-line footer", warnings, useBytes = TRUE)
  if (length(warnings) == length(cut) && all(footer)) table
}

read_by_line <- function(chunk, from, to, reader) {
  layout <- reader$layout
  width <- length(layout$names)
  ranges <- Map(function(from, to) {
    bytes_to_lines(read_bytes(chunk$file, from, to))
  }, from, to)
  lines <- unlist(ranges)
  kept <- which(width == 1 | !is_blank(lines))
  line_of <- function(row) {
    range <- rep(seq_along(ranges), lengths(ranges))[kept[row]]
    line_number(reader$file, chunk$offset + from[range] - 1) +
      sequence(lengths(ranges))[kept[row]] - 1
  }
  cells <- split_cells(lines[kept], layout$sep)
  bad <- match(TRUE, is_ragged(cells, width, layout$sep))
  if (!is.na(bad)) {
    abort(
      "Line ", format_count(line_of(bad)), " has ", length(cells[[bad]]),
      " cells where ", width, " are expected: ", quote_text(lines[kept[bad]]),
      ". Mend or remove it."
    )
  }
  convert_block(function(position) cells_at(cells, position), layout, line_of)
}

# With a visible separator, empty cells at the end of a row may come and go.
is_ragged <- function(cells, width, sep) {
  ragged <- lengths(cells) != width
  if (sep != " ") {
    ragged[ragged] <- vapply(cells[ragged], function(row) {
      any(nzchar(row[-seq_len(width)]))
    }, NA)
  }
  ragged
}

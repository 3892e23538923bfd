# The layout of delimited text, told from its first lines. Besides the fields
# of new_layout(), it has `sample`: the first rows' cells and line numbers.
delimited_layout <- function(lines, reader) {
  at <- utils::head(which(!is_blank(lines) & !is_comment(lines)), 1000)
  sep <- find_separator(lines[at], reader$dec)
  cells <- split_cells(lines[at], sep)
  roles <- row_roles(cells)
  above <- header_rows(roles)
  first <- match(TRUE, seq_along(cells) > max(above, 0) & !roles$empty)
  body <- seq(first, length(cells))
  header <- if (length(above) > 0) {
    lines[at[above]]
  } else {
    utils::tail(lines[which(is_comment(lines[seq_len(at[first])]))], 1)
  }
  named <- choose_header(header, sep, roles, reader$column)
  if (is.null(named$header) && length(above) > 0 && sep != " ") {
    reject_header(at[first], roles$width, at[max(above)])
  }
  sample <- list(cells = cells[body], lines = at[body])
  dated <- any(looks_like_date(cells_at(sample$cells, 1)))
  timed <- is_time_name(named$names, seq_along(named$names) == 1)
  timed[1] <- timed[1] || dated
  new_layout(
    "delimited", named$names,
    units = split_unit(named$names)$unit, sep = sep, header = named$header,
    time = if (any(timed) && length(timed) > 1) best_time(named$names, timed),
    sample = sample,
    # In a lone column, blank lines under the header are missing values.
    skip = if (roles$width == 1) max(at[above], 0) else at[first] - 1
  )
}

# A real time serves better than a count of frames.
best_time <- function(names, timed) {
  c(which(timed & !is_frame_name(names)), which(timed))[1]
}

reject_header <- function(line, width, header_line) {
  abort(
    "Line ", line, " starts rows of ", width, " cells, but line ", header_line,
    " does not name that many. If commas are decimal marks, pass ",
    "`dec = \",\"`; if the line is a title, start it with #."
  )
}

# Titles come first, so the later lines have the say.
later_half <- function(x) x[seq_along(x) > length(x) %/% 2]

find_separator <- function(lines, dec) {
  commas <- !identical(dec, ",") || any(grepl("\"", lines, fixed = TRUE))
  lines <- trimws(gsub("\"[^\"]*\"", "q", later_half(lines)), whitespace = " ")
  for (sep in c("\t", ";", if (commas) ",", "|")) {
    if (mean(grepl(sep, lines, fixed = TRUE)) >= 0.5) {
      return(sep)
    }
  }
  " "
}

# Judged by the columns that hold numbers or dates further down, a row is
#   data   if it has nothing else there, but for missing values
#   words  if it has text, and no number or date there
#   named  if it starts with a word, as a header with numeric names does
# Rows have `width` cells, and nothing in those after the first `filled`.
row_roles <- function(cells) {
  widths <- lengths(cells)
  counts <- tabulate(later_half(widths))
  width <- max(which(counts == max(counts)), 0)
  table <- matrix(unlist(lapply(cells, `[`, seq_len(width))), nrow = width)
  value <- matrix(looks_like_value(table), nrow = width)
  text <- !value & !is_missing_cell(table)
  later <- later_half(seq_along(cells))
  share <- function(x) rowSums(x[, later, drop = FALSE])
  numeric <- share(value) >= pmax(share(text), 1)
  if (!any(numeric)) {
    numeric <- rowSums(value) > 0
  }
  if (!any(numeric)) {
    abort("The file has no rows of numbers among its first lines.")
  }
  values <- colSums(value[numeric, , drop = FALSE])
  texts <- colSums(text[numeric, , drop = FALSE])
  list(
    width = width, filled = max(which(share(value | text) > 0), 1),
    data = texts == 0 & values > 0, words = values == 0 & colSums(text) > 0,
    named = text[1, ] & !grepl("^#|\\p{N}", table[1, ], perl = TRUE),
    empty = colSums(table != "", na.rm = TRUE) == 0
  )
}

# The rows above the data that may name the columns. Rows after the last of
# them are data, so a bad first row is reported and not taken for a title.
header_rows <- function(roles) {
  before <- seq_len(match(TRUE, roles$data, length(roles$data)) - 1)
  words <- before[roles$words[before]]
  if (length(words) > 0) words else before[roles$named[before]]
}

# Among titles, names and units, the names are the line that fits the rows and
# mentions the wanted column or time; failing that, the fullest and last.
choose_header <- function(lines, sep, roles, column) {
  width <- roles$width
  text <- sub("^#+\\s*", "", lines)
  if (sep == " ") {
    text <- gsub("([^\\s\"]+\\s+[(\\[][^\"]*?[)\\]])", "\"\\1\"", text,
      perl = TRUE
    )
  }
  options <- lapply(split_cells(text, sep), function(names) {
    if (length(names) == width - 1 && sep == " ") names <- c("", names)
    if (length(names) >= roles$filled && !any(nzchar(names[-seq_len(width)]))) {
      c(names, character(width))[seq_len(width)]
    }
  })
  scores <- vapply(options, function(names) {
    known <- tolower(names) %in% tolower(column) | is_time_name(names)
    sum(nzchar(names)) + width * any(known)
  }, 0)
  if (!any(scores > 0)) {
    return(list(names = fill_names(character(width))))
  }
  best <- max(which(scores == max(scores)))
  list(names = fill_names(options[[best]]), header = lines[best])
}

# The decimal mark, judged from the first rows. "1,234" is no evidence, unless
# semicolons separate the cells, as they do where the comma is the decimal mark.
find_decimal_mark <- function(layout) {
  cells <- unlist(layout$sample$cells)
  count <- function(pattern) sum(grepl(pattern, cells, perl = TRUE))
  commas <- count("^[+-]?[\\d.]*,\\d+([eE][+-]?\\d+)?$")
  points <- count("^[+-]?[\\d,]*\\.\\d+([eE][+-]?\\d+)?$")
  certain <- commas > count("^[+-]?[1-9]\\d{0,2},\\d{3}$")
  comma <- if (layout$sep == ";") {
    certain || commas > points
  } else {
    certain && commas >= points
  }
  if (comma) "," else "."
}

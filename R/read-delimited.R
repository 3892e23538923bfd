# The layout of delimited text, told from its first lines. Besides the fields
# of new_layout(), it has `lines`: the text of the sample.
delimited_layout <- function(lines, reader) {
  rows <- join_quoted(replace(lines, is_comment(lines), ""))
  at <- which(!is_blank(rows))
  at <- at[seq_along(at) <= 200 | cumsum(nchar(lines[at])) < 2^16]
  sep <- find_separator(rows[at], reader$dec)
  cells <- split_cells(rows[at], sep)
  shape <- table_shape(cells)
  above <- shape$above
  first <- match(TRUE, seq_along(cells) > max(above, 0) & !shape$empty)
  body <- seq(first, length(cells))
  header <- rows[at[above]]
  # Under mere titles, the names may be in a comment, as NumPy writes them.
  filled <- vapply(cells[above], function(x) sum(nzchar(x)), 0)
  titles <- all(filled < min(shape$width, 2))
  if (titles) {
    comments <- which(is_comment(lines[1:at[first]]))
    header <- c(header, lines[utils::tail(comments, 1)])
  }
  named <- choose_header(header, sep, shape, c(reader$column, reader$track))
  doubtful <- !titles || sep == "," && !any(grepl("[.]", lines[at[body]]))
  if (is.null(named$header) && all(length(above) > 0, sep != " ", doubtful)) {
    abort(
      name_line(reader$file, lines[at[first]]), " starts rows of ", shape$width,
      " cells, but ", quote_text(lines[at[max(above)]]), " does not name that ",
      "many. If commas are decimal marks, pass `dec = \",\"`; if that line is ",
      "a title, start it with #."
    )
  }
  new_layout(
    "delimited", named$names, units = named$units, sep = sep,
    header = named$header, head = lines[1:at[first]], sample = cells[body],
    lines = lines[at[body]],
    time = find_time(named$names, cells[body], reader$date_format)
  )
}

# The first column that is named like time or, in first place, holds dates.
# Last come readings such as "0:40", which may be a countdown; before them
# counts of frames; before them a year that many rows share.
find_time <- function(names, sample, date_format) {
  timed <- is_time_name(names, seq_along(names) == 1)
  timed[1] <- timed[1] || any(looks_like_date(cells_at(sample, 1)))
  ranks <- vapply(which(timed), function(position) {
    cells <- cells_at(sample, position)
    4 * (is.null(date_format) && any(grepl("^[0-9]+:[0-9]", cells))) +
      2 * is_frame_name(names[position]) +
      (matches_word(names[position], "year") && mean(duplicated(cells)) >= 0.5)
  }, 0)
  if (any(timed) && length(names) > 1) which(timed)[which.min(ranks)]
}

# Titles come first, so the later lines have the say.
later_half <- function(x) x[seq_along(x) > length(x) %/% 2]

# The first mark that most rows hold, as a comma may also be a decimal mark.
find_separator <- function(lines, dec) {
  commas <- !identical(dec, ",") || any(grepl("\"", lines, fixed = TRUE))
  lines <- gsub("\"[^\"]*\"", "q", later_half(lines), perl = TRUE)
  common <- function(sep) mean(grepl(sep, lines, fixed = TRUE)) >= 0.5
  Find(common, c("\t", ";", if (commas) ",", "|")) %||% " "
}

# Rows have `width` cells, and nothing in those after the first `filled`. The
# data start where the columns that hold numbers or dates further down first
# hold nothing else. The rows `above` may name the columns: those of text alone
# or, as names may be numbers, those that start with a word. Any other row is
# data, so a bad first row is reported and not taken for a title.
table_shape <- function(cells) {
  counts <- tabulate(later_half(lengths(cells)))
  width <- max(which(counts == max(counts)), 0)
  table <- matrix(unlist(lapply(cells, `[`, seq_len(width))), nrow = width)
  value <- matrix(looks_like_value(table), nrow = width)
  text <- !value & !is_missing_cell(table)
  share <- function(x) rowSums(x[, later_half(seq_along(cells)), drop = FALSE])
  numeric <- share(value) >= pmax(share(text), 1)
  if (!any(numeric)) numeric <- rowSums(value) > 0
  if (!any(numeric)) abort("The file has no rows of numbers near its start.")
  valued <- colSums(value & numeric) > 0
  first <- match(TRUE, valued & colSums(text & numeric) == 0, length(cells))
  named <- text[1, ] & !grepl("^#|\\p{N}", table[1, ], perl = TRUE)
  above <- lapply(list(!valued & colSums(text) > 0, named), function(rows) {
    which(rows[seq_len(first - 1)])
  })
  list(
    width = width, filled = max(which(share(value | text) > 0), 1),
    above = Find(length, above), empty = colSums(table != "", na.rm = TRUE) == 0
  )
}

# Among titles, names and units, the names are the line that fits the rows and
# mentions the wanted columns, or else time; failing that, the fullest and last.
choose_header <- function(lines, sep, shape, wanted) {
  width <- shape$width
  text <- sub("^#+\\s*", "", lines)
  measure <- "([^\\s\"]+\\s+[(\\[][^\"]*?[)\\]])"
  if (sep == " ") text <- gsub(measure, "\"\\1\"", text, perl = TRUE)
  options <- lapply(split_cells(text, sep), function(names) {
    if (length(names) == width - 1 && sep == " ") names <- c("", names)
    if (length(names) >= shape$filled && !any(nzchar(names[-seq_len(width)]))) {
      c(names, character(width))[seq_len(width)]
    }
  })
  scores <- vapply(options, function(names) {
    bare <- split_unit(names)$name
    known <- 2 * sum(tolower(wanted) %in% tolower(c(names, bare)))
    sum(nzchar(names)) + width * (known + any(is_time_name(names)))
  }, 0)
  if (!any(scores > 0)) {
    return(list(names = fill_names(character(width)), units = NA_character_))
  }
  best <- max(which(scores == max(scores)))
  names <- fill_names(options[[best]])
  # TrackMate writes "(micron)" in a row of its own.
  below <- sub("^[^([].*", "", options[[length(options)]] %||% "")
  units <- data.table::fcoalesce(
    split_unit(names)$unit, split_unit(paste("x", below))$unit
  )
  list(names = names, units = units, header = lines[best])
}

# The decimal mark, judged from the first rows. "1,234" is no evidence, unless
# semicolons separate the cells, as they do where the comma is the decimal mark.
decimal_mark <- function(layout) {
  cells <- unlist(layout$sample)
  count <- function(pattern) sum(grepl(pattern, cells, perl = TRUE))
  commas <- count("^[+-]?[\\d.]*,\\d+([eE][+-]?\\d+)?$")
  points <- count("^[+-]?[\\d,]*\\.\\d+([eE][+-]?\\d+)?$")
  certain <- commas > count("^[+-]?[1-9]\\d{0,2},\\d{3}$")
  if (layout$sep == ";" && commas > points) return(",")
  if (certain && (layout$sep == ";" || commas >= points)) "," else "."
}

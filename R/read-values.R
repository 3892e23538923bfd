# Cells as numbers and dates. `line_of(row)` gives a row's line, for messages.

# fread() too takes a spreadsheet's error values as missing.
missing_cells <- c(
  "", ".", "-", "--", "?", "na", "n/a", "nan", "-nan", "null", "none",
  "#n/a", "#div/0!", "#value!", "#null!", "#name?", "#num!", "#ref!"
)

is_missing_cell <- function(text) is.na(text) | tolower(text) %in% missing_cells

number_or_na <- function(text) suppressWarnings(as.numeric(text))

looks_like_date <- function(text) {
  month <- paste0("(", paste(month.abb, collapse = "|"), ")[a-z]*")
  pattern <- paste0(
    "^(\\d{1,4}([-/.])\\d{1,2}\\2\\d{1,4}($|[ T]\\d)|\\d{4}-\\d\\d$|",
    "\\d{1,2}[- ]", month, "[- ]\\d|", month, " \\d{1,2},? \\d)"
  )
  grepl(pattern, text, perl = TRUE, ignore.case = TRUE)
}

looks_like_value <- function(text) {
  pattern <- "^[+\u2212-]?([.,]?\\d[\\d.,:]*([eEdD][+-]?\\d+)?|[Ii]nf)$"
  value <- grepl(pattern, text, perl = TRUE)
  replace(value, !value, looks_like_date(text[!value]))
}

reject_cell <- function(line, text, name, ...) {
  abort(
    "Line ", format_count(line), " has ", quote_text(text), " in column ",
    quote_text(name), ", ", ...
  )
}

# The wanted columns of some rows, as doubles. `column(position)` gives one as
# fread() typed it, or as text.
convert_block <- function(column, layout, line_of) {
  numbers <- function(position) {
    as_numbers(column(position), layout, layout$names[position], line_of)
  }
  block <- list(x = numbers(layout$x))
  if (!is.null(layout$residue)) {
    block$residue <- as.character(column(layout$residue))
  }
  if (is.null(layout$time)) {
    return(block)
  }
  name <- layout$names[layout$time]
  block$time <- if (is.null(layout$dates)) {
    numbers(layout$time)
  } else {
    as_dates(column(layout$time), layout$dates, name, line_of)
  }
  if (is.finite(sum(block$time))) {
    return(block)
  }
  timed <- is.finite(block$time)
  bad <- match(TRUE, !timed & !is.na(block$x))
  if (!is.na(bad)) {
    abort(
      "Line ", format_count(line_of(bad)), " has a value but no time in ",
      "column ", quote_text(name), ". Mend the line, or pass `time = FALSE`."
    )
  }
  lapply(block, `[`, timed)
}

as_numbers <- function(cells, layout, name, line_of) {
  if (!is.numeric(cells) || is.object(cells)) {
    text <- trimws(as.character(cells))
    cells <- number_or_na(standard_digits(text, layout))
    unread <- which(is.na(cells))
    bad <- unread[!is_missing_cell(text[unread])][1]
    if (!is.na(bad)) {
      reject_cell(
        line_of(bad), text[bad], name, "which is not plainly a number. ",
        if (grepl("^[+-]?[0-9.,]+$", text[bad])) {
          "State the decimal mark with `dec = \".\"` or `dec = \",\"`."
        } else if (grepl("^\\d+[-/:]\\d", text[bad])) {
          "If it is the time, pass `time` and `date_format`."
        } else {
          "Correct it, or write NA if the value is missing."
        }
      )
    }
  }
  cells <- as.double(cells)
  if (anyNA(cells)) cells[is.na(cells)] <- NA
  cells
}

# Marks that group thousands go only where they can mean nothing else: before
# a decimal mark, or when the user has named that mark.
standard_digits <- function(text, layout) {
  text <- sub("^\u2212", "-", text)
  if (layout$dec == ",") text <- chartr(",.", ".,", text)
  pattern <- paste0(
    "^[+-]?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d*)", if (isTRUE(layout$grouped)) "?",
    "$"
  )
  grouped <- grepl(pattern, text, perl = TRUE)
  replace(text, grouped, gsub(",", "", text[grouped], fixed = TRUE))
}

day_formats <- c(
  "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%m", "%d/%m/%Y",
  "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d %b %Y",
  "%b %d, %Y", "%b %d %Y"
)

clock_formats <- c(
  "", " %H:%M:%OS", "T%H:%M:%OS", " %H:%M", "T%H:%M", "T%H:%M:%OSZ",
  "T%H:%M:%OS%z", " %H:%M:%OS%z", " %I:%M:%OS %p", " %I:%M %p"
)

# How the time column writes dates, or NULL if it holds numbers:
#   formats  tried in turn on each cell
#   clock    TRUE if there are times of day
#   native   TRUE if fread() reads them
find_dates <- function(layout, date_format) {
  if (is.null(layout$time)) {
    return(NULL)
  }
  if (!is.null(date_format)) {
    clock <- grepl("%O?[HIMSTRXcs]", date_format)
    return(list(formats = date_format, clock = clock, native = FALSE))
  }
  name <- layout$names[layout$time]
  text <- cells_at(layout$sample$cells, layout$time)
  compact <- matches_word(name, "date") & grepl("^\\d{8}$", text)
  dated <- which(looks_like_date(text) | compact)
  if (length(dated) == 0) {
    return(NULL)
  }
  text <- text[dated]
  day <- find_day_format(text, layout$sample$lines[dated], name)
  clock <- any(grepl(":", text, fixed = TRUE))
  list(
    formats = paste0(day, if (clock) clock_formats else ""), clock = clock,
    native = day == "%Y-%m-%d"
  )
}

# The one order of day, month and year that reads the most cells.
find_day_format <- function(text, lines, name) {
  days <- sub("[ T]\\d+:.*", "", text)
  readings <- lapply(day_formats, parse_dates, text = days)
  # "%Y" would take "24" for a year of the first century.
  read <- vapply(readings, function(x) sum(x > -3e10, na.rm = TRUE), 0)
  best <- which(read == max(read))
  if (max(read) == 0 || length(unique(readings[best])) > 1) {
    options <- if (max(read) > 0) day_formats[best] else "%d/%m/%y"
    shown <- which.max(c(readings[[best[1]]] != readings[[max(best)]], FALSE))
    shown <- min(shown, length(text))
    reject_cell(
      lines[shown], text[shown], name,
      "a date whose day, month and year are in doubt. ",
      "State the order with `date_format`, such as ",
      paste(quote_text(options), collapse = " or "),
      if (grepl(":", text[1])) ", followed by the time's \"%H:%M:%S\"", "."
    )
  }
  day_formats[best[1]]
}

# Seconds since 1970. strptime() ignores what follows its format, hence the
# closing mark, and needs a day, which monthly dates lack.
parse_dates <- function(text, formats) {
  seconds <- rep(NA_real_, length(text))
  text <- sub("(:\\d\\d[.0-9]*[+-]\\d\\d):(\\d\\d)$", "\\1\\2", text)
  for (format in formats) {
    open <- which(is.na(seconds) & nchar(text, "bytes") < 100)
    end <- if (grepl("%[dejFDcxs]", format)) c("|", "|") else c("|1|", "|%d|")
    seconds[open] <- suppressWarnings(as.double(as.POSIXct(strptime(
      paste0(text[open], end[1], recycle0 = TRUE), paste0(format, end[2]), "UTC"
    ))))
  }
  seconds
}

# Seconds since 1970 if there are times of day, and days otherwise.
as_dates <- function(cells, dates, name, line_of) {
  if (inherits(cells, if (dates$clock) "POSIXct" else "Date")) {
    return(as.double(unclass(cells)))
  }
  text <- trimws(as.character(cells))
  seconds <- parse_dates(text, dates$formats)
  unread <- which(is.na(seconds))
  bad <- unread[!is_missing_cell(text[unread])][1]
  if (!is.na(bad)) {
    reject_cell(
      line_of(bad), text[bad], name, "which is not a date of the form ",
      quote_text(dates$formats[1]), ". Correct it, or pass `date_format`."
    )
  }
  if (dates$clock) seconds else seconds / 86400
}

# Cells as numbers. `lines` are their rows' text, for messages.

# fread() too takes a spreadsheet's error values as missing. Fortran fills a
# field with asterisks, and NASA's tables follow it.
is_missing_cell <- function(text) {
  is.na(text) | grepl("^[*]+$", text, perl = TRUE) | tolower(text) %in% c(
    "", ".", "-", "--", "?", "na", "n/a", "nan", "-nan", "null", "none",
    "#n/a", "#div/0!", "#value!", "#null!", "#name?", "#num!", "#ref!"
  )
}

number_or_na <- function(text) suppressWarnings(as.numeric(text))

looks_like_value <- function(text) {
  pattern <- "^[+\u2212-]?([.,]?\\d[\\d.,:]*([eEdD][+-]?\\d+)?|[Ii]nf)$"
  value <- grepl(pattern, text, perl = TRUE)
  replace(value, !value, looks_like_date(text[!value]))
}

reject_cell <- function(layout, line, text, name, ...) {
  abort(
    name_line(layout$file, line), " has ", quote_text(text), " in column ",
    quote_text(name), ", ", ...
  )
}

# Adds to a layout how its cells are written:
#   dec, grouped  the decimal mark, and whether the other may group thousands
#   dates         see find_dates()
#   frames        TRUE if the time column counts frames or steps
#   precision     see time_precision()
#   as_text       the positions of columns that fread() is not to interpret
#   file          where they are, for messages
describe_cells <- function(layout, reader) {
  delimited <- layout$format == "delimited"
  layout$dec <- c(if (delimited) reader$dec %||% decimal_mark(layout), ".")[1]
  layout$grouped <- delimited && !is.null(reader$dec)
  layout$frames <- any(is_frame_name(layout$names[layout$time]))
  layout$file <- reader$file
  # As numbers, the ids 1.1 and 1.10, or two very long ones, would be the same.
  ids <- if (!is.null(layout$track)) cells_at(layout$sample, layout$track)
  counted <- grepl("^(0|-?[1-9]\\d{0,8})?$", ids)
  layout$as_text <- as.integer(if (!all(counted)) layout$track)
  if (is.null(layout$time)) return(layout)
  times <- cells_at(layout$sample, layout$time)
  if (delimited) layout$dates <- find_dates(times, layout, reader$date_format)
  if (isFALSE(layout$dates$native)) {
    layout$as_text <- c(layout$as_text, layout$time)
  }
  # cpptraj's `time` keyword keeps the label "Frame". It writes decimals, and
  # starts at one time step where frames start at 1.
  timed <- layout$format %in% c("cpptraj", "xvg") &&
    grepl("^(?!1[.]0*$).*[.]", times[1], perl = TRUE)
  layout$frames <- layout$frames && !timed
  if (!layout$frames && is.null(c(layout$track, layout$dates))) {
    layout$precision <- reader$stated$precision %||% time_precision(layout)
  }
  layout
}

# `columns` are those of layout$select, as fread() typed them or as text.
convert_rows <- function(columns, layout, lines) {
  roles <- names(layout$select)
  rows <- Map(function(role, cells, name) {
    if (role == "track" && is.integer(cells)) return(cells)
    if (role %in% c("track", "residue")) return(as.character(cells))
    dates <- if (role == "time") layout$dates
    if (!inherits(cells, dates$class %||% c("numeric", "integer"))) {
      return(parse_cells(cells, layout, dates, name, lines))
    }
    cells <- unclass(cells)
    as.double(if (anyNA(cells)) replace(cells, is.na(cells), NA) else cells)
  }, roles, columns, layout$names[layout$select])
  if (is.finite(sum(rows$time))) return(rows)
  timed <- is.finite(rows$time)
  empty <- Reduce(`&`, lapply(rows[roles == "x"], is.na))
  if (!all(timed | empty)) {
    abort(
      name_line(layout$file, lines[which.min(timed | empty)]), " has a value ",
      "but no time in column ", quote_text(layout$names[layout$time]),
      ". Mend the line, or pass `time = FALSE`."
    )
  }
  take_rows(rows, timed)
}

# Numbers, or `dates` if given, from cells that fread() did not read as such.
parse_cells <- function(cells, layout, dates, name, lines) {
  text <- trim(as_utf8(as.character(cells)))
  values <- if (is.null(dates)) {
    number_or_na(standard_digits(text, layout))
  } else {
    parse_dates(text, dates$formats) / if (dates$class == "Date") 86400 else 1
  }
  unread <- which(is.na(values))
  bad <- unread[!is_missing_cell(text[unread])][1]
  if (is.na(bad)) return(replace(values, unread, NA))
  reject_cell(
    layout, lines[bad], text[bad], name, "which is not plainly a ",
    if (!is.null(dates)) {
      paste0("date as ", dates$formats[1], ". Mend it, or pass `date_format`.")
    } else if (grepl("^[+-]?[0-9.,]+$", text[bad])) {
      "number. State the decimal mark with `dec = \".\"` or `dec = \",\"`."
    } else if (grepl("^\\d+[-/: ]\\d", text[bad])) {
      "number. For a time, pass `time` and `date_format`, or `time = FALSE`."
    } else {
      "number. Correct it, or write NA if the value is missing."
    }
  )
}

# Marks that group thousands go only where they can mean nothing else: before
# a decimal mark, or when the user has named that mark. Fortran writes D for E.
standard_digits <- function(text, layout) {
  text <- sub("^\u2212", "-", text)
  text <- sub("(?<=[\\d.])[dD](?=[+-]?\\d+$)", "e", text, perl = TRUE)
  if (layout$dec == ",") text <- chartr(",.", ".,", text)
  decimals <- if (layout$grouped) "(\\.\\d*)?$" else "\\.\\d*$"
  pattern <- paste0("^[+-]?[1-9]\\d{0,2}(,\\d{3})+", decimals)
  grouped <- grepl(pattern, text, perl = TRUE)
  replace(text, grouped, gsub(",", "", text[grouped], fixed = TRUE))
}

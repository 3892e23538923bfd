# Cells as dates.

looks_like_date <- function(text) {
  month <- paste0("(", paste(month.abb, collapse = "|"), ")[a-z]*")
  pattern <- paste0(
    "^(\\d{1,4}([-/. ])\\d{1,2}\\2\\d{1,4}($|[ T]\\d)|\\d{4}-\\d\\d$|",
    "\\d{1,2}[- ]", month, "[- ]\\d|", month, " \\d{1,2},? \\d)"
  )
  grepl(pattern, text, perl = TRUE, ignore.case = TRUE)
}

day_formats <- c(
  "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%m", "%d/%m/%Y",
  "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d %b %Y",
  "%b %d, %Y", "%b %d %Y", "%Y %m %d", "%d %m %Y", "%m %d %Y"
)

clock_formats <- c(
  "", " %H:%M:%OS", "T%H:%M:%OS", " %H:%M", "T%H:%M", "T%H:%M:%OSZ",
  "T%H:%M:%OS%z", " %H:%M:%OS%z", " %I:%M:%OS %p", " %I:%M %p"
)

# How the time column, with these first cells, writes dates; NULL for numbers.
#   formats  tried in turn on each cell
#   class    "POSIXct" if there are times of day, else "Date"
#   native   TRUE if fread() reads them
find_dates <- function(text, layout, date_format) {
  name <- layout$names[layout$time]
  dated <- looks_like_date(text) |
    matches_word(name, "date") & grepl("^\\d{8}$", text)
  if (is.null(date_format) && !any(dated)) return(NULL)
  day <- date_format %||% day_format(text, dated, layout)
  clocks <- if (is.null(date_format) && any(grepl(":", text))) clock_formats
  formats <- paste0(day, clocks)
  list(
    formats = formats, native = is.null(date_format) && day == "%Y-%m-%d",
    class = if (any(grepl("%O?[HIMSTRXcs]", formats))) "POSIXct" else "Date"
  )
}

# The one order of day, month and year that reads the most cells.
day_format <- function(text, dated, layout) {
  text <- text[dated]
  days <- sub("[ T]\\d+:.*", "", text)
  readings <- lapply(day_formats, parse_dates, text = days)
  # "%Y" would take "24" for a year of the first century.
  read <- vapply(readings, function(x) sum(x > -3e10, na.rm = TRUE), 0)
  best <- which(read == max(read))
  if (max(read) == 0 || length(unique(readings[best])) > 1) {
    options <- if (max(read) > 0) day_formats[best] else "%d/%m/%y"
    shown <- match(TRUE, readings[[best[1]]] != readings[[max(best)]], 1)
    reject_cell(
      layout, layout$lines[dated][shown], text[shown],
      layout$names[layout$time], "a date whose day, month and year are in ",
      "doubt. Give `date_format`, such as ", quote_text(options),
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

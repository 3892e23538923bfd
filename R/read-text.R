# A file's text as lines and cells, and in messages.

# A damaged or unreadable file is reported by a warning or by an error.
or_unreadable <- function(expr) {
  result <- tryCatch(expr, warning = identity, error = identity)
  if (inherits(result, "condition")) {
    reason <- sub("[.[:space:]]*$", ".", as_utf8(conditionMessage(result)))
    abort("The file cannot be read: ", reason)
  }
  result
}

# fread() of a `file` or of `lines`, never of a command, whatever the options.
fread_table <- function(file = NULL, lines = NULL, ...) {
  text <- if (is.null(file)) paste0(lines, "\n", collapse = "")
  data.table::fread(
    file = file, text = text, ..., header = FALSE, integer64 = "double",
    logical01 = FALSE, keepLeadingZeros = FALSE, data.table = FALSE,
    showProgress = FALSE, verbose = FALSE, encoding = "UTF-8"
  )
}

# Blank lines before the first filled one are left out.
text_lines <- function(file, most = Inf, skip = 0) {
  as_utf8(or_unreadable(suppressWarnings(fread_table(
    file, sep = "", quote = "", nrows = most, skip = skip, strip.white = FALSE,
    colClasses = "character", na.strings = NULL
  ))[[1]]))
}

# Text that R's string functions accept: no stray bytes, no non-characters.
as_utf8 <- function(x) {
  text <- gsub(
    "[\\xf4-\\xff][\\x80-\\xbf]*|\\xef(\\xbb\\xbf|\\xbf[\\xbe\\xbf])", "",
    iconv(x, "UTF-8", "UTF-8", sub = "?"), perl = TRUE, useBytes = TRUE
  )
  `Encoding<-`(text, "UTF-8")
}

is_blank <- function(lines) !grepl("[^ \t\r]", lines, perl = TRUE)

# A spreadsheet's error values, such as "#N/A" and "#DIV/0!", are cells.
is_comment <- function(lines) {
  grepl("^ *#(?!N/A|[A-Z][A-Z/0]+[!?])", lines, perl = TRUE)
}

trim <- function(text) gsub("^\\s+|\\s+$", "", text, perl = TRUE)

# The cells of each line, trimmed and unquoted. " " stands for any white space.
# This is for headers and for lines that fread() rejects: with `fill = TRUE` it
# would hide how long they are, and version 1.14 can crash on a stray quote.
split_cells <- function(lines, sep) {
  between <- if (sep == " ") "\\s+" else paste0("[", sep, "]")
  lines <- paste0(if (sep == " ") trim(lines) else lines, sep, recycle0 = TRUE)
  unquoted <- paste0("\"[^\"]*\"(*SKIP)(*F)|", between)
  cells <- strsplit(lines, unquoted, perl = TRUE)
  text <- trim(sub("^\"(.*)\"$", "\\1", trim(unlist(cells)), perl = TRUE))
  unname(split(text, rep.int(seq_along(cells), lengths(cells))))
}

# A quoted cell may run over several lines. They move up, and leave blank ones.
join_quoted <- function(lines) {
  odd <- which(nchar(gsub("[^\"]+", "", lines, perl = TRUE)) %% 2 == 1)
  for (i in 2 * seq_len(length(odd) %/% 2)) {
    at <- odd[i - 1]:odd[i]
    if (!grepl("(^|[,;|\t])\"[^\"]*$", gsub("\"\"", "", lines[at[1]]))) break
    lines[at] <- c(paste(lines[at], collapse = " "), character(length(at) - 1))
  }
  lines
}

cells_at <- function(cells, position) vapply(cells, `[`, "", position)

# "Line 12", for a message on the first line of `file` with this text.
name_line <- function(file, text) {
  if (length(text) == 0) return("A line")
  input <- gzfile(file, "r")
  on.exit(close(input))
  before <- 0
  repeat {
    lines <- suppressWarnings(readLines(input, 1e5, skipNul = TRUE))
    if (length(lines) == 0) return("A line")
    at <- match(trim(text), trim(as_utf8(lines)))
    if (!is.na(at)) return(paste("Line", format_count(before + at)))
    before <- before + length(lines)
  }
}

# A file's text in a message: quoted, escaped and not too long.
quote_text <- function(x, most = 60) {
  x <- x[!is.na(x)]
  shown <- sub("^(.{57}).{4,}", "\\1...", utils::head(x, most), perl = TRUE)
  paste0(
    toString(encodeString(shown, quote = "\"")),
    if (length(x) > most) paste(" and", length(x) - most, "more")
  )
}

# A file's text as lines and cells, and in messages.

# Base R reports a damaged or unreadable file by a warning or by an error.
or_unreadable <- function(expr) {
  result <- tryCatch(expr, warning = identity, error = identity)
  if (inherits(result, "condition")) {
    abort("The file cannot be read: ", conditionMessage(result), ".")
  }
  result
}

# See r_find_lines() in src/r_read.c.
find_lines <- function(file, rows, most = Inf, leads = "#", anywhere = "") {
  found <- or_unreadable(
    .Call(C_find_lines, file, c(rows, most), leads, anywhere)
  )
  found$text <- as_utf8(found$text)
  found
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
  grepl("^#(?!N/A|[A-Z][A-Z/0]+[!?])", lines, perl = TRUE)
}

trim <- function(text) gsub("^\\s+|\\s+$", "", text, perl = TRUE)

# The cells of each line, trimmed and unquoted. " " stands for any white space.
split_cells <- function(lines, sep) {
  between <- if (sep == " ") "\\s+" else paste0("[", sep, "]")
  lines <- paste0(if (sep == " ") trim(lines) else lines, sep, recycle0 = TRUE)
  unquoted <- paste0("\"[^\"]*\"(*SKIP)(*F)|", between)
  cells <- strsplit(lines, unquoted, perl = TRUE)
  text <- trim(sub("^\"(.*)\"$", "\\1", trim(unlist(cells)), perl = TRUE))
  unname(split(text, rep.int(seq_along(cells), lengths(cells))))
}

cells_at <- function(cells, position) vapply(cells, `[`, "", position)

# A file's text in a message: quoted, escaped and not too long.
quote_text <- function(x, most = 60) {
  x <- x[!is.na(x)]
  shown <- sub("^(.{57}).{4,}", "\\1...", utils::head(x, most), perl = TRUE)
  paste0(
    toString(encodeString(shown, quote = "\"")),
    if (length(x) > most) paste(" and", length(x) - most, "more")
  )
}

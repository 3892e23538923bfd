# A file's text as lines and cells, and in messages.

# One string for each line feed, and one for any text after the last.
bytes_to_lines <- function(bytes) {
  if (length(grepRaw(as.raw(0), bytes, fixed = TRUE)) > 0) {
    abort(
      "The file holds zero bytes, so it is binary, damaged or UTF-16. ",
      "Save it as plain text in UTF-8."
    )
  }
  text <- as_utf8(list(bytes))
  lines <- strsplit(text, "\n", fixed = TRUE)[[1]]
  gsub("^\ufeff|\r+$", "", lines, perl = TRUE)
}

# What is not UTF-8 becomes "?", with the non-characters that iconv() accepts
# and R's string functions do not.
as_utf8 <- function(x) {
  text <- gsub(
    "[\\xf4-\\xff][\\x80-\\xbf]*|\\xef\\xbf[\\xbe\\xbf]", "?",
    iconv(x, "UTF-8", "UTF-8", sub = "?"), perl = TRUE, useBytes = TRUE
  )
  `Encoding<-`(text, "UTF-8")
}

is_blank <- function(lines) !grepl("[^ \t\r]", lines, perl = TRUE)

# A spreadsheet's error values, such as "#N/A" and "#DIV/0!", are cells.
is_comment <- function(lines) {
  grepl("^#(?!N/A|[A-Z][A-Z/0]+[!?])", lines, perl = TRUE)
}

# The cells of each line, trimmed and unquoted. " " stands for any white space.
split_cells <- function(lines, sep) {
  spaced <- sep == " "
  pattern <- paste0(
    "\"[^\"]*\"(*SKIP)(*F)|", if (spaced) "[ \t]+" else paste0("[", sep, "]")
  )
  lines <- paste0(if (spaced) trimws(lines) else lines, sep, recycle0 = TRUE)
  cells <- strsplit(lines, pattern, perl = TRUE)
  text <- sub("^\"(.*)\"$", "\\1", trimws(unlist(cells)), perl = TRUE)
  unname(split(trimws(text), rep.int(seq_along(cells), lengths(cells))))
}

cells_at <- function(cells, position) vapply(cells, `[`, "", position)

# A file's text in a message: quoted, escaped and not too long.
quote_text <- function(x) {
  long <- !is.na(x) & nchar(x) > 60
  x[long] <- paste0(substr(x[long], 1, 57), "...")
  encodeString(x, quote = "\"")
}

list_text <- function(x, most = 60) {
  paste0(
    toString(quote_text(utils::head(x, most))),
    if (length(x) > most) paste(" and", length(x) - most, "more")
  )
}

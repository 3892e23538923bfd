# A file as bytes and lines. gzfile() reads plain and compressed files alike.

line_feed <- as.raw(10)

# Base R reports a damaged or unreadable file by a warning or by an error.
or_unreadable <- function(expr) {
  result <- tryCatch(expr, warning = identity, error = identity)
  if (inherits(result, "condition")) {
    abort("The file cannot be read: ", conditionMessage(result), ".")
  }
  result
}

open_bytes <- function(file) or_unreadable(gzfile(file, "rb"))

next_bytes <- function(input, n) or_unreadable(readBin(input, "raw", n))

find_bytes <- function(pattern, bytes) {
  grepRaw(pattern, bytes, fixed = TRUE, all = TRUE)
}

slice_bytes <- function(bytes, from, to) {
  bytes[seq.int(from, length.out = max(to - from + 1, 0))]
}

# One string for each line feed, and one for any text after the last.
bytes_to_lines <- function(bytes) {
  if (length(grepRaw(as.raw(0), bytes, fixed = TRUE)) > 0) {
    abort(
      "The file holds zero bytes, so it is binary, damaged or UTF-16. ",
      "Save it as plain text in UTF-8."
    )
  }
  text <- iconv(list(bytes), "UTF-8", "UTF-8", sub = "?")
  lines <- strsplit(text, "\n", fixed = TRUE, useBytes = TRUE)[[1]]
  Encoding(lines) <- "UTF-8"
  lines[!validUTF8(lines)] <- "?"
  gsub("^\ufeff|\r+$", "", lines, perl = TRUE)
}

is_blank <- function(lines) !grepl("[^ \t\r]", lines, perl = TRUE)

# "#N/A" is a spreadsheet's missing value.
is_comment <- function(lines) grepl("^#(?!N/A)", lines, perl = TRUE)

# Enough of the start of a file to tell its layout:
#   lines       whole lines
#   starts      the number of bytes before each
#   line_bytes  the usual length of a line
#   plain       FALSE if the file is compressed
#   shrink      bytes on disk for each byte of text, roughly
read_file_head <- function(file) {
  input <- open_bytes(file)
  on.exit(close(input))
  bytes <- raw()
  for (size in 2^(16:23)) {
    more <- next_bytes(input, size)
    bytes <- c(bytes, more)
    lines <- bytes_to_lines(bytes)
    if (length(more) < size) break
    lines <- lines[-length(lines)]
    if (sum(grepl("^[^#@]", lines)) >= 200) break
  }
  if (any(grepl("\r", utils::head(lines, 1), fixed = TRUE))) {
    abort(
      "Line 1 ends in a bare carriage return. Save the file with Unix or ",
      "Windows line ends."
    )
  }
  plain <- identical(readBin(file, "raw", length(bytes)), bytes)
  list(
    lines = lines, starts = c(0, find_bytes(line_feed, bytes)),
    line_bytes = mean(nchar(utils::tail(lines, 100), "bytes")) + 1,
    plain = plain,
    shrink = if (plain) 1 else length(memCompress(bytes)) / length(bytes)
  )
}

# Lines are looked for this far from the end of a stretch of bytes.
tail_bytes <- 2^16

read_file_tail <- function(file) {
  input <- or_unreadable(file(file, "rb"))
  on.exit(close(input))
  seek(input, max(file.size(file) - tail_bytes, 0))
  next_bytes(input, tail_bytes)
}

# Where the last two lines that are not blank start; fewer if there are fewer.
last_line_starts <- function(bytes, from = 1, to = length(bytes)) {
  for (reach in c(2^10, tail_bytes, Inf)) {
    first <- max(from, to - reach + 1)
    window <- slice_bytes(bytes, first, to)
    starts <- c(1, find_bytes(line_feed, window) + 1)
    filled <- unique(findInterval(which(window > as.raw(32)), starts))
    if (length(filled) > 2 || first == from) break
  }
  first - 1 + starts[utils::tail(filled, 2)]
}

# Calls each(bytes, end, offset, last) on the file from byte `offset` on, about
# `size` bytes at a time. bytes[1:end] are whole lines, and the file's last two
# lines always come together in the last call.
stream_bytes <- function(file, offset, size, each) {
  input <- open_bytes(file)
  on.exit(close(input))
  next_bytes(input, offset)
  held <- raw()
  repeat {
    wanted <- max(size, length(held) - tail_bytes)
    bytes <- c(held, next_bytes(input, wanted))
    if (length(bytes) < length(held) + wanted) break
    end <- c(last_line_starts(bytes), 1)[1] - 1
    if (end > 0) each(bytes, end, offset, FALSE)
    held <- slice_bytes(bytes, end + 1, length(bytes))
    offset <- offset + end
  }
  each(bytes, length(bytes), offset, TRUE)
}

# The line that follows `offset` bytes. Counted only when a message needs it.
line_number <- function(file, offset) {
  input <- open_bytes(file)
  on.exit(close(input))
  sizes <- diff(c(seq(0, offset, by = 2^22), offset))
  1 + sum(vapply(sizes, function(size) {
    length(find_bytes(line_feed, next_bytes(input, size)))
  }, 0))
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

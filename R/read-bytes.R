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

# Positions in a plain file count from 1, and a range includes both its ends.
read_bytes <- function(file, from, to) {
  input <- or_unreadable(file(file, "rb"))
  on.exit(close(input))
  seek(input, from - 1)
  next_bytes(input, max(to - from + 1, 0))
}

append_bytes <- function(bytes, target) {
  output <- or_unreadable(file(target, "ab"))
  on.exit(close(output))
  or_unreadable(writeBin(bytes, output))
}

append_ranges <- function(file, from, to, target) {
  or_unreadable(
    .Call(C_copy_ranges, file, as.double(from), as.double(to), target)
  )
}

# The lines of several ranges. Only the last may lack its line feed.
range_lines <- function(file, from, to) {
  if (length(from) == 0) {
    return(character())
  }
  joined <- tempfile()
  on.exit(unlink(joined))
  append_ranges(file, from, to, joined)
  bytes_to_lines(read_bytes(joined, 1, file.size(joined)))
}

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

# Calls each(chunk) on a file from byte `offset` on, `size` bytes or so at a
# time. The file's last two lines always come together. A chunk has
#   file      a plain file: the file itself, or the part just unpacked
#   from, to  the range of its lines in that file
#   offset    the number of bytes of text before that file's first
#   last      TRUE at the end of the text
stream_bytes <- function(file, plain, offset, size, each) {
  chunk <- list(file = file, from = offset + 1, offset = 0)
  if (!plain) {
    input <- open_bytes(file)
    chunk <- list(file = tempfile(), from = 1, offset = offset)
    on.exit(close(input))
    on.exit(unlink(chunk$file), add = TRUE)
    next_bytes(input, offset)
  }
  held <- 0
  repeat {
    more <- max(size, held - tail_bytes)
    if (!plain) append_bytes(next_bytes(input, more), chunk$file)
    wanted <- chunk$from - 1 + held + more
    chunk$to <- min(wanted, file.size(chunk$file))
    chunk$last <- chunk$to < wanted
    if (chunk$last) break
    starts <- last_line_starts(chunk$file, chunk$from, wanted)
    chunk$to <- c(starts, chunk$from)[1] - 1
    each(chunk)
    held <- wanted - chunk$to
    if (plain) {
      chunk$from <- chunk$to + 1
    } else {
      kept <- read_bytes(chunk$file, chunk$to + 1, wanted)
      unlink(chunk$file)
      append_bytes(kept, chunk$file)
      chunk$offset <- chunk$offset + chunk$to
    }
  }
  each(chunk)
}

unpack_file <- function(file, target) {
  input <- open_bytes(file)
  on.exit(close(input))
  while (length(bytes <- next_bytes(input, 2^20)) > 0) {
    append_bytes(bytes, target)
  }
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

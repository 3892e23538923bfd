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
#   bytes   of which the first `end` are its lines
#   offset  the number of bytes before it
#   last    TRUE at the end of the file
#   input   a connection in which `bytes` follow position `origin`; reading
#           from it is several times faster than indexing them
stream_bytes <- function(file, plain, offset, size, each) {
  input <- if (plain) or_unreadable(file(file, "rb")) else open_bytes(file)
  on.exit(close(input))
  next_bytes(input, offset)
  held <- raw()
  repeat {
    wanted <- max(size, length(held) - tail_bytes) + length(held)
    if (plain) {
      seek(input, offset)
      bytes <- next_bytes(input, wanted)
    } else {
      bytes <- c(held, next_bytes(input, wanted - length(held)))
    }
    last <- length(bytes) < wanted
    end <- if (last) length(bytes) else c(last_line_starts(bytes), 1)[1] - 1
    chunk <- list(bytes = bytes, end = end, offset = offset, last = last)
    if (plain) {
      each(c(chunk, list(input = input, origin = offset)))
    } else {
      with_raw_input(chunk, each)
    }
    if (last) break
    held <- slice_bytes(bytes, end + 1, length(bytes))
    offset <- offset + end
  }
}

with_raw_input <- function(chunk, each) {
  input <- rawConnection(chunk$bytes)
  on.exit(close(input))
  each(c(chunk, list(input = input, origin = 0)))
}

unpack_file <- function(file, target) {
  input <- open_bytes(file)
  on.exit(close(input))
  output <- or_unreadable(file(target, "wb"))
  on.exit(close(output), add = TRUE)
  while (length(bytes <- next_bytes(input, 2^20)) > 0) {
    or_unreadable(writeBin(bytes, output))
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

# The end of a file, which a running or crashed program leaves incomplete.

# Lines are looked for this far from the end of a stretch of bytes.
tail_bytes <- 2^16

# gzfile() takes a missing end for the end. A finished gzip file closes with the
# length of its last member, which cannot exceed that of all the text.
is_truncated_gzip <- function(file, text_bytes) {
  size <- file.size(file)
  identical(readBin(file, "raw", 2), as.raw(c(0x1f, 0x8b))) &&
    sum(as.double(read_bytes(file, size - 3, size)) * 256^(0:3)) > text_bytes
}

# Where the last two lines that are not blank start; fewer if there are fewer.
last_line_starts <- function(file, from, to) {
  for (reach in c(2^10, tail_bytes, Inf)) {
    first <- max(from, to - reach + 1)
    window <- read_bytes(file, first, to)
    starts <- c(1, find_bytes(line_feed, window) + 1)
    filled <- unique(findInterval(which(window > as.raw(32)), starts))
    if (length(filled) > 2 || first == from) break
  }
  first - 1 + starts[utils::tail(filled, 2)]
}

# About the last line of a range that is not blank:
#   cut     its text, if it is incomplete
#   end     the last byte to keep
#   padded  TRUE if blank lines follow it
# In a file known to be `truncated`, no open line is complete.
last_line <- function(file, layout, from, to, truncated = FALSE) {
  starts <- last_line_starts(file, from, to)
  if (length(starts) == 0) {
    return(list(end = from - 1, padded = TRUE))
  }
  start <- max(starts)
  lines <- bytes_to_lines(read_bytes(file, starts[1], to))
  lines <- lines[!is_blank(lines)]
  end <- start - 1 + find_bytes(line_feed, read_bytes(file, start, to))[1]
  cut <- (truncated && is.na(end)) ||
    is_cut_short(lines, layout, ended = !is.na(end))
  list(
    cut = if (cut) lines[length(lines)],
    end = if (cut) start - 1 else min(end, to, na.rm = TRUE),
    padded = isTRUE(end < to)
  )
}

# Programs end every line and keep the number of decimals, so an open line with
# other decimals than the one before was cut within its last number.
is_cut_short <- function(lines, layout, ended) {
  cells <- split_cells(lines, layout$sep)
  width <- length(layout$names)
  if (grepl("^[#@&]", lines[length(lines)])) {
    return(FALSE)
  }
  if (length(cells[[length(cells)]]) < width) {
    return(TRUE)
  }
  decimals <- nchar(sub("^[+-]?\\d*", "", cells_at(cells, width)))
  !ended && layout$format != "delimited" && length(unique(decimals)) > 1
}

report_cut <- function(line) {
  if (!is.null(line)) {
    inform("Dropped a last line that is cut short: ", quote_text(line), ".")
  }
}

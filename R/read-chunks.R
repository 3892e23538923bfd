# A file in parts, for bounded memory. A part is a file of plain text.

# Calls each(trajectory, continues, bytes) on successive chunks of about
# `rows` rows, from at most `part_bytes` of text. `...` is as for
# read_trajectory(), for one file.
#   continues  TRUE if the first row carries on the previous chunk's last path
#   bytes      roughly how much of file.size(file) has been consumed
# Chunks are never empty and do not overlap. Paths are numbered through the
# file, and a chunk wholly in the first may have no `path`. A track is held in
# memory whole, and with `backwards = TRUE` so is the file. An error can come
# after some chunks were handed over.
read_chunks <- function(file, column = NULL, ..., rows = 1e6,
                        part_bytes = 2^24, each) {
  most <- check_count(rows)
  reader <- new_reader(file, column, ...)
  size <- if (isTRUE(reader$backwards)) Inf else check_count(part_bytes)
  latest <- 0
  read_file(reader, size, function(rows, bytes) {
    n <- length(rows[[1]])
    edges <- unique(round(seq(0, n, length.out = max(round(n / most), 1) + 1)))
    for (i in seq_along(edges[-1])) {
      at <- (edges[i] + 1):edges[i + 1]
      chunk <- if (length(at) < n) take_rows(rows, at) else rows
      path <- chunk$path[c(1, length(at))] %||% c(1, 1)
      each(as_trajectory(reader, chunk), path[1] == latest, bytes)
      latest <<- path[2]
    }
  })
}

# Calls each(rows, bytes) with the paths in every `size` bytes of text. Tracks
# may be spread over the file, so from several parts they come last.
read_file <- function(reader, size, each) {
  on.exit(unlink(names(reader$stored)))
  read_parts(reader, size, function(blocks, bytes, last) {
    if (length(blocks) == 0) return()
    if (isTRUE(reader$backwards)) blocks <- turn_blocks(blocks, reader$stated)
    if (!is.null(reader$stated$track)) {
      rows <- stack_rows(lapply(blocks, `[[`, "rows"))
      if (size < Inf) return(store_tracks(reader, rows, size))
      rows <- split_tracks(reader, rows)
    } else {
      rows <- join_blocks(reader, blocks, last)
    }
    each(rows, bytes)
  })
  for (group in unique(reader$stored)) {
    stored <- lapply(names(which(reader$stored == group)), readRDS)
    rows <- split_tracks(reader, stack_rows(stored))
    each(rows, file.size(reader$file))
  }
  report_reading(reader)
}

# Calls each(blocks, bytes, last) for every `size` bytes of text.
read_parts <- function(reader, size, each) {
  total <- file.size(reader$file)
  input <- or_unreadable(file(reader$file, "r"))
  plain <- summary(input)$class == "file"
  close(input)
  # fread() would go by the name and try to unpack the file.
  if (plain && size == Inf && !grepl("[.](b?gz|bz2|zip|tar)$", reader$file)) {
    return(each(part_blocks(reader, reader$file, TRUE), total, TRUE))
  }
  # Numbers pack to about a third of their text.
  reader$text_bytes <- total * if (plain) 1 else 3
  input <- or_unreadable(gzfile(reader$file, "rb"))
  parts <- tempfile(c("a", "b"))
  on.exit(close(input))
  on.exit(unlink(parts), add = TRUE)
  done <- 0
  repeat {
    added <- or_unreadable(append_text(input, parts[1], size))
    done <- done + added
    last <- added < size
    reader$unfinished <- last && is_unfinished_gzip(reader$file, done)
    blocks <- part_blocks(reader, parts[1], last)
    each(blocks, total * min(done / reader$text_bytes + last, 1), last)
    if (last) break
    copy_rows(parts[1], reader$rest, file.size(parts[1]), parts[2])
    parts <- rev(parts)
  }
}

append_text <- function(input, part, size) {
  output <- file(part, "ab")
  on.exit(close(output))
  added <- 0
  while (length(bytes <- readBin(input, "raw", min(size - added, 2^20))) > 0) {
    writeBin(bytes, output)
    added <- added + length(bytes)
  }
  added
}

# gzfile() takes a missing end for the end. A finished gzip file closes with the
# length of its last member, which cannot exceed that of all the text.
is_unfinished_gzip <- function(file, text_bytes) {
  input <- file(file, "rb")
  on.exit(close(input))
  gzip <- identical(readBin(input, "raw", 2), as.raw(c(0x1f, 0x8b)))
  seek(input, max(file.size(file) - 4, 0))
  gzip && sum(as.double(readBin(input, "raw", 4)) * 256^(0:3)) > text_bytes
}

# Cuts a file into blocks of rows at the header lines that stand among them.

# Calls each(blocks, bytes, last) for every `size` bytes or so of text; `bytes`
# is the part of the file on disk that has been consumed.
stream_blocks <- function(reader, size, each) {
  total <- file.size(reader$file)
  start <- reader$head$starts[reader$skip + 1]
  stream_bytes(reader$file, reader$head$plain, start, size, function(chunk) {
    done <- chunk$offset + chunk$to
    chunk$truncated <- chunk$last && is_truncated_gzip(reader$file, done)
    if (chunk$truncated) {
      inform("The gzip file is unfinished; it was read as far as it goes.")
    }
    blocks <- chunk_blocks(reader, chunk)
    consumed <- if (chunk$last) total else min(done * reader$head$shrink, total)
    each(blocks, consumed, chunk$last)
  })
}

chunk_blocks <- function(reader, chunk) {
  marks <- find_marks(chunk, reader$layout)
  in_place <- if (length(marks$from) == 0) read_in_place(reader, chunk)
  if (!is.null(in_place)) {
    return(in_place)
  }
  opens <- opens_block(marks$text, reader)
  # Range i lies before mark i, so the first belongs to the previous chunk.
  from <- c(chunk$from, marks$to + 1)
  to <- c(marks$from - 1, chunk$to)
  groups <- split(seq_along(from), cumsum(c(FALSE, opens)))
  blocks <- lapply(unname(groups), function(group) {
    if (group[1] > 1 || length(reader$header) > 0) {
      reader$header <- c(reader$header, marks$text[group - 1])
    }
    last <- chunk$last && length(from) %in% group
    group <- group[from[group] <= to[group]]
    read_block(reader, chunk, from[group], to[group], last)
  })
  Filter(Negate(is.null), blocks)
}

read_block <- function(reader, chunk, from, to, last) {
  rows <- first_rows(chunk$file, from, to)
  if (length(reader$header) > 0 && !all(is_blank(rows))) {
    apply_header(reader, rows[!is_blank(rows)][1])
  }
  if (length(rows) == 0) {
    return(NULL)
  }
  if (is.null(reader$layout$x)) {
    reader$seam <- "break"
    reader$passed_over <- TRUE
    return(NULL)
  }
  n <- length(to)
  if (last && to[n] == chunk$to) {
    ending <- last_line(
      chunk$file, reader$layout, from[n], to[n], chunk$truncated
    )
    report_cut(ending$cut)
    to[n] <- ending$end
    rows <- first_rows(chunk$file, from, to)
  }
  block <- keep_residue(reader, read_ranges(chunk, from, to, rows, reader))
  if (length(block$x) == 0) {
    return(NULL)
  }
  block$seam <- reader$seam
  reader$seam <- "none"
  block
}

# The first lines of some ranges: all of them, or over 110 that are not blank.
first_rows <- function(file, from, to) {
  rows <- character()
  for (i in seq_along(from)) {
    for (reach in c(2^13, 2^17, Inf)) {
      end <- min(to[i], from[i] + reach)
      lines <- bytes_to_lines(read_bytes(file, from[i], end))
      if (end == to[i] || sum(!is_blank(lines)) > 111) break
    }
    rows <- c(rows, lines)
    if (sum(!is_blank(rows)) > 111) break
  }
  rows
}

apply_header <- function(reader, row) {
  header <- reader$header
  reader$header <- NULL
  format <- reader$layout$format
  if (any(startsWith(header, "&"))) {
    reader$seam <- "break"
  } else if (reader$seam == "none") {
    reader$seam <- "header"
  }
  renames <- switch(format,
    delimited = FALSE,
    xvg = any(grepl("^@\\s*xaxis\\s+label", header)),
    TRUE
  )
  if (renames) adopt_layout(reader, program_layout(format, header, row))
}

# Colvars repeats its header as a matter of course: only a change counts.
opens_block <- function(text, reader) {
  layout <- reader$layout
  if (layout$format == "delimited") {
    return(text %in% layout$header)
  }
  opens <- grepl(header_patterns[[layout$format]], text, perl = TRUE)
  if (layout$format == "colvars") {
    headers <- text[opens]
    current <- if (length(reader$header) > 0) "" else layout$header
    opens[opens] <- headers != c(current, headers)[seq_along(headers)]
  }
  opens
}

# The lines of a chunk that are not rows of data: list(from, to, text).
find_marks <- function(chunk, layout) {
  leads <- c("#", switch(layout$format,
    plumed = "#!",
    xvg = c("@", "&"),
    delimited = layout$header[nzchar(layout$header)]
  ))
  # After a crash, PLUMED appends its header to the line that was cut short.
  anywhere <- leads == "#!" & layout$format == "plumed"
  found <- matrix(nrow = 3, or_unreadable(.Call(
    C_find_lines, chunk$file, as.double(c(chunk$from, chunk$to)),
    lapply(leads, charToRaw), anywhere
  )))
  found <- found[, order(found[2, ]), drop = FALSE]
  found <- found[, !duplicated(found[1, ]), drop = FALSE]
  from <- found[1, ]
  lead <- found[2, ]
  to <- found[3, ]
  for (i in which(lead > from)) {
    report_cut(range_lines(chunk$file, from[i], lead[i] - 1))
  }
  text <- range_lines(chunk$file, lead, to)
  mark <- layout$format != "delimited" | is_comment(text) |
    text %in% layout$header
  list(from = from[mark], to = to[mark], text = text[mark])
}

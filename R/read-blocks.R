# Cuts a part of a file into blocks at the header lines among its rows, where
# fread() would stop. A block is list(rows, seam): the rows of read_rows(), and
# what precedes them:
#   "none"    nothing: only times can start a path
#   "header"  a restart: the path goes on only if time does, at the same pace
#   "break"   the start of another series

# Unless the part is the `last`, its final line, which follows reader$rest
# bytes, is left for the next, as it may be incomplete.
part_blocks <- function(reader, part, last) {
  start <- if (is.null(reader$layout)) pass_head(reader, part) else 0
  found <- find_lines(part, header_words(reader$layout))
  final <- take_rows(found, length(found$from))
  reader$rest <- max(final$from, start)
  end <- if (last) final$to else reader$rest
  within <- found$from >= start & found$from < end
  marks <- keep_marks(take_rows(found, within), reader)
  if (!last || final$from %in% marks$from) final <- NULL
  opens <- opens_block(marks$text, reader)
  edges <- c(start, marks$from[opens], end)
  own <- split(seq_along(opens), factor(cumsum(opens), 0:sum(opens)))
  blocks <- lapply(seq_along(own), function(i) {
    if (i > 1 || length(reader$pending) > 0) {
      reader$pending <- c(reader$pending, marks$text[own[[i]]])
    }
    read_block(
      reader, part, edges[i + 0:1], take_rows(marks, own[[i]]),
      if (i == length(own)) final
    )
  })
  # Blank lines in a lone column are gaps, and wait for the next row.
  if (length(reader$layout$names) == 1 && is.null(blocks[[length(own)]])) {
    reader$rest <- edges[length(own)]
  }
  Filter(Negate(is.null), blocks)
}

# See r_find_lines() in src/r_read.c. Here each line comes once and in order,
# and is `open` if it has no line end.
find_lines <- function(file, words, most = Inf) {
  found <- or_unreadable(.Call(C_find_lines, file, words, most))
  found$open <- found$to - found$from == nchar(found$text, "bytes")
  found$text <- as_utf8(found$text)
  take_rows(found, match(sort(unique(found$from)), found$from))
}

has_lines <- function(file) !all(is_blank(find_lines(file, "", 2)$text))

# See r_copy_ranges() in src/r_read.c. Returns whether the copy has any lines.
copy_rows <- function(file, from, to, copy) {
  or_unreadable(.Call(C_copy_ranges, file, from, to, copy))
  has_lines(copy)
}

# Adopts the file's first layout, and returns the bytes of its titles and
# headers. If fread() can skip those, reader$skip is their number of lines.
pass_head <- function(reader, part) {
  layout <- first_layout(part, reader)
  adopt_layout(reader, layout)
  skip <- length(layout$head) - 1
  row <- layout$head[skip + 1]
  # Blank lines around a lone column are told apart in the copy.
  if (length(layout$names) > 1 && identical(text_lines(part, 1, skip), row)) {
    reader$skip <- skip
  }
  top <- find_lines(part, "", skip + 2)
  at <- match(row, top$text)
  if (is.na(at)) abort("The file is damaged, or mixes kinds of line end.")
  c(0, top$to)[at]
}

# Every line that is not a row holds one of these. Of a table's header it is a
# stretch of ASCII from its first letter on, as rows hold few letters.
header_words <- function(layout) {
  header <- if (layout$format == "delimited") layout$header
  ascii <- sub("^[^A-Za-z]*([A-Za-z][ ->@-~]*).*", "\\1", header, perl = TRUE)
  c("#", if (layout$format == "xvg") c("@", "&"), trim(ascii))
}

keep_marks <- function(found, reader) {
  layout <- reader$layout
  # After a crash, PLUMED appends its header to the line that was cut short.
  if (layout$format == "plumed") {
    joined <- grep("^\\s*[^#[:space:]][^#]*#!", found$text)
    reader$cut <- union(reader$cut, sub("#!.*", "", found$text[joined]))
    found$text[joined] <- sub("^[^#]*", "", found$text[joined])
  }
  take_rows(found, is_comment(found$text) | switch(layout$format,
    delimited = found$text %in% layout$header,
    xvg = grepl("^[@&]", found$text), FALSE
  ))
}

# Colvars repeats its header as a matter of course: only a change counts.
opens_block <- function(text, reader) {
  layout <- reader$layout
  if (layout$format == "delimited") return(text %in% layout$header)
  opens <- grepl(header_patterns[[layout$format]], text, perl = TRUE)
  if (layout$format == "colvars") {
    current <- if (length(reader$pending) > 0) "" else layout$header
    opens[opens] <- text[opens] != c(current, text[opens])[seq_len(sum(opens))]
  }
  opens
}

# The block spans a `range` of the part's bytes, and all its lines but `marks`
# are rows. `final` is the last of them if the file ends with it. Unless they
# are all that the file holds, fread() is given a copy.
read_block <- function(reader, part, range, marks, final) {
  skip <- if (length(marks$from) == 0 && !is.null(final)) reader$skip
  reader$skip <- NULL
  copy <- tempfile()
  on.exit(unlink(copy))
  copy_to <- function(end) {
    copy_rows(part, c(range[1], marks$to), c(marks$from, end), copy)
  }
  filled <- !is.null(skip) || copy_to(range[2])
  if (!filled || !take_header(reader, copy)) return(NULL)
  if (is_cut_short(final, reader)) {
    reader$cut <- c(reader$cut, final$text)
    skip <- NULL
    if (!copy_to(final$from)) return(NULL)
  }
  file <- if (is.null(skip)) copy else part
  rows <- read_rows(file, skip %||% 0, reader$layout)
  as_block(reader, keep_residue(reader, rows))
}

as_block <- function(reader, rows) {
  if (length(rows$x) == 0) return(NULL)
  rows <- sum_biases(reader, rows)
  if (!is.null(reader$layout$precision)) rows$time <- even_times(reader, rows)
  on.exit(reader$seam <- "none")
  list(rows = rows, seam = reader$seam)
}

# Applies any header above the rows in `file`. FALSE if they lack a column.
take_header <- function(reader, file) {
  header <- reader$pending
  reader$pending <- NULL
  format <- reader$layout$format
  if (length(header) > 0 && reader$seam == "none") reader$seam <- "header"
  if (length(header) > 0 && format != "delimited") {
    rows <- text_lines(file, 20)
    adopt_layout(reader, program_layout(format, header, rows, reader))
  }
  lacking <- is.null(reader$layout$x)
  if (lacking) reader$passed_over <- TRUE
  if (lacking || any(grepl("^(&|@\\s*target)", header))) reader$seam <- "break"
  !lacking
}

# A running or crashed program leaves its last line incomplete. Programs end
# every line, so an open one with fewer decimals than most rows was cut within
# its last number.
is_cut_short <- function(final, reader) {
  if (is.null(final)) return(FALSE)
  layout <- reader$layout
  width <- length(layout$names)
  # The line may be the end of a quoted cell.
  if (grepl("^[^\"]*[^\",;|\\s]\"($|[,;|\\s])", final$text, perl = TRUE)) {
    return(FALSE)
  }
  cells <- c(split_cells(final$text, layout$sep), layout$sample)
  decimals <- nchar(sub("^[+-]?\\d*", "", cells_at(cells, width)))
  fewer <- layout$format != "delimited" &&
    isTRUE(decimals[1] < stats::median(decimals[-1], na.rm = TRUE))
  length(cells[[1]]) < width ||
    final$open && (fewer || isTRUE(reader$unfinished))
}

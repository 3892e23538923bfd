# Cuts a part of a file into blocks at the header lines among its rows. A block
# is list(rows, seam): the rows of read_rows(), and what precedes them:
#   "none"    nothing: only times can start a path
#   "header"  a restart: the path goes on only if time does, at the same pace
#   "break"   the start of another series

# Unless the part is the `last`, its final two lines, from the byte
# reader$rest, are left for the next, as they may be incomplete.
part_blocks <- function(reader, part, last) {
  if (is.null(reader$layout)) adopt_layout(reader, first_layout(part, reader))
  found <- find_marks(reader, part)
  filled <- utils::tail(c(1, 1, which(!is_blank(found$text))), 2)
  end <- if (last) filled[2] + 1 else filled[1]
  reader$rest <- found$from[end]
  reader$lines_read <- found$line[end] - 1
  found$last <- if (last) filled[2]
  listed <- seq_len(end - 1)
  opens <- opens_block(found$text, found$mark & !found$leading, reader)
  blocks <- lapply(unname(split(listed, cumsum(opens[listed]))), function(at) {
    if (opens[at[1]] || length(reader$pending) > 0) {
      reader$pending <- c(reader$pending, found$text[at[found$mark[at]]])
    }
    rows <- at[!found$mark[at]]
    if (length(rows) > 0) read_block(reader, part, found, rows)
  })
  Filter(Negate(is.null), blocks)
}

# The lines of find_lines(), numbered through the file, with `mark` for those
# that are not rows and `leading` for those above the file's first row.
find_marks <- function(reader, part) {
  layout <- reader$layout
  plumed <- layout$format == "plumed"
  leads <- c("#", switch(layout$format,
    xvg = c("@", "&"), delimited = layout$header
  ))
  found <- find_lines(
    part, reader$skip + 1, leads = leads, anywhere = if (plumed) "#" else ""
  )
  found$before <- reader$lines_read
  found$line <- found$line + found$before
  found$leading <- found$line <= reader$skip
  # After a crash, PLUMED appends its header to the line that was cut short.
  for (i in if (plumed) grep("^\\s*[^#[:space:]][^#]*#!", found$text)) {
    reader$cut <- union(reader$cut, sub("#!.*", "", found$text[i]))
    found$text[i] <- sub("^[^#]*", "", found$text[i])
  }
  found$mark <- found$leading |
    is_blank(found$text) & length(layout$names) > 1 |
    if (layout$format == "delimited") {
      is_comment(found$text) | found$text %in% layout$header
    } else {
      substr(found$text, 1, 1) %in% leads
    }
  found
}

# Colvars repeats its header as a matter of course: only a change counts.
opens_block <- function(text, mark, reader) {
  layout <- reader$layout
  if (layout$format == "delimited") return(mark & text %in% layout$header)
  opens <- mark & grepl(header_patterns[[layout$format]], text, perl = TRUE)
  if (layout$format == "colvars") {
    current <- if (length(reader$pending) > 0) "" else layout$header
    opens[opens] <- text[opens] != c(current, text[opens])[seq_len(sum(opens))]
  }
  opens
}

# `at` are the block's rows among the lines `found`. Rows that are not listed
# there lie between one that is and the next listed line.
read_block <- function(reader, part, found, at) {
  if (length(reader$pending) > 0) apply_header(reader, found$text[at[1]])
  layout <- reader$layout
  if (is.null(layout$x)) {
    reader$seam <- "break"
    reader$passed_over <- TRUE
    return(NULL)
  }
  if (any(at == found$last) && is_cut_short(found, at, reader)) {
    reader$cut <- c(reader$cut, found$text[found$last])
    at <- at[-length(at)]
  }
  if (length(at) == 0) return(NULL)
  rows <- keep_residue(reader, read_rows(part, found, at, layout))
  if (length(rows$x) == 0) return(NULL)
  rows <- sum_biases(reader, rows)
  if (!is.null(layout$precision)) rows$time <- even_times(reader, rows)
  on.exit(reader$seam <- "none")
  list(rows = rows, seam = reader$seam)
}

apply_header <- function(reader, row) {
  header <- reader$pending
  reader$pending <- NULL
  if (any(grepl("^(&|@\\s*target)", header))) reader$seam <- "break"
  if (reader$seam == "none") reader$seam <- "header"
  format <- reader$layout$format
  if (format != "delimited") {
    adopt_layout(reader, program_layout(format, header, row, reader))
  }
}

# A running or crashed program leaves its last line incomplete. Programs end
# every line and keep the number of decimals, so an open line with other
# decimals than the one before was cut within its last number.
is_cut_short <- function(found, at, reader) {
  layout <- reader$layout
  width <- length(layout$names)
  cells <- split_cells(found$text[utils::tail(at, 2)], layout$sep)
  decimals <- nchar(sub("^[+-]?\\d*", "", cells_at(cells, width)))
  open <- !found$ended && found$last == length(found$text) - 1
  uneven <- layout$format != "delimited" && length(unique(decimals)) > 1
  length(cells[[length(cells)]]) < width ||
    open && (uneven || isTRUE(reader$unfinished))
}

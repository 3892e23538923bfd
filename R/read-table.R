# Rows of one layout as a list of vectors: an `x` for each wanted column, then
# `time`, `track`, `residue` and `bias` where there are any.

take_rows <- function(rows, at) lapply(rows, `[`, at)

stack_rows <- function(parts) {
  if (length(parts) == 1) return(parts[[1]])
  if ("bias" %in% unlist(lapply(parts, names))) {
    parts <- lapply(parts, function(rows) {
      bias <- rows$bias %||% numeric(length(rows$x))
      c(rows[names(rows) != "bias"], list(bias = bias))
    })
  }
  do.call(Map, c(c, unname(parts)))
}

copy_ranges <- function(file, from, to, target) {
  or_unreadable(.Call(C_copy_ranges, file, from, to, target))
}

# See read_block() for `found` and `at`.
read_rows <- function(part, found, at, layout) {
  counts <- found$line[at + 1] - found$line[at]
  line_of <- function(row) {
    (rep(found$line[at], counts) + sequence(counts) - 1)[row]
  }
  skip <- found$line[at[1]] - found$before - 1
  in_place <- all(diff(at) == 1) && any(at == found$last) &&
    (length(layout$names) > 1 || found$last == length(found$text) - 1)
  if (!in_place) {
    copy <- tempfile()
    on.exit(unlink(copy))
    first <- at[c(TRUE, diff(at) > 1)]
    after <- at[c(diff(at) > 1, TRUE)] + 1
    copy_ranges(part, found$from[first], found$from[after] - 1, copy)
    part <- copy
    skip <- 0
  }
  n <- sum(counts)
  row <- found$text[at[1]]
  fread_rows(layout, row, n, line_of, file = part, skip = skip) %||% {
    # In slices, so that few rows are split by R.
    lines <- find_lines(part, Inf)$text
    stack_rows(lapply(split(1:n, 1:n %/% 2e4), function(rows) {
      slice <- lines[skip + rows]
      slice_line <- function(row) line_of(rows[row])
      text <- paste0(slice, "\n", collapse = "")
      fread_rows(layout, slice[1], length(rows), slice_line, text = text) %||%
        read_ragged(slice, layout, slice_line)
    }))
  }
}

# NULL unless fread() takes all `n` rows without complaint. The `first` must
# have the layout's width, and not be blank, as fread() would pass it over.
fread_rows <- function(layout, first, n, line_of, ...) {
  tabbed <- layout$sep == " " && grepl("\t", first, fixed = TRUE)
  sep <- if (tabbed) "\t" else layout$sep
  width <- lengths(split_cells(first, sep))
  if (is_blank(first) || width != length(layout$names)) return(NULL)
  select <- sort(unique(layout$select))
  as_text <- c(layout$track, if (isFALSE(layout$dates$native)) layout$time)
  table <- unless_faulty(data.table::fread(
    ..., sep = sep, dec = layout$dec, header = FALSE, select = select,
    colClasses = list(character = as.integer(as_text)),
    na.strings = c("NA", if (layout$format == "delimited") c(".", "***")),
    blank.lines.skip = width > 1, integer64 = "double", logical01 = FALSE,
    keepLeadingZeros = FALSE, data.table = FALSE, showProgress = FALSE,
    verbose = FALSE, encoding = "UTF-8"
  ))
  if (NROW(table) == n && length(table) == length(select)) {
    convert_rows(table[match(layout$select, select)], layout, line_of)
  }
}

# Warnings are muffled, not caught, so that fread() can free its memory.
unless_faulty <- function(expr) {
  warned <- FALSE
  value <- withCallingHandlers(
    tryCatch(expr, error = function(e) NULL),
    warning = function(w) {
      warned <<- TRUE
      invokeRestart("muffleWarning")
    }
  )
  if (!warned) value
}

# Rows among which fread() stops or skips some. With a visible separator, empty
# cells at the end of a row may come and go; any other ragged line is named.
read_ragged <- function(lines, layout, line_of) {
  width <- length(layout$names)
  # A quoted cell may run over several lines.
  odd <- nchar(gsub("[^\"]+", "", lines, perl = TRUE)) %% 2 == 1
  open <- cumsum(odd) %% 2 == 1
  if (any(odd) && sum(odd) %% 2 == 0 &&
        all(grepl("(^|[,;|\t])\"", lines[odd & open]))) {
    row <- cumsum(c(TRUE, !utils::head(open, -1)))
    joined <- vapply(split(lines, row), paste, "", collapse = " ")
    return(read_ragged(joined, layout, function(i) line_of(match(i, row))))
  }
  cells <- split_cells(lines, layout$sep)
  for (row in which(lengths(cells) != width)) {
    if (layout$sep == " " || any(nzchar(cells[[row]][-seq_len(width)]))) {
      abort(
        "Line ", format_count(line_of(row)), " has ", length(cells[[row]]),
        " cells where ", width, " are expected: ", quote_text(lines[row]),
        ". Mend or remove it."
      )
    }
  }
  convert_rows(lapply(layout$select, cells_at, cells = cells), layout, line_of)
}

# Building, cutting and picking from vectors.

`%||%` <- function(x, y) if (is.null(x)) y else x

# The first `size` elements, with zeros where there are none.
pad_to <- function(x, size) {
  if (length(x) > size) x <- x[seq_len(size)]
  if (length(x) < size) c(x, numeric(size - length(x))) else x
}

reverse_cumsum <- function(x) rev(cumsum(rev(x)))

# As rep(x, each = times), which is several times slower.
repeat_each <- function(x, times) rep.int(x, rep.int(times, length(x)))

# As x[, columns], but one column of a plain matrix is not copied.
take_columns <- function(x, columns) {
  columns <- seq_len(ncol(x))[columns]
  plain <- all(is.double(x), !is.object(x), length(columns) == 1, nrow(x) > 0)
  if (plain) .Call(C_column, list(x, columns)) else x[, columns]
}

# The numbers from 1 to `length`, in runs of at most `size`.
blocks <- function(length, size) {
  size <- min(size, max(length, 1))
  lapply(seq_len(ceiling(length / size)), function(i) {
    ((i - 1) * size + 1):min(i * size, length)
  })
}

# Up to `most` rows from 1 to `size`, evenly or geometrically spread.
even_rows <- function(size, most) unique(round(seq(1, size, length.out = most)))

log_rows <- function(size, most) unique(round(log_grid(1, size, most)))

# So many rows that part the total `weight` evenly; a heavy one comes often.
weighted_rows <- function(weight, count) {
  mass <- cumsum(weight)
  findInterval((seq_len(count) - 0.5) / count * mass[length(mass)], mass) + 1
}

log_grid <- function(from, to, size) {
  exp(seq.int(log(from), log(to), length.out = size))
}

# The results of each(rows) over `length` rows, end to end. By default the
# blocks stay in the cache.
map_blocks <- function(length, each, size = 32768) {
  unlist(lapply(blocks(length, size), each))
}

sum_blocks <- function(length, values) {
  sum(map_blocks(length, function(rows) sum(values(rows))))
}

# The total weight at each index from 0 to size - 1.
tally <- function(index, weight, size) {
  as.vector(.Call(C_tally, index, weight, size))
}

# Columns of length 1 are repeated.
new_frame <- function(...) {
  columns <- list(...)
  rows <- length(..1)
  for (i in seq_along(columns)) {
    if (length(columns[[i]]) != rows) {
      columns[[i]] <- rep_len(columns[[i]], rows)
    }
    if (!is.null(names(columns[[i]]))) names(columns[[i]]) <- NULL
  }
  as_frame(columns)
}

# As list2DF(), without its checks.
as_frame <- function(columns) {
  `attributes<-`(columns, list(
    names = names(columns), class = "data.frame",
    row.names = .set_row_names(length(columns[[1]]))
  ))
}

# Some rows of a list of columns, as a plain list.
take_rows <- function(rows, at) lapply(unclass(rows), `[`, at)

pluck_numbers <- function(items, name) vapply(items, `[[`, numeric(1), name)

# Lists with the same names, joined name by name.
bind_parts <- function(items) {
  if (length(items) < 2) {
    return(items[1][[1]])
  }
  `names<-`(.mapply(c, items, NULL), names(items[[1]]))
}

# As diff(), for a plain vector.
differences <- function(x) x[-1] - x[-length(x)]

# The first `count` multiples of the golden ratio, modulo 1, which spread evenly
# and follow no pattern of a grid.
golden_points <- function(count) (seq_len(count) * (sqrt(5) - 1) / 2) %% 1

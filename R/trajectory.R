# What read_trajectory() and simulate_diffusion() return: a data frame with
#   time  numeric, Date or POSIXct, rising within a path; absent if unknown
#   x     double; NA marks a gap
#   path  integer, changing wherever an independent run starts; absent if one
#   bias  the sum of the bias energies that a file records; absent if all zero
# and the attributes
#   period  a number, Inf, or NULL if unknown
#   labels  list(name, unit, time_unit, bias), each strings or NULL
#   frames  TRUE if `time` counts frames or steps, so that a `dt` must scale it
# With several columns, `x` is a matrix with column names, and `period`, `name`
# and `unit` have one entry a column, NA if unknown.
new_trajectory <- function(x, time = NULL, path = NULL, period = NULL,
                           labels = list(), frames = FALSE, bias = NULL) {
  columns <- Filter(
    Negate(is.null), list(time = time, x = x, path = path, bias = bias)
  )
  structure(
    columns, row.names = .set_row_names(NROW(x)),
    period = period, labels = labels, frames = frames,
    class = c("seriesbayes_trajectory", "data.frame")
  )
}

#' Trajectories
#'
#' [read_trajectory()] and [simulate_diffusion()] return a data frame of class
#' `seriesbayes_trajectory`. It has the values `x`, their `time` if known, and
#' `path` if there are several independent runs, and it remembers its period
#' and units. With several columns, `x` is a matrix, and the attribute `period`
#' has an entry for each, `NA` if unknown.
#'
#' `plot()` draws the values against time, each path in its own colour and each
#' column in its own panel. Lines stop at gaps and where a periodic value wraps.
#' A long trajectory is drawn as the parts of the plot that it visits.
#' `as.double()` gives the values, column after column. Rows taken with `[` are
#' still a trajectory.
#'
#' @param x A trajectory.
#' @param xlab,ylab Axis labels, as strings; by default, the names and units in
#'   the file. `ylab` is recycled over the columns.
#' @param col Colours, recycled over the paths.
#' @param i,j Rows and columns, as for a data frame.
#' @param ... For `plot()`, passed to [plot.default()]; for `[`, to the data
#'   frame method. Otherwise ignored.
#' @return `print()` and `plot()` return `x` invisibly.
#' @examples
#' file <- tempfile()
#' writeLines(c("time (s),angle (rad)", paste0(1:50, ",", 1:50 / 4)), file)
#' angle <- read_trajectory(file, period = 2 * pi)
#' angle[1:10, ]
#' plot(angle)
#' mean(as.double(angle))
#' unlink(file)
#' @name seriesbayes_trajectory
NULL

#' @rdname seriesbayes_trajectory
#' @export
print.seriesbayes_trajectory <- function(x, ...) {
  n <- nrow(x)
  paths <- length(path_starts(x))
  periods <- vapply(attr(x, "period") %||% NA, format, "")
  axes <- trajectory_axes(x)
  writeLines(c(
    paste0(
      "Trajectory of ", toString(axes$x), ": ", format_count(n),
      if (n == 1) " row" else " rows",
      if (paths > 1) paste(" in", format_count(paths), "paths"),
      if (anyNA(x$x)) paste0(", ", format_count(sum(is.na(x$x))), " missing")
    ),
    if (is.null(x$time) || n == 0) {
      "time: not stated"
    } else {
      ends <- vapply(as.list(range(x$time)), format, "", scientific = 8)
      paste0(axes$time, ": ", ends[1], " to ", ends[2])
    },
    paste("period:", toString(replace(periods, periods == "NA", "not stated")))
  ))
  print(as.data.frame(x[seq_len(min(n, 5)), , drop = FALSE]))
  if (n > 5) writeLines("...")
  invisible(x)
}

#' @rdname seriesbayes_trajectory
#' @export
as.double.seriesbayes_trajectory <- function(x, ...) as.double(x$x)

#' @rdname seriesbayes_trajectory
#' @export
`[.seriesbayes_trajectory` <- function(x, i, j, ...) {
  rows_only <- missing(j) && nargs() == 3 && ...length() == 0
  part <- if (rows_only) NextMethod(drop = FALSE) else NextMethod()
  if (!is.data.frame(part)) {
    return(part)
  }
  whole <- all(names(x) %in% names(part))
  for (name in c("period", "labels", "frames")) {
    attr(part, name) <- if (whole) attr(x, name)
  }
  if (!whole) class(part) <- "data.frame"
  part
}

#' @rdname seriesbayes_trajectory
#' @export
plot.seriesbayes_trajectory <- function(x, xlab = NULL, ylab = NULL,
                                        col = NULL, ...) {
  axes <- trajectory_axes(x)
  columns <- NCOL(x$x)
  if (columns > 1) {
    before <- graphics::par(mfrow = grDevices::n2mfrow(columns))
    on.exit(graphics::par(before))
  }
  ylab <- rep_len(c(ylab %||% axes$x), columns)
  for (i in seq_len(columns)) {
    period <- attr(x, "period")[i]
    plot_column(
      x, if (columns > 1) x$x[, i] else x$x, if (!anyNA(period)) period, col,
      xlab = xlab %||% axes$time, ylab = ylab[i], ...
    )
  }
  invisible(x)
}

plot_column <- function(x, values, period, col, ...) {
  values <- wrap_for_plot(values, period)
  limits <- suppressWarnings(c(
    min(values, na.rm = TRUE), max(values, na.rm = TRUE)
  ))
  if (!all(is.finite(limits))) {
    abort("The trajectory has no values to plot, or has infinite ones.")
  }
  time <- if (is.null(x$time)) seq_along(values) else x$time
  graphics::plot(c(min(time), max(time)), limits, type = "n", ...)
  starts <- path_starts(x)
  ends <- c(starts[-1] - 1, length(values))
  if (is.null(col)) col <- grDevices::palette.colors(8)[c(6, 7, 4, 8, 2, 3)]
  col <- rep_len(col, length(starts))
  time <- unclass(time)
  for (i in seq_along(starts)) {
    draw <- if (ends[i] - starts[i] > 2e4 / min(length(starts), 10)) {
      draw_visits
    } else {
      draw_steps
    }
    draw(time, values, starts[i]:ends[i], period, col[i])
  }
}

path_starts <- function(x) {
  path <- x[["path"]]
  c(1, which(path[-1] != path[-length(path)]) + 1)
}

trajectory_axes <- function(x) {
  labels <- attr(x, "labels")
  names <- colnames(x$x) %||% labels[["name"]] %||% "x"
  list(
    x = vapply(seq_along(names), function(i) {
      unit <- labels[["unit"]][i]
      with_unit(names[i], if (!anyNA(unit)) unit)
    }, ""),
    time = if (is.null(x$time)) {
      "row"
    } else if (isTRUE(attr(x, "frames"))) {
      "frame"
    } else {
      with_unit("time", labels[["time_unit"]])
    }
  )
}

# Values that span more than a period are folded into one, centred on zero if
# any is negative.
wrap_for_plot <- function(x, period) {
  if (is.null(period) || all(is.na(x))) {
    return(x)
  }
  low <- min(x, na.rm = TRUE)
  if (!isTRUE(max(x, na.rm = TRUE) - low > 1.001 * period)) {
    return(x)
  }
  x - period * floor(x / period + if (low < 0) 0.5 else 0)
}

# A value that no line reaches is drawn as a dot.
draw_steps <- function(time, x, rows, period, col) {
  time <- time[rows]
  x <- x[rows]
  joined <- which(abs(diff(x)) <= min(period, Inf) / 2)
  graphics::segments(
    time[joined], x[joined], time[joined + 1], x[joined + 1], col = col
  )
  alone <- setdiff(seq_along(x), c(joined, joined + 1))
  graphics::points(time[alone], x[alone], pch = 20, cex = 0.5, col = col)
}

# One stroke for each stretch of values visited in a thin slice of the rows, so
# the device's work does not grow with their number. On a circle, a stroke does
# not cross a large stretch that the slice never visits.
draw_visits <- function(time, x, rows, period, col) {
  frame <- graphics::par("usr")[3:4]
  levels <- seq(min(frame), max(frame), length.out = 501)
  if (graphics::par("ylog")) levels <- 10^levels
  edges <- seq(rows[1] - 1, rows[length(rows)], length.out = 2001)
  edges <- unique(round(edges))
  strokes <- do.call(rbind, Map(function(before, last) {
    seen <- which(tabulate(.bincode(x[(before + 1):last], levels), 500) > 0)
    apart <- diff(c(-Inf, seen, Inf)) > if (isTRUE(period < Inf)) 100 else 500
    low <- levels[seen[apart[-length(apart)]]]
    cbind(rep(time[last], length(low)), low, levels[seen[apart[-1]] + 1])
  }, edges[-length(edges)], edges[-1]))
  graphics::segments(strokes[, 1], strokes[, 2], y1 = strokes[, 3], col = col)
}

# Paths of two coordinates have the runs, times and windows of R/input-paths.R.
# Their `axes` hold what differs between the two: values, period, wrap, extent.

# How many coordinates the paths `x` have, beside any columns of a bias.
count_axes <- function(x, bias = NULL) {
  if (inherits(x, "seriesbayes_statistics")) {
    return(length(x$period))
  }
  first <- if (is.list(x) && !is.data.frame(x) && length(x) > 0) x[[1]] else x
  count <- length(coordinate_columns(first, bias))
  if (count > 2) {
    abort(
      "`x` has ", count, " columns, and the limit is two coordinates. Pass ",
      "one or two of them, and their times separately."
    )
  }
  max(count, 1)
}

is_trajectory <- function(x) {
  inherits(x, "seriesbayes_trajectory") && !is.null(x[["x"]])
}

coordinate_columns <- function(x, bias) {
  table <- if (is_trajectory(x)) x$x else x
  named <- if (is.character(bias)) tolower(colnames(table)) %in% tolower(bias)
  setdiff(seq_len(NCOL(table)), which(as.logical(named)))
}

# One coordinate of a path, with any columns of the bias.
path_axis <- function(x, axis, bias, name) {
  own <- coordinate_columns(x, bias)
  if (length(own) != 2) {
    abort(
      "`", name, "` must have two columns, as the first path has; it has ",
      length(own), "."
    )
  }
  if (is_trajectory(x)) {
    one <- trajectory_columns(x, -own[3 - axis])
    one$bias <- x[["bias"]]
    return(one)
  }
  pair <- is.data.frame(x) && ncol(x) == 2
  if (pair) x[[axis]] else take_columns(x, -own[3 - axis])
}

as_field_paths <- function(x, dt, time, period, bias, thermal) {
  x <- if (is.list(x) && !is.data.frame(x)) x else list(x)
  period <- check_periods(period)
  names <- paste0("x", if (length(x) > 1) paste0("[[", seq_along(x), "]]"))
  columns <- lapply(1:2, function(axis) {
    unname(Map(path_axis, x, axis, list(bias), names))
  })
  check_not_times(columns)
  columns <- share_gaps(columns)
  each <- lapply(1:2, function(axis) {
    own <- columns[[axis]]
    if (length(own) == 1) own <- own[[1]]
    coordinate_paths(own, dt, time, period[[axis]], bias)
  })
  paths <- with_own_runs(each[[1]], shared_runs(each[[1]]$runs, each[[2]]$runs))
  paths$axes <- lapply(each, `[`, c("values", "period", "wrap", "extent"))
  paths$dropped <- sum(each[[1]]$dropped, each[[2]]$dropped)
  paths$stuck <- max(0, each[[1]]$stuck, each[[2]]$stuck)
  paths$labels <- field_labels(x[[1]], bias, lapply(each, `[[`, "labels"))
  if (paths$steps == 0) abort("`x` has no two consecutive rows without NA.")
  if (is_biased(bias)) {
    bias <- field_biases(bias, ncol(paths$runs))
    paths <- with_windows(paths, bias, thermal, window_bias_table)
  }
  paths[c("values", "period", "wrap", "ids", "energies")] <- NULL
  paths
}

# A list with an entry for each axis, NULL where the data are to state it.
check_periods <- function(period) {
  if (is.null(period)) {
    return(list(NULL, NULL))
  }
  if (!is.numeric(period) || !length(period) %in% 1:2) {
    abort(
      "`period` must hold a number for each of the two columns; it is ",
      describe(period), "."
    )
  }
  lapply(rep_len(period, 2), function(one) if (!is.na(one)) check_period(one))
}

never_falls <- function(x) {
  if (is_trajectory(x)) x <- x$x
  if (NCOL(x) > 1 || !is.atomic(x)) {
    return(FALSE)
  }
  some <- unclass(x[even_rows(length(x), 99)])
  !is.unsorted(some, na.rm = TRUE) && length(unique(some)) > 2 &&
    !is.unsorted(unclass(x), na.rm = TRUE)
}

check_not_times <- function(columns) {
  for (axis in 1:2) {
    own <- columns[[axis]]
    if (sum(vapply(own, NROW, 1)) > 8 && all(vapply(own, never_falls, NA))) {
      abort(
        "Column ", axis, " of `x` never falls, so it is probably the time. ",
        "For one coordinate, pass `x[, ", 3 - axis, "]` and `time = x[, ", axis,
        "]`."
      )
    }
  }
}

# A row that lacks either coordinate is a gap in both.
share_gaps <- function(columns) {
  values <- function(x) if (is_trajectory(x)) x$x else x
  for (i in seq_along(columns[[1]])) {
    both <- lapply(columns, function(own) values(own[[i]]))
    if (!anyNA(both, recursive = TRUE)) next
    gaps <- !stats::complete.cases(both[[1]], both[[2]])
    for (axis in 1:2) {
      own <- both[[axis]]
      if (NCOL(own) > 1) own[gaps, ] <- NA else own[gaps] <- NA
      if (is_trajectory(columns[[axis]][[i]])) {
        columns[[axis]][[i]]$x <- own
      } else {
        columns[[axis]][[i]] <- own
      }
    }
  }
  columns
}

# The stretches that lie in a run of both tables.
shared_runs <- function(first, second) {
  if (identical(first, second)) {
    return(first)
  }
  runs <- cbind(first, second)
  start <- runs[1, ] * 2^32 + runs[2, ]
  edges <- c(start + runs[3, ] - 1, start)
  sorted <- order(edges)
  depth <- cumsum(rep(c(-1, 1), each = length(start))[sorted])
  edges <- edges[sorted]
  both <- which(depth == 2)
  rbind(edges[both] %/% 2^32, edges[both] %% 2^32, diff(edges)[both] + 1)
}

# `name` and `unit` have an entry for each of the user's columns.
field_labels <- function(x, bias, each) {
  names <- colnames(if (is_trajectory(x)) x$x else x)[
    coordinate_columns(x, bias)
  ]
  if (is.null(names) || !all(nzchar(names)) || anyDuplicated(names)) {
    names <- c("x", "y")
  }
  list(
    name = names, time_unit = each[[1]]$time_unit,
    unit = vapply(
      each, function(labels) c(labels[["unit"]], NA_character_)[1], ""
    )
  )
}

# The paths of each axis, as the passes over one coordinate take them.
axis_paths <- function(paths) {
  lapply(paths$axes, function(axis) replace(paths, names(axis), axis))
}

# As sample_pairs(), with two columns in `from` and `move`.
field_pairs <- function(paths, lag = 1, most = 8192) {
  each <- lapply(axis_paths(paths), sample_pairs, lag, most)
  pairs <- each[[1]]
  for (part in c("from", "move")) {
    pairs[[part]] <- cbind(each[[1]][[part]], each[[2]][[part]])
  }
  pairs
}

swap_axes <- function(paths) {
  paths$axes <- rev(paths$axes)
  for (i in seq_along(paths$windows)) {
    table <- paths$windows[[i]]$bias
    table[c("x", "period")] <- lapply(table[c("x", "period")], rev)
    paths$windows[[i]]$bias <- replace(table, "energy", list(t(table$energy)))
  }
  paths
}

# The values of a user's function of points: one that takes a matrix with a row
# for each, or the two coordinates as vectors, or a single point. Its answer for
# all the points is trusted only if single calls agree with it.
call_on_points <- function(f, x, name, columns = 1) {
  defaults <- formals(args(f))
  needed <- vapply(defaults, identical, NA, quote(expr = )) # nolint
  apart <- sum(needed & names(defaults) != "...") > 1
  call <- function(x) {
    value <- if (apart) f(x[, 1], x[, 2]) else f(x)
    if (is.list(value)) value <- unlist(value, use.names = FALSE)
    if (is.numeric(value) || is.logical(value)) as.double(value)
  }
  together <- tryCatch(suppressWarnings(call(x)), error = function(e) NULL)
  one_by_one <- function(rows) {
    values <- tryCatch(
      suppressWarnings(lapply(rows, function(i) call(x[i, , drop = FALSE]))),
      error = function(e) {
        abort("`", name, "` fails at a point: ", conditionMessage(e))
      }
    )
    if (!all(lengths(values) == length(values[[1]])) ||
          !length(values[[1]]) %in% columns) {
      abort(
        "`", name, "` must return ", c(
          "one number", "two numbers"
        )[max(columns)],
        " for each point."
      )
    }
    matrix(unlist(values), length(rows), byrow = TRUE)
  }
  vectorised_values(together, one_by_one, nrow(x))
}

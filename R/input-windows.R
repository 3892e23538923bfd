# Biased paths fall into `windows`, each a list with one `bias` (see R/bias.R)
# and the `runs` that feel it. In a summary, a window has its `moves` and
# `triples` in place of the runs.

# The series of a path `x`, with the `energy` recorded beside it if `bias` names
# its columns. A trajectory's own `bias` column is the sum of the file's.
as_biased_series <- function(x, name, bias) {
  if (is.character(bias)) {
    return(with_energy(x, name, bias))
  }
  if (is.null(bias) && inherits(x, "seriesbayes_trajectory") &&
        any(x[["bias"]] != 0, na.rm = TRUE)) {
    recorded <- attr(x, "labels")$bias
    abort(
      "The run was biased: its column ", quote_text(recorded), " is not zero. ",
      "Pass `bias = ", deparse1(recorded), "` and `kT` to fit the unbiased ",
      "system, or `bias = FALSE` to fit the motion as it is."
    )
  }
  as_series(x, name)
}

with_energy <- function(x, name, bias) {
  trajectory <- inherits(x, "seriesbayes_trajectory")
  own <- if (trajectory) attr(x, "labels")$bias
  if (length(own) > 0 && all(tolower(own) %in% tolower(bias))) {
    return(c(as_series(x, name), list(energy = x[["bias"]] %||% (0 * x$x))))
  }
  table <- if (trajectory) x$x else x
  columns <- match(tolower(bias), tolower(colnames(table)))
  if (anyNA(columns)) {
    abort(
      "`bias` is ", quote_text(bias), ", but `", name, "` has ",
      if (is.null(own)) {
        "no such column. Read it too, with the `column` of read_trajectory()."
      } else {
        paste0("the bias ", quote_text(own), ". Name all of it.")
      }
    )
  }
  series <- as_series(if (trajectory) {
    trajectory_columns(x, -columns)
  } else {
    table[, -columns, drop = FALSE]
  }, name)
  series$energy <- rowSums(as.matrix(table[, columns, drop = FALSE]))
  series
}

trajectory_columns <- function(x, columns) {
  known <- function(values) if (!anyNA(values[columns])) values[columns]
  labels <- attr(x, "labels")
  labels[c("name", "unit")] <- lapply(labels[c("name", "unit")], known)
  new_trajectory(
    take_columns(x$x, columns), x[["time"]], x[["path"]],
    known(attr(x, "period")), labels, attr(x, "frames")
  )
}

# Adds the `windows`. A function serves all paths. A list has a bias for each
# element of `x`, or else for each path in them, as has a column.
with_windows <- function(paths, bias, thermal, tabulate = line_bias_table) {
  runs <- paths$runs
  window <- if (is.function(bias)) rep(1, ncol(runs)) else runs[1, ]
  by_path <- is.character(bias) ||
    is.list(bias) && length(bias) != length(paths$values)
  if (by_path) {
    ids <- lapply(paths$ids, function(id) match(id %||% 1, unique(id %||% 1)))
    before <- cumsum(c(0, vapply(ids, max, 1)))
    if (is.list(bias) && length(bias) != max(before)) {
      abort(
        "`bias` has ", length(bias), " functions but `x` has ", max(before),
        " paths. A file with a restart has several: pass a list, a file each."
      )
    }
    window <- before[window] + mapply(
      function(id, row) id[min(row, length(id))], ids[window], runs[2, ]
    )
  }
  paths$windows <- unname(Map(function(columns, i) {
    own <- with_own_runs(paths, runs[, columns, drop = FALSE])
    extent <- .Call(C_path_extent, own)
    if (extent$highest == extent$lowest) {
      abort("Path ", i, " of `x` is constant. Leave it out, with its bias.")
    }
    own$extent <- extent
    one <- if (is.character(bias)) bias else c(bias)[[i]]
    list(runs = own$runs, bias = tabulate(own, one, thermal))
  }, split(seq_along(window), window), sort(unique(window))))
  paths
}

# The table of one window's `bias`: a function, or the name of a column.
line_bias_table <- function(paths, bias, thermal) {
  if (!is.character(bias)) {
    return(tabulate_bias(bias, paths$extent, paths$period, thermal))
  }
  recorded_bias(
    window_rows(paths, paths$values), window_rows(paths, paths$energies),
    paths$period, thermal
  )
}

# A window's rows of `parts`, which has a vector for each of the paths.
window_rows <- function(paths, parts) {
  rows <- sequence(paths$runs[3, ], paths$runs[2, ])
  as.vector(parts[[paths$runs[1, 1]]])[rows]
}

with_own_runs <- function(paths, runs) {
  paths$runs <- runs
  paths$steps <- sum(runs[3, ] - 1)
  paths
}

# The paths of each window, with its `bias`. Unbiased paths are one window.
window_paths <- function(paths) {
  lapply(paths$windows %||% list(paths), function(window) {
    c(with_own_runs(paths, window$runs), list(bias = window[["bias"]]))
  })
}

# Those that have pairs `lag` steps apart.
paired_windows <- function(paths, lag) {
  Filter(function(own) any(own$runs[3, ] > lag), window_paths(paths))
}

# As window_paths(), for the data of a fit.
window_data <- function(data) {
  if (is.null(data$paths)) {
    return(lapply(data$windows %||% list(list()), function(window) {
      replace(data, names(window), window)
    }))
  }
  lapply(window_paths(data$paths), function(paths) {
    replace(data, c("paths", "bias"), list(paths, paths$bias))
  })
}

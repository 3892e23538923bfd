#' Reduce paths to a small summary that can be merged
#'
#' For data that are larger than memory or spread over many files. The summary
#' holds all that [fit_drift()] needs for any likelihood, and its size (a few
#' megabytes) does not depend on the paths' length. `c()` merges summaries as
#' independent paths: to cut one path into chunks, start each chunk with the
#' last value of the one before. Summaries can be kept with [saveRDS()].
#'
#' Files are read in chunks. Several files are shared among the workers of the
#' current [future::plan()], if one is set.
#'
#' The fit from a summary is that of the whole path up to rounding for the
#' continuous likelihood on a circle. Otherwise the two lay their cells
#' differently, and agree to a small part of the band's width, or to about a
#' fifth of it where [local features][local_features()] are sampled. It holds
#' lags 1, 2, 4, ..., 256, resolves 128 terms under the transition likelihood,
#' and cannot give residuals or diagnostics. Terms of [waaij_prior()] past the
#' 2,000th are resolved only roughly, which can move the log evidence by a few
#' units.
#'
#' A summary of [two coordinates][two-dimensions] counts the moves on at most
#' 128 cells a side, and can reach 100 MB. Where those do not resolve a step, it
#' is fitted at a longer lag.
#'
#' @param x Paths, as for [fit_drift()], or a character vector of file names.
#' @inheritParams fit_drift
#' @param bias As for [fit_drift()]; for files, a list has a function for each.
#'   The summary grows with the number of biases.
#' @param ... For files, arguments of [read_trajectory()] such as `column`. For
#'   `c()`, summaries.
#' @param time As for [fit_drift()], or for files as for [read_trajectory()].
#' @return An object of class `seriesbayes_statistics`, for [fit_drift()].
#' @examples
#' drift <- function(x) 3 * sin(2 * pi * x)
#' first <- drift_statistics(simulate_diffusion(drift, 50, dt = 0.01))
#' second <- drift_statistics(simulate_diffusion(drift, 50, dt = 0.01))
#' both <- c(first, second)
#' both
#' fit_drift(both)
#' @export
drift_statistics <- function(x, dt = NULL, time = NULL, period, ...,
                             bias = NULL,
                             kT = 1) { # nolint: object_name_linter.
  check_bias(bias)
  thermal <- check_number(kT, 0)
  period <- if (!missing(period)) period
  if (is.list(x) && all(vapply(x, is.character, NA))) x <- unlist(x)
  if (!is.character(x) || length(x) == 0) {
    check_dots_empty(...)
    return(path_statistics(x, dt, time, period, bias, thermal))
  }
  reading <- list(..., time = time, period = period)
  all_file_statistics(x, dt, reading, bias, thermal)
}

all_file_statistics <- function(x, dt, reading, bias, thermal) {
  if (is.list(bias) && length(bias) != length(x)) {
    abort("`bias` has ", length(bias), " functions for ", length(x), " files.")
  }
  # A function is added here: a file's chunks then make one window, and a worker
  # needs nothing of the user's workspace.
  if (is.function(bias)) bias <- list(bias)
  column <- if (is.list(bias)) FALSE else bias
  parts <- if (length(x) == 1) {
    list(file_statistics(x, dt, reading, column, thermal))
  } else {
    run_tasks(
      x, file_statistics, dt, reading, column, thermal, label = "Reading files"
    )
  }
  if (is.list(bias)) parts <- Map(with_stored_bias, parts, bias, thermal)
  if (length(x) == 1) parts[[1]] else do.call(c, unname(parts))
}

with_stored_bias <- function(data, bias, thermal) {
  if (count_axes(data) == 2) {
    return(with_field_bias(data, bias, thermal))
  }
  as_one_window(data, tabulate_bias(bias, data, data$period, thermal), thermal)
}

stored_lags <- 2^(0:9)

path_statistics <- function(x, dt, time, period, bias, thermal) {
  if (count_axes(x, bias) == 2) {
    paths <- as_field_paths(x, dt, time, period, bias, thermal)
    return(field_statistics(paths, thermal))
  }
  paths <- as_paths(x, dt, time, period, bias, thermal)
  frame <- shared_frame(paths$extent$lowest, paths$extent$highest, paths$period)
  data <- summarise_paths(paths, frame, 2048)
  windows <- lapply(window_paths(paths), function(paths) {
    moves <- lapply(stored_lags, function(lag) {
      count_moves(paths, data, lag, frame, if (lag == 1) 256 else 128)
    })
    triples <- lapply(stored_lags, sum_triples, paths = paths, frame = frame)
    list(
      moves = unlist(moves, recursive = FALSE),
      triples = stats::setNames(triples, stored_lags), bias = paths$bias
    )
  })
  new_statistics(c(data, if (is.null(paths$windows)) {
    windows[[1]][c("moves", "triples")]
  } else {
    list(windows = windows, kT = thermal)
  }))
}

# Moves the tables of an unbiased summary into one window with this `bias`.
as_one_window <- function(data, bias = NULL, thermal = NULL) {
  window <- c(unclass(data)[c("moves", "triples")], list(bias = bias))
  data[c("moves", "triples")] <- NULL
  data$windows <- list(window)
  data$kT <- thermal
  data
}

new_statistics <- function(data) {
  data$format <- storage_format
  structure(data, class = "seriesbayes_statistics")
}

file_statistics <- function(file, dt, reading, bias, thermal) {
  bar <- cli::cli_progress_bar("Reading", total = max(file.size(file), 1))
  total <- last <- NULL
  add_chunk <- function(chunk, continues, bytes) {
    final <- chunk[nrow(chunk), ]
    if (continues) chunk <- prepend_row(last, chunk)
    last <<- final
    values <- if (is.matrix(chunk$x)) rowSums(chunk$x) else chunk$x
    runs <- .Call(C_find_runs, values, chunk[["path"]], c(-Inf, Inf))$runs
    if (length(runs) > 0) {
      found <- path_statistics(chunk, dt, NULL, NULL, bias, thermal)
      total <<- if (is.null(total)) found else c(total, found)
    }
    cli::cli_progress_update(set = min(bytes, file.size(file) - 1), id = bar)
  }
  do.call(read_chunks, c(list(file), reading, list(each = add_chunk)))
  if (is.null(total)) abort(describe(file), " has no two consecutive values.")
  total
}

prepend_row <- function(row, chunk) {
  path <- chunk[["path"]]
  new_trajectory(
    (if (is.matrix(row$x)) rbind else c)(row$x, chunk$x),
    c(row[["time"]], chunk[["time"]]), c(path[1], path),
    attr(chunk, "period"), attr(chunk, "labels"), attr(chunk, "frames"),
    if (!is.null(chunk[["bias"]])) c(row[["bias"]] %||% 0, chunk$bias)
  )
}

#' @rdname drift_statistics
#' @export
c.seriesbayes_statistics <- function(...) {
  parts <- Filter(Negate(is.null), list(...))
  for (part in parts) {
    if (!inherits(part, "seriesbayes_statistics")) {
      abort(
        "c() merges what drift_statistics() returns, not ", describe(part), "."
      )
    }
  }
  new_statistics(merge_statistics(lapply(unname(parts), upgrade)))
}

#' @export
print.seriesbayes_statistics <- function(x, ...) {
  writeLines(paste0(
    "Statistics of ", format_count(x$steps), " steps of a diffusion, duration ",
    format(x$duration, digits = 4), ", period ",
    toString(vapply(x$period, format, "", digits = 4))
  ))
  invisible(x)
}

# A summary brings its own bias, and with it its `kT`.
stored_request <- function(statistics, request, thermal) {
  own <- statistics[["kT"]]
  if (is_biased(request$bias) || length(unique(c(own, thermal))) > 1) {
    abort("With statistics, give `bias` and `kT` to drift_statistics().")
  }
  request$kT <- own %||% request$kT
  request$bias <- if (!is.null(own)) statistics[["windows"]]
  request
}

# A summary as the data of a fit.
stored_data <- function(statistics, dt, time, period, request) {
  data <- unclass(upgrade(statistics))
  same <- function(given, own) {
    is.null(given) || isTRUE(all.equal(given + 0 * seq_along(own), own))
  }
  if (!is.null(time) || !same(dt, data$duration / data$steps) ||
        !same(period, data$period)) {
    abort("Statistics carry their own times and period. Leave those out.")
  }
  for (axis in data[["axes"]] %||% list(data)) {
    check_motion(axis$longest_move, data$steps, request$sigma)
  }
  data$longest_lag <- max(stored_lags) / 2
  if (!is.null(request$lag) && !request$lag %in% (stored_lags[-1] / 2)) {
    abort("With statistics, `lag` must be one of 1, 2, 4, ..., 256.")
  }
  data
}

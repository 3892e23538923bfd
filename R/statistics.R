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
#' differently, and agree to a small part of the band's width. A summary holds
#' lags 1, 2, 4, ..., 256, resolves 128 terms under the transition likelihood,
#' and cannot give residuals or diagnostics. Terms of [waaij_prior()] past the
#' 2,000th are resolved only roughly, which can move the log evidence by a few
#' units.
#'
#' @param x Paths, as for [fit_drift()], or a character vector of file names.
#' @inheritParams fit_drift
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
drift_statistics <- function(x, dt = NULL, time = NULL, period, ...) {
  period <- if (!missing(period)) period
  if (is.list(x) && all(vapply(x, is.character, NA))) x <- unlist(x)
  if (!is.character(x) || length(x) == 0) {
    check_dots_empty(...)
    return(path_statistics(as_paths(x, dt, time, period)))
  }
  reading <- list(..., time = time, period = period)
  if (length(x) == 1) {
    return(file_statistics(x, dt, reading))
  }
  each <- run_tasks(x, file_statistics, dt, reading, label = "Reading files")
  do.call(c, unname(each))
}

stored_lags <- 2^(0:9)

path_statistics <- function(paths) {
  frame <- shared_frame(paths$extent$lowest, paths$extent$highest, paths$period)
  data <- summarise_paths(paths, frame, 2048)
  data$longest_move <- paths$extent$longest_move
  data$moves <- data$triples <- list()
  for (lag in stored_lags) {
    cells <- if (lag == 1) 256 else 128
    tables <- count_moves(paths, data, lag, frame, cells)
    data$moves <- c(data$moves, tables)
    data$triples[[as.character(lag)]] <- sum_triples(paths, lag, frame)
  }
  new_statistics(data)
}

new_statistics <- function(data) {
  data$format <- storage_format
  structure(data, class = "seriesbayes_statistics")
}

file_statistics <- function(file, dt, reading) {
  bar <- cli::cli_progress_bar("Reading", total = max(file.size(file), 1))
  total <- last <- NULL
  add_chunk <- function(chunk, continues, bytes) {
    final <- chunk[nrow(chunk), ]
    if (continues) chunk <- prepend_row(last, chunk)
    last <<- final
    runs <- .Call(C_find_runs, chunk$x, chunk[["path"]], c(-Inf, Inf))$runs
    if (length(runs) > 0) {
      found <- path_statistics(as_paths(chunk, dt, NULL, NULL))
      total <<- if (is.null(total)) found else c(total, found)
    }
    cli::cli_progress_update(set = min(bytes, file.size(file) - 1), id = bar)
  }
  do.call(read_chunks, c(list(file), reading, list(each = add_chunk)))
  total %||% abort(describe(file), " has no two consecutive values.")
}

prepend_row <- function(row, chunk) {
  path <- chunk[["path"]]
  new_trajectory(
    c(row$x, chunk$x), c(row[["time"]], chunk[["time"]]), c(path[1], path),
    attr(chunk, "period"), attr(chunk, "labels"), attr(chunk, "frames")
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
    format(x$duration, digits = 4), ", period ", format(x$period, digits = 4)
  ))
  invisible(x)
}

# A summary as the data of a fit.
stored_data <- function(statistics, dt, time, period, request) {
  data <- unclass(upgrade(statistics))
  same <- function(given, own) is.null(given) || isTRUE(all.equal(given, own))
  if (!is.null(time) || !same(dt, data$duration / data$steps) ||
        !same(period, data$period)) {
    abort("Statistics carry their own times and period. Leave those out.")
  }
  check_motion(data$longest_move, data$steps, request$sigma)
  data$longest_lag <- max(stored_lags) / 2
  if (!is.null(request$lag) && !request$lag %in% (stored_lags[-1] / 2)) {
    abort("With statistics, `lag` must be one of 1, 2, 4, ..., 256.")
  }
  data
}

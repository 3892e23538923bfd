# Paths as the C passes read them:
#   values, times  lists of vectors; `times` is NULL if the steps are equal
#   runs           for each stretch with no gap: vector, first row, length
#   step           the time step, or the unit of `times`
#   wrap           the period if moves are taken the short way round, else 0
# with `period`, `labels`, `steps` and the `extent` of src/paths.h, and under a
# bias the `windows` of R/input-windows.R.

as_paths <- function(x, dt, time, period, bias = NULL, thermal = 1) {
  paths <- coordinate_paths(x, dt, time, period, bias)
  if (is_biased(bias)) paths <- with_windows(paths, bias, thermal)
  paths[c("ids", "energies")] <- NULL
  paths
}

# Under a bias these have each row's path in `ids`, and any recorded `energies`.
coordinate_paths <- function(x, dt, time, period, bias) {
  if (is.null(time)) x <- join_short_paths(x)
  several <- is.list(x) && !is.data.frame(x)
  if (several && length(x) == 0) abort("`x` is an empty list.")
  series <- if (several) {
    Map(as_biased_series, x, paste0("x[[", seq_along(x), "]]"), list(bias))
  } else {
    list(as_biased_series(x, "x", bias))
  }
  series <- in_shared_units(series, if (is.null(dt)) time else NA)
  period <- check_period(period %||% carried_period(series))
  paths <- c(
    list(
      values = lapply(series, `[[`, "values"), period = period,
      breaks = lapply(series, `[[`, "path"),
      wrap = if (is.finite(period)) period else 0
    ),
    path_clock(series, dt, time)
  )
  if (is_biased(bias)) {
    paths$ids <- paths$breaks
    paths$energies <- lapply(series, `[[`, "energy")
  }
  paths$labels <- series[[1]]$labels %||% list()
  paths$labels$time_unit <- if (is.null(dt)) {
    time_unit(if (is.list(time)) time[[1]] else time %||% series[[1]]$time) %||%
      paths$labels$time_unit
  }
  paths <- as_whole_runs(paths) %||% with_extent(bridge_gaps(with_runs(paths)))
  paths <- drop_stuck_values(settle_times(paths, dt))
  settle <- if (is.finite(period)) settle_wrapping else drop_wild_values
  settle(paths)
}

# Many short plain vectors cost less as the paths of one trajectory.
join_short_paths <- function(x) {
  if (!is.list(x) || is.object(x) || length(x) < 100) {
    return(x)
  }
  sizes <- lengths(x)
  plain <- vapply(x, is.vector, NA, "numeric")
  if (!all(plain, sizes > 0, mean(sizes) < 1000)) {
    return(x)
  }
  new_trajectory(unlist(x, use.names = FALSE), path = rep(seq_along(x), sizes))
}

carried_period <- function(series) {
  periods <- unique(unlist(lapply(series, `[[`, "period")))
  if (length(periods) == 0) {
    abort(
      "`period` is missing and the data do not state one. Give 2 * pi or 360 ",
      "for an angle, or Inf for the real line."
    )
  }
  if (length(periods) > 1) {
    abort("The paths have different periods: ", toString(periods), ".")
  }
  periods
}

# list(times, step, replace), where `replace` says that `dt` is to replace the
# times that the data carry.
path_clock <- function(series, dt, time) {
  if (!is.null(dt)) dt <- check_number(dt, 0)
  if (!is.null(time)) {
    if (!is.null(dt)) abort("Give `dt` or `time`, not both.")
    return(list(times = given_times(series, time), step = 1))
  }
  has <- function(part) !vapply(series, function(s) is.null(s[[part]]), NA)
  frames <- vapply(series, function(s) isTRUE(s$frames), NA)
  if (is.null(dt) && !all(has("step") | has("time") & !frames)) {
    abort(
      "The time step is missing and the data do not state one. Give `dt`",
      if (any(frames)) ", the time per frame or step." else " or `time`."
    )
  }
  steps <- dt %||% unique(unlist(lapply(series, `[[`, "step")))
  if (!any(has("time")) && length(steps) == 1) {
    return(list(step = steps))
  }
  times <- lapply(series, function(s) {
    s$time %||% (seq_along(s$values) * (if (is.null(dt)) s$step else 1))
  })
  list(
    times = given_times(series, times), step = dt %||% 1,
    replace = !is.null(dt) && any(has("time") & !frames)
  )
}

given_times <- function(series, time) {
  if (!is.list(time) || inherits(time, "POSIXlt")) {
    time <- rep(list(time), length(series))
  }
  if (length(time) != length(series)) {
    abort(
      "`time` has ", length(time), " paths but `x` has ", length(series), "."
    )
  }
  unname(Map(function(times, one) {
    if (length(times) != length(one$values)) {
      abort(
        "`time` has length ", length(times), " but `x` has length ",
        length(one$values), "."
      )
    }
    time_numbers(times, "time")
  }, time, series))
}

# Most paths are one run, which the pass for their extent confirms. NULL if not.
as_whole_runs <- function(paths) {
  sizes <- lengths(paths$values)
  if (all(lengths(paths$breaks) == 0, sizes > 1)) {
    runs <- rbind(seq_along(sizes), 1, sizes, deparse.level = 0)
    paths <- with_extent(with_own_runs(paths, unname(runs)))
    if (!paths$extent$gaps) paths
  }
}

# Finds the runs; values outside `limits` count as gaps.
with_runs <- function(paths, limits = NULL) {
  runs <- lapply(seq_along(paths$values), function(i) {
    breaks <- paths$breaks[[i]]
    if (!is.integer(breaks) && !is.null(breaks)) breaks <- match(breaks, breaks)
    found <- .Call(
      C_find_runs, paths$values[[i]], breaks,
      limits %||% (c(-1, 1) * .Machine$double.xmax)
    )
    if (found$outside > 0 && is.null(limits)) abort_infinite("x", found$outside)
    found$runs
  })
  with_own_runs(paths, rbind(
    rep(seq_along(runs), lengths(runs) / 2), matrix(unlist(runs), 2)
  ))
}

with_extent <- function(paths) {
  if (paths$steps == 0) {
    abort("`x` is empty or has no two consecutive values that are not NA.")
  }
  paths$extent <- .Call(C_path_extent, paths)
  if (is.null(paths$times)) with_equal_steps(paths, paths$step) else paths
}

with_equal_steps <- function(paths, step) {
  paths$times <- NULL
  paths$step <- paths$extent$shortest <- paths$extent$longest <- step
  paths$extent[c("duration", "squared_steps", "log_steps")] <-
    paths$steps * c(step, step^2, log(step))
  paths
}

# Checks the times, and drops them if they are equally spaced.
settle_times <- function(paths, dt) {
  if (is.null(paths$times)) {
    return(paths)
  }
  if (identical(paths$extent$shortest, 0)) paths <- split_at_repeats(paths)
  extent <- paths$extent
  if (!is.finite(extent$squared_steps) || extent$shortest <= 0) {
    abort_times(paths)
  }
  first <- paths$times[[paths$runs[1, 1]]][paths$runs[2, 1]]
  rounding <- 1e-15 * (abs(first) * paths$step + extent$duration)
  step <- extent$duration / paths$steps
  regular <- extent$longest - extent$shortest <= 1e-9 * step + rounding
  if (isTRUE(paths$replace)) {
    if (extent$longest > input_tolerances$even_steps * extent$shortest) {
      abort("`x` carries its own, uneven times. Leave `dt` out.")
    }
    step <- dt
  } else if (!regular) {
    return(paths)
  }
  with_equal_steps(paths, step)
}

# No step joins two values with the same time.
split_at_repeats <- function(paths) {
  if (identical(paths$extent$longest, 0)) abort("`time` never rises.")
  paths$breaks <- Map(function(time, path) {
    apart <- diff(time) %in% 0
    if (!is.null(path)) apart <- apart | path[-1] != path[-length(path)]
    cumsum(c(TRUE, apart))
  }, paths$times, paths$breaks)
  with_extent(with_runs(paths))
}

abort_times <- function(paths) {
  for (i in seq_len(ncol(paths$runs))) {
    rows <- paths$runs[2, i] - 1 + seq_len(paths$runs[3, i])
    time <- paths$times[[paths$runs[1, i]]][rows]
    bad <- which(!is.finite(time) | c(FALSE, diff(time) <= 0))[1]
    if (is.na(bad)) next
    where <- paste0(
      " at row ", format_count(rows[bad]),
      if (length(paths$values) > 1) paste(" of path", paths$runs[1, i])
    )
    if (!is.finite(time[bad])) abort("`time` is ", time[bad], where, ".")
    abort(
      "`time` goes back", where, " (", time[bad - 1], " to ", time[bad],
      "). Pass separate runs as a list, and ages as negative times."
    )
  }
  abort("The steps in `time` are too long to square. Change their units.")
}

# One series from any class that users bring, without copying its values.

as_date_time <- function(x) if (inherits(x, "POSIXlt")) as.POSIXct(x) else x

# Dates count in days and date-times in seconds.
time_numbers <- function(time, name) {
  time <- as_date_time(time)
  dated <- inherits(
    time, c("Date", "POSIXct", "difftime", "yearmon", "yearqtr")
  )
  if (!dated && !is.numeric(time)) {
    abort(
      "`", name, "` must hold numbers, dates or date-times; it is ",
      describe(time), "."
    )
  }
  if (is.double(time) && !dated) time else as.double(time)
}

time_unit <- function(time) {
  if (inherits(time, "Date")) {
    "day"
  } else if (inherits(time, "POSIXt")) {
    "s"
  } else if (inherits(time, "difftime")) {
    units(time)
  }
}

# list(values, time, step, path, period, labels, frames); all but `values` may
# be NULL.
as_series <- function(x, name) {
  series <- if (is_trajectory(x)) {
    list(
      values = x[["x"]], time = x[["time"]], path = x[["path"]],
      period = attr(x, "period"), labels = attr(x, "labels"),
      frames = attr(x, "frames")
    )
  } else if (inherits(x, "zoo")) {
    check_installed(class(x)[1 + inherits(x, "zooreg")], "to use this series")
    list(values = x, time = zoo::index(x))
  } else if (stats::is.ts(x)) {
    list(values = x, step = stats::deltat(x))
  } else if (inherits(x, "circular")) {
    circular_series(x)
  } else {
    list(values = if (is.data.frame(x) && ncol(x) == 1) x[[1]] else x)
  }
  values <- series$values
  if (NCOL(values) > 1) {
    abort(
      "`", name, "` has ", NCOL(values), " columns. Pass one of them, and its ",
      "times separately."
    )
  }
  if (!is.numeric(values)) {
    abort("`", name, "` must be numeric; it is ", describe(values), ".")
  }
  check_length(values, name)
  if (!is.double(values)) series$values <- as.double(values)
  series
}

circular_series <- function(x) {
  properties <- attr(x, "circularp")
  list(
    values = unclass(x),
    labels = list(unit = properties$units, dates = units_like(x)),
    period = full_turn(x) / if (identical(properties$modulo, "pi")) 2 else 1
  )
}

# Positions this far out have too few digits left within one period.
check_resolution <- function(limits, period, name) {
  if (max(abs(limits)) > 1e11 * period) {
    abort(
      "`", name, "` reaches ", format(max(abs(limits))), ", too many periods ",
      "of ", format(period), " from zero to place within one. Check `period`."
    )
  }
}

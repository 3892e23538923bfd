# Positions that carry units: dates, date-times, time differences and angles of
# the circular package. A `like` is an empty vector with the data's attributes,
# or NULL for plain numbers.

units_like <- function(x) {
  if (inherits(x, c("Date", "POSIXt", "difftime", "circular"))) {
    as_date_time(x)[0]
  }
}

# The numbers that `x` has in the units of `like`. Plain numbers are taken to be
# in those units already.
in_units_of <- function(x, like, name) {
  x <- as_date_time(x)
  both <- function(classes) inherits(x, classes) && inherits(like, classes)
  if (both("difftime")) {
    units(x) <- units(like)
  } else if (both("circular")) {
    x <- convert_angles(x, like)
  } else if (both(c("Date", "POSIXct"))) {
    x <- convert_dates(x, like)
  } else if (!is.null(units_like(x))) {
    abort(
      "`", name, "` is of class ", class(x)[1],
      " but the data's positions are ",
      if (is.null(like)) "plain numbers" else paste("of class", class(like)[1]),
      ". Give it as the data were given."
    )
  }
  as.double(time_numbers(x, name))
}

# A date is the midnight that starts it, in the date-times' own zone.
convert_dates <- function(x, like) {
  if (inherits(x, "Date") == inherits(like, "Date")) {
    return(x)
  }
  if (inherits(x, "Date")) {
    return(as.POSIXct(format(x), tz = c(attr(like, "tzone"), "")[1]))
  }
  clock <- as.POSIXlt(x)
  as.double(as.Date(clock)) + (clock$hour + (clock$min + clock$sec / 60) / 60) /
    24
}

full_turn <- function(angles) {
  c(
    radians = 2 * pi, degrees = 360, hours = 24
  )[[attr(angles, "circularp")$units]]
}

convert_angles <- function(x, like) {
  from <- attr(x, "circularp")
  to <- attr(like, "circularp")
  parts <- c("units", "zero", "rotation")
  if (identical(from[parts], to[parts])) {
    return(as.double(x))
  }
  turning <- function(convention) if (convention$rotation == "clock") -1 else 1
  turns <- turning(from) * as.double(x) / full_turn(x) +
    (from$zero - to$zero) / (2 * pi)
  turning(to) * turns * full_turn(like)
}

# Brings the angles of several series to the convention of the first, and
# refuses `times` whose units differ.
in_shared_units <- function(series, times) {
  if (!is.list(times) || inherits(times, "POSIXlt")) times <- list(times)
  if (is.null(times[[1]])) times <- lapply(series, `[[`, "time")
  units <- unique(unlist(lapply(times, function(time) {
    if (!is.null(time)) time_unit(time) %||% "plain numbers"
  })))
  if (length(unique(sub("^days$", "day", sub("^secs$", "s", units)))) > 1) {
    abort(
      "The paths' times are in different units: ", toString(units), ". Give ",
      "them all as one class, in one unit."
    )
  }
  angles <- lapply(series, function(one) one$labels$dates)
  first <- Position(Negate(is.null), angles)
  Map(function(one, own) {
    if (!is.null(own) && !identical(own, angles[[first]])) {
      one$values <- convert_angles(with_units(one$values, own), angles[[first]])
      one[c("period", "labels")] <- series[[first]][c("period", "labels")]
    }
    one
  }, series, angles)
}

with_units <- function(x, like) `attributes<-`(x, attributes(like))

check_positions <- function(at, fit, name = deparse(substitute(at))) {
  check_numbers(in_units_of(at, fit$data$labels$dates, name), name = name)
}

# Angles come back as plain numbers, which plots and arithmetic can take.
as_user_positions <- function(fit, x) {
  like <- fit$data$labels$dates
  with_units(x, if (!inherits(like, "circular")) like)
}

# Argument checks. Each returns the value, or stops with the argument's name.

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

check_number <- function(x, above = -Inf, below = Inf,
                         name = deparse(substitute(x))) {
  if (!is_number(x) || x <= above || x >= below) {
    limits <- c(
      if (above > -Inf) paste(" above", above),
      if (below < Inf) paste(" below", below)
    )
    abort(
      "`", name, "` must be one finite number",
      paste(limits, collapse = " and"), "; it is ", describe(x), "."
    )
  }
  as.double(x)
}

check_count <- function(x, least = 1, most = Inf,
                        name = deparse(substitute(x))) {
  whole <- is_number(x) && is.finite(x) && x == round(x)
  if (!whole || x < least || x > most) {
    abort(
      "`", name, "` must be a whole number, at least ", least,
      if (most < Inf) paste(" and at most", format_count(most)),
      "; it is ", describe(x), "."
    )
  }
  as.double(x)
}

check_numbers <- function(x, above = -Inf, name = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) == 0) {
    abort("`", name, "` must hold numbers; it is ", describe(x), ".")
  }
  if (anyNA(x) || min(x) <= above || max(x) == Inf) {
    bad <- which(!is.finite(x) | x <= above)[1]
    abort(
      "`", name, "` must be finite",
      if (above > -Inf) paste(" and above", above), "; element ", bad, " is ",
      x[bad], "."
    )
  }
  as.double(x)
}

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) {
    abort("`", name, "` must be TRUE or FALSE; it is ", describe(x), ".")
  }
  x
}

# The whole vector of choices, as in a default, stands for the first.
check_choice <- function(x, choices, name = deparse(substitute(x))) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  found <- if (is.character(x) && length(x) == 1) pmatch(x, choices) else NA
  if (is.na(found)) {
    abort(
      "`", name, "` must be one of ", toString(dQuote(choices, FALSE)),
      "; it is ", describe(x), "."
    )
  }
  choices[found]
}

check_period <- function(period) {
  if (!is_number(period) || period <= 0) {
    abort(
      "`period` must be a positive number, or Inf for the real line; it is ",
      describe(period), "."
    )
  }
  as.double(period)
}

check_dots_empty <- function(...) {
  if (...length() > 0) {
    named <- setdiff(...names(), c("", NA))
    abort(
      "Unknown argument",
      if (length(named) > 0) paste0(" `", named[1], "`") else " without a name",
      ". Check its spelling against the help page."
    )
  }
}

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort("Install the ", package, " package ", purpose, ".")
  }
}

# Data: numbers or NA, at least one of them a number.
check_observations <- function(x, name = deparse(substitute(x))) {
  if (!is.numeric(x) || length(dim(x)) > 2) {
    abort("`", name, "` must be numeric; it is ", describe(x), ".")
  }
  check_length(x, name)
  if (length(x) == 0 || (anyNA(x) && all(is.na(x)))) {
    abort("`", name, "` is empty: it holds no value that is not NA.")
  }
  if (max(x, na.rm = TRUE) == Inf || min(x, na.rm = TRUE) == -Inf) {
    abort_infinite(name, which(is.infinite(x))[1])
  }
  x
}

check_length <- function(x, name) {
  if (length(x) > 2e9) {
    abort(
      "`", name, "` has more than 2e9 values, which is the limit. A path can ",
      "be cut into chunks for drift_statistics()."
    )
  }
}

abort_infinite <- function(name, position) {
  abort(
    "`", name, "` is infinite at position ", format_count(position),
    ". Mark a value that is missing with NA."
  )
}

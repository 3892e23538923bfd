# Brings `drift` or `sigma`, as the user gave it, to a vectorised function.
as_coefficient <- function(value, name) {
  force(value)
  if (inherits(value, "seriesbayes_drift")) {
    function(x) as.double(stats::predict(value, x, what = name))
  } else if (is.function(value)) {
    # Pieces bound the memory of a function that forms outer(x, frequencies).
    function(x) {
      map_blocks(length(x), size = 2050, function(rows) {
        suppressWarnings(call_coefficient(value, x[rows], name))
      })
    }
  } else if (is_number(value) && is.finite(value)) {
    if (name == "sigma" && value < 0) {
      abort("`sigma` must not be negative; it is ", value, ".")
    }
    function(x) rep.int(as.double(value), length(x))
  } else {
    abort(
      "`", name, "` must be a function, one finite number or a result of ",
      "fit_drift(); it is ", describe(value), "."
    )
  }
}

# A function's answer to `count` points `together` is trusted only if single
# calls agree with it, since one such as x * max(x, 0) has the right length and
# wrong values. `one_by_one(rows)` gives a matrix with a row for each point, as
# this does.
vectorised_values <- function(together, one_by_one, count) {
  some <- even_rows(count, 7)
  single <- one_by_one(some)
  if (is.numeric(together) && length(together) == count * ncol(single)) {
    together <- matrix(as.double(together), count)
    size <- max(abs(single[is.finite(single)]), .Machine$double.xmin)
    if (isTRUE(all.equal(c(together[some, ]), c(single), scale = size))) {
      return(together)
    }
  }
  one_by_one(seq_len(count))
}

call_coefficient <- function(f, x, name) {
  c(vectorised_values(
    tryCatch(f(x), error = function(error) NULL),
    function(rows) cbind(call_pointwise(f, x[rows], name)), length(x)
  ))
}

call_pointwise <- function(f, x, name) {
  values <- tryCatch(lapply(x, f), error = function(error) {
    abort(
      "`", name, "` failed for an x between ", format(min(x)), " and ",
      format(max(x)), ": ", conditionMessage(error)
    )
  })
  flat <- unlist(values, recursive = FALSE, use.names = FALSE)
  if (any(lengths(values) != 1) || !(is.numeric(flat) || is.logical(flat))) {
    valid <- vapply(values, function(v) is.numeric(v) && length(v) == 1, NA)
    bad <- which(!valid)[1]
    abort(
      "`", name, "` must return one number for each x; at x = ",
      format(x[bad]), " its result is ", describe(values[[bad]]), "."
    )
  }
  as.double(flat)
}

# Predictions, bands and draws at points of two coordinates, for a diffusion or
# a surface.

is_field <- function(fit) inherits(fit, "seriesbayes_field")

axis_names <- function(fit) fit$data$labels$axes %||% fit$data$labels$name

# A matrix of two columns in the order of the data's. Columns that have the
# data's names are taken by name.
check_points <- function(x, fit, name = deparse(substitute(x)),
                         missing = FALSE) {
  force(name)
  if (is_trajectory(x)) x <- x$x
  if (is.vector(x, "numeric") && length(x) == 2) x <- t(x)
  names <- axis_names(fit)
  if (all(names %in% colnames(x))) x <- x[, names, drop = FALSE]
  points <- if (length(dim(x)) == 2) as.matrix(x)
  if (!is.numeric(points) || any(ncol(points) != 2, nrow(points) == 0)) {
    abort(
      "`", name, "` must be a matrix or data frame of two numeric columns, ",
      names[1], " and ", names[2], "; it is ", describe(x), "."
    )
  }
  known <- points
  if (missing && anyNA(points)) known[is.na(points)] <- 0
  check_numbers(known, name = name)
  unname(points + 0)
}

# So many even positions along each of the user's axes, over a period or the
# data.
default_axes <- function(fit, size = tolerances$band_grid) {
  lapply(fit$domain$order, function(axis) {
    window <- fit$domain$window[, axis]
    seq(window[1], window[2], length.out = size)
  })
}

# A function of points that gives their curve.
points_curve <- function(fit, what, design) {
  if (!is_drift(fit)) {
    return(function(x) surface_curve(fit, x, design))
  }
  chain <- field_context(fit, what, design)
  function(x) field_curve(fit, x, what, design, chain)
}

# The columns of `each(rows)`, which has a value for each component of those
# points, over blocks of the points that bound the memory.
over_points <- function(count, size, each) {
  parts <- lapply(blocks(count, size), function(rows) {
    lapply(each(rows), matrix, length(rows))
  })
  do.call(Map, c(list(f = rbind), parts))
}

field_values <- function(fit, x, what) {
  curve <- points_curve(fit, what, FALSE)
  over_points(nrow(x), 2^14, function(rows) {
    list(curve_estimate(curve(x[rows, , drop = FALSE])))
  })[[1]]
}

# list(estimate, lower, upper), each with a column for each component. Over many
# points a simultaneous band has the multiple of the standard deviation that the
# band over an even choice of them has.
field_band <- function(fit, x, level, type, what) {
  curve_at <- points_curve(fit, what, TRUE)
  most <- tolerances$band_points
  multiple <- 1
  if (type == "simultaneous" && nrow(x) > most) {
    curve <- curve_at(x[spread_rows(nrow(x), most), , drop = FALSE])
    width <- function(type) {
      band <- curve_band(fit, replace(curve, "mean", 0), level, type)
      band$upper - band$lower
    }
    multiple <- max(width(type) * reciprocal(width("deviation")))
    type <- "deviation"
  }
  over_points(nrow(x), most, function(rows) {
    curve <- curve_at(x[rows, , drop = FALSE])
    if (type == "prediction") curve$rest <- curve$rest + fit$observation$sigma^2
    band <- curve_band(
      fit, replace(curve, "mean", list(0 * curve$rest)), level,
      sub("prediction", "pointwise", type)
    )
    lapply(band, function(edge) {
      (curve$link %||% identity)(curve$mean + multiple * edge)
    })
  })
}

# So many of the rows, by the golden ratio, which follows no line of a grid.
spread_rows <- function(size, count) {
  unique(floor(golden_points(count) * size) + 1)
}

field_band_frame <- function(fit, at, level, type, what) {
  x <- if (is.null(at)) {
    grid_points(default_axes(fit))
  } else {
    check_points(at, fit)
  }
  band <- field_band(fit, x, level, type, what)
  count <- ncol(band$estimate)
  do.call(new_frame, c(
    list(x = rep(x[, 1], count), y = rep(x[, 2], count)),
    if (count > 1) list(component = repeat_each(axis_names(fit), nrow(x))),
    lapply(band, c)
  ))
}

predict_field <- function(fit, newdata, what, se, interval, level) {
  x <- new_points(fit, newdata)
  known <- !is.na(x[, 1] + x[, 2])
  count <- 1 + has_components(what)
  fill <- function(values) {
    out <- matrix(NA_real_, nrow(x), count)
    if (any(known)) out[known, ] <- values(x[known, , drop = FALSE])
    if (count > 1) `colnames<-`(out, axis_names(fit)) else out[, 1]
  }
  estimate <- fill(function(x) field_values(fit, x, what))
  limits <- function(type) {
    band <- if (any(known)) {
      field_band(fit, x[known, , drop = FALSE], level, type, what)
    }
    lapply(c("lower", "upper"), function(edge) fill(function(x) band[[edge]]))
  }
  if (interval != "none") {
    edges <- limits(sub("confidence", "pointwise", interval))
    estimate <- cbind(
      fit = c(estimate), lwr = c(edges[[1]]), upr = c(edges[[2]])
    )
  }
  if (!se) {
    return(estimate)
  }
  edges <- limits("deviation")
  list(fit = estimate, se.fit = (edges[[2]] - edges[[1]]) / 2)
}

# The data's own points if `newdata` is NULL. They may be NA.
new_points <- function(fit, newdata) {
  terms <- fit$data$labels$terms
  if (is.null(newdata) && is_drift(fit)) {
    field_pairs(fit_paths(fit), 1, Inf)$from[, fit$domain$order, drop = FALSE]
  } else if (is.null(newdata)) {
    fit$data$x
  } else if (is.data.frame(newdata) && !is.null(terms)) {
    frame <- formula_frame(stats::delete.response(terms), newdata)
    check_points(frame, fit, "newdata", missing = TRUE)
  } else {
    check_points(newdata, fit, missing = TRUE)
  }
}

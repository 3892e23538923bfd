# The data of a drift fit: a summary of the paths (see summarise_paths()), with
# a `basis`, nodes in its standard units, and the `paths` if they are at hand.

drift_data <- function(x, dt, time, period, request) {
  if (inherits(x, "seriesbayes_statistics")) {
    data <- stored_data(x, dt, time, period, request)
  } else {
    paths <- as_paths(x, dt, time, period)
    check_motion(paths$extent$longest_move, paths$steps, request$sigma)
    frame <- if (is.finite(paths$period)) {
      periodic_basis(paths$period)
    } else {
      line_basis(paths$extent$lowest, paths$extent$highest)
    }
    data <- summarise_paths(paths, frame, 1024)
    if (request$prior$family == "waaij" || !is.null(request$prior$terms)) {
      data$nodes <- finer_nodes(paths, data$nodes, request)
    }
    data$paths <- paths
  }
  if (!is.finite(data$period) && request$prior$family == "waaij") {
    abort("waaij_prior() needs a finite `period`. Use sobolev_prior().")
  }
  with_basis(data, request$prior)
}

check_motion <- function(longest_move, steps, sigma) {
  if (longest_move == 0) {
    abort("`x` is constant, so it says nothing about a drift.")
  }
  if (longest_move > 1e60 || longest_move < 1e-60) {
    abort("The moves of `x` are too extreme to square. Change their units.")
  }
  if (steps < 4 && !is.numeric(sigma) && !is.function(sigma)) {
    abort(
      "`x` has too few steps (", steps, ") to estimate sigma. Give `sigma` or ",
      "a longer path."
    )
  }
}

# Cells narrow enough for the highest frequency that the prior may ask for.
finer_nodes <- function(paths, nodes, request) {
  span <- nodes$cells * nodes$width
  waves <- request$prior$terms %||% if (is.numeric(request$sigma)) {
    paths$extent$duration * (request$sigma / span)^2
  } else {
    sum(nodes$weights[, 3]) / paths$steps * paths$extent$duration / span^2
  }
  cells <- min(power_of_two(max(min(16 * waves, 8192), 1.5 * waves)), 2^17)
  if (cells <= nodes$cells) {
    return(nodes)
  }
  nodes <- new_grid(cells, nodes$origin, span)
  nodes$weights <- .Call(C_path_nodes, paths, nodes)
  nodes
}

# With the default prior the circle's origin is the data's mean direction, so
# that no cell or grid depends on where the user's zero lies.
with_basis <- function(data, prior) {
  nodes <- data$nodes
  if (is.finite(data$period)) {
    turns <- node_positions(nodes) / data$period
    origin <- if (prior$family == "sobolev") {
      mean_direction(turns, nodes$weights[, 1])
    } else {
      0
    }
    data$basis <- c(periodic_basis(data$period, origin * data$period), list(
      trend = as.double(prior$family != "waaij"), window = angle_window(data)
    ))
  } else {
    limits <- c(data$lowest, data$highest)
    anchors <- weighted_quantile(
      node_positions(nodes), nodes$weights[, 1], c(0.05, 0.95)
    )
    if (diff(anchors) < diff(limits) / 100) anchors <- limits
    data$basis <- c(
      line_basis(limits[1], limits[2], clamp(anchors, limits[1], limits[2])),
      list(trend = 2, window = limits)
    )
    if (is.null(data$paths)) {
      grid <- new_grid(1024, data$basis$origin, data$basis$span)
      nodes <- regrid(list(nodes), grid)
    }
  }
  data$nodes <- standard_nodes(nodes, data$basis)
  data
}

# The period in which the user's angles are written.
angle_window <- function(data) {
  period <- data$period
  slack <- period * 1e-3
  starts <- c(0, -period / 2, data$lowest)
  fits <- data$lowest >= starts - slack &
    data$highest <= starts + period + slack
  c(starts[fits], 0)[1] + c(0, period)
}

# The user's position for a standard one, within the data's window.
window_position <- function(basis, u) {
  x <- from_standard(basis, u)
  if (basis$periodic) {
    basis$window[1] + (x - basis$window[1]) %% basis$span
  } else {
    clamp(x, basis$window[1], basis$window[2])
  }
}

sigma_values <- function(sigma, x) {
  values <- tryCatch(sigma(x), error = function(e) {
    abort("`sigma` fails on a vector of positions: ", conditionMessage(e))
  })
  if (!is.numeric(values) || !length(values) %in% c(1, length(x))) {
    abort("`sigma` must return one number for each position.")
  }
  bad <- which(!is.finite(values) | values <= 0)[1]
  if (!is.na(bad)) {
    abort("`sigma` must be positive; at ", x[bad], " it is ", values[bad], ".")
  }
  rep_len(as.double(values), length(x))
}

# A bias on two axes is kept as a table of `energy`, in kT, over the even
# positions `x` along each, which have this `period`.

# Two restraints of harmonic_bias(), one an axis, make one window.
field_biases <- function(bias, runs = 1) {
  is_pair <- function(x) {
    is.list(x) && length(x) == 2 && all(vapply(x, is_line_restraint, NA))
  }
  if (is_pair(bias) && runs == 1) bias <- list(bias)
  if (is.character(bias)) {
    return(bias)
  }
  each <- lapply(c(bias), function(one) {
    if (is_line_restraint(one)) {
      abort(
        "On two axes the `center` of harmonic_bias() must be a matrix of two ",
        "columns, with a row for each window."
      )
    }
    if (!is_pair(one)) {
      return(one)
    }
    structure(class = "seriesbayes_harmonic", function(x, period) {
      one[[1]](x[, 1], period[1]) + one[[2]](x[, 2], period[2])
    }, axes = 2)
  })
  if (is.function(bias)) each[[1]] else each
}

is_line_restraint <- function(x) {
  inherits(x, "seriesbayes_harmonic") && attr(x, "axes") == 1
}

window_bias_table <- function(paths, bias, thermal) {
  period <- pluck_numbers(paths$axes, "period")
  field_bias_table(field_pairs(paths)$from, period, function(x, around) {
    if (is.character(bias)) {
      recorded_field_bias(paths, x, around, thermal)
    } else {
      bias_values(bias, x, period) / thermal
    }
  })
}

bias_values <- function(bias, x, period) {
  if (inherits(bias, "seriesbayes_harmonic")) {
    field_biases(bias)(grid_points(x), period)
  } else {
    call_on_points(bias, grid_points(x), "bias")
  }
}

# The table covers a period, or thrice the range of these `points`.
# `energy(x, around)` fills it, given along which axes they go round a circle.
field_bias_table <- function(points, period, energy) {
  centred <- lapply(1:2, function(axis) {
    x <- points[, axis]
    if (is.finite(period[axis])) around_mean_direction(x, period[axis]) else x
  })
  x <- Map(bias_axis, centred, period, tolerances$bias_nodes)
  around <- vapply(centred, function(x) diff(range(x)), 1) >
    input_tolerances$whole_turn * period
  energy <- energy(x, around)
  if (!all(is.finite(energy))) abort("`bias` must be finite around the paths.")
  energy <- matrix(energy, tolerances$bias_nodes)
  seams <- c(
    max(abs(energy[1, ] - energy[nrow(energy), ])),
    max(abs(energy[, 1] - energy[, ncol(energy)]))
  )
  if (any(around & seams > tolerances$bias_error)) {
    abort(
      "`bias` does not have the data's period. Take distances the short way ",
      "round, as harmonic_bias() does."
    )
  }
  list(x = x, energy = energy, period = period)
}

# The least squares fit to a recorded bias, at the table's positions `x`: a
# quadratic, with as few waves as bring it within the tolerance.
recorded_field_bias <- function(paths, x, around, thermal) {
  rows <- even_rows(sum(paths$runs[3, ]), 2000)
  at <- function(parts) window_rows(paths, parts)[rows]
  energy <- at(paths$energies) / thermal
  if (!all(is.finite(energy))) abort("The bias column has missing values.")
  standard <- function(value, axis) {
    ends <- range(x[[axis]])
    short_way(value - mean(ends), paths$axes[[axis]]$period) / diff(ends) + 0.5
  }
  u <- Map(standard, lapply(paths$axes, function(axis) at(axis$values)), 1:2)
  for (top in c(0, 2, 4, 8)) {
    terms <- bind_terms(
      tensor_terms(tensor_trend(around, 0:2), "line"), wave_terms(top, "wave")
    )
    design <- tensor_design(terms, axis_designs(terms, around, u))
    if (2 * ncol(design) > nrow(design)) break
    gram <- crossprod(design)
    coefficients <- solve(
      gram + diag(1e-10 * max(gram) * (terms$kind == "wave"), nrow(gram)),
      crossprod(design, energy), tol = 0
    )
    miss <- stats::sd(energy - design %*% coefficients)
    if (miss < tolerances$bias_error / 10) break
  }
  if (miss > tolerances$bias_error) abort_changing_bias(miss)
  grid <- rep(list(seq(0, 1, length.out = length(x[[1]]))), 2)
  tensor_values(terms, coefficients, axis_designs(terms, around, grid), TRUE)
}

# The table's energy over the grid of these `centres`, in the user's units, or
# its slope along an axis. Beyond the table it keeps its last value.
bias_on_grid <- function(table, centres, order = c(0, 0)) {
  weights <- lapply(1:2, function(axis) {
    x <- table$x[[axis]]
    at <- short_way(centres[[axis]] - mean(x), table$period[axis]) + mean(x)
    cubic_weights(x, clamp(at, x[1], x[length(x)]), order[axis])
  })
  c(tcrossprod(weights[[1]] %*% table$energy, weights[[2]]))
}

# The matrix that takes values on an even `grid` to those of the cubic through
# the nearest four, or of its slope, at each of `at`.
cubic_weights <- function(grid, at, order) {
  spacing <- grid[2] - grid[1]
  place <- (at - grid[1]) / spacing
  first <- clamp(floor(place) - 1, 0, length(grid) - 4)
  powers <- outer(place - first, pmax(0:3 - order, 0), `^`) *
    repeat_each((0:3 / spacing)^order, length(at))
  weights <- matrix(0, length(at), length(grid))
  weights[cbind(seq_along(at), first + repeat_each(1:4, length(at)))] <-
    powers %*% solve(outer(0:3, 0:3, `^`))
  weights
}

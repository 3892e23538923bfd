# A series on two axes. Each term is its `factor` times a product of the two
# `functions` that its row numbers: on each axis 1, u - 1/2, its square, and the
# waves of R/basis.R. `order` gives the derivative along each axis.

trend_functions <- 3

# The products of waves whose frequency, the length of the wave vector, is at
# most `top`. With `aspect`, the first axis's frequencies count that many times
# more than the second's, at the same geometric mean.
tensor_waves <- function(top, aspect = 1) {
  along <- lapply(sqrt(aspect)^c(1, -1), function(stretch) {
    waves <- 2 * floor(top / stretch + 1e-9)
    list(
      functions = c(1, trend_functions + seq_len(waves)),
      frequency = stretch * c(0, wave_frequency(waves))
    )
  })
  functions <- grid_points(lapply(along, `[[`, "functions"))
  frequency <- sqrt(rowSums(grid_points(lapply(along, `[[`, "frequency"))^2))
  kept <- which(frequency > 0 & frequency <= top + 1e-9)
  kept <- kept[order(frequency[kept])]
  list(functions = functions[kept, , drop = FALSE], frequency = frequency[kept])
}

# The products of powers, of these total `degrees`, of the axes that are lines.
tensor_trend <- function(periodic, degrees) {
  powers <- grid_points(lapply(periodic, function(circle) 0:(2 * !circle)))
  powers[rowSums(powers) %in% degrees, , drop = FALSE] + 1
}

# Terms with their prior, as for new_model(). `series` numbers the series that
# they belong to; 0 is for parameters that are not coefficients.
tensor_terms <- function(functions, kind, series = 1, factor = 1, log_index = 0,
                         fixed = NA) {
  each <- function(x) rep_len(x, nrow(functions))
  list(
    functions = functions, kind = each(kind), series = each(series),
    factor = as.double(each(factor)), log_index = as.double(each(log_index)),
    fixed = as.double(each(fixed))
  )
}

# Waves whose coefficients fall with their frequency as on one axis: a Sobolev
# smoothness on two needs a further half power, which goes into their factor.
# An `order` of -1 makes them potentials, whose slopes have that smoothness.
wave_terms <- function(top, kind, series = 1, order = 0, aspect = 1) {
  waves <- tensor_waves(top, aspect)
  factor <- (pi * waves$frequency)^order / sqrt(waves$frequency)
  tensor_terms(waves$functions, kind, series, factor, log(waves$frequency))
}

bind_terms <- function(...) {
  parts <- list(...)
  terms <- bind_parts(lapply(parts, `[`, -1))
  c(list(functions = do.call(rbind, lapply(parts, `[[`, "functions"))), terms)
}

subset_terms <- function(terms, keep) {
  c(
    list(functions = terms$functions[keep, , drop = FALSE]),
    lapply(terms[-1], `[`, keep)
  )
}

tensor_names <- function(terms) {
  top <- max(terms$functions, trend_functions) - trend_functions
  names <- c(
    "1", "line", "square",
    paste0(rep_len(c("sin", "cos"), top), wave_frequency(top))
  )
  paste0(names[terms$functions[, 1]], ":", names[terms$functions[, 2]])
}

# The first `count` functions of one axis. Beyond a line's span the waves keep
# their last values.
axis_design <- function(u, periodic, count, order) {
  v <- u - 0.5
  trend <- cbind(trend_design(u, order), if (order == 0) v^2 else 2 * v)
  if (count <= trend_functions) {
    return(trend[, seq_len(count), drop = FALSE])
  }
  if (!periodic) u <- clamp(u, 0, 1)
  cbind(trend, wave_design(u, count - trend_functions, order))
}

# For positions along each axis, as a list.
axis_designs <- function(terms, periodic, axes, order = c(0, 0)) {
  lapply(1:2, function(axis) {
    count <- max(terms$functions[, axis], 1)
    axis_design(axes[[axis]], periodic[axis], count, order[axis])
  })
}

point_axes <- function(u) list(u[, 1], u[, 2])

# A row for each point, from the axis_designs() at the points.
tensor_design <- function(terms, designs) {
  designs[[1]][, terms$functions[, 1], drop = FALSE] *
    designs[[2]][, terms$functions[, 2], drop = FALSE] *
    repeat_each(terms$factor, nrow(designs[[1]]))
}

# The values of one series with coefficients `x`: at the designs' points, or
# over their whole `grid`.
tensor_values <- function(terms, x, designs, grid = FALSE) {
  square <- matrix(0, ncol(designs[[1]]), ncol(designs[[2]]))
  square[terms$functions] <- x * terms$factor
  along <- product(designs[[1]], square)
  if (grid) {
    c(tcrossprod(along, designs[[2]]))
  } else {
    rowSums(along * designs[[2]])
  }
}

# Each term's sum against a `weight` on the designs' grid.
tensor_sums <- function(terms, designs, weight) {
  sums <- crossprod(designs[[1]], weight %*% designs[[2]])
  sums[terms$functions] * terms$factor
}

# The weighted sums of products of two terms, whose derivatives the `left` and
# the `right` designs give.
tensor_gram <- function(terms, left, right, weight) {
  count <- vapply(left, ncol, 1)
  pairs <- lapply(1:2, function(axis) {
    own <- seq_len(count[axis])
    left[[axis]][, rep.int(own, count[axis]), drop = FALSE] *
      right[[axis]][, repeat_each(own, count[axis]), drop = FALSE]
  })
  sums <- product(t(pairs[[1]]), product(weight, pairs[[2]]))
  index <- terms$functions %*% c(1, count[1]^2) - count[1]^2
  other <- (terms$functions - 1) %*% (count * c(1, count[1]^2))
  gram <- sums[c(index) + repeat_each(c(other), length(index))]
  gram * tcrossprod(terms$factor)
}

# The forces and the diffusion matrix of a diffusion on two axes, in standard
# lengths and the user's time; see src/generator_field.h. A `process` holds the
# `terms`, their coefficients `x`, which axes are `periodic`, and the `metric`:
# the first estimate of the matrix, from which its parameters are measured.

# The matrix at the process's parameters, and its slopes in the three of them.
diffusion_matrix <- function(process) {
  change <- pad_to(process$x[process$terms$kind == "sigma_matrix"], 3)
  deviation <- sqrt(diag(process$metric) * exp(change[1:2]))
  correlation <- tanh(fisher_z(process$metric) + change[3])
  scale <- tcrossprod(deviation)
  value <- scale * c(1, correlation, correlation, 1)
  list(value = value, slopes = list(
    value * c(1, 0.5, 0.5, 0), value * c(0, 0.5, 0.5, 1),
    scale * c(0, 1, 1, 0) * (1 - correlation^2)
  ))
}

fisher_z <- function(x) atanh(x[1, 2] / sqrt(x[1, 1]) / sqrt(x[2, 2]))

# The matrices that take the slopes of the three series to a force. The stream
# function's is a quarter turn in the metric, so that its drift has no
# divergence.
force_matrices <- function(metric) {
  turn <- solve(metric / sqrt(det(metric)), rbind(0:1, -1:0))
  list(energy = -diag(2), stream = turn, scale = diag(2))
}

# One series, or its derivative, at positions along each axis: at the points
# that they make, or over their whole `grid`.
series_at <- function(process, series, axes, order = c(0, 0), grid = FALSE) {
  own <- process$terms$series == field_series[[series]]
  if (!any(own & process$x != 0)) {
    return(numeric(if (grid) prod(lengths(axes)) else length(axes[[1]])))
  }
  terms <- subset_terms(process$terms, own)
  designs <- axis_designs(terms, process$periodic, axes, order)
  tensor_values(terms, process$x[own], designs, grid)
}

# The force of some series, a row for each point.
field_force <- function(process, axes, series = names(field_series),
                        grid = FALSE) {
  matrices <- force_matrices(process$metric)
  Reduce(`+`, lapply(series, function(name) {
    slopes <- cbind(
      series_at(process, name, axes, 1:0, grid),
      series_at(process, name, axes, 0:1, grid)
    )
    tcrossprod(slopes, matrices[[name]])
  }))
}

field_drift <- function(process, axes, series = names(field_series),
                        grid = FALSE) {
  exp(series_at(process, "scale", axes, grid = grid)) *
    field_force(process, axes, series, grid) %*% diffusion_matrix(process)$value
}

# The matrix, over all the process's terms, of one series' values at points.
series_matrix <- function(process, series, u, order = c(0, 0)) {
  own <- process$terms$series %in% field_series[series]
  terms <- subset_terms(process$terms, own)
  design <- matrix(0, nrow(u), length(own))
  design[, own] <- tensor_design(
    terms, axis_designs(terms, process$periodic, point_axes(u), order)
  )
  design
}

# For each term, the entry in this `row` and `column` of its force matrix, after
# that is multiplied by `left`.
force_entries <- function(process, row, column, left = diag(2)) {
  entries <- vapply(force_matrices(process$metric), function(matrix) {
    (left %*% matrix)[row, column]
  }, 1)
  unname(c(0, entries)[process$terms$series + 1])
}

# The grid with what src/generator_field.h needs of it: `diffusion`, `slant` and
# `turn`.
with_jumps <- function(grid, domain, metric, diffusion = metric) {
  width <- grid$width / domain$span
  grid$slant <- if (diffusion[1, 2] < 0) -1 else 1
  grid$diffusion <- c(diag(diffusion) / width^2, fisher_z(diffusion))
  jumps <- by_axis(rbind(1:0, 0:1, c(1, grid$slant)), width)
  grid$turn <- jumps %*% force_matrices(metric)$stream / 2
  grid
}

# Up to twice the `cells` where that lets their shape carry the correlation of a
# `diffusion` matrix with no negative rate, and with room for it to change. Only
# axes of very unlike pace need more, and those hardly feel each other's noise.
carry_correlation <- function(cells, diffusion) {
  correlation <- abs(tanh(fisher_z(diffusion)))
  allowed <- min(2 * correlation + 0.1, (1 + correlation) / 2)
  per_move <- cells * sqrt(diag(diffusion))
  cells * clamp(allowed * max(per_move) / per_move, 1, 2)
}

# Where the drift outweighs the noise, as on a limit cycle, no lattice resolves
# a move, but the move is nearly normal. Its mean and its variance then follow
# from the Ito-Taylor expansion, and the continuous likelihood is fitted to
# moves from which the higher terms are taken.

# Over the grid of these even `centres`, per unit of time: the `higher` terms of
# a move's mean up to the third order in the `step`, and the `last` of them
# alone; and the drift's `jacobian`, a row for each point. The
# diffusion's scale is that of the process `scaled`.
step_expansion <- function(process, centres, step, scaled = process) {
  width <- vapply(centres, function(u) u[2] - u[1], 1)
  # Each use of the generator loses a line on every side.
  wider <- Map(function(u, width) {
    c(u[1] - 2:1 * width, u, u[length(u)] + 1:2 * width)
  }, centres, width)
  size <- lengths(wider)
  scale <- exp(series_at(scaled, "scale", wider, grid = TRUE))
  drift <- scale * field_force(process, wider, grid = TRUE) %*% process$metric
  diffusion <- process$metric / tcrossprod(width)
  at <- function(x, way) {
    x[clamp(seq_len(nrow(x)) + sum(way * c(1, size[1])), 1, nrow(x)), ]
  }
  slope <- function(x, axis) {
    (at(x, 1:2 == axis) - at(x, -(1:2 == axis))) / (2 * width[axis])
  }
  bend <- function(x, way) at(x, way) - 2 * x + at(x, -way)
  generator <- function(x) {
    drift[, 1] * slope(x, 1) + drift[, 2] * slope(x, 2) + scale * (
      diffusion[1, 1] * bend(x, 1:0) + diffusion[2, 2] * bend(x, 0:1) +
        diffusion[1, 2] * (bend(x, c(1, 1)) - bend(x, c(1, -1))) / 2
    )
  }
  second <- step / 2 * generator(drift)
  third <- step / 3 * generator(second)
  inner <- c(outer(3:(size[1] - 2), size[1] * 2:(size[2] - 3), `+`))
  list(
    higher = (second + third)[inner, ], last = third[inner, ],
    jacobian = cbind(slope(drift, 1), slope(drift, 2))[inner, ]
  )
}

node_expansion <- function(found, data) {
  found <- step_expansion(
    found_process(found, data$domain),
    grid_centres(data$nodes$grid, data$domain),
    data$squared_steps / data$duration, found$scaled
  )
  lapply(found, function(x) x[data$nodes$cell + 1, , drop = FALSE])
}

# Undoes, in each row's vector of `x`, what the drift's `jacobian` does to the
# noise over half a `step`.
unstretch <- function(x, jacobian, step) {
  x - step / 2 * (jacobian[, 1:2] * x[, 1] + jacobian[, 3:4] * x[, 2])
}

# The root mean square of a `bias` of the drift at the nodes, in the posterior
# standard deviations of a result of fit_field_continuous().
bias_in_deviations <- function(found, bias) {
  square <- sum(found$nodes$time * (bias %*% solve(2 * found$metric)) * bias)
  sqrt(square / max(sum(found$choice[4, ]), 1))
}

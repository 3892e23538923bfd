# Weighted points as weights on the nodes of an even grid of cells, which
# integrate smooth functions as the points would (see src/cells.h). A grid is
# list(cells, origin, width); nodes are a grid plus `weights`, a row a node.

new_grid <- function(cells, origin, span) {
  list(cells = cells, origin = origin, width = span / cells)
}

point_nodes <- function(position, weights, grid) {
  grid$weights <- .Call(C_point_nodes, position, weights, grid)
  grid
}

node_positions <- function(nodes) {
  offset <- .Call(C_cell_nodes)
  cell <- repeat_each(seq_len(nodes$cells) - 1, length(offset))
  nodes$origin + (cell + offset) * nodes$width
}

# Moves nodes onto another grid, adding them up.
regrid <- function(all_nodes, grid) {
  weights <- do.call(rbind, lapply(all_nodes, `[[`, "weights"))
  position <- unlist(lapply(all_nodes, node_positions))
  point_nodes(position, lapply(1:4, function(k) weights[, k]), grid)
}

# Many terms as few: nodes, in cells of at most `width`, that carry the same
# sums of `count` and of `square` times any smooth function of `position`.
compress_terms <- function(position, count, square, width) {
  limits <- c(min(position), max(position))
  cells <- power_of_two(diff(limits) / width + 2)
  grid <- new_grid(cells, limits[1], cells * width)
  nodes <- point_nodes(position, list(count, square), grid)
  used <- nodes$weights[, 1] != 0 | nodes$weights[, 2] != 0
  list(
    position = node_positions(nodes)[used],
    count = nodes$weights[used, 1], square = nodes$weights[used, 2]
  )
}

# The sums of weight * exp(2 pi i k u) for k from 0 to `top`. The nodes are in
# standard units, where their cells span one period.
fourier_sums <- function(nodes, weight, top) {
  by_node <- matrix(weight, nodes$cells, byrow = TRUE)
  .Call(C_fourier_sums, stats::mvfft(by_node, inverse = TRUE), nodes, top)
}

# The mean direction of the time spent, for nodes whose cells span one period.
nodes_direction <- function(nodes, period) {
  turns <- standard_nodes(nodes, circle_domain(period))
  Arg(fourier_sums(turns, nodes$weights[, 1], 1)[2]) / (2 * pi) * period
}

standard_nodes <- function(nodes, domain) {
  nodes$origin <- to_standard(domain, nodes$origin)
  nodes$width <- nodes$width / domain$span
  nodes
}

# A domain of two axes has the parts of R/domain.R with an entry for each axis
# (`window` has a column for each), and the `order` in which it takes the user's
# columns. Points are matrices of two columns.

field_domain <- function(axes, order = 1:2) {
  domain <- bind_parts(axes)
  domain$window <- matrix(domain$window, 2)
  c(domain, list(order = order))
}

# A series' terms grow as the square of its span, so a line has less padding.
field_axis <- function(lowest, highest, period, origin = 0) {
  if (is.finite(period)) {
    circle_domain(period, origin, angle_window(lowest, highest, period))
  } else {
    line_domain(lowest, highest, tolerances$field_padding)
  }
}

domain_axis <- function(domain, axis) {
  c(
    lapply(
      domain[c("periodic", "origin", "span", "lower", "upper")], `[`, axis
    ),
    list(window = domain$window[, axis])
  )
}

by_axis <- function(x, values) x * repeat_each(values, nrow(x))

standard_points <- function(domain, x) {
  x <- unname(x[, domain$order, drop = FALSE])
  by_axis(x - repeat_each(domain$origin, nrow(x)), 1 / domain$span)
}

# The user's columns, and on a circle within the window.
user_points <- function(domain, u) {
  x <- vapply(1:2, function(axis) {
    state_position(domain_axis(domain, axis), u[, axis])
  }, numeric(nrow(u)))
  matrix(x, ncol = 2)[, domain$order, drop = FALSE]
}

# From one standard point to each of the rows of `u`, the short way round.
standard_offsets <- function(domain, u, from) {
  period <- ifelse(domain$periodic, 1, Inf)
  cbind(
    short_way(u[, 1] - from[1], period[1]),
    short_way(u[, 2] - from[2], period[2])
  )
}

# All pairs of the values on two axes, the first changing faster.
grid_points <- function(axes) {
  cbind(
    rep.int(axes[[1]], length(axes[[2]])),
    repeat_each(axes[[2]], length(axes[[1]]))
  )
}

# A lattice in the user's units, as src/lattice.h numbers it.
new_lattice_grid <- function(periodic, origin, width, cells, slant = 1) {
  list(
    periodic = periodic, origin = origin, width = width,
    cells = as.double(cells), slant = slant
  )
}

# So many `cells` between two standard positions on each axis.
domain_grid <- function(domain, cells, lower = 0, upper = 1) {
  new_lattice_grid(
    domain$periodic, domain$origin + lower * domain$span,
    (upper - lower) * domain$span / cells, rep_len(cells, 2)
  )
}

# The cells' centres along each axis; standard ones if there is a `domain`.
grid_centres <- function(grid, domain = NULL) {
  lapply(1:2, function(axis) {
    x <- grid$origin[axis] +
      (seq_len(grid$cells[axis]) - 0.5) * grid$width[axis]
    if (is.null(domain)) x else to_standard(domain_axis(domain, axis), x)
  })
}

# Places and cells count from 0.
cell_places <- function(grid, cell) {
  cbind(cell %% grid$cells[1], cell %/% grid$cells[1])
}

cell_centres <- function(grid, cell) {
  by_axis(cell_places(grid, cell) + 0.5, grid$width) +
    repeat_each(grid$origin, length(cell))
}

# The cell that holds each point, or the first of its `group` of cells.
grid_cell <- function(grid, x, group = c(1, 1)) {
  place <- lapply(1:2, function(axis) {
    cells <- grid$cells[axis]
    place <- floor((x[, axis] - grid$origin[axis]) / grid$width[axis])
    place <- if (grid$periodic[axis]) {
      place %% cells
    } else {
      clamp(place, 0, cells - 1)
    }
    place - place %% group[axis]
  })
  place[[1]] + grid$cells[1] * place[[2]]
}

# Bilinear interpolation between the centres, of a matrix with a row for each
# cell, at standard points.
interpolate_cells <- function(grid, domain, values, u) {
  centres <- grid_centres(grid, domain)
  sides <- lapply(1:2, function(axis) {
    cells <- grid$cells[axis]
    place <- (u[, axis] - centres[[axis]][1]) / diff(centres[[axis]][1:2])
    if (!grid$periodic[axis]) place <- clamp(place, 0, cells - 1)
    share <- place - floor(place)
    list(
      place = cbind(floor(place), ceiling(place)) %% cells,
      share = cbind(1 - share, share)
    )
  })
  out <- 0
  for (i in 1:2) {
    for (j in 1:2) {
      rows <- 1 + sides[[1]]$place[, i] + grid$cells[1] * sides[[2]]$place[, j]
      out <- out + sides[[1]]$share[, i] * sides[[2]]$share[, j] *
        values[rows, , drop = FALSE]
    }
  }
  out
}

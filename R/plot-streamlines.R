# Evenly spaced streamlines, in the manner of Jobard and Lefer (1997): lines are
# drawn from many seeds, and each is cut where it comes near an earlier one.

# The segments (x, y, xend, yend), each with its `opacity` and whether it bears
# an arrow's `head`, of a `velocity` given over the grid of these `axes`.
streamlines <- function(axes, velocity, opacity, apart = 26, steps = 50) {
  size <- lengths(axes)
  span <- vapply(axes, function(x) x[length(x)] - x[1], 1)
  unit <- list(periodic = c(FALSE, FALSE), origin = c(0, 0), span = c(1, 1))
  grid <- domain_grid(unit, size, -0.5 / (size - 1), 1 + 0.5 / (size - 1))
  values <- cbind(by_axis(velocity, 1 / span), opacity)
  direction <- function(u) {
    velocity <- interpolate_cells(grid, NULL, values[, 1:2], u)
    velocity * reciprocal(sqrt(rowSums(velocity^2))) / (4 * apart)
  }
  boxes <- domain_grid(unit, apart)
  seeds <- grid_points(grid_centres(boxes))
  seeds <- seeds[order(golden_points(nrow(seeds))), ]
  follow <- function(way) {
    step <- function(u, i) u + way * direction(u + way * direction(u) / 2)
    Reduce(step, seq_len(steps), seeds, accumulate = TRUE)
  }
  points <- do.call(rbind, c(rev(follow(-1)[-1]), follow(1)))
  seen <- interpolate_cells(grid, NULL, values, points)[, 3]
  box <- grid_cell(boxes, points) + 1
  box[seen == 0 | rowSums(abs(points - 0.5) > 0.5) > 0] <- NA
  taken <- logical(apart^2)
  kept <- lapply(seq_len(nrow(seeds)), function(line) {
    rows <- line + nrow(seeds) * 0:(2 * steps)
    # A line also ends where it turns back, at a zero of the velocity.
    turns <- c(
      FALSE, rowSums(diff(points[rows, ], 2)^2) < (4 * apart)^-2, FALSE
    )
    stops <- c(0, which(!taken[box[rows]] %in% FALSE | turns), 2 * steps + 2)
    ends <- stops[findInterval(steps + 1, stops) + 0:1]
    if (ends[1] == steps + 1 || diff(ends) < 10) {
      return(NULL)
    }
    rows <- rows[(ends[1] + 1):(ends[2] - 1)]
    taken[box[rows]] <<- TRUE
    list(row = rows[-1], head = seq_along(rows)[-1] == length(rows) %/% 2)
  })
  kept <- bind_parts(Filter(length, kept))
  rows <- as.double(kept$row)
  at <- function(rows, axis) axes[[axis]][1] + span[axis] * points[rows, axis]
  new_frame(
    x = at(rows - nrow(seeds), 1), y = at(rows - nrow(seeds), 2),
    xend = at(rows, 1), yend = at(rows, 2), opacity = pmin(seen[rows], 1),
    head = as.logical(kept$head)
  )
}

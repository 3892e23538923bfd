# Turns the drift and sigma of simulate_diffusion() into tables for C. A model
# is list(drift, sigma), both vectorised; knots are list(x, drift, sigma).

# A prime number of cells, so that no round frequency is aliased to a constant.
table_cells <- 4099
table_most_cells <- 2^20
# As table_end in src/simulate_table.h.
table_ends <- c(open = 0, wall = 1, undefined = 2, periodic = 3)

evaluate_knots <- function(model, x) {
  list(x = x, drift = model$drift(x), sigma = model$sigma(x))
}

knots_finite <- function(knots) is.finite(knots$drift) & is.finite(knots$sigma)

check_knots_finite <- function(knots, remedy) {
  for (name in c("drift", "sigma")) {
    bad <- which(!is.finite(knots[[name]]))[1]
    if (!is.na(bad)) {
      abort(
        "`", name, "` is ", knots[[name]][bad], " at x = ",
        format(knots$x[bad]), ". ", remedy
      )
    }
  }
}

# Whether each cell is unlike a straight line at `inner`, a `share` of the way
# along. An error in the drift is harmless if it is small beside the drift, or
# hardly moves the potential in units of sigma^2.
misfits <- function(left, inner, right, share) {
  miss <- function(name) {
    abs((1 - share) * left[[name]] + share * right[[name]] - inner[[name]])
  }
  size <- function(name) pmax(abs(left[[name]]), abs(right[[name]]))
  drift_slack <- 1e-4 * size("drift") +
    1e-6 * inner$sigma^2 / (right$x - left$x)
  rough <- miss("drift") > drift_slack | miss("sigma") > 1e-4 * size("sigma")
  finite <- knots_finite(left) + knots_finite(inner) + knots_finite(right)
  divisible <- inner$x > left$x & inner$x < right$x
  divisible & finite > 0 & (finite < 3 | rough)
}

# Knots at x, with cells halved until straight lines fit them. This also closes
# in on the places where the functions stop being finite.
refine_knots <- function(model, x) {
  knots <- evaluate_knots(model, x)
  left <- take_rows(knots, -length(x))
  right <- take_rows(knots, -1)
  for (depth in 1:40) {
    middle <- evaluate_knots(model, left$x / 2 + right$x / 2)
    # A point off the grid exposes a wave that the grid's own points alias.
    probe <- evaluate_knots(model, 0.618 * left$x + 0.382 * right$x)
    split <- which(
      misfits(left, middle, right, 0.5) | misfits(left, probe, right, 0.382)
    )
    if (length(split) == 0) break
    middle <- take_rows(middle, split)
    knots <- Map(c, knots, middle)
    if (length(knots$x) > table_most_cells) {
      abort(
        "`drift` or `sigma` varies too quickly between x = ", format(min(x)),
        " and ", format(max(x)), " for a table of ",
        format_count(table_most_cells), " cells. Each must be a fixed ",
        "function of x; if they are periodic, give `period`."
      )
    }
    left <- Map(c, take_rows(left, split), middle)
    right <- Map(c, middle, take_rows(right, split))
  }
  grade_knots(model, take_rows(knots, order(knots$x)))
}

# Halves cells that are far wider than a neighbour. A cell has one time step, so
# a wide cell beside a jump would be crossed at the pace that the jump needs.
grade_knots <- function(model, knots) {
  for (depth in 1:20) {
    width <- diff(knots$x)
    beside <- pmin(c(Inf, width[-length(width)]), c(width[-1], Inf))
    wide <- which(width > 20 * beside)
    if (length(wide) == 0) break
    middle <- evaluate_knots(model, knots$x[wide] + width[wide] / 2)
    knots <- Map(c, knots, middle)
    knots <- take_rows(knots, order(knots$x))
  }
  knots
}

# Buckets are a power of two to each unrefined cell, so most lie in one cell.
new_table <- function(knots, spacing, below, above) {
  coarse <- max(1, round(diff(range(knots$x)) / spacing))
  halvings <- max(0, ceiling(2 * log2((length(knots$x) - 1) / coarse) - 0.5))
  buckets <- coarse * 2^min(halvings, floor(log2(table_most_cells / coarse)))
  c(knots, list(
    buckets = buckets, below = table_ends[[below]], above = table_ends[[above]]
  ))
}

circle_table <- function(model, period) {
  # The functions may jump where the ends meet, so the cells there are narrow
  # and the last knot takes the limit from below.
  seam <- 2^-20
  inner <- c(0, seam, seq_len(table_cells - 1), table_cells - seam)
  x <- period * c(inner / table_cells, 1 - .Machine$double.eps)
  knots <- refine_knots(model, x)
  check_knots_finite(
    knots, "It must be finite on [0, period); for the line, use `period = Inf`."
  )
  knots$x[length(knots$x)] <- period
  new_table(knots, period / table_cells, "periodic", "periodic")
}

# What lies past the knot `end`; the table continues in the direction `inward`.
classify_end <- function(model, knots, end, inward, spacing) {
  if (end == 1 && inward > 0 || end == length(knots$x) && inward < 0) {
    return("open")
  }
  near <- evaluate_knots(model, knots$x[end] + inward * spacing)
  quiet <- abs(knots$sigma[end]) <= 0.01 * abs(near$sigma)
  held <- inward * knots$drift[end] >= -0.01 * abs(near$drift)
  if (isTRUE(quiet && held)) "wall" else "undefined"
}

# The stretch around x on which the functions are finite. The knots `detail`,
# found with a finer spacing, keep narrow features from being lost.
line_table <- function(model, x, spacing, detail) {
  half <- table_cells %/% 2
  grid <- spacing * (round(x / spacing) + -half:half)
  detail <- detail[detail > grid[1] & detail < grid[length(grid)]]
  knots <- refine_knots(model, sort(unique(c(grid, detail, x))))
  here <- match(x, knots$x)
  gaps <- which(!knots_finite(knots))
  first <- max(0, gaps[gaps < here]) + 1
  last <- min(length(knots$x) + 1, gaps[gaps > here]) - 1
  if (first == last) {
    check_knots_finite(take_rows(knots, here + 1), "Choose another `start`.")
  }
  table <- new_table(
    take_rows(knots, first:last), spacing,
    below = classify_end(model, knots, first, 1, spacing),
    above = classify_end(model, knots, last, -1, spacing)
  )
  c(table, list(detail = setdiff(table$x, c(grid, x))))
}

check_not_exploding <- function(x, time) {
  if (!isTRUE(all(abs(x) < simulation_limits$size))) {
    abort(
      "The path explodes: it passes ", simulation_limits$size, " in size at ",
      "time ", format(time), ". Check the sign of `drift`, or lower `duration`."
    )
  }
}

# The function that C calls for a table that holds x and `wanted`: once on a
# circle, and on the line whenever a path leaves its table.
new_tabulator <- function(model, period, dt) {
  if (period < Inf) {
    return(function(x, wanted, time) circle_table(model, period))
  }
  spacing <- NULL
  detail <- NULL
  function(x, wanted, time) {
    check_not_exploding(wanted, time)
    here <- evaluate_knots(model, x)
    check_knots_finite(here, "Choose a `start` at which it is finite.")
    if (is.null(spacing)) {
      stride <- abs(here$sigma) * sqrt(dt) + abs(here$drift) * dt
      spacing <<- 32 * (if (stride > 0) stride else 1) / table_cells
    } else if (length(detail) < 2^15) {
      spacing <<- 4 * spacing
    }
    least <- max(4 * abs(wanted - x) / table_cells, abs(x) * 2^-44)
    spacing <<- spacing * 2^max(0, ceiling(log2(least / spacing)))
    table <- line_table(model, x, spacing, detail)
    detail <<- table$detail
    table
  }
}

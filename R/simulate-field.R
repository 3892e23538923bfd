# simulate_diffusion() on two axes; see src/simulate_field.h.

simulate_field <- function(drift, sigma, period, settings, wrap) {
  model <- field_coefficients(drift, sigma)
  run <- .Call(C_simulate_field, settings, new_field_tabulator(
    model, period, settings, if (is_field(drift)) fit_limits(drift)
  ))
  run$position <- paste0("(", toString(vapply(run$position, format, "")), ")")
  check_simulation(run)
  for (axis in which(wrap & is.finite(period))) {
    run$x[, axis] <- wrap_positions(run$x[, axis], period[axis])
  }
  `colnames<-`(run$x, if (is_field(drift)) axis_names(drift) else c("x", "y"))
}

# A fit's process is turned back where its density ends. A column for each axis.
fit_limits <- function(fit) {
  domain <- fit$domain
  rbind(domain$origin, domain$origin + domain$span)[, domain$order]
}

# The `root` of the noise's constant covariance, and the function that gives the
# `values` at points: the drift's two components and the noise's two scales.
field_coefficients <- function(drift, sigma) {
  drift_at <- field_coefficient(drift, "drift", 2)
  sigma_at <- if (is.numeric(sigma)) {
    function(x) 1
  } else {
    field_coefficient(sigma, "sigma", 1:2)
  }
  root <- if (is_field(sigma)) {
    t(chol(stats::cov2cor(diffusion_matrix(fitted_field(sigma))$value)))
  } else if (!is.numeric(sigma)) {
    diag(2)
  } else if (length(sigma) %in% 1:2 && isTRUE(all(sigma == 0))) {
    diag(0, 2)
  } else {
    sigma_matrix(sigma)
  }
  list(root = root, values = function(x) {
    cbind(drift_at(x), matrix(sigma_at(x), nrow(x), 2))
  })
}

# A function of a matrix of points, which gives so many `columns`.
field_coefficient <- function(value, name, columns) {
  if (is_field(value) && is_drift(value)) {
    function(x) field_values(upgrade(value), x, name)
  } else if (is.function(value)) {
    function(x) call_on_points(value, x, name, columns)
  } else if (is.numeric(value) && length(value) %in% 1:2 && !anyNA(value)) {
    function(x) matrix(as.double(value), nrow(x), 2, byrow = TRUE)
  } else {
    abort(
      "On two axes `", name, "` must be a function, numbers or a fit of two ",
      "coordinates; it is ", describe(value), "."
    )
  }
}

# The function that C calls for a grid that holds a position. Along a line the
# grid doubles while cubics still follow the functions, and otherwise moves.
new_field_tabulator <- function(model, period, settings, walls) {
  half <- NULL
  function(x, time) {
    check_not_exploding(x, time)
    here <- model$values(t(x))
    if (!all(is.finite(here))) {
      abort("`drift` or `sigma` is not finite at (", toString(x), ").")
    }
    noise <- abs(here[3:4]) * sqrt(rowSums(model$root^2) * settings$dt)
    stride <- noise + abs(here[1:2]) * settings$dt
    half <<- 2 * (half %||% (16 * ifelse(stride > 0, stride, max(stride, 1))))
    if (!is.null(walls)) {
      x <- colMeans(walls)
      half <<- diff(walls)[1, ] / 2
    }
    nodes <- tolerances$simulation_nodes[["least"]]
    repeat {
      grid <- field_table(model, x, half, period, nodes)
      movable <- is.null(walls) && any(period == Inf & half > 8 * stride)
      finest <- nodes >= tolerances$simulation_nodes[["most"]]
      if (grid$accurate || finest && !movable) break
      if (movable) half <<- half / 2 else nodes <- 2 * nodes
    }
    check_field_steps(grid, settings)
    if (settings$inner > 0) grid$step[] <- settings$dt / settings$inner
    c(grid, list(walls = !is.null(walls)))
  }
}

check_field_steps <- function(grid, settings) {
  inner <- settings$dt / max(grid$step)
  steps <- inner * (settings$points - 1) * nrow(settings$start)
  if (inner > settings$most_inner || steps > settings$most_steps) {
    check_simulation(list(status = 2, position = "the start"))
  }
}

# On a line the nodes reach a quarter beyond the limits, for a step's sake.
field_table <- function(model, centre, half, period, nodes) {
  periodic <- is.finite(period)
  spacing <- ifelse(periodic, period, 2.5 * half) / nodes
  origin <- ifelse(periodic, 0, centre - 1.25 * half)
  values <- model$values(grid_points(lapply(1:2, function(axis) {
    origin[axis] + (seq_len(nodes) - 1) * spacing[axis]
  })))
  grid <- c(
    new_lattice_grid(periodic, origin, spacing, c(nodes, nodes)),
    list(
      values = t(values), root = model$root,
      limits = rbind(centre - half, centre + half)
    )
  )
  c(grid, field_time_steps(values, grid))
}

# The longest accurate `step` at each node, from the differences of the `values`
# along the axes, and whether cubics are `accurate` at nine nodes in ten.
field_time_steps <- function(values, grid) {
  nodes <- grid$cells[1]
  noise <- by_axis(abs(values[, 3:4]), sqrt(rowSums(grid$root^2)) / grid$width)
  # In nodes for each unit of time, or of its root.
  values <- cbind(by_axis(values[, 1:2], 1 / grid$width), noise)
  rate <- error <- 0
  size <- function(x, columns) abs(x[, columns[1]]) + abs(x[, columns[2]])
  for (axis in 1:2) {
    ends <- if (grid$periodic[axis]) c(nodes, 1) else c(2, nodes - 1)
    sides <- list(c(ends[1], 2:nodes - 1), c(2:nodes, ends[2]))
    beside <- lapply(sides, function(i) {
      places <- replace(list(seq_len(nodes), seq_len(nodes)), axis, list(i))
      drop(grid_points(places) %*% c(1, nodes)) - nodes
    })
    bend <- function(x) x[beside[[1]], ] - 2 * x + x[beside[[2]], ]
    slope <- (values[beside[[2]], ] - values[beside[[1]], ]) / 2
    second <- bend(values)
    rate <- rate + size(slope, 1:2) +
      (noise[, axis] * size(second, 1:2))^(2 / 3) +
      (size(slope, 3:4)^2 + noise[, axis] * size(second, 3:4)) /
        tolerances$simulation_step / 2
    error <- error + abs(bend(second)) * 3 / 128
  }
  typical <- apply(abs(values), 2, stats::median, na.rm = TRUE)
  rough <- error > tolerances$simulation_error *
    (abs(values) + repeat_each(typical, nrow(values)))
  list(
    step = ifelse(is.finite(rate), tolerances$simulation_step / rate, Inf),
    accurate = !isTRUE(mean(rowSums(rough) > 0, na.rm = TRUE) > 0.1)
  )
}

# A matrix with a row for each start.
start_points <- function(start) {
  start <- as.matrix(if (is.vector(start)) t(start) else start %||% cbind(0, 0))
  if (ncol(start) != 2) {
    abort(
      "On two axes `start` must be a point, or a matrix with a row for each ",
      "path; it is ", describe(start), "."
    )
  }
  start
}

# The residuals of a diffusion on two axes: the normal score of each
# coordinate's move under the fitted law, given the start.

# For all the pairs at the fit's lag, a column for each of the user's axes.
field_residuals <- function(fit) {
  lag <- fit$observation$lag
  parts <- lapply(paired_windows(fit_paths(fit), lag), pair_blocks, lag)
  scores <- do.call(rbind, lapply(do.call(c, parts), function(own) {
    field_scores(fit, field_pairs(own, lag, Inf), own$bias)
  }))
  `colnames<-`(scores[, fit$domain$order, drop = FALSE], axis_names(fit))
}

take_pairs <- function(pairs, rows) {
  list(
    from = pairs$from[rows, , drop = FALSE],
    move = pairs$move[rows, , drop = FALSE], duration = pairs$duration[rows]
  )
}

# Pairs go in classes of durations, and those that the lattice does not resolve
# are short enough to be normal.
field_scores <- function(fit, pairs, bias) {
  observation <- fit$observation
  # Rounded values are spread over their step, always in the same way.
  spread <- function(seed) {
    uniform <- stats::pnorm(.Call(C_normals, length(pairs$from), seed)) - 0.5
    by_axis(matrix(uniform, ncol = 2), observation$rounding[fit$domain$order])
  }
  if (any(observation$rounding > 0)) {
    pairs$move <- pairs$move + spread(2) - spread(1)
    pairs$from <- pairs$from + spread(1)
  }
  grid <- observation$lattice
  rates <- if (!is.null(grid)) {
    diag(diffusion_matrix(fitted_field(fit))$value) *
      (fit$domain$span / grid$width)^2
  }
  class <- round(4 * log2(pairs$duration / median_of(pairs$duration))) *
    !is.null(grid)
  scores <- pairs$move
  for (rows in split(seq_along(class), as.integer(class))) {
    own <- take_pairs(pairs, rows)
    variance <- 2 * rates * mean(own$duration) +
      2 * observation$error / grid$width^2
    resolved <- variance >= tolerances$cells_per_move[["least"]]^2
    scores[rows, ] <- if (!is.null(grid) && all(resolved)) {
      lattice_scores(fit, own, bias, variance)
    } else {
      euler_scores(fit, own, bias)
    }
  }
  scores
}

euler_scores <- function(fit, pairs, bias) {
  domain <- fit$domain
  process <- fitted_field(fit)
  u <- standard_points(domain, pairs$from[, domain$order, drop = FALSE])
  force <- field_force(process, point_axes(u))
  if (!is.null(bias)) {
    grid <- domain_grid(domain, tolerances$field_nodes)
    slopes <- vapply(list(1:0, 0:1), function(order) {
      bias_on_grid(bias, grid_centres(grid), order)
    }, numeric(prod(grid$cells)))
    force <- force - by_axis(
      interpolate_cells(grid, domain, slopes, u), domain$span
    )
  }
  time <- pairs$duration * exp(series_at(process, "scale", point_axes(u)))
  diffusion <- diffusion_matrix(process)$value
  variance <- 2 * outer(time, diag(diffusion)) +
    repeat_each(2 * fit$observation$error / domain$span^2, nrow(u))
  left <- by_axis(pairs$move, 1 / domain$span) - time * force %*% diffusion
  if (fit$observation$likelihood == "Ito-Taylor") {
    grid <- domain_grid(domain, tolerances$field_nodes)
    expansion <- lapply(
      step_expansion(process, grid_centres(grid, domain), mean(pairs$duration)),
      function(x) interpolate_cells(grid, domain, x, u)
    )
    left <- unstretch(
      left - pairs$duration * expansion$higher, expansion$jacobian,
      pairs$duration
    )
  }
  scores <- left / sqrt(variance)
  clamp(scores, -largest_score, largest_score)
}

# `variance` is a move's in cells. The chain's moves have an excess kurtosis of
# one over that, which a Cornish-Fisher term takes out. A step too long to
# follow is cut to one by which the start is forgotten.
lattice_scores <- function(fit, pairs, bias, variance) {
  observation <- fit$observation
  grid <- observation$lattice
  to <- pairs$from + pairs$move
  group <- start_groups(sqrt(variance), grid$cells)
  from <- grid_cell(grid, pairs$from, group)
  sorted <- order(from, method = "radix")
  table <- list(
    from = from[sorted], move = grid_cell(grid, to)[sorted],
    count = 1 + 0 * from, pairs = length(from), grid = grid, group = group,
    observed = tally(
      grid_cell(grid, pairs$from), 1 + 0 * from, prod(grid$cells)
    ),
    time = mean(pairs$duration) * min(
      tolerances$longest_jumps / max(variance), 1
    ),
    weight = 1,
    energy = if (!is.null(bias)) bias_on_grid(bias, grid_centres(grid))
  )
  table$limit <- longest_moves(table)
  process <- fitted_field(fit)
  series <- process$terms$series > 0
  terms <- bind_terms(
    subset_terms(process$terms, series), field_parameters(numeric(5))
  )
  x <- c(
    process$x[series],
    pad_to(process$x[process$terms$kind == "sigma_matrix"], 5)
  )
  task <- list(
    noise = observation$error, learnt = FALSE,
    rounding = observation$rounding[fit$domain$order],
    data = list(domain = fit$domain, wild = 0)
  )
  likelihood <- field_likelihood(task, list(table), terms, process$metric)
  margins <- .Call(C_field_margins, c(likelihood, entries = length(from)), x)
  margins <- clamp(
    stats::qnorm(or_indefinite(margins)), -largest_score, largest_score
  )
  vapply(1:2, function(axis) {
    share <- ((to[sorted, axis] - grid$origin[axis]) / grid$width[axis]) %% 1
    z <- (1 - share) * margins[2 * axis - 1, ] + share * margins[2 * axis, ]
    z <- z + (z^3 - 3 * z) / (24 * variance[axis])
    replace(z, sorted, clamp(z, -largest_score, largest_score))
  }, from)
}

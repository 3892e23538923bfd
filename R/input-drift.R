# The data of a drift fit: a summary of the paths (see summarise_paths()), with
# the `domain`, nodes in its standard units, the basis's `trend` and `anchors`,
# a `known` sigma's table, the possible `walls`, and the
# `paths` if they are at hand.

# Under a Lamperti map they are all in its coordinate, and `user` holds the map
# with the paths as they were given.
drift_data <- function(x, dt, time, period, request) {
  user <- NULL
  family <- family_of(request$prior)
  counted <- !is.null(family$all_terms)
  if (inherits(x, "seriesbayes_statistics")) {
    data <- stored_data(x, dt, time, period, request)
  } else {
    paths <- as_paths(x, dt, time, period, request$bias, request$kT)
    check_motion(paths$extent$longest_move, paths$steps, request$sigma)
    user <- list(paths = paths, map = lamperti_for(paths, request))
    if (!is.null(user$map)) paths <- lamperti_paths(paths, user$map)
    frame <- if (is.finite(paths$period)) {
      circle_domain(paths$period)
    } else {
      line_domain(paths$extent$lowest, paths$extent$highest)
    }
    exact <- request$likelihood == "continuous"
    # A short path has too few steps to need all the cells.
    cells <- clamp(power_of_two(paths$steps / 4), 256, 1024)
    if (exact) cells <- 1024
    data <- summarise_paths(paths, frame, cells, exact)
    if (counted || !is.null(request$prior$terms)) {
      data$nodes <- finer_nodes(paths, data$nodes, request)
    }
    data$paths <- paths
  }
  if (!is.finite(data$period) && counted) {
    abort("This prior needs a finite `period`. Use sobolev_prior().")
  }
  data <- with_domain(data, family$invariant)
  data$trend <- 2 - data$domain$periodic - counted
  data$user <- user
  data$walls <- possible_walls(data, request$bounds)
  data$known <- tabulate_sigma(request$sigma, data$domain)
  data
}

# A given sigma or noise, and the papers' priors, are in the user's coordinate.
lamperti_for <- function(paths, request) {
  free <- all(
    paths$period == Inf, is.null(request$sigma), request$noise == 0,
    request$likelihood != "continuous", family_of(request$prior)$invariant,
    is.null(request$prior$scale), is.null(paths$windows)
  )
  if (free) choose_lamperti(paths, request$bounds)
}

# The domain and its `walls` in the user's coordinate.
user_domain <- function(data, walls = NULL) {
  domain <- data$domain
  domain$walls <- walls
  map <- data$user$map
  if (!is.null(map)) {
    domain$lamperti <- map
    domain$window <- unlist(
      data$user$paths$extent[c("lowest", "highest")], FALSE, FALSE
    )
  }
  if (!is.null(map) && !is.null(walls)) {
    domain$walls <- ifelse(
      walls == map$walls, map$ends, lamperti_inverse(map, walls)
    )
    domain$walls[is.infinite(walls)] <- walls[is.infinite(walls)]
  }
  domain
}

check_motion <- function(longest_move, steps, sigma) {
  if (longest_move == 0) {
    abort("`x` is constant, so it says nothing about a drift.")
  }
  if (longest_move > 1e60 || longest_move < 1e-60) {
    abort("The moves of `x` are too extreme to square. Change their units.")
  }
  if (steps < 4 && !is_known(sigma)) {
    abort(
      "`x` has too few steps (", steps, ") to estimate sigma. Give `sigma` or ",
      "a longer path."
    )
  }
}

# Cells narrow enough for the highest frequency that the prior may ask for.
finer_nodes <- function(paths, nodes, request) {
  span <- nodes$cells * nodes$width
  waves <- request$prior$terms %||% if (is.numeric(request$sigma)) {
    paths$extent$duration * (request$sigma / span)^2
  } else {
    sum(nodes$weights[, 3]) / paths$steps * paths$extent$duration / span^2
  }
  cells <- min(power_of_two(max(min(16 * waves, 8192), 1.5 * waves)), 2^17)
  if (cells <= nodes$cells) {
    return(nodes)
  }
  nodes <- new_grid(cells, nodes$origin, span)
  nodes$weights <- .Call(C_path_nodes, paths, nodes)
  nodes
}

# If the prior allows, the circle's origin is the data's mean direction, so that
# no cell or grid depends on where the user's zero lies.
with_domain <- function(data, free_origin) {
  nodes <- data$nodes
  period <- data$period
  if (is.finite(period)) {
    origin <- if (free_origin) nodes_direction(nodes, period) else 0
    data$domain <- circle_domain(
      period, origin, angle_window(data$lowest, data$highest, period)
    )
  } else {
    data$domain <- line_domain(data$lowest, data$highest)
    limits <- data$domain$window
    anchors <- weighted_quantile(
      node_positions(nodes), nodes$weights[, 1], c(0.05, 0.95)
    )
    if (diff(anchors) < diff(limits) / 100) anchors <- limits
    data$anchors <- to_standard(
      data$domain, clamp(anchors, limits[1], limits[2])
    )
    if (is.null(data$paths)) {
      grid <- new_grid(1024, data$domain$origin, data$domain$span)
      nodes <- regrid(list(nodes), grid)
    }
  }
  data$nodes <- standard_nodes(nodes, data$domain)
  data
}

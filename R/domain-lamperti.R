# Lamperti's transformation. Where sigma spans decades or vanishes at a bound,
# no one lattice resolves every move. The fit then works in a coordinate y with
# dx/dy, the `stretch`, proportional to a pilot sigma:
# the product of the distances to the finite `ends`, to a `power` of 1/2 or 1.
# The stretch is 1 at the data's median, and is constant beyond `limits`.
#
# With power 1 the drift is the stretch times the series, as that of a geometric
# Brownian motion is. With power 1/2 a finite end is a wall, where the drift
# need not vanish, and the series is multiplied by sqrt(1 + stretch^2).

new_lamperti <- function(ends, power, centre) {
  map <- list(ends = ends, power = power, factor = 1, limits = ends)
  map$factor <- 1 / stretch_at(map, centre)
  map
}

# The distances to the two ends, or 1 for an infinite one.
end_distances <- function(map, x) {
  x <- clamp(x, map$limits[1], map$limits[2])
  list(
    if (is.finite(map$ends[1])) x - map$ends[1] else 1,
    if (is.finite(map$ends[2])) map$ends[2] - x else 1
  )
}

stretch_at <- function(map, x) {
  distance <- end_distances(map, x)
  map$factor * (distance[[1]] * distance[[2]])^map$power
}

# The stretch's derivative in x.
stretch_slope <- function(map, x) {
  distance <- end_distances(map, x)
  inside <- x >= map$limits[1] & x <= map$limits[2]
  finite <- is.finite(map$ends)
  inside * map$power * stretch_at(map, x) *
    (finite[1] / distance[[1]] - finite[2] / distance[[2]])
}

lamperti_forward <- function(map, x) {
  inner <- clamp(x, map$limits[1], map$limits[2])
  distance <- end_distances(map, inner)
  finite <- is.finite(map$ends)
  y <- if (map$power == 1) {
    log(distance[[1]] / distance[[2]]) / if (all(finite)) diff(map$ends) else 1
  } else if (all(finite)) {
    2 * atan2(sqrt(distance[[1]]), sqrt(distance[[2]]))
  } else {
    2 * (finite[1] * sqrt(distance[[1]]) - finite[2] * sqrt(distance[[2]]))
  }
  y / map$factor + (x - inner) / pmax(stretch_at(map, inner), 1e-300)
}

lamperti_inverse <- function(map, y) {
  limits <- map$limits
  finite <- is.finite(limits)
  limits[finite] <- lamperti_forward(map, limits[finite])
  inner <- clamp(y, limits[1], limits[2])
  z <- inner * map$factor
  width <- diff(map$ends)
  side <- if (is.finite(map$ends[1])) 1 else -1
  x <- if (is.finite(width)) {
    share <- if (map$power == 1) stats::plogis(z * width) else sin(z / 2)^2
    map$ends[1] + width * share
  } else {
    distance <- if (map$power == 1) exp(side * z) else z^2 / 4
    map$ends[is.finite(map$ends)] + side * distance
  }
  x + (y - inner) * stretch_at(map, x)
}

# At standard positions: the `stretch`; the `factor` that takes the series to
# the drift of x; and Ito's term in the drift of u over its sigma^2. Nearer to a
# wall than `margin` they are as at that distance, since they are singular
# there.
lamperti_terms <- function(domain, u, margin = 0) {
  map <- domain$lamperti
  if (is.null(map)) {
    return(list(stretch = 1, factor = 1, ito = 0))
  }
  walls <- (map$walls - domain$origin) / domain$span
  x <- from_standard(domain, clamp(u, walls[1] + margin, walls[2] - margin))
  stretch <- stretch_at(map, x)
  list(
    stretch = stretch, factor = sqrt(stretch^2 + (map$power < 1)),
    ito = -domain$span * stretch_slope(map, x) / 2
  )
}

# Which ends of the data's range have moves under half of the largest ones, and
# above the rounding step. Only there can a map be needed.
quiet_ends <- function(pairs, range) {
  groups <- min(
    length(pairs$from) %/% tolerances$quiet_pairs, tolerances$quiet_groups
  )
  if (groups < 3) {
    return(c(FALSE, FALSE))
  }
  root <- sqrt(pairs$duration / mean(pairs$duration))
  move <- stats::.lm.fit(cbind(1, pairs$from - range[1]), pairs$move)$residuals
  group <- ceiling(seq_along(move) / length(move) * groups)
  sizes <- rowsum(abs(move / root)[order(pairs$from)], group) / tabulate(group)
  ends <- sizes[c(1, groups)]
  quiet <- ends < max(sizes) / 2
  quiet & (any(quiet) && min(ends) > 2 * rounding_step(pairs$from, diff(range)))
}

# The most probable map for the paths, or NULL if one lattice serves without it.
# Half of the prior is on the natural ends: a stated bound, or the nearest of
# -1, 0, 1 and 100. The other half is spread over the log of an end's distance
# from the data.
choose_lamperti <- function(paths, bounds) {
  pairs <- sample_pairs(paths, 1, tolerances$spread_pairs)
  range <- c(paths$extent$lowest, paths$extent$highest)
  quiet <- quiet_ends(pairs, range)
  if (!any(quiet)) {
    return(NULL)
  }
  usual <- c(-Inf, -1, 0, 1, 100, Inf)
  natural <- ifelse(
    is.finite(bounds %||% no_walls), bounds,
    c(max(usual[usual <= range[1]]), min(usual[usual >= range[2]]))
  )
  natural <- ifelse(c(1, -1) * (range - natural) >= 0, natural, no_walls)
  gaps <- diff(range) * c(0, 10^(-8:0 / 2))
  ends <- rbind(natural, cbind(range[1] - gaps, range[2] + gaps))
  ends[, !quiet] <- no_walls[!quiet]
  log_prior <- -log(c(1, rep(length(gaps), length(gaps))))
  centre <- stats::median(pairs$from)
  # Values may be clipped to an end, where a map's density is infinite.
  to <- pairs$from + pairs$move
  inside <- pmin(to - range[1], range[2] - to) > 1e-9 * diff(range)
  pairs <- lapply(pairs[c("from", "move", "duration")], `[`, inside)
  best <- list(rank = -Inf)
  for (i in which(rowSums(is.finite(ends)) > 0)) {
    for (power in c(0.5, 1)[c(TRUE, all(ends[i, ] != range))]) {
      map <- with_limits(new_lamperti(unname(ends[i, ]), power, centre), range)
      # A long step beside a wall draws the best end in y towards the data. A
      # quasi-likelihood in x has no such bias, but is noisy. So the maps are
      # ranked by the geometric mean of the two.
      map$log_posterior <- log_prior[i] + lamperti_evidence(map, pairs)
      map$rank <- map$log_posterior + log_prior[i] +
        stretch_evidence(map, pairs)
      if (isTRUE(map$rank > best$rank)) best <- map
    }
  }
  # A wall shortens the moves beside it too.
  plain <- max(
    lamperti_evidence(NULL, pairs, no_walls),
    lamperti_evidence(NULL, pairs, ifelse(quiet, range, no_walls))
  )
  if (isTRUE(best$log_posterior > plain)) {
    sigma <- stretch_at(best, c(range, centre))
    if (max(sigma) > tolerances$sigma_ratio * min(sigma)) best
  }
}

# The moves have a linear mean, and the map's sigma half way along that.
stretch_evidence <- function(map, pairs) {
  design <- cbind(1, pairs$from - mean(pairs$from)) * pairs$duration
  middle <- pairs$from + pairs$move / 2
  for (pass in 1:3) {
    deviation <- stretch_at(map, middle) * sqrt(pairs$duration)
    rest <- stats::.lm.fit(design / deviation, pairs$move / deviation)$residuals
    middle <- pairs$from + (pairs$move - rest * deviation) / 2
  }
  -length(rest) / 2 * log(sum(rest^2)) - sum(log(deviation))
}

# The log likelihood of moves that are normal in y, with a linear drift, and are
# mirrored at the `walls`.
lamperti_evidence <- function(map, pairs, walls = map$walls) {
  to <- pairs$from + pairs$move
  forward <- if (is.null(map)) {
    identity
  } else {
    function(x) lamperti_forward(map, x)
  }
  from <- forward(pairs$from)
  end <- forward(to)
  root <- sqrt(pairs$duration)
  rest <- stats::.lm.fit(
    cbind(root, (from - mean(from)) * root), (end - from) / root
  )$residuals
  variance <- mean(rest^2)
  # The density of an end's image in a wall, over its own, with no drift.
  image <- function(wall) {
    exp(-2 * (from - wall) * (end - wall) / (variance * pairs$duration))
  }
  sum(log1p(image(walls[1]) + image(walls[2]))) -
    length(to) / 2 * log(variance) -
    if (is.null(map)) 0 else sum(log(stretch_at(map, to)))
}

# The map holds over the data's `range` and the padding beyond it, up to a wall.
# `walls` are in y.
with_limits <- function(map, range) {
  if (map$power < 1) map$limits <- map$ends + c(1, -1) * 1e-12 * diff(range)
  y <- lamperti_forward(map, range)
  map$walls <- no_walls
  own <- map$power < 1 & is.finite(map$ends)
  map$walls[own] <- lamperti_forward(map, map$limits[own])
  padded <- clamp(y + c(-1, 1) * diff(y) / 4, map$walls[1], map$walls[2])
  limits <- lamperti_inverse(map, padded)
  map$limits <- ifelse(padded == map$walls, map$limits, limits)
  # Rounding may take a limit of the logarithm onto its end.
  map$limits <- ifelse(map$limits == map$ends, range, map$limits)
  map
}

# The paths in the coordinate y, with the log of the Jacobian of their moves.
lamperti_paths <- function(paths, map) {
  to <- sample_pairs(paths, 1, Inf)
  paths$log_jacobian <- -sum(log(stretch_at(map, to$from + to$move)))
  paths$values <- lapply(paths$values, lamperti_forward, map = map)
  with_extent(paths)
}

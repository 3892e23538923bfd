# Reflecting walls on the real line. A pair of walls is two positions in the
# user's units, infinite where there is none.

no_walls <- c(-Inf, Inf)

check_bounds <- function(bounds) {
  if (isFALSE(bounds)) {
    return(no_walls)
  }
  rising <- is.numeric(bounds) && length(bounds) == 2 &&
    isTRUE(diff(bounds) > 0)
  if (!is.null(bounds) && !rising) {
    abort(
      "`bounds` must be two rising numbers, FALSE for no walls or NULL to ",
      "learn them; it is ", describe(bounds), "."
    )
  }
  if (rising) as.double(bounds)
}

check_within <- function(range, bounds) {
  outside <- range[range < bounds[1] | range > bounds[2]]
  if (length(outside) > 0) {
    abort(
      "`x` reaches ", format(outside[1]), ", beyond `bounds`. Widen them, or ",
      "give the measurement `noise` that took it there."
    )
  }
}

# The walls `at` which the paths may be turned back, and the `log_odds` for
# each. A stated one is certain. Otherwise a wall lies at an extreme of the
# data, and its odds are the share of its uniform prior that the nearest values
# leave. A wall can at most double the density of a value, so with few near it,
# it cannot make up those odds and is not tried.
possible_walls <- function(data, bounds) {
  if (data$domain$periodic && any(is.finite(bounds))) {
    abort("`bounds` are walls on the real line, so `period` must be Inf.")
  }
  map <- data$user$map
  certain <- bounds %||% no_walls
  if (!is.null(map)) {
    certain <- clamp(lamperti_forward(map, certain), map$walls[1], map$walls[2])
  }
  if (data$domain$periodic || !is.null(bounds)) {
    return(list(at = certain, log_odds = c(Inf, Inf)))
  }
  ends <- data$domain$window + c(-1, 1) * data$rounding / 2
  near <- min(data$spread / 2, diff(ends) * tolerances$near_wall)
  near <- max(near, data$rounding, 1e-300)
  position <- from_standard(data$domain, node_positions(data$nodes))
  count <- vapply(ends, function(end) {
    max(sum(data$nodes$weights[abs(position - end) < near, 4]), 1)
  }, 1)
  log_odds <- log(near / count / diff(ends))
  tried <- count * log(2) + log_odds > 0 & is.infinite(certain)
  list(
    at = ifelse(tried, ends, certain), log_odds = ifelse(tried, log_odds, Inf)
  )
}

# The cells in which moves are counted have edges at the walls, or else at the
# data's extremes.
counting_frame <- function(data, walls) {
  window <- data$domain$window
  ends <- window + c(-1, 1) * data$rounding / 2
  reached <- abs(walls - ends) < diff(window) * tolerances$reached_wall
  ends[reached] <- walls[reached]
  if (data$domain$periodic) {
    return(data$domain)
  }
  list(origin = ends[1] - diff(ends) / 6, span = diff(ends) * 4 / 3)
}

# The most probable of `fit(walls)`, starting from all the possible walls and
# opening one at a time.
choose_walls <- function(possible, fit) {
  posterior <- function(found) {
    learnt <- is.finite(found$walls) & is.finite(possible$log_odds)
    (found$log_evidence %||% -Inf) + sum(possible$log_odds[learnt])
  }
  best <- fit(possible$at)
  for (end in which(is.finite(possible$at) & is.finite(possible$log_odds))) {
    other <- fit(replace(best$walls %||% possible$at, end, no_walls[end]))
    if (posterior(other) > posterior(best)) best <- other
  }
  best
}

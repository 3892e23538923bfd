# The series basis. In standard units u = (x - origin) / span it is a constant,
# on the real line also u - 1/2, and the waves sqrt(2) sin(2 pi u),
# sqrt(2) cos(2 pi u), sqrt(2) sin(4 pi u), ...

periodic_basis <- function(period, origin = 0) {
  list(periodic = TRUE, origin = origin, span = period, lower = 0, upper = 1)
}

# The data fill the middle of a longer period, so that the curve's two ends need
# not meet. Beyond them it goes on along its chord between the `anchors`.
line_basis <- function(lowest, highest, anchors = c(lowest, highest)) {
  span <- 1.5 * (highest - lowest)
  origin <- lowest - span / 6
  list(
    periodic = FALSE, origin = origin, span = span, lower = 1 / 6,
    upper = 5 / 6, anchors = (anchors - origin) / span
  )
}

to_standard <- function(basis, x) (x - basis$origin) / basis$span

from_standard <- function(basis, u) basis$origin + basis$span * u

standard_nodes <- function(nodes, basis) {
  nodes$origin <- to_standard(basis, nodes$origin)
  nodes$width <- nodes$width / basis$span
  nodes
}

wave_frequency <- function(waves) ceiling(seq_len(waves) / 2)

# Below, `order` is 0 for values, 1 for derivatives and -1 for antiderivatives.

wave_design <- function(u, waves, order = 0) {
  frequency <- wave_frequency(waves)
  quarter <- rep_len(c(0, 1), waves) + order
  each <- length(u)
  angle <- outer(2 * (u - round(u)), frequency) + rep(quarter / 2, each = each)
  sinpi(angle) * rep(sqrt(2) * (2 * pi * frequency)^order, each = each)
}

wave_values <- function(coefficients, u, order = 0) {
  if (order != 0) {
    pairs <- matrix(c(coefficients, numeric(length(coefficients) %% 2)), 2)
    speed <- order * (2 * pi * seq_len(ncol(pairs)))^order
    coefficients <- rbind(-pairs[2, ] * speed, pairs[1, ] * speed)
  }
  .Call(C_fourier_values, coefficients, u)
}

# The constant and the line, in two columns.
trend_design <- function(u, order = 0) {
  v <- u - 0.5
  one <- rep(1, length(u))
  switch(order + 2,
    cbind(v, v^2 / 2, deparse.level = 0),
    cbind(one, v, deparse.level = 0),
    cbind(0 * one, one, deparse.level = 0)
  )
}

# `trend` is 0, 1 or 2: no constant, a constant, or a constant and a line.
series_design <- function(u, trend, waves, order = 0) {
  cbind(
    trend_design(u, order)[, seq_len(trend), drop = FALSE],
    wave_design(u, waves, order)
  )
}

series_values <- function(coefficients, u, trend, order = 0) {
  leading <- seq_len(trend)
  waves <- coefficients[trend + seq_len(length(coefficients) - trend)]
  wave_values(waves, u, order) +
    drop(trend_design(u, order) %*% c(coefficients[leading], 0, 0)[1:2])
}

# Continues a series beyond the data with `share` of its chord's slope.
# `inside(u, order)` gives its values or its design, a row for each u.
continue_series <- function(inside, basis, u, order, share) {
  if (basis$periodic) {
    return(inside(u, order))
  }
  edge <- clamp(u, basis$lower, basis$upper)
  out <- inside(edge, order)
  far <- which(abs(u - edge) > 1e-9)
  if (length(far) == 0) {
    return(out)
  }
  beyond <- (u - edge)[far]
  ends <- inside(basis$anchors, 0)
  slope <- share * (ends[2, ] - ends[1, ]) / diff(basis$anchors)
  out[far, ] <- switch(order + 2,
    out[far, ] + inside(edge[far], 0) * beyond + outer(beyond^2 / 2, slope),
    out[far, ] + outer(beyond, slope),
    outer(rep(1, length(far)), slope)
  )
  out
}

# Two terms that are zero over the data and grow linearly below and above them.
outside_design <- function(basis, u, order) {
  below <- pmax(basis$lower - u, 0)
  above <- pmax(u - basis$upper, 0)
  switch(order + 2,
    cbind(-below^2, above^2) / 2,
    cbind(below, above),
    cbind(-(below > 1e-9), above > 1e-9)
  )
}

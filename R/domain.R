# Where a curve lives, and the map to the standard coordinate
# u = (x - origin) / span, in which a circle is [0, 1).
#   periodic      TRUE for a circle
#   lower, upper  the standard positions between which the data lie
#   window        the user's positions to show: the data's range, or one period
# A drift's domain adds the `visited` stretch, and may add `walls` and a
# `lamperti` map (see R/domain-lamperti.R), which then comes before the origin
# and the span.

circle_domain <- function(period, origin = 0, window = c(0, period)) {
  list(
    periodic = TRUE, origin = origin, span = period, lower = 0, upper = 1,
    window = window
  )
}

# The data fill the middle of a longer period, so that a curve's two ends need
# not meet.
line_domain <- function(lowest, highest, padding = 1.5) {
  span <- padding * (highest - lowest)
  margin <- (padding - 1) / padding / 2
  list(
    periodic = FALSE, origin = lowest - span * margin, span = span,
    lower = margin, upper = 1 - margin, window = c(lowest, highest)
  )
}

domain_period <- function(domain) if (domain$periodic) domain$span else Inf

to_standard <- function(domain, x) {
  if (!is.null(domain$lamperti)) x <- lamperti_forward(domain$lamperti, x)
  (x - domain$origin) / domain$span
}

from_standard <- function(domain, u) {
  x <- domain$origin + domain$span * u
  if (is.null(domain$lamperti)) x else lamperti_inverse(domain$lamperti, x)
}

# As from_standard(), but on a circle within the window.
state_position <- function(domain, u) {
  x <- from_standard(domain, u)
  start <- domain$window[1]
  if (domain$periodic) start + (x - start) %% domain$span else x
}

# The same, and on the real line no further out than the data.
window_position <- function(domain, u) {
  clamp(state_position(domain, u), domain$window[1], domain$window[2])
}

# The standard interval that leaves this `margin` at an open end.
within_walls <- function(domain, margin = 0) {
  clamp(to_standard(domain, domain$walls %||% no_walls), margin, 1 - margin)
}

within_data <- function(domain, u) {
  domain$periodic ||
    min(u) >= domain$lower - 1e-9 && max(u) <= domain$upper + 1e-9
}

# The period in which angles from `lowest` to `highest` are written.
angle_window <- function(lowest, highest, period) {
  slack <- period * 1e-3
  starts <- c(0, -period / 2, lowest)
  fits <- lowest >= starts - slack & highest <= starts + period + slack
  c(starts[fits], 0)[1] + c(0, period)
}

# The standard positions between which a path stayed. On a circle that is all of
# it, unless its widest empty arc is one that none of the `pairs` passes over.
visited_stretch <- function(domain, occupation, pairs) {
  whole <- c(domain$lower, domain$upper)
  bins <- length(occupation)
  seen <- which(occupation > 0)
  gaps <- diff(c(seen, seen[1] + bins)) - 1
  if (!domain$periodic || max(gaps) == 0) {
    return(whole)
  }
  arc <- (seen[which.max(gaps)] + c(0, max(gaps))) / bins
  from <- to_standard(domain, pairs$from) - mean(arc)
  crossed <- any(floor(from + pairs$move / domain$span) != floor(from))
  if (crossed) whole else c(arc[2] - 1, arc[1])
}

short_way <- function(distance, period) {
  if (period == Inf) distance else distance - period * round(distance / period)
}

# Angles written within half a period of their mean direction, for which `...`
# may give weights.
around_mean_direction <- function(x, period, ...) {
  centre <- period * mean_direction(x / period, ...)
  centre + short_way(x - centre, period)
}

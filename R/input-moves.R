# A first look at a path's moves, which decides how they are read.

# Up to `most` evenly spread pairs: from, move, duration and point.
sample_pairs <- function(paths, lag = 1, most = 8192) {
  .Call(C_path_pairs, paths, lag, most)
}

# The centre of some moves, and their standard deviation if they were normal.
robust_spread <- function(move, weight = rep(1, length(move))) {
  centre <- weighted_quantile(move, weight, 0.5)
  spread <- weighted_quantile(abs(move - centre), weight, 0.7) / 1.036
  if (spread == 0) spread <- sqrt(sum(weight * (move - centre)^2) / sum(weight))
  list(centre = centre, spread = spread)
}

# Data that range over several periods are unwrapped, and their moves stand as
# they are even when they exceed half a period.
settle_wrapping <- function(paths) {
  extent <- paths$extent
  check_resolution(c(extent$lowest, extent$highest), paths$period, "x")
  if (extent$longest_move > paths$period / 2 &&
        extent$highest - extent$lowest > 2 * paths$period) {
    plain <- replace(paths, "wrap", 0)
    move <- sample_pairs(plain)$move
    turns <- round((move - stats::median(move)) / paths$period)
    short <- robust_spread(move - turns * paths$period)$spread
    # Whole turns added to short moves are a way of writing, not motion.
    motor <- all(turns == 0) && abs(stats::median(move)) > paths$period / 4
    seamless <- extent$longest_move < 0.9 * paths$period
    if (motor || seamless || short > paths$period / 10) {
      paths <- plain
    }
  }
  if (paths$wrap > 0) paths$extent$longest_move <- extent$longest_wrapped
  paths
}

# A value far from all others that is reached in one jump would stretch the
# basis over empty space. It is treated as a gap, and counted.
trim_spikes <- function(paths) {
  bulk <- stats::quantile(
    sample_pairs(paths)$from, c(0.01, 0.99), names = FALSE, type = 1
  )
  width <- diff(bulk)
  limits <- bulk + c(-2, 2) * width
  extent <- paths$extent
  beyond <- extent$lowest < limits[1] || extent$highest > limits[2]
  if (!beyond || width == 0 || extent$longest_move < 2 * width) {
    return(paths)
  }
  trimmed <- with_runs(paths, limits)
  trimmed$spikes <- paths$steps - trimmed$steps
  trimmed
}

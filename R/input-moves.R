# A first look at a path's moves, which decides how they are read.

# Up to `most` evenly spread pairs: from, move, duration and point.
sample_pairs <- function(paths, lag = 1, most = 8192) {
  .Call(C_path_pairs, paths, lag, most)
}

# The paths in parts that each hold at most so many pairs `lag` steps apart, so
# that work on all the pairs takes bounded memory.
pair_blocks <- function(paths, lag, size = 2^18) {
  runs <- paths$runs
  before <- cumsum(c(0, pmax(runs[3, ] - lag, 0)))
  cuts <- sort(unique(c(before, seq.int(0, max(before), by = size))))
  first <- cuts[-length(cuts)]
  run <- findInterval(first, before)
  parts <- rbind(
    runs[1, run], runs[2, run] + first - before[run], diff(cuts) + lag
  )
  each <- unname(split(seq_along(first), as.integer(first %/% size)))
  lapply(each, function(own) with_own_runs(paths, parts[, own, drop = FALSE]))
}

# The centre of some moves, and their standard deviation if they were normal. It
# is from the size that 70% stay under, since half of rounded moves may be 0.
robust_spread <- function(move, weight = rep(1, length(move))) {
  quantile <- if (missing(weight)) {
    function(x, share) order_statistics(x, floor(share * length(x)) + 1)[1]
  } else {
    function(x, share) weighted_quantile(x, weight, share)
  }
  centre <- quantile(move, 0.5)
  spread <- quantile(abs(move - centre), 0.7) / stats::qnorm(0.85)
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
    seamless <- extent$longest_move < input_tolerances$whole_turn * paths$period
    long <- short > input_tolerances$written_turns * paths$period
    if (motor || seamless || long) paths <- plain
  }
  if (paths$wrap > 0) paths$extent$longest_move <- extent$longest_wrapped
  paths
}

# Wild values must not set the domain, which is the range of the moves that a
# diffusion could make: at the most, one whose samples are independent. Values
# beyond it become gaps, and the steps that this costs are counted.
drop_wild_values <- function(paths) {
  extent <- paths$extent
  spread <- sqrt(2) * robust_spread(sample_pairs(paths)$from)$spread
  limit <- wild_limit(spread, extent$highest - extent$lowest, paths$steps)
  if (!isTRUE(extent$longest_move > limit)) {
    return(paths)
  }
  found <- .Call(
    C_path_outliers, paths, list(centre = 0, limit = limit, step = Inf)
  )
  if (found$lowest > found$highest) {
    return(paths)
  }
  kept <- with_extent(with_runs(paths, c(found$lowest, found$highest)))
  kept$dropped <- paths$steps - kept$steps
  kept
}

# A sensor that sticks repeats its value for longer than rounding or a bound
# explains. Ordinary repeats have a tail that is at most exponential, on the
# scale of the repeat that a typical value is in. Longer ones are wild, and
# become gaps.
drop_stuck_values <- function(paths) {
  if (all(sample_pairs(paths)$move != 0) || paths$extent$longest_move == 0) {
    return(paths)
  }
  repeats <- lapply(paths$values, function(x) rle(as.vector(x))$lengths)
  counts <- tabulate(unlist(repeats))
  size <- seq_along(counts)
  scale <- cumsum(counts * size^2) / cumsum(counts * size)
  limit <- scale * log(sum(counts) / diffusion_prior$wild)
  longest <- c(which(size >= limit), Inf)[1]
  if (longest >= length(counts)) {
    return(paths)
  }
  paths$stuck <- sum((counts * (size - 1))[size > longest])
  paths$values <- Map(function(x, sizes) {
    long <- sizes > longest
    replace(x, sequence(sizes[long] - 1, (cumsum(sizes) - sizes + 2)[long]), NA)
  }, paths$values, repeats)
  with_extent(with_runs(paths))
}

# NA ends a run. But if that leaves most values with no neighbour, as when every
# second one is missing, the rows are left out and the steps span them.
bridge_gaps <- function(paths) {
  joined <- sum(paths$runs[3, ])
  if (joined >= sum(lengths(paths$values)) / 2) {
    return(paths)
  }
  seen <- lapply(paths$values, function(x) which(!is.na(x)))
  if (joined >= sum(lengths(seen)) / 2) {
    return(paths)
  }
  take <- function(parts) {
    Map(function(part, rows) as.vector(part)[rows], parts, seen)
  }
  paths$times <- if (is.null(paths$times)) {
    lapply(seen, as.double)
  } else {
    take(paths$times)
  }
  by_row <- intersect(c("values", "breaks", "ids", "energies"), names(paths))
  paths[by_row] <- lapply(paths[by_row], take)
  with_runs(paths)
}

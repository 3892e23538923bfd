# What the derived quantities share: states and intervals.

# A row with the estimate, which is the first value, and the equal-tailed
# interval of the others.
interval_row <- function(values, level) {
  tails <- stats::quantile(
    values[-1], (1 + c(-1, 1) * level) / 2, names = FALSE, type = 1
  )
  new_frame(
    estimate = values[1], lower = min(tails[1], values[1], na.rm = TRUE),
    upper = max(tails[2], values[1], na.rm = TRUE)
  )
}

check_states <- function(fit, x, name = deparse(substitute(x))) {
  force(name)
  x <- check_numbers(x, name = name)
  limits <- from_standard(fit$domain, generator_limits(fit$domain))
  outside <- !fit$domain$periodic & abs(x - mean(limits)) >
    diff(limits) * (0.5 + 1e-9)
  if (any(outside)) {
    abort(
      "`", name, "` is ", x[outside][1], ", too far beyond the data. Choose a ",
      "state between ", brief(limits[1]), " and ", brief(limits[2]), "."
    )
  }
  x
}

# Binds the rows of `answer(sample, start, end)` for each pair of `from` and
# `to`. It takes a generator_sample() with its free energy, and standard
# positions.
over_pairs_of_states <- function(fit, from, to, level, answer) {
  if (missing(from) || missing(to)) abort("`from` and `to` must both be given.")
  from <- check_states(fit, from)
  to <- check_states(fit, to)
  if (length(from) != length(to) && min(length(from), length(to)) > 1) {
    abort(
      "`from` has length ", length(from), " and `to` has length ", length(to),
      ". Give them the same length, or one of them length 1."
    )
  }
  sample <- with_free_energy(generator_sample(fit, level), fit$domain)
  do.call(rbind, Map(function(from, to) {
    ends <- to_standard(fit$domain, c(from, to))
    cbind(from = from, to = to, answer(sample, ends[1], ends[2]))
  }, from, to))
}

# The share of a turn from `start` up to `end`; 0 if they are the same point.
turn_between <- function(start, end) {
  turn <- (end - start) %% 1
  if (min(turn, 1 - turn) < 1e-12) 0 else turn
}

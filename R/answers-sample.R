# What the derived quantities share: draws of the dynamics, and intervals.

# The `pull` and `log_variance` of dynamics_curve() on an even `grid` between
# the standard `limits`. The first column is the estimate and the others are
# fixed posterior draws. Limits that fall give the mirror image, in which the
# pull is measured from the first limit towards the second.
dynamics_sample <- function(fit, limits, level) {
  curve <- dynamics_curve(fit, limits = sort(limits))
  linear <- replace(curve, "transform", list(NULL))
  draws <- curve_draws(fit, linear, band_draws(level), seed = 1)
  sample <- curve$transform(cbind(curve$mean, t(draws)))
  grid <- curve$grid
  if (limits[1] > limits[2]) {
    sample <- lapply(sample, flip_rows)
    sample$pull <- -sample$pull
    grid <- rev(grid)
  }
  c(sample, list(grid = grid, spacing = abs(grid[2] - grid[1])))
}

flip_rows <- function(x) x[rev(seq_len(nrow(x))), , drop = FALSE]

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

# The standard positions between which the stationary density lives.
state_limits <- function(fit) range(dynamics_curve(fit, design = FALSE)$grid)

check_states <- function(fit, x, name = deparse(substitute(x))) {
  force(name)
  x <- check_numbers(x, name = name)
  limits <- from_standard(fit$basis, state_limits(fit))
  outside <- !fit$basis$periodic & (x < limits[1] | x > limits[2])
  if (any(outside)) {
    abort(
      "`", name, "` is ", x[outside][1], ", too far beyond the data. Choose a ",
      "state between ", brief(limits[1]), " and ", brief(limits[2]), "."
    )
  }
  x
}

# Binds the rows of `answer(start, end)`, which takes standard positions, for
# each pair of `from` and `to`.
over_journeys <- function(fit, from, to, answer) {
  if (missing(from) || missing(to)) abort("`from` and `to` must both be given.")
  from <- check_states(fit, from)
  to <- check_states(fit, to)
  if (length(from) != length(to) && min(length(from), length(to)) > 1) {
    abort(
      "`from` has length ", length(from), " and `to` has length ", length(to),
      ". Give them the same length, or one of them length 1."
    )
  }
  if (isFALSE(fit$method$time_scale_known)) {
    inform(
      "The data do not fix the time scale: times may be any amount shorter ",
      "than shown, and potentials larger. Heights in kT are not affected."
    )
  }
  do.call(rbind, Map(function(from, to) {
    rows <- answer(to_standard(fit$basis, from), to_standard(fit$basis, to))
    cbind(from = from, to = to, rows)
  }, from, to))
}

# The share of a turn from `start` up to `end`; 0 if they are the same point.
turn_between <- function(start, end) {
  turn <- (end - start) %% 1
  if (min(turn, 1 - turn) < 1e-12) 0 else turn
}

# As window_position(), but on the real line also beyond the data.
state_position <- function(basis, u) {
  if (basis$periodic) window_position(basis, u) else from_standard(basis, u)
}

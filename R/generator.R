# The fitted process on an even grid, from which its free energy, density,
# barriers and passage times all follow; see src/generator.h. Lengths are in
# standard units and times in the user's.

# On the real line the process is turned back at a wall, or else a sixth of the
# data's range beyond them. On a circle the grid is one turn from the start of
# the visited stretch.
generator_limits <- function(domain) {
  if (domain$periodic) domain$visited[1] + 0:1 else within_walls(domain, 1 / 18)
}

# A curve (see R/curve.R) whose transform gives a sample of the process: its
# `grid` and `spacing`, and its `drift` and `log_variance`, a column a draw.
generator_curve <- function(fit, limits = generator_limits(fit$domain)) {
  bins <- occupied_bins(fit)
  drift <- series_curve(fit, bins$u, design = FALSE)$mean
  steepness <- sqrt(sum(bins$share * drift^2))
  waves <- min(count_waves(fit$posterior$model), 128)
  wanted <- max(32 * steepness, 8 * waves) * diff(limits)
  points <- clamp(power_of_two(wanted), 256, 8192)
  grid <- seq(limits[1], limits[2], length.out = points + 1)
  # The time scale multiplies the drift and sigma^2 alike.
  term <- time_scale_term(fit$posterior$model, fit$observation)
  curve <- Reduce(stack_curves, list(
    series_curve(fit, grid), log_variance_curve(fit, grid, TRUE),
    term_curve(fit, term)
  ))
  own <- seq_along(grid)
  log_clock <- 2 * log(fit$observation$sigma / fit$domain$span)
  curve$transform <- function(values) {
    clock <- repeat_each(exp(values[nrow(values), ] + log_clock), length(grid))
    list(
      grid = grid, spacing = grid[2] - grid[1],
      drift = values[own, , drop = FALSE] * clock,
      log_variance = values[length(grid) + own, , drop = FALSE] + log_clock
    )
  }
  curve
}

# The estimate in the first column, and fixed posterior draws in the others.
generator_sample <- function(fit, level, ...) {
  curve <- generator_curve(fit, ...)
  linear <- replace(curve, "transform", list(NULL))
  draws <- curve_draws(fit, linear, band_draws(level), seed = 1)
  curve$transform(cbind(curve$mean, t(draws)))
}

# The data cannot rule out a well where no path went. The free energy is that of
# the process without one.
with_free_energy <- function(sample, domain) {
  rows <- round((domain$visited - sample$grid[1]) / sample$spacing) + 1
  rows <- clamp(rows, 1, length(sample$grid))
  sample$free_energy <- .Call(C_free_energy, sample, list(
    first = rows[1], last = rows[2], periodic = domain$periodic
  ))
  sample
}

# The `parts` of a sample on a new grid from `start` to `end`, which may fall,
# and on a circle go on into other turns.
sample_between <- function(sample, domain, start, end, parts) {
  points <- max(ceiling(abs(end - start) / sample$spacing), 128)
  grid <- seq(start, end, length.out = points + 1)
  turns <- domain$periodic * floor(grid - sample$grid[1])
  between <- lapply(sample[parts], function(values) {
    rise <- values[nrow(values), ] - values[1, ]
    interpolate_rows(sample$grid, values, grid - turns) + outer(turns, rise)
  })
  c(between, list(grid = grid, spacing = abs(end - start) / points))
}

stationary_curve <- function(fit, u, what) {
  domain <- fit$domain
  curve <- generator_curve(fit)
  as_sample <- curve$transform
  limits <- generator_limits(domain)
  fold <- function(u) u - domain$periodic * floor(u - limits[1])
  bins <- occupied_bins(fit)
  u <- fold(u)
  beyond <- u < limits[1] - 1e-9 | u > limits[2] + 1e-9
  curve$transform <- function(values) {
    sample <- with_free_energy(as_sample(values), domain)
    density <- .Call(C_log_density, sample, diff(domain$visited) == 1)
    at <- interpolate_rows(sample$grid, density, u)
    at[beyond, ] <- -Inf
    if (what == "density") {
      return(at)
    }
    over_data <- interpolate_rows(sample$grid, density, fold(bins$u))
    repeat_each(drop(bins$share %*% over_data), length(u)) - at
  }
  if (what == "density") curve$link <- function(x) exp(x) / domain$span
  curve
}

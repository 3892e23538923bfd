# The fitted process on an even grid, from which its free energy, density,
# barriers and passage times all follow; see src/generator.h. Lengths are in
# standard units and times in the user's.

# On the real line the process is turned back at a wall, or else a sixth of the
# data's range beyond them. On a circle the grid is one turn from the start of
# the visited stretch.
generator_limits <- function(domain) {
  if (domain$periodic) domain$visited[1] + 0:1 else within_walls(domain, 1 / 18)
}

# A curve (see R/curve.R) whose transform gives a sample of the process in the
# standard coordinate: its `grid` and `spacing`, and its `drift` and
# `log_variance`, a column a draw. `user_drift` is the drift of x over the span,
# and `stretch` is dx / du over the span.
generator_curve <- function(fit, limits = generator_limits(fit$domain),
                            design = TRUE, least = 256) {
  bins <- occupied_bins(fit)
  drift <- series_curve(fit, bins$u, design = FALSE)$mean
  steepness <- sqrt(sum(bins$share * drift^2))
  waves <- min(count_waves(fit$posterior$model), 128)
  wanted <- max(32 * steepness, 8 * waves) * diff(limits)
  points <- clamp(power_of_two(wanted), least, 8192)
  grid <- seq(limits[1], limits[2], length.out = points + 1)
  # The time scale multiplies the drift and sigma^2 alike.
  term <- time_scale_term(fit$posterior$model, fit$observation)
  curve <- Reduce(stack_curves, list(
    series_curve(fit, grid, 0, design), log_variance_curve(fit, grid, design),
    term_curve(fit, term)
  ))
  # The terms beyond the design vary too fast to affect the process.
  curve$rest <- 0
  own <- seq_along(grid)
  spacing <- grid[2] - grid[1]
  terms <- lamperti_terms(fit$domain, grid, spacing / 2)
  log_clock <- 2 * log(fit$observation$sigma / fit$domain$span)
  curve$transform <- function(values) {
    clock <- repeat_each(exp(values[nrow(values), ] + log_clock), length(grid))
    sample <- list(
      grid = grid, spacing = spacing, stretch = terms$stretch,
      drift = values[own, , drop = FALSE] * clock,
      log_variance = values[length(grid) + own, , drop = FALSE] + log_clock
    )
    sample$user_drift <- sample$drift
    if (!is.null(fit$domain$lamperti)) {
      sample$user_drift <- sample$drift * terms$factor
      sample$drift <- sample$user_drift / terms$stretch +
        terms$ito * exp(sample$log_variance)
    }
    sample
  }
  curve
}

# Minus the integral of the drift of x, in the user's units.
sample_potential <- function(sample, domain) {
  drift <- sample$user_drift * sample$stretch * domain$span^2
  .Call(C_potential, drift, sample$spacing)
}

# The estimate in the first column, and fixed posterior draws in the others.
generator_sample <- function(fit, level, ...) {
  curve <- generator_curve(fit, ...)
  linear <- replace(curve, "transform", list(NULL))
  draws <- curve_draws(fit, linear, band_draws(level), seed = 1)
  curve$transform(cbind(curve$mean, draws))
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

sample_log_density <- function(sample, domain) {
  .Call(
    C_log_density, with_free_energy(sample, domain), diff(domain$visited) == 1
  )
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
  # Where sigma vanishes the density may be infinite, and holds no mass.
  for (end in domain$lamperti$ends) {
    beyond <- beyond | u == to_standard(domain, end)
  }
  curve$transform <- function(values) {
    sample <- as_sample(values)
    density <- sample_log_density(sample, domain)
    of_x <- function(u) {
      interpolate_rows(sample$grid, density, u) -
        log(lamperti_terms(domain, u)$stretch)
    }
    at <- of_x(u)
    at[beyond, ] <- -Inf
    if (what == "density") {
      return(at)
    }
    average <- drop(bins$share %*% of_x(fold(bins$u)))
    fit$observation$kT * (repeat_each(average, length(u)) - at)
  }
  if (what == "density") curve$link <- function(x) exp(x) / domain$span
  curve
}

# The process of the mean coefficients, with its free energy and its density.
estimated_process <- function(fit, ...) {
  curve <- generator_curve(fit, ..., design = FALSE)
  sample <- curve$transform(as.matrix(curve$mean))
  sample$density <- exp(drop(sample_log_density(sample, fit$domain)))
  with_free_energy(sample, fit$domain)
}

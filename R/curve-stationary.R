# The fitted dynamics and their stationary density.

# The dynamics on an even grid that resolves the wells: a curve whose transform
# gives list(pull, log_variance), with pull = 2 drift / sigma^2 per standard
# unit of length and log_variance = log(sigma^2) in the user's units.
dynamics_curve <- function(fit, design = TRUE, limits = NULL) {
  basis <- fit$basis
  bins <- occupied_bins(fit)
  drift <- series_curve(fit, bins$u, design = FALSE)$mean
  steepness <- sqrt(sum(bins$share * drift^2))
  limits <- limits %||% if (basis$periodic) c(0, 1) else 0.5 + c(-4, 4) / 9
  waves <- min(count_waves(fit$posterior$model), 128)
  wanted <- max(32 * steepness, 8 * waves) * diff(limits)
  points <- clamp(power_of_two(wanted), 256, 8192)
  grid <- seq(limits[1], limits[2], length.out = points + 1)
  curve <- stack_curves(
    series_curve(fit, grid, 0, design), log_variance_curve(fit, grid, design)
  )
  # The time scale multiplies the drift and sigma^2 alike.
  level <- time_scale_term(fit)
  row <- matrix(0, 1, length(fit$posterior$model$fixed))
  row[level] <- 1
  level <- list(mean = sum(fit$posterior$mean[level]), design = row, rest = 0)
  curve <- stack_curves(curve, level)
  own <- seq_along(grid)
  curve$grid <- grid
  curve$transform <- function(values) {
    log_variance <- values[length(grid) + own, , drop = FALSE]
    level <- rep(values[nrow(values), ], each = length(grid))
    list(
      pull = 2 * values[own, , drop = FALSE] * exp(level - log_variance),
      log_variance = log_variance + 2 * log(fit$sigma)
    )
  }
  curve
}

# The log of the stationary density per standard unit, a column for each draw.
log_stationary <- function(dynamics, grid, walls) {
  beyond <- if (!is.null(walls)) c(sum(grid < walls[1]), sum(grid > walls[2]))
  .Call(C_stationary, dynamics, grid[2] - grid[1], beyond)
}

# The stretch, in standard units, to which the process is plainly confined; NULL
# on a circle unless one wide arc stayed empty for far longer than a free
# diffusion would leave it so.
confinement <- function(fit) {
  basis <- fit$basis
  if (!basis$periodic) {
    return(c(basis$lower, basis$upper))
  }
  bins <- length(fit$occupation)
  seen <- which(fit$occupation > 0)
  gaps <- diff(c(seen, seen[1] + bins)) - 1
  widest <- which.max(gaps)
  width <- 1 - gaps[widest] / bins
  duration <- standard_duration(fit, fit$sigma)
  if (sum(gaps > bins / 10) == 1 && duration > 10 * width^2) {
    seen[widest] / bins - c(width, 0)
  }
}

# Beyond a confinement the data cannot rule out another well. The density there
# is taken never to rise again, and nothing flows round the circle.
stationary_curve <- function(fit, u, what) {
  basis <- fit$basis
  walls <- confinement(fit)
  cut <- if (basis$periodic && !is.null(walls)) mean(walls) + c(-0.5, 0.5)
  curve <- dynamics_curve(fit, limits = cut)
  grid <- curve$grid
  dynamics <- curve$transform
  log_density <- function(values) log_stationary(dynamics(values), grid, walls)
  fold <- function(u) if (basis$periodic) grid[1] + (u - grid[1]) %% 1 else u
  bins <- occupied_bins(fit)
  over_data <- function(density) {
    drop(bins$share %*% interpolate_rows(grid, density, fold(bins$u)))
  }
  u <- fold(u)
  beyond <- u < grid[1] | u > grid[length(grid)] + 1e-9
  curve$centre <- settle_density(fit, curve, log_density, over_data)
  curve$transform <- function(values) {
    density <- log_density(values)
    at <- interpolate_rows(grid, density, u)
    at[beyond, ] <- -Inf
    if (what == "density") {
      at
    } else {
      repeat_each(over_data(density), length(u)) - at
    }
  }
  if (what == "density") curve$link <- function(x) exp(x) / basis$span
  curve
}

# The linear values at which to report the density. The density is so sensitive
# to the drift on a barrier that the mean coefficients can misplace the mass of
# a whole well. These values maximise the posterior times the likelihood of
# `worth` independent draws from the observed histogram, which moves them only
# where crossings are few.
settle_density <- function(fit, curve, log_density, over_data, worth = 20) {
  shape <- principal_axes(fit$posterior$covariance)
  kept <- utils::tail(which(shape$variance > 0), 96)
  axes <- product(
    curve$design[, seq_along(shape$variance), drop = FALSE],
    shape$of[kept, , drop = FALSE] * sqrt(shape$variance[kept]),
    transposed = TRUE
  )
  at <- function(z) {
    values <- curve$mean + axes %*% z
    density <- log_density(values)
    list(
      z = z, values = drop(values), density = drop(density),
      value = worth * over_data(density) - sum(z^2) / 2
    )
  }
  here <- at(numeric(length(kept)))
  for (step in 1:25) {
    slopes <- (log_density(here$values + 1e-5 * axes) - here$density) / 1e-5
    gradient <- worth * over_data(slopes) - here$z
    curvature <- worth * crossprod(slopes * sqrt(normalise_logs(here$density)))
    direction <- solve(curvature + diag(length(kept)), gradient, tol = 0)
    rise <- sum(direction * gradient)
    there <- line_search(at, here, direction, rise)
    here <- there %||% here
    if (is.null(there) || rise < 0.01) break
  }
  here$values
}

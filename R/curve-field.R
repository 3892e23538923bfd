# The curves (see R/curve.R) of a diffusion on two axes. One with two components
# has all the points of the user's first, and then those of the second. All are
# linear in the posterior's terms, or are linearised at its mean.

field_choices <- c(
  "drift", "sigma", "diffusion", "density", "free_energy", "current"
)

has_components <- function(what) {
  what %in% c("drift", "sigma", "diffusion", "current")
}

# What the curves of one `what` share between points.
field_context <- function(fit, what, design) {
  if (what %in% c("density", "free_energy", "current")) {
    stationary_chain(fit, design)
  }
}

field_curve <- function(fit, x, what, design,
                        chain = field_context(fit, what, design)) {
  u <- standard_points(fit$domain, x)
  span <- fit$domain$span
  if (!has_components(what)) {
    return(stationary_field_curve(fit, chain, u, what, design))
  }
  each <- switch(what,
    drift = Map(scale_curve, drift_components(fit, u, design), span),
    current = Map(
      scale_curve, current_components(fit, chain, u, design), span / prod(span)
    ),
    log_diffusions(fit, u, design)
  )
  curve <- do.call(stack_curves, unname(each[fit$domain$order]))
  curve$link <- switch(what,
    sigma = function(x) sqrt(2 * exp(x)), diffusion = exp
  )
  curve
}

# Beyond the domain the log scale keeps its last value.
scale_points <- function(fit, u) {
  line <- !fit$domain$periodic
  u[, line] <- clamp(u[, line], 0, 1)
  u
}

# The standard velocity that a `force` gives, a curve for each axis. `slopes`
# holds the designs of the force's two components, less their `own` series',
# which are added.
velocity_curves <- function(fit, u, force, own, design, slopes = list(0, 0)) {
  process <- fitted_field(fit)
  inside <- scale_points(fit, u)
  scale <- exp(series_at(process, "scale", point_axes(inside)))
  diffusion <- diffusion_matrix(process)
  velocity <- scale * force %*% diffusion$value
  terms <- process$terms
  if (design) {
    terms$factor <- terms$factor * (terms$series %in% field_series[own])
    designs <- lapply(list(1:0, 0:1), function(order) {
      axis_designs(terms, process$periodic, point_axes(u), order)
    })
    scaled <- which(terms$series == field_series[["scale"]])
    log_scale <- series_matrix(process, "scale", inside)[, scaled, drop = FALSE]
  }
  lapply(1:2, function(axis) {
    curve <- list(mean = velocity[, axis])
    if (!design) {
      return(curve)
    }
    along <- function(column) {
      entries <- force_entries(process, axis, column, diffusion$value)
      terms$factor <- terms$factor * entries
      tensor_design(terms, designs[[column]]) +
        diffusion$value[axis, column] * slopes[[column]]
    }
    curve$design <- scale * (along(1) + along(2))
    curve$design[, scaled] <- curve$design[, scaled] + curve$mean * log_scale
    matrix <- which(terms$kind == "sigma_matrix")
    for (k in seq_along(matrix)) {
      curve$design[, matrix[k]] <- curve$design[, matrix[k]] +
        scale * force %*% diffusion$slopes[[k]][, axis]
    }
    curve$rest <- scale^2 * sum(diffusion$value[, axis]^2) *
      fit$basis$rest[["force"]] * ("energy" %in% own)
    curve
  })
}

drift_components <- function(fit, u, design) {
  force <- field_force(fitted_field(fit), point_axes(u))
  velocity_curves(fit, u, force, names(field_series), design)
}

# The current over the density: the rotation, less the slope of the chain's
# correction to the density.
current_velocities <- function(fit, chain, u, design) {
  force <- field_force(chain$process, point_axes(u), "stream")
  if (!chain$flux) {
    return(velocity_curves(fit, u, force, "stream", design))
  }
  values <- cbind(chain$correction$mean, chain$correction$design)
  slopes <- lapply(1:2, function(axis) {
    ends <- chain$end[, 2 * axis - 1:0]
    cells <- rowSums(ends != seq_len(nrow(ends)))
    rise <- values[ends[, 1], , drop = FALSE] -
      values[ends[, 2], , drop = FALSE]
    -interpolate_cells(
      chain$grid, fit$domain, rise / cells * chain$grid$cells[axis], u
    )
  })
  force <- force + cbind(slopes[[1]][, 1], slopes[[2]][, 1])
  slopes <- lapply(slopes, function(slope) slope[, -1, drop = FALSE])
  velocity_curves(fit, u, force, "stream", design, slopes)
}

current_components <- function(fit, chain, u, design) {
  log_density <- log_density_curve(fit, chain, u, design)
  density <- exp(log_density$mean) * !beyond_domain(fit$domain, u)
  lapply(current_velocities(fit, chain, u, design), function(curve) {
    if (design) curve$design <- curve$design + curve$mean * log_density$design
    map_curve(curve, function(x) x * density)
  })
}

beyond_domain <- function(domain, u) {
  rowSums(by_axis(abs(u - 0.5), !domain$periodic) > 0.5) > 0
}

log_diffusions <- function(fit, u, design) {
  process <- fitted_field(fit)
  u <- scale_points(fit, u)
  log_scale <- series_at(process, "scale", point_axes(u))
  level <- diag(diffusion_matrix(process)$value) * fit$domain$span^2
  lapply(1:2, function(axis) {
    curve <- list(mean = log_scale + log(level[axis]))
    if (design) {
      curve$design <- series_matrix(process, "scale", u)
      matrix <- which(process$terms$kind == "sigma_matrix")
      curve$design[, matrix[seq_along(matrix) == axis]] <- 1
      curve$rest <- numeric(nrow(u))
    }
    curve
  })
}

# The log of the stationary density of the standard coordinates.
log_density_curve <- function(fit, chain, u, design) {
  at <- function(values) {
    interpolate_cells(chain$grid, fit$domain, as.matrix(values), u)
  }
  curve <- list(
    mean = drop(at((chain$correction$mean %||% 0) - chain$fill)) -
      series_at(chain$process, "energy", point_axes(u)) - chain$log_mass$mean
  )
  if (design) {
    curve$design <- -series_matrix(chain$process, "energy", u) -
      repeat_each(chain$log_mass$design, nrow(u))
    if (chain$flux) curve$design <- curve$design + at(chain$correction$design)
    curve$rest <- rep(fit$basis$rest[["energy"]], nrow(u))
  }
  curve
}

stationary_field_curve <- function(fit, chain, u, what, design) {
  curve <- log_density_curve(fit, chain, u, design)
  if (what == "density") {
    curve$mean[beyond_domain(fit$domain, u)] <- -Inf
    return(c(curve, list(link = function(x) exp(x) / prod(fit$domain$span))))
  }
  occupation <- fit$data$occupation
  curve$mean <- curve$mean - sum(
    occupation$share * log_density_curve(fit, chain, occupation$u, FALSE)$mean
  )
  if (design) {
    average <- mean_log_density(chain, chain$visits) - chain$log_mass$design
    curve$design <- curve$design - repeat_each(average, nrow(u))
  }
  scale_curve(curve, -fit$observation$kT)
}

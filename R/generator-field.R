# The chain of a fitted diffusion on a lattice of two axes, from which its
# density, current, committor and passage times follow, each with its slopes in
# the posterior's terms.

# The `grid`, its standard points `u`, and the `energy` and the rates there; see
# src/r_field.c. The data cannot rule out a well where no path went, so the
# energy is that of the process without one, and `fill` is what that adds.
field_chain <- function(fit) {
  domain <- fit$domain
  process <- fitted_field(fit)
  diffusion <- diffusion_matrix(process)$value
  occupation <- fit$data$occupation
  force <- field_force(process, point_axes(occupation$u))
  steepness <- sqrt(colSums(occupation$share * force^2)) / 2
  limits <- tolerances$generator_cells
  cells <- clamp(
    2 * steepness / tolerances$peclet[["wanted"]], limits[1], limits[2]
  )
  cells <- carry_correlation(cells, diffusion)
  cells <- ceiling(cells * min(limits[2] / sqrt(prod(cells)), 1))
  grid <- with_jumps(
    domain_grid(domain, cells), domain, process$metric, diffusion
  )
  centres <- grid_centres(grid, domain)
  at <- function(series, order = c(0, 0)) {
    series_at(process, series, centres, order, grid = TRUE)
  }
  fields <- cbind(
    at("energy"), at("scale"), at("stream", 1:0), at("stream", 0:1)
  )
  end <- .Call(C_field_rates, grid, 0 * fields)$end
  visits <- tally(
    grid_cell(domain_grid(list(
      periodic = domain$periodic, origin = c(0, 0), span = c(1, 1)
    ), cells), occupation$u),
    occupation$share, nrow(fields)
  )
  energy <- fill_depressions(fields[, 1], visits > 0, end)
  chain <- list(
    process = process, grid = grid, u = grid_points(centres), visits = visits,
    energy = energy, fill = energy - fields[, 1], log_scale = fields[, 2],
    source = match(energy, fields[, 1]), flux = any(fields[, 3:4] != 0)
  )
  fields[, 1] <- pmin(energy, min(energy) + tolerances$highest_energy)
  chain$capped <- fields[, 1]
  c(chain, .Call(C_field_rates, grid, fields))
}

# Raises each cell that is not `visited`, or next to one, to the lowest level at
# which it drains to those (morphological reconstruction).
fill_depressions <- function(energy, visited, end) {
  over_jumps <- function(f, x) do.call(f, lapply(1:6, function(k) x[end[, k]]))
  level <- ifelse(visited | over_jumps(pmax.int, visited), energy, Inf)
  repeat {
    lower <- pmin.int(level, pmax.int(energy, over_jumps(pmin.int, level)))
    if (identical(lower, level)) {
      return(level)
    }
    level <- lower
  }
}

# The sum over the jumps of `each(jump, slopes)`, where `slopes` are those of
# the jump's rate from each cell in the posterior's terms.
sum_rate_slopes <- function(chain, each) {
  process <- chain$process
  terms <- process$terms
  own <- lapply(field_series, function(series) which(terms$series == series))
  design <- function(series, order = c(0, 0)) {
    part <- subset_terms(terms, own[[series]])
    tensor_design(
      part, axis_designs(part, process$periodic, point_axes(chain$u), order)
    )
  }
  energy <- design("energy")[chain$source, , drop = FALSE]
  scale <- design("scale")
  stream <- list(design("stream", 1:0), design("stream", 0:1))
  matrix <- which(terms$kind == "sigma_matrix")
  Reduce(function(sum, jump) {
    way <- (jump + 1) %/% 2
    end <- chain$end[, jump]
    turn <- chain$grid$turn[way, ]
    slopes <- cbind(
      chain$by_energy[, jump] * (energy - energy[end, , drop = FALSE]),
      chain$by_turn[, jump] * (turn[1] * stream[[1]] + turn[2] * stream[[2]]),
      chain$rate[, jump] / 2 * (scale + scale[end, , drop = FALSE]),
      outer(
        chain$by_weight[, jump], chain$weight_slopes[seq_along(matrix), way]
      ),
      matrix(0, length(end), sum(terms$kind == "noise"))
    )
    sum + each(jump, slopes)
  }, 1:6, 0)
}

solve_chain <- function(chain, system, values) {
  .Call(C_field_solve, chain$grid, system, as.matrix(values)) %||%
    abort("The fitted process has a part that it never leaves.")
}

# The log of the stationary density over exp(-energy), with its `design`; both
# are zero with no flux.
flux_correction <- function(chain, design) {
  if (!chain$flux) {
    return(NULL)
  }
  # The density is pinned to 1 at the most visited cell.
  pin <- (seq_along(chain$visits) == which.max(chain$visits)) * max(chain$rate)
  system <- list(
    diagonal = rowSums(chain$rate) + pin, rates = chain$rate, transposed = TRUE
  )
  density <- pmax(drop(solve_chain(chain, system, pin)), 1e-300)
  found <- list(mean = log(density) + chain$capped - min(chain$capped))
  if (design) {
    inflow <- sum_rate_slopes(chain, function(jump, slopes) {
      flow <- density * slopes
      from <- chain$end[, jump + if (jump %% 2) 1 else -1]
      flow[from, , drop = FALSE] * (from != seq_along(from)) - flow
    })
    found$design <- solve_chain(chain, system, inflow) / density +
      series_matrix(chain$process, "energy", chain$u[chain$source, ])
  }
  found
}

# The chain with its `correction` from flux_correction() and the stationary
# `mass` of each cell. `log_mass` is the linear curve of the logarithm of what
# normalises the density, in standard units.
stationary_chain <- function(fit, design = TRUE) {
  chain <- field_chain(fit)
  chain$correction <- flux_correction(chain, design)
  log_density <- (chain$correction$mean %||% 0) - chain$energy
  chain$mass <- normalise_logs(log_density)
  chain$log_mass <- c(
    list(mean = log_sum_exp(log_density) - log(length(log_density))),
    if (design) list(design = mean_log_density(chain, chain$mass))
  )
  chain
}

# The slopes of the average, with these `weights` for the cells, of the log
# density before it is normalised.
mean_log_density <- function(chain, weights) {
  process <- chain$process
  centres <- lapply(1:2, function(axis) unique(chain$u[, axis]))
  sums <- tensor_sums(
    process$terms, axis_designs(process$terms, process$periodic, centres),
    matrix(
      tally(chain$source - 1, weights, length(weights)), chain$grid$cells[1]
    )
  )
  slopes <- -sums * (process$terms$series == field_series[["energy"]])
  if (chain$flux) slopes + drop(weights %*% chain$correction$design) else slopes
}

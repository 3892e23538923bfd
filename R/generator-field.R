# The chain of a fitted diffusion on a lattice of two axes, from which its
# density, current, committor and passage times follow, each with its slopes in
# the posterior's terms.

# The `grid`, its standard points `u`, the rates of src/r_field.c, the
# `correction` of flux_correction() and each cell's stationary `mass`.
# `log_mass` is the linear curve of the logarithm of what normalises the
# density, in standard units.
#
# The data cannot rule out a well where no path went, so the chain is that of
# the process without one: `fill` is what that adds to the energy, which in a
# filled cell is that of its `source`.
stationary_chain <- function(fit, design = TRUE) {
  grid <- chain_grid(fit) %||% abort(
    "The drift outweighs the noise so far that no lattice resolves the ",
    "stationary density, or the rates that follow from it. Use simulate() for ",
    "a long path of the fitted process."
  )
  process <- fitted_field(fit)
  centres <- grid_centres(grid, fit$domain)
  at <- function(series, order = c(0, 0)) {
    series_at(process, series, centres, order, grid = TRUE)
  }
  energy <- at("energy")
  slopes <- cbind(at("stream", 1:0), at("stream", 0:1))
  chain <- list(
    process = process, grid = grid, u = grid_points(centres),
    log_scale = at("scale"), source = seq_along(energy),
    flux = any(slopes != 0),
    end = .Call(C_field_rates, grid, cbind(0 * slopes, 0, 0), NULL)$end
  )
  occupation <- fit$data$occupation
  chain$visits <- tally(
    standard_cell(chain, fit$domain, occupation$u) - 1, occupation$share,
    length(energy)
  )
  if (chain$flux) {
    chain$correction <- flux_correction(
      with_rates(chain, energy, slopes), energy, design
    )
  }
  free <- energy - (chain$correction$mean %||% 0)
  filled <- fill_depressions(free, chain$visits > 0, chain$end)
  chain[c("fill", "source", "mass")] <- list(
    filled - free, ifelse(filled > free, match(filled, free), chain$source),
    normalise_logs(-filled)
  )
  chain$log_mass <- c(
    list(mean = log_mean_exp(-filled)),
    if (design) list(design = mean_log_density(chain, chain$mass))
  )
  with_rates(chain, energy + chain$fill, slopes)
}

# The work of the rotation, whose stream function has these `slopes`, joins the
# energy's fall, since the two may largely cancel.
with_rates <- function(chain, energy, slopes) {
  end <- chain$end
  half <- tcrossprod(slopes, chain$grid$turn)[, rep(1:3, each = 2)]
  work <- (half + half[cbind(c(end), c(col(end)))]) *
    c(1, -1)[2 - col(end) %% 2]
  fields <- cbind(energy, chain$log_scale, 0, 0)
  rates <- .Call(C_field_rates, chain$grid, fields, work)
  replace(chain, names(rates), rates)
}

# NULL if there is a rotation, and the work over a cell is so large that the
# chain would spread more than the diffusion does.
chain_grid <- function(fit) {
  process <- fitted_field(fit)
  diffusion <- diffusion_matrix(process)$value
  occupation <- fit$data$occupation
  steepness <- function(series) {
    force <- field_force(process, point_axes(occupation$u), series)
    sqrt(colSums(occupation$share * force^2)) / 2
  }
  total <- steepness(names(field_series))
  rotation <- pmin(steepness("stream"), total)
  limits <- tolerances$generator_cells
  wanted <- tolerances$peclet[["wanted"]]
  cells <- pmax(
    clamp(2 * total / wanted, limits[1], limits[2]), pmin(
      rotation / wanted, limits[3]
    )
  )
  cells <- carry_correlation(cells, diffusion)
  cells <- ceiling(cells * min(limits[3] / sqrt(prod(cells)), 1))
  # The solvers need rates that are not negative.
  most <- min(diag(diffusion) * cells^2) / prod(cells)
  diffusion[2:3] <- clamp(diffusion[2], -most, most)
  if (all(rotation / cells <= tolerances$peclet[["most"]])) {
    with_jumps(
      domain_grid(fit$domain, cells), fit$domain, process$metric, diffusion
    )
  }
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
    turn <- chain$grid$turn[way, ] * if (jump %% 2) 1 else -1
    half <- turn[1] * stream[[1]] + turn[2] * stream[[2]]
    slopes <- cbind(
      chain$by_energy[, jump] * (energy - energy[end, , drop = FALSE]),
      chain$by_energy[, jump] * (half + half[end, , drop = FALSE]),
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

# The log of the stationary density over exp(-energy), with its `design`.
flux_correction <- function(chain, energy, design) {
  # The density is pinned to 1 at the most visited cell.
  pin <- (seq_along(chain$visits) == which.max(chain$visits)) * max(chain$rate)
  system <- list(
    diagonal = rowSums(chain$rate) + pin, rates = chain$rate, transposed = TRUE
  )
  density <- clamp(drop(solve_chain(chain, system, pin)), 1e-250, 1e250)
  found <- list(mean = log(density) + energy)
  if (design) {
    inflow <- sum_rate_slopes(chain, function(jump, slopes) {
      flow <- density * slopes
      from <- chain$end[, jump + if (jump %% 2) 1 else -1]
      flow[from, , drop = FALSE] * (from != seq_along(from)) - flow
    })
    found$design <- solve_chain(chain, system, inflow) / density +
      series_matrix(chain$process, "energy", chain$u)
  }
  found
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

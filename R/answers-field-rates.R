# Passage times, committors and free energies between regions of two
# coordinates.

# The solution `value` of the backward equation with this `source`, which is
# `ends[i]` in the ith of the `regions`. A jump into one ends at its edge, which
# makes the error of second order.
# `forcing` is the source of the solution's slopes in the posterior's terms.
backward_solution <- function(chain, domain, regions, ends, source) {
  shares <- Reduce(`*`, lapply(regions, function(region) {
    edge_shares(chain, domain, region)
  }))
  right <- rep(source, nrow(shares))
  free <- TRUE
  for (i in seq_along(regions)) {
    right[regions[[i]]$cells] <- ends[i]
    free <- free & !regions[[i]]$cells
  }
  boost <- free / shares
  rates <- chain$rate * boost
  system <- list(
    diagonal = rowSums(rates) + !free, rates = rates, transposed = FALSE
  )
  value <- drop(solve_chain(chain, system, right))
  forcing <- sum_rate_slopes(chain, function(jump, slopes) {
    boost[, jump] * (value[chain$end[, jump]] - value) * slopes
  })
  list(value = value, system = system, forcing = forcing)
}

# The estimate and the pointwise limits of a linear curve with a `link`.
linked_limits <- function(fit, mean, design, level, link = identity) {
  curve <- list(
    mean = mean, design = matrix(design, length(mean)), rest = 0 * mean
  )
  list2DF(lapply(curve_band(fit, curve, level, "pointwise"), link))
}

field_passage_time <- function(fit, from, to, level) {
  domain <- fit$domain
  chain <- stationary_chain(fit, FALSE)
  regions <- two_regions(fit, chain, from, to, TRUE)
  found <- backward_solution(chain, domain, regions["to"], 0, 1)
  start <- if (is.null(regions$from$point)) {
    proportions(chain$mass * regions$from$cells)
  } else {
    point_weights(chain, domain, regions$from$point)
  }
  time <- sum(start * found$value)
  if (!(time > 0)) abort("`from` lies in `to`.")
  spent <- solve_chain(chain, replace(found$system, "transposed", TRUE), start)
  cbind(
    linked_limits(
      fit, log(time), crossprod(spent, found$forcing) / time, level, exp
    ),
    counted_field_passages(fit, regions),
    unit = fit$data$labels[["time_unit"]] %||% "time units"
  )
}

# Each cell's weight in the interpolation at one point.
point_weights <- function(chain, domain, point) {
  near <- by_axis(standard_offsets(domain, chain$u, point), chain$grid$cells)
  proportions(
    pmax(1 - abs(near[, 1]), 0) * pmax(1 - abs(near[, 2]), 0) + 1e-300
  )
}

# The time for which `from` was the last region that a path was seen in, over
# the number of its arrivals in `to`.
counted_field_passages <- function(fit, regions) {
  if (!has_free_paths(fit)) {
    return(passage_row(NULL))
  }
  steps <- field_pairs(fit$data$paths, 1, Inf)
  region_of <- function(x) {
    map_blocks(nrow(x), function(rows) {
      u <- standard_points(fit$domain, x[rows, fit$domain$order, drop = FALSE])
      regions$from$holds(u) + 2 * regions$to$holds(u)
    })
  }
  before <- region_of(steps$from)
  first <- diff(c(-Inf, steps$point)) > 1
  after <- c(before[-1], 0)
  last <- which(c(first[-1], TRUE))
  after[last] <- region_of(
    steps$from[last, , drop = FALSE] + steps$move[last, , drop = FALSE]
  )
  left <- before[cummax(seq_along(before) * (before > 0 | first))] == 1
  passage_row(list(
    time = sum(steps$duration[left]), count = sum(left & after == 2)
  ))
}

field_committor <- function(fit, from, to, at, level) {
  domain <- fit$domain
  x <- if (is.null(at)) {
    grid_points(default_axes(fit))
  } else {
    check_points(at, fit)
  }
  check_count(nrow(x), most = 5000, name = "nrow(at)")
  chain <- stationary_chain(fit, FALSE)
  regions <- two_regions(fit, chain, from, to, TRUE)
  found <- backward_solution(chain, domain, regions, 0:1, 0)
  u <- standard_points(domain, x)
  values <- interpolate_cells(chain$grid, domain, cbind(
    found$value, solve_chain(chain, found$system, found$forcing)
  ), u)
  chance <- clamp(values[, 1], 1e-12, 1 - 1e-12)
  limits <- linked_limits(
    fit, stats::qlogis(chance), values[, -1] / (chance * (1 - chance)), level,
    stats::plogis
  )
  limits[regions$from$holds(u), ] <- 0
  limits[regions$to$holds(u), ] <- 1
  cbind(x = x[, 1], y = x[, 2], limits)
}

field_energy_difference <- function(fit, from, to, level) {
  chain <- stationary_chain(fit)
  each <- lapply(two_regions(fit, chain, from, to, FALSE), function(region) {
    mass <- chain$mass * cell_shares(chain, region)
    c(log(sum(mass)), mean_log_density(chain, proportions(mass)))
  })
  difference <- fit$observation$kT * (each$from - each$to)
  cbind(
    linked_limits(fit, difference[1], difference[-1], level),
    unit = energy_unit(fit)
  )
}

# The law of a move given its observed start, for a fitted_process().

# Cells of this `width` with these `centres`, and the `points` at which
# src/generator.h wants the drift and sigma.
generator_lattice <- function(centres, width, domain) {
  list(
    cells = length(centres), periodic = domain$periodic, width = width,
    points = c(centres + width / 4, centres - width / 4, centres)
  )
}

# The law of a move, for residuals and checks. The chain's rates stay positive
# only while the Peclet number is below 1. A step is short, and the first order
# good to a per cent, under this `rate` and this sd, or whatever the rate under
# the sd `unresolved`. A lattice has so many cells to the least move and to the
# steepest kT, but need have no more than so many to the largest move.
law_limits <- list(
  peclet = 0.7, rate = 0.01, short = 1 / 32, unresolved = 1 / 2048,
  cells = c(move = 10, energy = 10), coarsest = c(move = 60, energy = 2.5)
)

mean_peclet <- function(peclet) {
  clamp(peclet, -law_limits$peclet, law_limits$peclet)
}

# TRUE where the drift and sigma hardly change over a move, or no lattice could
# resolve it.
is_short_step <- function(process, duration) {
  sizes <- process$sizes
  noisy <- duration + 2 * process$error / sizes$least_sigma^2
  variance <- sizes$most_sigma^2 * duration + 2 * process$error
  open <- !any(is.finite(process$domain$walls))
  open & sizes$rate * noisy < law_limits$rate &
    variance < law_limits$short^2 | variance < law_limits$unresolved^2 |
    sizes$steepness > tolerances$peclet[["most"]] * tolerances$most_cells
}

# The moves' moments to first order in time, with the drift taken as linear.
short_law <- function(process, pairs) {
  at <- function(name) process_values(process, name, pairs$u)
  time <- pairs$duration
  sigma <- at("sigma")
  growth <- pmin(at("drift_slope") * time, 1)
  relative <- function(x) ifelse(abs(x) > 1e-8, expm1(x) / x, 1)
  variance <- sigma^2 * time * relative(2 * growth)
  deviation <- sqrt(variance + 2 * process$error)
  list(
    # Given a noisy start, the true one lies up the density's slope.
    mean = at("drift") *
      (time * relative(growth) + 2 * process$error / sigma^2),
    deviation = deviation,
    skew = 3 * at("sigma_slope") / sigma * variance^2 / deviation^3
  )
}

# The result of src/scores.h for pairs `duration` apart. The lattice is finer
# than the likelihood's, since scores are judged one by one.
chain_scores <- function(process, pairs, duration, observable = NULL) {
  sizes <- process$sizes
  spread <- function(sigma) sqrt(sigma^2 * duration + 2 * process$error)
  lengths <- function(sigma) c(spread(sigma), 1 / sizes$steepness)
  width <- min(lengths(sizes$least_sigma) / law_limits$cells)
  coarsest <- min(lengths(sizes$most_sigma) / law_limits$coarsest)
  cells <- ceiling(clamp(1 / max(width, coarsest), 96, tolerances$most_cells))
  limits <- within_walls(process$domain)
  cells <- max(ceiling(cells * diff(limits)), 8)
  width <- diff(limits) / cells
  centres <- limits[1] + (seq_len(cells) - 0.5) * width
  lattice <- generator_lattice(centres, width, process$domain)
  at <- function(name, u = lattice$points) process_values(process, name, u)
  some <- even_rows(length(pairs$u), 2e4)
  u <- pairs$u[some]
  lattice <- c(lattice, list(
    drift = at("drift"), log_variance = 2 * log(at("sigma")), time = duration,
    mean_peclet = mean(mean_peclet(at("drift", u) / at("sigma", u)^2 * width)),
    wraps = process$wraps, largest = 4 * tolerances$window_size,
    blur = clamp(process$error / width^2, 1e-6, cells^2 / 17),
    centre = round(mean_direction(pairs$move[some]) * cells),
    origins = pmax(at("density", centres), 1e-100),
    observable = if (!is.null(observable)) observable(centres)
  ))
  from <- pairs$u
  move <- pairs$move
  if (!process$domain$periodic) {
    from <- mirror(from, limits)
    to <- mirror(pairs$u + move, limits)
    # A value on a wall has no mass beyond it, so it stands for the cell there.
    near <- 1e-6 * width
    to[to < limits[1] + near] <- centres[1]
    to[to > limits[2] - near] <- centres[cells]
    move <- to - from
  }
  .Call(C_score_pairs, lattice, (from - centres[1]) / width, move / width)
}

# The transition likelihood and its derivatives. In standard units
#   sigma^2 = exp(level + shape(u)),  drift = exp(level) * series(u),
# where the shape averages to zero over the data. The level is then the time
# scale alone, and the series fixes the stationary density however little the
# data say about time.
#
# `parts` splits the parameters into drift, level, shape and noise.

# A lattice's designs at its cells and a quarter of a cell to either side.
# `terms` holds the numbers of waves and the shape's `centre`; `known(u)` is the
# known part of log(sigma^2).
with_designs <- function(lattice, basis, terms, known) {
  at <- function(offset) {
    u <- lattice$u + offset * lattice$width
    shape <- shape_design(basis, u, terms$sigma_waves)
    list(
      drift = if (offset != 0) series_design(u, basis$trend, terms$waves),
      shape = shape - repeat_each(terms$centre, length(u)), known = known(u)
    )
  }
  c(lattice, list(
    periodic = basis$periodic, here = at(0), up = at(0.25), down = at(-0.25)
  ))
}

shape_design <- function(basis, u, waves) {
  if (waves == 0) {
    return(matrix(0, length(u), 0))
  }
  series_design(u, 2 - basis$periodic, waves)[, -1, drop = FALSE]
}

# The chain's rates in jumps per step, and their slopes in the parameters other
# than the noise. With pull = width * drift / sigma^2 half-way to a cell's edge,
# rates of sigma^2 / (2 width^2) exp(+-pull) give the diffusion's stationary
# density, and its slow relaxation times to high order. The part of the pull
# that the data's mean velocity accounts for, the `tilt`, enters as 1 +- tilt,
# which is exact for a constant drift.
chain_rates <- function(lattice, parts) {
  log_shape <- function(side) drop(side$shape %*% parts$shape) + side$known
  cells <- length(lattice$u)
  base <- lattice$time / (2 * lattice$width^2) *
    exp(sum(parts$level) + log_shape(lattice$here))
  direction <- function(side, sign, wall) {
    factor <- lattice$width * exp(-log_shape(side))
    pull <- factor * drop(side$drift %*% parts$drift)
    # Pulls beyond 1.5 arise only where no path goes, and are levelled off.
    excess <- pull - lattice$tilt
    soften <- (1 + (excess / 1.5)^4)^-0.25
    rate <- base * (1 + sign * lattice$tilt) * exp(sign * excess * soften)
    rate[wall[!lattice$periodic]] <- 0
    by_pull <- rate * sign * soften^5
    list(rate = rate, excess = excess, slope = cbind(
      by_pull * factor * side$drift, if (length(parts$level) > 0) rate,
      rate * lattice$here$shape - by_pull * pull * side$shape, deparse.level = 0
    ))
  }
  up <- direction(lattice$up, 1, cells)
  down <- direction(lattice$down, -1, 1)
  list(
    up = up$rate, down = down$rate, pull = up$excess,
    slopes = list(up = up$slope, down = down$slope)
  )
}

# The variance, in cells, that measurement noise adds to an observation.
noise_blur <- function(lattice, parts) {
  lattice$noise * exp(sum(parts$noise)) / lattice$width^2
}

new_chain <- function(lattice, parts, stray) {
  blur <- lattice$blur + noise_blur(lattice, parts)
  if (blur < length(lattice$u)^2 / 16) {
    c(chain_rates(lattice, parts), list(blur = blur, stray = stray))
  }
}

with_origins <- function(lattice, parts) {
  blur <- lattice$blur + noise_blur(lattice, parts)
  lattice$origins <- .Call(C_transition_origins, lattice$starts, blur)
  lattice
}

# The log likelihood, its gradient and the share of moves that are outliers;
# NULL if the rates are too high to follow. `spend` is told the work done.
transition_score <- function(lattices, parts, stray, spend = identity) {
  total <- list(log_likelihood = 0, gradient = 0, strays = 0)
  for (lattice in lattices) {
    chain <- new_chain(lattice, parts, stray)
    score <- if (!is.null(chain)) {
      .Call(C_transition_score, lattice, chain, FALSE)
    }
    spend(sum(score$work, 60 * length(chain$slopes$up)))
    if (!isTRUE(is.finite(score$log_likelihood))) {
      return(NULL)
    }
    gradient <- c(
      crossprod(chain$slopes$up, score$by_up) +
        crossprod(chain$slopes$down, score$by_down),
      rep(score$by_blur * noise_blur(lattice, parts), length(parts$noise))
    )
    total$log_likelihood <- total$log_likelihood +
      lattice$weight * score$log_likelihood
    total$gradient <- total$gradient + lattice$weight * gradient
    total$strays <- total$strays + score$strays + lattice$beyond
  }
  total$strays <- total$strays / sum(pluck_numbers(lattices, "pairs"))
  total
}

transition_information <- function(lattices, parts, stray) {
  Reduce(`+`, lapply(lattices, function(lattice) {
    chain <- new_chain(lattice, parts, stray)
    found <- .Call(C_transition_information, lattice, chain, chain$slopes) %||%
      abort_unconverged()
    slope <- c(
      rep(1, nrow(found) - 1),
      rep(noise_blur(lattice, parts), length(parts$noise))
    )
    kept <- seq_along(slope)
    lattice$weight * found[kept, kept, drop = FALSE] * tcrossprod(slope)
  }))
}

# The law of a move given its observed start, for a fitted_process().

# TRUE where the drift and sigma hardly change over a move, or no lattice could
# resolve it.
is_short_step <- function(process, duration) {
  sizes <- process$sizes
  felt <- duration + 2 * process$error / sizes$least_sigma^2
  variance <- sizes$most_sigma^2 * duration + 2 * process$error
  sizes$rate * felt < 0.01 & variance < 1 / 32^2 | variance < 1 / 2048^2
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

# The chain's law after `duration`. `mass` has a row for each move from `lowest`
# cells on, and a column for each start `u` that a pair needs; a pair starts
# `share` of the way from column `below` to column `above`.
chain_law <- function(process, pairs, duration) {
  lattice <- law_lattice(process, pairs, duration)
  cells <- length(lattice$u)
  place <- pairs$u * cells - 0.5
  below <- floor(place) %% cells + 1
  above <- below %% cells + 1
  lattice$starts <- as.double(tabulate(c(below, above), cells))
  used <- lattice$starts > 0
  chain <- c(law_rates(process, lattice, duration), list(
    blur = process$error * cells^2 + 1e-6, stray = 0
  ))
  mass <- .Call(C_transition_score, lattice, chain, TRUE)$law %||% abort(
    "The fitted drift is too strong against sigma to compute the transition ",
    "law. Look at plot(fit), and try another `lag`, `sigma` or `noise`."
  )
  mass <- mass[, used, drop = FALSE]
  column <- cumsum(used)
  c(lattice[c("lowest", "width", "ring")], list(
    mass = mass / repeat_each(pmax(colSums(mass), 1e-300), nrow(mass)),
    u = lattice$u[used], below = column[below], above = column[above],
    share = place - floor(place)
  ))
}

# Finer than the likelihood's lattice, since scores are judged one by one.
law_lattice <- function(process, pairs, duration) {
  sizes <- process$sizes
  spread <- function(sigma) sqrt(sigma^2 * duration + 2 * process$error)
  widest <- spread(sizes$most_sigma)
  width <- min(spread(sizes$least_sigma) / 10, 0.1 / sizes$pull)
  width <- max(width, min(widest / 150, 0.4 / sizes$pull))
  cells <- 2 * ceiling(clamp(1 / width, 96, 8192) / 2)
  some <- pairs$move[even_rows(length(pairs$move), 2e4)]
  centre <- if (process$wraps) mean_direction(some) else stats::median(some)
  rows <- lattice_rows(pairs$move * cells, centre * cells, 1.2 * widest * cells)
  ring <- process$wraps && diff(rows) >= cells - 1
  if (ring) rows <- round(centre * cells) - cells / 2 + c(0, cells - 1)
  if (!process$basis$periodic) rows <- clamp(rows, -cells, cells)
  u <- (seq_len(cells) - 0.5) / cells
  list(
    u = u, width = 1 / cells, lowest = rows[1], wraps = process$wraps,
    ring = ring, counts = matrix(0, diff(rows) + 1, cells),
    origins = pmax(process_values(process, "density", u), 1e-100)
  )
}

# chain_rates() for known curves: the drift is a series of one term.
law_rates <- function(process, lattice, duration) {
  side <- function(offset) {
    u <- lattice$u + offset * lattice$width
    list(
      drift = as.matrix(process_values(process, "drift", u)),
      shape = matrix(0, length(u), 0),
      known = 2 * log(process_values(process, "sigma", u))
    )
  }
  lattice <- c(lattice, list(
    periodic = process$basis$periodic, time = duration,
    here = side(0), up = side(0.25), down = side(-0.25)
  ))
  pull <- lattice$width * lattice$here$drift * exp(-lattice$here$known)
  lattice$tilt <- clamp(stats::weighted.mean(pull, lattice$starts), -0.7, 0.7)
  rates <- chain_rates(lattice, list(drift = 1, shape = numeric()))
  # A gap too long to follow is cut to a length that the chain can.
  speed <- max(abs(rates$up - rates$down)[rates$up * rates$down > 0])
  kept <- min(1, 2500 / speed, 2e5 / max(rates$up + rates$down))
  list(up = kept * rates$up, down = kept * rates$down)
}

# The probability of a move below each pair's own.
law_probability <- function(law, pairs) {
  rows <- nrow(law$mass)
  place <- pairs$move / law$width - law$lowest + 0.5
  place <- if (law$ring) place %% rows else clamp(place, 0, rows)
  row <- pmin(floor(place), rows - 1)
  before <- apply(law$mass, 2, cumsum) - law$mass
  from <- function(column) {
    index <- (column - 1) * rows + row + 1
    before[index] + (place - row) * law$mass[index]
  }
  clamp(from(law$below) * (1 - law$share) + from(law$above) * law$share, 0, 1)
}

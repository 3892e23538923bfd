# From the data to the lattices and a first guess at the parameters.

# What stays fixed while the transition likelihood is maximised.
transition_task <- function(data, request, markov) {
  basis <- data$basis
  if (data$rounding > basis$span / 6.5) {
    abort(
      "`x` takes too few distinct values, in steps of ", format(data$rounding),
      ", to be treated as a diffusion."
    )
  }
  waves <- given_waves(request$prior, 256)
  rounding <- data$rounding^2 / 12
  learn_noise <- is.null(request$noise) && isTRUE(markov$noise > 1.5 * rounding)
  # Noise shows in how the moves' variance grows from one lag to its double.
  lags <- markov$lag * seq_len(1 + learn_noise)
  tables <- unlist(lapply(lags, function(lag) {
    moves_at(data, lag, power_of_two(max(256, 2 * waves)))
  }), recursive = FALSE)
  tables <- lapply(tables, describe_moves, basis)
  if (length(tables) == 0) {
    abort("`lag` is ", markov$lag, ", but no run of the data is that long.")
  }
  noise <- if (learn_noise) {
    markov$noise - rounding
  } else {
    (request$noise %||% 0)^2
  }
  tables <- usable_tables(tables, markov$lag)
  first <- Filter(function(table) table$lag == markov$lag, tables)
  moves <- typical_moves(first, basis)
  variance <- sum(moves$count * (moves$move - moves$centre)^2) /
    sum(moves$count)
  variance <- max(variance - 2 * (noise + 2 * rounding), variance / 5)
  task <- list(
    data = data,
    basis = basis,
    prior = request$prior,
    tables = tables,
    lags = length(lags),
    noise = noise / basis$span^2,
    learn_noise = learn_noise,
    learn_level = is.null(request$sigma) || is.character(request$sigma),
    learn_shape = is.null(request$sigma), moves = moves,
    known = function(u) 0,
    sigma = sqrt(variance * sum(moves$count) / sum(moves$count * moves$step)),
    most_waves = waves %||%
      resolved_waves(data, min(pluck_numbers(first, "width")))
  )
  task$moves_sigma <- task$sigma
  if (is.numeric(request$sigma)) task$sigma <- request$sigma
  if (is.function(request$sigma)) {
    sigma <- function(u) sigma_values(request$sigma, window_position(basis, u))
    level <- sqrt(stats::weighted.mean(sigma(moves$u)^2, moves$count))
    task$sigma <- level
    task$known <- function(u) 2 * log(sigma(u) / level)
  }
  task
}

# Neither the cells nor rounded values show waves much shorter than themselves.
resolved_waves <- function(data, width) {
  frequency <- data$basis$span / max(4 * width, 2.5 * data$rounding)
  2 * clamp(floor(frequency + 1e-6), 1, 64)
}

# Gives each table the spread to `expect`, since a thin one shows its own
# poorly, and leaves out classes whose moves the cells cannot resolve.
usable_tables <- function(tables, lag) {
  pairs <- pluck_numbers(tables, "pairs")
  step <- pluck_numbers(tables, "duration") / pairs
  main <- which.max(pairs * (pluck_numbers(tables, "lag") == lag))
  for (i in seq_along(tables)) {
    scaled <- tables[[main]]$spread * sqrt(min(step[i] / step[main], 1))
    tables[[i]]$expect <- if (pairs[i] < 100) scaled else tables[[i]]$spread
  }
  resolved <- pluck_numbers(tables, "expect") >=
    1.5 * pluck_numbers(tables, "width")
  if (!resolved[main]) {
    abort(
      "The moves of `x` vary too little, against its period or range, for the ",
      "transition likelihood. Check `period`, or use `likelihood = ",
      "\"continuous\"`."
    )
  }
  speed <- abs(tables[[main]]$centre) / tables[[main]]$expect^2
  if (speed * tables[[main]]$width > 0.6) abort_noiseless()
  tables[resolved]
}

# The counted moves without the outlying ones, in one table.
typical_moves <- function(tables, basis) {
  columns <- lapply(tables, function(table) {
    move <- table$move * table$width
    kept <- abs(move - table$centre) <= 6 * max(table$spread, table$expect)
    size <- sum(kept)
    list(
      u = to_standard(
        basis, table$origin + (table$from[kept] + 0.5) * table$width
      ),
      move = move[kept],
      count = table$count[kept] / table$lag,
      centre = rep(table$centre, size),
      step = rep(table$duration / table$pairs, size)
    )
  })
  do.call(Map, c(list(f = c), columns))
}

# The state of the search at its start. The drift comes from the continuous
# likelihood with the moves' own variance, which has about the right stationary
# density at any interval.
first_state <- function(task) {
  basis <- task$basis
  moves <- task$moves
  clock <- (task$moves_sigma / basis$span)^2
  nodes <- point_nodes(moves$u, list(
    moves$count * moves$step * clock, moves$count * moves$move / basis$span,
    moves$count
  ), new_grid(256, 0, 1))
  waves <- min(wave_counts[1], task$most_waves, task$all_waves)
  moments <- regression_moments(
    nodes, nodes$weights[, 1], nodes$weights[, 2], basis$trend, waves
  )
  velocity <- sum(nodes$weights[, 2]) / moments$total
  fixed <- trend_variances(basis, velocity)
  model <- regression_model(moments, sobolev_prior(), waves, fixed)
  best <- search_scale(evidence_problem(model), 2)[[1]]
  drift <- posterior_moments(model, new_components(2, best$scale))$mean
  state <- list(
    parts = list(
      drift = drift, level = rep(0, task$learn_level), shape = numeric(),
      noise = rep(0, task$learn_noise)
    ),
    velocity = velocity, trend_variances = fixed, stray = 1e-5,
    spend = new_budget(task$data$steps),
    visits = fourier_sums(nodes, nodes$weights[, 3], 32) / sum(moves$count),
    mean_u = stats::weighted.mean(moves$u, moves$count)
  )
  with_terms(state, task, list(
    waves = if (is.null(task$prior$terms)) waves else task$most_waves,
    sigma_waves = if (task$learn_shape) min(12, task$most_waves) else 0,
    widest = 1 / 64
  ))
}

# Lays out the lattices for `terms`: the numbers of `waves` and `sigma_waves`,
# and the `widest` that a cell may be. New terms start at zero.
with_terms <- function(state, task, terms) {
  basis <- task$basis
  waves <- terms$waves
  sigma_waves <- terms$sigma_waves
  line <- !basis$periodic && sigma_waves > 0
  centre <- c(
    if (line) state$mean_u - 0.5, wave_sums(state$visits, sigma_waves)
  )
  state$terms <- c(terms, list(centre = centre))
  resolved <- max(waves, sigma_waves, 0.5 / terms$widest)
  state$parts$drift <- pad_to(state$parts$drift, basis$trend + waves)
  state$parts$shape <- pad_to(state$parts$shape, line + sigma_waves)
  lattices <- lapply(task$tables, function(table) {
    lattice <- new_lattice(table, basis, resolved, table$expect)
    lattice$time <- lattice$step * (task$sigma / basis$span)^2
    lattice$tilt <- clamp(state$velocity * lattice$width, -0.7, 0.7)
    lattice$weight <- 1 / (lattice$lag * task$lags)
    lattice$noise <- task$noise
    with_designs(lattice, basis, state$terms, task$known)
  })
  # After a gap of thousands of mixing times a pair is one draw from the
  # stationary density; a few of those are not worth following the chain for.
  jumps <- pluck_numbers(lattices, "time") / pluck_numbers(lattices, "width")^2
  pairs <- pluck_numbers(lattices, "pairs")
  state$lattices <- lattices[jumps < 2000 | pairs > max(pairs) / 20]
  state
}

# The likelihood of pairs of observations on two axes under the diffusion's
# transition law; see src/law_field.h. NULL if no lattice resolves that law.
fit_field_transition <- function(task) {
  if (!task$resolved) {
    return(NULL)
  }
  data <- task$data
  request <- task$request
  grow <- function(task) {
    grow_terms(
      task$size, function(size, last) field_mode(task, size, last),
      function(found) field_transition_wants(task, found)
    )
  }
  found <- grow(task)
  if (is.null(found)) {
    return(NULL)
  }
  # A flux is weighed at the mode without one. Its score there changes sign with
  # time, so no misfit of a reversible process can pass for it.
  flux <- flux_problem(found$whole)
  if (!task$flowing && weigh_flux(flux, request$reversible)$probability > 0.5) {
    task[c("flowing", "start", "size")] <- list(TRUE, found, found$size)
    found <- grow(task) %||% found
  }
  found <- on_finer_lattice(task, found)
  blocks <- if (!is.null(data$paths)) field_block_likelihood(task, found)
  adjusted <- adjust_likelihood(
    found, blocks, task$lag * length(task$lags),
    found$terms$series %in% field_series[c("energy", "stream")]
  )
  grid <- found$likelihood$grid
  adjusted$flux <- flux
  if (!task$timed) adjusted <- without_time_scale(adjusted)
  adjusted$log_evidence <- found$log_evidence -
    found$moves * log(prod(grid$width))
  adjusted$observation <- list(
    likelihood = "transition", lag = task$lag, outliers = found$outliers,
    error = task$noise * exp(adjusted$x[found$terms$kind == "noise"]),
    rounding = task$rounding, inflation = adjusted$inflation %||% c(1, 1),
    lattice = grid, time_scale_known = task$timed
  )
  adjusted
}

# Independent samples say only that the process is faster than they are, which
# no Gaussian describes. So the diffusion matrix keeps its prior, about the
# mode.
without_time_scale <- function(found) {
  model <- found$whole
  own <- model$kind == "sigma_matrix"
  model$shift <- model$shift - drop(model$gram[, own] %*% found$x[own])
  model$shift[own] <- found$x[own] / model$fixed[own]
  model$gram[own, ] <- model$gram[, own] <- 0
  replace(found, "whole", list(model))
}

field_transition_wants <- function(task, found) {
  size <- found$size
  if (found$converged) {
    size <- field_wants(found, size, task$request$prior, task$data$steps)
  }
  wanted <- field_cells(task, found_process(found, task$data$domain), size)
  finer <- any(wanted > tolerances$lattice_change * size[4:5])
  replace(size, 4:5, if (finer) wanted else size[4:5])
}

# What stays fixed while the likelihood is maximised, and its `start`, which is
# from the `pilot` of fit_field_continuous().
field_task <- function(data, request, markov, pilot) {
  rounding <- pluck_numbers(data$axes, "rounding")
  learnt <- is.null(request$noise) &
    markov$noise > tolerances$own_noise * rounding^2 / 12
  task <- list(
    data = data, request = request, lag = markov$lag, rounding = rounding,
    noise = request$noise^2,
    step = typical_step(data), visits = typical_nodes(pilot$nodes),
    learnt = learnt, size = pmax(pilot$size, first_field_size(request)),
    flowing = isFALSE(request$reversible) || is_rotating(pilot)
  )
  # A rotation that shows this plainly has about as many waves as the energy.
  if (task$flowing) {
    task$size[["stream"]] <- max(task$size[["stream"]], min(
      task$size[["energy"]], tolerances$first_field_waves[["energy"]]
    ))
  }
  if (is.null(request$noise)) {
    task$noise <- learnt * (markov$noise - rounding^2 / 12)
  }
  # Moves that are short beside the finest cells are counted at a longer lag.
  longest <- request$lag %||% max(candidate_lags(data))
  repeat {
    task$start <- pilot_at_lag(task, pilot, markov$test)
    task$cells <- field_cells(task, found_process(task$start, data$domain))
    spread <- min(move_spread(task, task$start$metric) * task$cells)
    resolved <- spread >= tolerances$least_field_cells_per_move
    if (resolved || 2 * task$lag > longest) break
    task$lag <- 2 * task$lag
  }
  # Noise shows in how the moves' variance grows from one lag to its double.
  task$lags <- task$lag * seq_len(1 + any(learnt))
  # A pair's end depends on its start along some axis, or the time scale is
  # lost.
  tests <- markov$test(task$lag)
  task$timed <- is.numeric(request$sigma) || any(
    pluck_numbers(tests, "retained") > 3 * pluck_numbers(tests, "error"),
    !is.finite(pluck_numbers(tests, "error"))
  )
  task$size <- c(task$size, cells = task$cells)
  peclet <- field_steepness(
    task, found_process(task$start, data$domain)
  ) / task$cells
  c(task, list(resolved = all(
    spread >= tolerances$cells_per_move[["least"]],
    peclet <= tolerances$peclet[["most"]]
  )))
}

# Whether a process without its rotation would be no approximation to the pilot.
is_rotating <- function(pilot) {
  process <- c(pilot[c("terms", "x", "metric")], pilot$nodes["periodic"])
  square <- function(series) {
    force <- pilot$nodes$force(process, series)
    sum(pilot$nodes$time * (force %*% pilot$metric) * force)
  }
  square("stream") > tolerances$strong_rotation * square("energy") +
    2 * tolerances$certain_odds
}

typical_step <- function(data) {
  if (is.null(data$paths$times)) {
    return(data$duration / data$steps)
  }
  median_of(field_pairs(data$paths)$duration)
}

# The pilot with the diffusion matrix that the moves have at the task's lag. The
# energy stays as it is, and the rotation keeps its velocity.
pilot_at_lag <- function(task, pilot, test) {
  variance <- function(lag) pluck_numbers(test(lag), "variance")
  if (is.numeric(task$request$sigma) || task$lag == 1 && all(task$noise == 0)) {
    return(pilot)
  }
  moved <- variance(task$lag)
  ratio <- pmax(moved - 2 * task$noise, tolerances$least_own * moved) /
    variance(1) / task$lag
  ratio <- ifelse(is.finite(ratio), ratio, 1)
  pilot$metric <- pilot$metric * sqrt(tcrossprod(ratio))
  stream <- pilot$terms$series == field_series[["stream"]]
  pilot$x[stream] <- pilot$x[stream] / max(ratio, 1)
  pilot
}

# The standard deviation of an observed move along each axis, given the other.
move_spread <- function(task, diffusion, lag = task$lag) {
  variance <- 2 * diffusion * lag * task$step
  diag(variance) <- diag(variance) + 2 * task$noise / task$data$domain$span^2
  1 / sqrt(diag(solve(variance)))
}

# The root mean square, along each axis, of half the force that the paths felt,
# or of its rotational part if the other cancels some of that.
field_steepness <- function(task, process) {
  visits <- task$visits
  force <- function(series) field_force(process, visits$axes, series)
  stream <- force("stream")
  whole <- stream + force(c("energy", "scale")) - visits$bias
  sqrt(pmax(colMeans(whole^2), colMeans(stream^2))) / 2
}

# The nodes that part the moves evenly: their `axes`, and the `bias`'s slopes.
typical_nodes <- function(nodes) {
  rows <- weighted_rows(nodes$count, tolerances$typical_moves)
  place <- arrayInd(nodes$index[rows], lengths(nodes$centres))
  list(
    axes = Map(`[`, nodes$centres, point_axes(place)),
    bias = nodes$bias[rows, , drop = FALSE] / nodes$time[rows]
  )
}

# The cells along each axis that resolve a move, the force and the waves.
field_cells <- function(task, process, size = task$size) {
  diffusion <- diffusion_matrix(process)$value
  cells <- pmax(
    tolerances$field_cells_per_move / move_spread(task, diffusion),
    field_steepness(task, process) / tolerances$peclet[["wanted"]],
    tolerances$cells_per_wave * max(size[1:3]),
    search_cells(task)
  )
  ceiling(carry_correlation(
    pmin(cells, tolerances$field_cells[["most"]]), diffusion
  ))
}

least_cells <- function(task) {
  moves <- max(task$data$steps / task$lag / tolerances$lattice_moves, 1)
  tolerances$field_cells[["least"]] * moves^tolerances$lattice_growth
}

# Near enough to least_cells() for one Newton step to make up the difference.
search_cells <- function(task) {
  clamp(
    least_cells(task) / tolerances$last_refinement[["most"]],
    tolerances$field_cells[["least"]], tolerances$search_cells
  )
}

# Many moves show the lattice's error, so the last Newton step takes its score
# from a finer one.
on_finer_lattice <- function(task, found) {
  cells <- found$size[4:5]
  factor <- min(
    least_cells(task) / min(cells),
    tolerances$field_cells[["most"]] / max(cells)
  )
  if (factor <= tolerances$last_refinement[["least"]]) {
    return(found)
  }
  cells <- ceiling(factor * cells)
  fine <- field_likelihood(
    task, field_tables(task, cells), found$terms, found$metric
  )
  fine$information <- found$information
  there <- .Call(C_likelihood, fine, found$x, found$x)
  if (is.null(there)) {
    return(found)
  }
  found$size[4:5] <- cells
  found$likelihood <- replace(fine, "information", NULL)
  refit(found, structure(c(there, found["x"]), class = "gaussian"))
}

# The result of laplace() for `size`, from the `last` one if there is any.
field_mode <- function(task, size, last) {
  data <- task$data
  start <- last %||% task$start
  timed <- diffusion_prior$time_scale * !is.numeric(task$request$sigma)
  terms <- field_terms(
    data$domain$periodic, size,
    c(rep(timed, 3), diffusion_prior$noise * task$learnt)
  )
  sets <- field_sets(terms, task$request$prior, !task$flowing)
  if (!task$flowing) terms$fixed[terms$kind == "flux"] <- 0
  tables <- if (identical(start$size[4:5], size[4:5])) {
    start$likelihood$lattices
  } else {
    field_tables(task, size[4:5])
  }
  if (length(tables) == 0) {
    abort("`lag` is ", task$lag, ", but no run of the data is that long.")
  }
  likelihood <- field_likelihood(task, tables, terms, task$start$metric)
  same <- identical(start$size[1:3], size[1:3]) && !is.null(start$likelihood)
  known <- if (same) start["information"]
  from <- field_start(terms, sets, start)
  # From the pilot, the energy and the matrix are first fitted alone.
  if (is.null(start$likelihood)) from$choice[1, 1] <- 0
  found <- laplace(
    structure(c(likelihood, known), class = "field"), terms, sets, from
  )
  if (is.null(found) && is.null(last)) {
    found <- laplace(likelihood, terms, sets, field_start(terms, sets, NULL))
  }
  if (!is.null(found)) {
    moves <- pluck_numbers(tables, "weight") * pluck_numbers(tables, "pairs")
    c(found, list(
      size = size, metric = task$start$metric, likelihood = likelihood,
      kind = terms$kind, moves = sum(moves)
    ))
  }
}

# The tables of all windows and lags, on one lattice of about so many `cells`.
field_tables <- function(task, cells, windows = field_windows(task$data)) {
  domain <- task$data$domain
  grid <- if (is.null(task$data$paths)) {
    stored_lattice(windows, task$lags, domain, cells)
  } else {
    domain_grid(domain, cells)
  }
  unlist(recursive = FALSE, Map(function(window, lag) {
    spread <- move_spread(task, task$start$metric, lag) *
      domain$span / grid$width
    tables <- if (is.null(window$paths)) {
      stored_tables(window, lag, grid, spread, lag * task$step)
    } else {
      count_field_moves(
        window$paths, lag, grid, lag * task$step, spread, task$rounding
      )
    }
    energy <- if (!is.null(window$bias)) {
      bias_on_grid(window$bias, grid_centres(grid))
    }
    lapply(tables, function(table) {
      c(table, list(
        energy = energy, time = table$duration / table$pairs,
        weight = 1 / (lag * length(task$lags)), limit = longest_moves(table)
      ))
    })
  }, windows, rep(task$lags, each = length(windows))))
}

# Along each axis, the size in cells beyond which a table's move may be wild.
longest_moves <- function(table) {
  grid <- table$grid
  rows <- weighted_rows(table$count, tolerances$typical_moves)
  moves <- cell_places(grid, table$move[rows]) -
    cell_places(grid, table$from[rows])
  turn <- ifelse(grid$periodic, grid$cells, Inf)
  moves <- cbind(short_way(moves[, 1], turn[1]), short_way(moves[, 2], turn[2]))
  ordinary <- move_limits(moves, grid$cells, table$pairs)
  abs(ordinary$centre) + ordinary$limit
}

# The list that src/r_field.c reads. `task` holds the data's `domain`, and the
# variances of the `noise` and which are `learnt`, and the `rounding`.
field_likelihood <- function(task, tables, terms, metric,
                             domain = task$data$domain) {
  grid <- with_jumps(tables[[1]]$grid, domain, metric)
  centres <- grid_centres(grid, domain)
  designs <- lapply(0:1, function(order) {
    lapply(axis_designs(terms, domain$periodic, centres, c(order, order)), t)
  })
  noise <- task$noise / grid$width^2
  # A cell's own width, and rounding with the spreading that undoes it. Also,
  # the chain's moves have the excess kurtosis 1 / v for a variance of v cells,
  # so to second order they fit normal ones best with 1 / (4 v) more than those
  # have.
  tables <- lapply(tables, function(table) {
    blur <- 1 / 12 + (task$rounding / grid$width)^2 / 6
    variance <- 2 * (grid$diffusion[1:2] * table$time + blur + noise)
    table$blur <- blur + 1 / (8 * pmax(variance, 1))
    table$fastest <- max(
      tolerances$fastest_jumps, tolerances$faster_than_first * sum(variance) / 2
    )
    table
  })
  pairs <- sum(pluck_numbers(tables, "pairs"))
  spread <- sqrt(2 * grid$diffusion[1:2] * tables[[1]]$time + 1)
  # A move that so many pairs would not hold once is wild.
  wild <- prod(grid$cells / spread) / (2 * pi) / pairs / tolerances$wild_margin
  structure(class = "field", list(
    grid = grid, lattices = tables, blocks = 1,
    basis = c(terms[c("functions", "factor")], list(
      designs = Map(list, designs[[1]], designs[[2]])
    )),
    series = as.double(tabulate(terms$series, 3)),
    noise = noise, noisy = any(task$learnt),
    wild = min(wild + task$data$wild / pairs, tolerances$most_wild),
    # A move's law is followed as far out as one of these pairs could lie.
    depth = log(max(pairs, 1e4)) + 2, largest = tolerances$field_window_size,
    windows = tolerances$field_windows,
    samples = tolerances$starts_per_wave * exp(max(terms$log_index)) *
      grid_span(grid) / domain$span,
    functions = tolerances$information_functions * sqrt(length(terms$kind)),
    divergence = tolerances$information_change
  ))
}

# As block_likelihood().
field_block_likelihood <- function(task, found) {
  blocks <- tolerances$field_blocks
  windows <- field_windows(task$data)
  most <- ceiling(tolerances$field_block_pairs / length(windows)) * task$lag
  stretches <- lapply(windows, function(window) {
    path_stretches(window$paths, blocks, most)
  })
  steps <- pluck_numbers(stretches, "steps")
  if (mean(steps) < tolerances$least_block_pairs * blocks * max(task$lags)) {
    return(NULL)
  }
  cells <- field_cells(task, found_process(found, task$data$domain), found$size)
  cells <- pmin(cells, found$size[4:5])
  tables <- unlist(recursive = FALSE, Map(function(window, paths) {
    parts <- unlist(recursive = FALSE, lapply(seq_len(blocks), function(block) {
      runs <- paths$runs[, paths$block == block, drop = FALSE]
      window$paths <- with_own_runs(paths, runs)
      lapply(field_tables(task, cells, list(window)), function(table) {
        c(table, list(block = block + 0 * table$count))
      })
    }))
    class <- paste(pluck_numbers(parts, "lag"), pluck_numbers(parts, "class"))
    unname(lapply(split(parts, class), join_block_tables))
  }, windows, stretches))
  replace(
    field_likelihood(task, tables, found$terms, found$metric),
    c("blocks", "sampled"), list(blocks, sum(steps) / task$data$steps)
  )
}

join_block_tables <- function(parts) {
  entries <- bind_parts(lapply(parts, `[`, c("from", "move", "count", "block")))
  table <- parts[[which.max(pluck_numbers(parts, "pairs"))]]
  table[names(entries)] <- take_rows(entries, order(entries$from))
  table$observed <- Reduce(`+`, lapply(parts, `[[`, "observed"))
  table$pairs <- sum(table$count)
  table
}

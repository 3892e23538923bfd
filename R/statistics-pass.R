# The passes over a path, and what they leave:
#   nodes    (dt, dx, dx^2 / dt, 1) of the steps, for the continuous likelihood
#   moves    counts of moves between cells, for the transition likelihood
#   triples  sums over consecutive moves, to test the Markov property
# A frame, list(origin, span), places the cells.

# What a fit needs to know before it chooses a likelihood. `jumps` says that
# some move is beyond wild_limit(), and `wild` counts the isolated spikes.
# Unless they are to be `exact`, the steps of a long path are placed to an
# eighth of a cell. That moves a fit's fastest wave by 3% of its standard error.
summarise_paths <- function(paths, frame, cells, exact = TRUE) {
  pairs <- sample_pairs(paths)
  typical <- median_of(pairs$duration)
  moves <- robust_spread(pairs$move * sqrt(typical / pairs$duration))
  nodes <- new_grid(cells, frame$origin, frame$span)
  centred <- !exact && paths$steps > tolerances$long_path
  nodes$weights <- .Call(C_path_nodes, paths, c(nodes, centred = centred))
  ordinary <- list(
    centre = moves$centre, step = typical,
    limit = wild_limit(max(moves$spread, 1e-300), frame$span, paths$steps)
  )
  jumps <- paths$extent$longest_move > abs(moves$centre) + ordinary$limit
  c(
    paths$extent[
      c("lowest", "highest", "duration", "squared_steps", "log_steps")
    ],
    list(
      period = paths$period, steps = paths$steps,
      longest_move = paths$extent$longest_move,
      dropped = sum(paths$dropped), stuck = sum(paths$stuck),
      jumps = jumps,
      wild = if (jumps) .Call(C_path_outliers, paths, ordinary)$spikes else 0,
      spread = moves$spread, rounding = rounding_step(pairs$from, frame$span),
      start = pairs$from[1], labels = paths$labels, nodes = nodes
    )
  )
}

# The step to which values were rounded, or 0 if it is too fine to matter.
rounding_step <- function(values, span) {
  gaps <- differences(sort.int(values, method = "quick"))
  gaps <- gaps[gaps > 1e-7 * span]
  limits <- input_tolerances
  share <- limits$distinct[[if (length(gaps) < 4) "few" else "many"]]
  if (length(gaps) == 0 || length(gaps) > share * length(values)) {
    return(0)
  }
  step <- stats::quantile(gaps, limits$least_gap, names = FALSE, type = 1)
  # Over more steps than this, the step's own error could add up to one.
  multiples <- gaps[gaps < step / limits$level_error] / step
  whole <- abs(multiples - round(multiples)) < limits$level_error
  if (mean(whole) < limits$on_levels || step < span * limits$finest_level) {
    return(0)
  }
  stats::median(gaps[gaps < limits$gap * step])
}

# Cells of a power of two in width, whose edges other data share.
shared_frame <- function(lowest, highest, period) {
  if (is.finite(period)) {
    return(list(origin = 0, span = period))
  }
  span <- power_of_two(1.5 * max(highest - lowest, 1e-12 * abs(lowest), 1e-300))
  list(origin = (floor(lowest / span * 64) - 8) * span / 64, span = span)
}

# A list of tables, one for each class of durations half an octave wide. A table
# holds `from` (cells of `width` from `origin`), `move` (cells) and `count`, the
# `pairs` and their total `duration`, and whether moves `wrap`.
count_moves <- function(paths, summary, lag, frame, least_cells) {
  rounding <- summary$rounding
  pairs <- sample_pairs(paths, lag)
  if (pairs$pairs == 0) {
    return(list())
  }
  typical <- median_of(pairs$duration)
  near <- abs(log(pairs$duration / typical)) <= log(2)
  moves <- robust_spread(if (any(near)) pairs$move[near] else pairs$move)
  # Moves that are all alike still need cells of some width.
  spread <- max(sqrt(moves$spread^2 + rounding^2 / 6), 1e-12 * frame$span)

  ratio <- tolerances$duration_ratio[["common"]]
  limits <- lag * c(paths$extent$shortest, paths$extent$longest) / typical
  limits <- round(2 * log2(clamp(limits, 1 / ratio, ratio)))
  relative <- 2^((limits[1]:limits[2]) / 2)
  finer <- pmax(1 / sqrt(relative), 1, abs(moves$centre) / spread)
  cells <- power_of_two(4 * frame$span / spread * finer)
  cells <- clamp(cells, least_cells, tolerances$most_cells)
  longest <- min(lag * paths$extent$longest_move + rounding, 64 * frame$span)
  # Short steps show which way round a longer move went.
  follow <- lag > 1 && summary$spread < paths$wrap * input_tolerances$short_move
  wraps <- paths$wrap > 0 && !follow
  if (wraps) longest <- min(longest, frame$span / 2)
  # Longer moves are listed one by one, so the reach affects only the speed.
  usual <- abs(moves$centre) * relative + 12 * spread * sqrt(pmax(relative, 1))
  reach <- pmin(longest, usual) / frame$span * cells
  plan <- c(
    new_grid(max(cells), frame$origin, frame$span),
    list(
      lag = lag, follow = follow, rounding = rounding,
      shortest = typical * relative[1] / 2^0.25,
      coarsen = log2(max(cells) / cells),
      reach = pmin(ceiling(reach) + 1, 2^23 / length(cells) / cells)
    )
  )
  tables <- Map(function(table, size) {
    # No chain is followed this far, so longer moves are all alike to it.
    table$move <- clamp(table$move, -65 * size, 65 * size)
    c(table, list(
      origin = frame$origin, width = frame$span / size, wraps = wraps,
      lag = lag, rounding = rounding
    ))
  }, .Call(C_path_moves, paths, plan), cells)
  Filter(function(table) length(table$count) > 0, tables)
}

# A matrix with a column for each occupied cell and the rows of src/moves.h,
# positions being in the user's units, and the effective number of independent
# triples as the last row.
sum_triples <- function(paths, lag, frame) {
  moves <- sample_pairs(paths, lag, tolerances$spread_pairs)$move
  moves <- if (length(moves) > 0) robust_spread(moves)
  if (is.null(moves) || moves$spread == 0) {
    return(matrix(0, 9, 0))
  }
  plan <- c(
    new_grid(1024, frame$origin, frame$span),
    triple_plan(lag, paths$steps),
    list(
      centre = moves$centre,
      limit = wild_limit(moves$spread, frame$span, paths$steps)
    )
  )
  sums <- .Call(C_path_triples, paths, plan)
  sums <- sums[, sums[1, ] > 0, drop = FALSE]
  sums[2, ] <- sums[1, ] * frame$origin + sums[2, ] * plan$width
  rbind(sums, sums[1, ] * plan$independent)
}

# Which triples are taken (see src/moves.h), and their `independent` share. An
# odd stride does not lock onto a pattern in the sampling.
triple_plan <- function(lag, steps) {
  sparse <- 2 * floor(steps / tolerances$long_path) + 1
  stride <- max(lag %/% 4, min(sparse, lag + 1 - lag %% 2))
  list(
    lag = lag, stride = stride, thinning = max(sparse %/% stride, 1),
    independent = min(1, 1.5 * stride / lag)
  )
}

# Tables of one lag, from the path if it is at hand and else from its summary.
moves_at <- function(data, lag, frame, least_cells) {
  if (is.null(data$paths)) {
    return(Filter(function(table) table$lag == lag, data$moves))
  }
  count_moves(data$paths, data, lag, frame, least_cells)
}

triples_at <- function(data, lag) {
  if (is.null(data$paths)) {
    return(data$triples[[as.character(lag)]] %||% matrix(0, 9, 0))
  }
  sum_triples(data$paths, lag, data$domain)
}

# Enough successive pairs to show where the paths went: `from` and `move`.
some_pairs <- function(data) {
  if (!is.null(data$paths)) {
    return(sample_pairs(data$paths))
  }
  tables <- unlist(lapply(window_data(data), moves_at, 1), recursive = FALSE)
  each <- lapply(tables, function(table) {
    list(
      from = table$origin + (table$from + 0.5) * table$width,
      move = table$move * table$width
    )
  })
  bind_parts(each)
}

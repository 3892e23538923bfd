# From the tables of count_moves() to the lattices that the transition
# likelihood wants; see src/likelihood_transition.h.

# Adds the `centre` and `spread` of the moves and their mean `step`, in the
# user's units. Wrapped moves are written around their mean direction.
describe_moves <- function(table, span) {
  if (table$wraps) {
    cells <- round(span / table$width)
    counts <- tally(table$move - min(table$move), table$count, 2 * cells)
    mean <- resultant((min(table$move) + 0:(2 * cells - 1)) / cells, counts)
    clear <- Mod(mean) > 4 * sqrt(sum(counts))
    first <- round(clear * Arg(mean) / (2 * pi) * cells) - cells / 2
    table$move <- table$move - cells * floor((table$move - first) / cells)
  }
  sizes <- .Call(C_collect_moves, 0 * table$from, table$move, table$count)
  moves <- robust_spread(sizes$move, sizes$count)
  table$centre <- moves$centre * table$width
  table$spread <- moves$spread * table$width
  table$step <- table$duration / table$pairs
  table
}

# The entries that are not outliers, in the user's units.
ordinary_entries <- function(table, span) {
  move <- table$move * table$width
  spread <- max(table$spread, table$expect, table$width)
  limit <- wild_limit(spread, span, table$pairs)
  kept <- abs(move - table$centre) <= limit
  list(
    from = table$origin + (table$from[kept] + 0.5) * table$width,
    move = move[kept], count = table$count[kept]
  )
}

# Classes of durations cost the same however few pairs they hold, so thin ones
# are pooled with their neighbours. The pooled durations' squared coefficient of
# variation biases a fit, and must stay below the pairs' own relative error.
pool_tables <- function(tables, frame) {
  pairs <- pluck_numbers(tables, "pairs")
  step <- pluck_numbers(tables, "duration") / pairs
  pool <- integer(length(tables))
  for (i in order(step)) {
    with <- c(which(pool == max(pool, 1)), i)
    share <- proportions(pairs[with])
    spread <- sum(share * step[with]^2) / sum(share * step[with])^2 - 1
    close <- spread^2 * sum(pairs[with]) < 1 && step[i] < 4 * min(step[with])
    pool[i] <- max(pool, 1) + !close
  }
  unname(lapply(split(tables, pool), function(some) {
    if (length(some) > 1) merge_tables(some, frame) else some[[1]]
  }))
}

# Gives each table the spread to `expect`, since a thin one shows its own
# poorly, and leaves out those whose moves the cells cannot resolve. NULL if
# that is the main one.
usable_tables <- function(tables, lag) {
  pairs <- pluck_numbers(tables, "pairs")
  # Of windows that are equally long, the main one has the median spread.
  size <- pairs * (pluck_numbers(tables, "lag") == lag)
  main <- which(size == max(size))
  main <- main[order(pluck_numbers(tables[main], "spread"))]
  main <- main[ceiling(length(main) / 2)]
  usual <- tables[[main]]
  tables <- lapply(tables, function(table) {
    scaled <- usual$spread * sqrt(min(table$step / usual$step, 1))
    # Two standard errors below its own.
    least <- table$spread * (1 - 2 / sqrt(table$pairs))
    few <- table$pairs < tolerances$few_pairs
    table$expect <- if (few) max(scaled, least) else table$spread
    table
  })
  each <- function(name) pluck_numbers(tables, name)
  cells <- each("expect") / each("width")
  resolved <- cells >= tolerances$cells_per_move[["least"]]
  peclet <- abs(usual$centre) / usual$width / cells[main]^2
  ratio <- exp(abs(log(each("step") / usual$step)))
  rare <- pairs < tolerances$rare_pairs * max(pairs) &
    ratio > tolerances$duration_ratio[["rare"]]
  if (resolved[main] && peclet <= tolerances$peclet[["most"]]) {
    tables[resolved & !rare]
  }
}

# A table in standard units, on the widest cells that resolve its moves, are at
# least `least_cells` to the span and have edges at the `possible` walls. What
# lies beyond one of the `walls` is mirrored.
new_lattice <- function(table, domain, least_cells, walls, possible) {
  wanted <- min(
    table$expect / tolerances$cells_per_move[["wanted"]],
    tolerances$peclet[["wanted"]] * table$expect^2 / abs(table$centre),
    domain$span / least_cells
  )
  merges <- 2^(0:max(floor(log2(wanted / table$width) + 1e-9), 0))
  edges <- (possible[is.finite(possible)] - table$origin) / table$width
  # A wall that is not at an edge already is one that no data come near.
  edges <- round(edges[abs(edges - round(edges)) < 1e-6])
  merge <- max(merges[colSums(outer(edges, merges, `%%`)) == 0])
  width <- table$width * merge
  ends <- (from_standard(domain, 0:1) - table$origin) / width
  ends <- c(floor(ends[1] + 1e-6), ceiling(ends[2] - 1e-6))
  if (domain$periodic) ends[2] <- ends[1] + round(domain$span / width)
  ends <- clamp(round((walls - table$origin) / width), ends[1], ends[2])
  turn <- if (domain$periodic) diff(ends) else Inf
  if (!is.null(table$bias)) ends <- window_ends(table, domain, width, ends)
  first <- ends[1]
  cells <- diff(ends)
  centres <- table$origin + (first + seq_len(cells) - 0.5) * width
  lattice <- generator_lattice(
    to_standard(domain, centres), width / domain$span,
    list(periodic = cells == turn)
  )
  lattice$turn <- turn
  entries <- fold_moves(
    floor(table$from / merge) - first,
    floor((table$from + table$move) / merge) - first, lattice
  )
  c(
    .Call(C_collect_moves, entries$from, entries$move, table$count),
    table[c("lag", "step", "pairs", "window")], lattice,
    list(
      wraps = table$wraps && lattice$periodic,
      # A cell's own width, and rounding with the spreading that undoes it.
      blur = 1 / 12 + (table$rounding / width)^2 / 6,
      stretch = c(
        domain$span / width / (1.5 * least_cells),
        min(0.75 * table$expect / width, cells / 10)
      )
    )
  )
}

# A bias can be too steep for any lattice far from where it held the path. So a
# window's lattice ends, in cells of this `width`, three moves beyond its data.
window_ends <- function(table, domain, width, ends) {
  kept <- ordinary_entries(table, domain$span)
  from <- kept$from
  if (domain$periodic) {
    from <- around_mean_direction(from, domain$span, kept$count)
  }
  reach <- range(from, from + kept$move) + c(-3, 3) * table$expect
  own <- round((reach - table$origin) / width) + c(-2, 2)
  if (!domain$periodic) {
    return(clamp(own, ends[1], ends[2]))
  }
  if (diff(own) < diff(ends)) own else ends
}

# Moves between cells that may lie beyond the lattice, as `from` and `move`.
fold_moves <- function(from, to, lattice) {
  cells <- lattice$cells
  if (lattice$periodic || length(from) == 0) {
    return(list(from = from - cells * floor(from / cells), move = to - from))
  }
  turns <- from - cells / 2 - short_way(from - cells / 2, lattice$turn)
  to <- to - round(turns)
  from <- mirror(from - round(turns) + 0.5, c(0, cells))
  list(from = from - 0.5, move = mirror(to + 0.5, c(0, cells)) - from)
}

# The task's lattices for `size`: the numbers of waves, sigma_waves and cells.
# log(sigma^2) less its constant averages to zero over the data, so that the
# constant is the time scale alone and the drift's series fixes the stationary
# density however little the data say about time.
task_lattices <- function(task, size, sigma_centre, walls) {
  domain <- task$data$domain
  least_cells <- max(2 * size[c("waves", "sigma_waves")], size[["cells"]])
  designs <- list()
  window_pairs <- rowsum(
    pluck_numbers(task$tables, "pairs"), pluck_numbers(task$tables, "window")
  )
  lattices <- lapply(task$tables, function(table) {
    # However short its step, a move is as wide as the noise makes it.
    table$expect <- max(table$expect, sqrt(task$noise))
    lattice <- new_lattice(table, domain, least_cells, walls, task$walls$at)
    # The information of a small share of the pairs need not be so exact.
    share <- table$pairs / window_pairs[as.character(table$window), ]
    lattice$stretch[1] <- lattice$stretch[1] * clamp(0.25 / share, 1, 4)
    key <- paste(lattice$cells, lattice$width, table$window, lattice$points[1])
    u <- lattice$points
    designs[[key]] <<- designs[[key]] %||% {
      inner <- u[seq_len(2 * lattice$cells)]
      terms <- lamperti_terms(task$user_domain, inner, lattice$width / 4)
      list(
        drift_design = terms$factor / terms$stretch *
          series_design(inner, task$data$trend, size[["waves"]]),
        known_peclet = terms$ito * lattice$width -
          bias_rise(table$bias, domain, inner, lattice$width / 2),
        sigma_design = shape_design(domain, u, size[["sigma_waves"]]) -
          repeat_each(sigma_centre, length(u)),
        known = task$log_relative(u)
      )
    }
    time <- task$clock * standard_duration(lattice$step, task$sigma, domain)
    if (task$noise > 0 && !is.null(table$bias)) {
      lattice$smooth_starts <- normal_starts(
        lattice, time / table$lag * table$pairs
      )
    }
    c(lattice, designs[[key]], list(
      time = time,
      mean_peclet = mean_peclet(task$velocity * lattice$width),
      weight = 1 / (lattice$lag * task$lags),
      noise = task$noise / (lattice$width * domain$span)^2
    ))
  })
  each <- function(name) pluck_numbers(lattices, name)
  common <- each("pairs") > tolerances$rare_pairs * max(each("pairs"))
  lattices[common | each("time") / each("width")^2 < tolerances$longest_jumps]
}

# Under noise, a path's own histogram says where each true start lies. But its
# bumps also go with the moves, and add to the noise by as much in every window.
# So a window's starts are taken as normal, unless their skewness and kurtosis
# tell against that by Schwarz's criterion; then NULL. `duration` is the
# window's, in standard units.
normal_starts <- function(lattice, duration) {
  starts <- tally(lattice$from, lattice$count, lattice$cells)
  share <- proportions(starts)
  gap <- seq_along(share) - sum(share * seq_along(share))
  variance <- sum(share * gap^2)
  moment <- function(power) sum(share * gap^power) / variance^(power / 2)
  # An Ornstein-Uhlenbeck process's skewness varies as that of so many values.
  independent <- min(0.75 * duration / variance / lattice$width^2, sum(starts))
  misfit <- independent * (moment(3)^2 / 6 + (moment(4) - 3)^2 / 24)
  # Schwarz's criterion for those two moments.
  if (isTRUE(misfit < 2 * log(independent))) {
    sum(starts) * proportions(exp(-pmin(gap^2 / variance / 2, 200)))
  }
}

shape_design <- function(domain, u, waves) {
  if (waves == 0) {
    return(matrix(0, length(u), 0))
  }
  if (!domain$periodic) u <- clamp(u, domain$lower, domain$upper)
  series_design(u, 2 - domain$periodic, waves)[, -1, drop = FALSE]
}

# What takes the lattices' log likelihood to the log density of the observed
# moves in the user's units. The lattices give a Bayes factor over a Brownian
# motion, in which the cells' width and the lag cancel, and that motion gives
# the density of the moves themselves.
log_measure <- function(data, lattices) {
  brownian <- function(count, duration, move, square, log_steps) {
    variance <- max(square - move^2 / duration, 1e-12 * square) / count
    -(count * (log(2 * pi * variance) + 1) + log_steps) / 2
  }
  sums <- t(vapply(lattices, function(lattice) {
    count <- sum(lattice$count)
    move <- lattice$move * lattice$width
    lattice$weight * c(
      count, count * lattice$step, sum(lattice$count * move),
      sum(lattice$count * move^2) / lattice$step,
      count * log(lattice$step / lattice$width^2)
    )
  }, numeric(5)))
  by_lag <- rowsum(sums, pluck_numbers(lattices, "lag"))
  weights <- colSums(data$nodes$weights)
  brownian(data$steps, data$duration, weights[2], weights[3], data$log_steps) +
    sum(data$paths$log_jacobian) -
    sum(apply(by_lag, 1, function(sums) do.call(brownian, as.list(sums))))
}

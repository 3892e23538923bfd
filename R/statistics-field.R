# The passes over paths of two coordinates; see src/moves_field.h. Their sums
# are kept for the occupied cells of a grid, as list(grid, cell, sums), with a
# row of `sums` for each `cell`.

# The data of a fit: each axis's summarise_paths(), the `domain`, the `nodes`
# of field_nodes(), and the `paths` if they are at hand. The axes are put in an
# order that the data decide, and a circle's origin is their mean direction, so
# that no cell depends on how the user wrote them.
field_data <- function(x, dt, time, period, request) {
  if (inherits(x, "seriesbayes_statistics")) {
    return(stored_field_data(x, dt, time, period, request))
  }
  paths <- as_field_paths(x, dt, time, period, request$bias, request$kT)
  data <- summarise_field(paths)
  axes <- lapply(data$axes, function(axis) {
    field_axis(
      axis$lowest, axis$highest, axis$period,
      nodes_direction(axis$nodes, axis$period)
    )
  })
  order <- order(
    pluck_numbers(data$axes, "spread") / pluck_numbers(axes, "span")
  )
  if (order[1] == 2) paths <- swap_axes(paths)
  data$axes <- data$axes[order]
  data$domain <- domain <- field_domain(axes[order], order)
  data$grid <- domain_grid(
    domain, tolerances$field_nodes, domain$lower, domain$upper
  )
  data$nodes <- field_nodes(paths, data, data$grid)
  data$paths <- paths
  data
}

summarise_field <- function(paths) {
  axes <- lapply(axis_paths(paths), function(own) {
    extent <- own$extent
    if (extent$longest_move == 0) {
      abort("A column of `x` is constant. Pass only a coordinate that moves.")
    }
    check_motion(extent$longest_move, own$steps, NULL)
    frame <- field_axis(extent$lowest, extent$highest, own$period)
    summarise_paths(own, frame, 64, exact = FALSE)
  })
  c(
    axes[[1]][c("steps", "dropped", "stuck", "labels", "log_steps")],
    list(
      axes = axes, period = pluck_numbers(axes, "period"),
      duration = sum(axes[[1]]$nodes$weights[, 1]),
      wild = max(pluck_numbers(axes, "wild")),
      start = pluck_numbers(axes, "start"),
      squared_steps = axes[[1]]$squared_steps
    )
  )
}

occupied_sums <- function(sums, grid) {
  cell <- which(sums[1, ] > 0)
  list(grid = grid, cell = cell - 1, sums = t(sums[, cell, drop = FALSE]))
}

# Adds up sums from other grids.
merge_sums <- function(parts, grid) {
  cell <- unlist(lapply(parts, function(part) {
    grid_cell(grid, cell_centres(part$grid, part$cell))
  }))
  sums <- rowsum(do.call(rbind, lapply(parts, `[[`, "sums")), cell)
  list(grid = grid, cell = sort(unique(cell)), sums = unname(sums))
}

# The moves' centre along each axis, and the `limit` of wild_limit() round it.
move_limits <- function(moves, span, count) {
  each <- lapply(1:2, function(axis) robust_spread(moves[, axis]))
  spread <- pmax(pluck_numbers(each, "spread"), 1e-12 * span)
  list(
    centre = pluck_numbers(each, "centre"), spread = spread,
    limit = unlist(Map(wild_limit, spread, span, count))
  )
}

grid_span <- function(grid) grid$cells * grid$width

# The columns of field_steps(), and then the integrals over time of the bias's
# two slopes. If there are wild values, their moves are left out.
field_nodes <- function(paths, data, grid) {
  pairs <- field_pairs(paths)
  ordinary <- move_limits(
    pairs$move / sqrt(pairs$duration),
    grid_span(grid) / sqrt(median_of(pairs$duration)), paths$steps
  )
  limit <- abs(ordinary$centre) + if (data$wild > 0) ordinary$limit else Inf
  windows <- lapply(window_paths(paths), function(own) {
    nodes <- occupied_sums(
      .Call(C_field_steps, axis_paths(own), grid, limit), grid
    )
    with_bias_slopes(nodes, own$bias)
  })
  if (length(windows) > 1) merge_sums(windows, grid) else windows[[1]]
}

with_bias_slopes <- function(nodes, table) {
  slope <- function(order) {
    if (is.null(table)) {
      return(0)
    }
    bias_on_grid(table, grid_centres(nodes$grid), order)[nodes$cell + 1]
  }
  time <- nodes$sums[, 2]
  nodes$sums <- cbind(
    nodes$sums[, 1:7, drop = FALSE], time * slope(1:0), time * slope(0:1)
  )
  nodes
}

# The columns of field_triples(), with each axis's `fourth` moment and the
# `effective` number of independent triples.
field_triples <- function(paths, lag, grid) {
  moves <- field_pairs(paths, lag, tolerances$spread_pairs)$move
  if (nrow(moves) == 0) {
    return(NULL)
  }
  plan <- c(
    triple_plan(lag, paths$steps),
    move_limits(moves, grid_span(grid), paths$steps)
  )
  found <- .Call(C_field_triples, axis_paths(paths), grid, plan)
  triples <- occupied_sums(found$sums, grid)
  c(triples, list(
    fourth = found$fourth,
    effective = sum(triples$sums[, 1]) * plan$independent
  ))
}

# The tables of src/counts.h for pairs `lag` steps apart, one for each class of
# durations half an octave wide whose moves the cells resolve. `spread` is a
# move's standard deviation in cells at the `typical` duration.
count_field_moves <- function(paths, lag, grid, typical, spread, rounding,
                              groups = start_groups) {
  least <- (tolerances$cells_per_move[["least"]] / min(spread))^2
  limits <- lag * c(paths$extent$shortest, paths$extent$longest) / typical
  longest <- tolerances$longest_jumps / max(spread)^2
  limits <- round(2 * log2(clamp(limits, min(least, 1), max(longest, 1))))
  relative <- 2^((limits[1]:limits[2]) / 2)
  group <- groups(outer(spread, sqrt(relative)), grid$cells)
  tables <- .Call(C_field_moves, axis_paths(paths), grid, list(
    lag = lag, rounding = rounding, group = group,
    shortest = typical * relative[1] / 2^0.25
  ))
  tables <- lapply(seq_along(tables), function(i) {
    c(tables[[i]], list(
      grid = grid, group = group[, i], lag = lag, class = relative[i]
    ))
  })
  Filter(function(table) table$pairs > 0, tables)
}

# Starts that differ by a small part of a move are followed together, in groups
# that are no wider than the drift's features are.
start_groups <- function(spread, cells) {
  clamp(
    floor(spread * tolerances$start_group), 1,
    ceiling(cells / tolerances$least_groups)
  )
}

# A table on a grid whose cells, and groups, are unions of its own.
regrid_moves <- function(tables, grid, group) {
  moved <- bind_parts(lapply(tables, function(table) {
    cells <- cell_centres(table$grid, seq_along(table$observed) - 1)
    cell <- grid_cell(grid, cells)
    list(
      from = grid_cell(grid, cells, group)[table$from + 1],
      move = cell[table$move + 1], count = table$count, cell = cell,
      observed = table$observed
    )
  }))
  c(.Call(C_collect_moves, moved$from, moved$move, moved$count), list(
    observed = tally(moved$cell, moved$observed, prod(grid$cells)),
    pairs = sum(pluck_numbers(tables, "pairs")),
    duration = sum(pluck_numbers(tables, "duration")),
    grid = grid, group = group, lag = tables[[1]]$lag
  ))
}

# Each window's `paths` or stored sums, with its `bias`.
field_windows <- function(data) {
  if (is.null(data$paths)) {
    return(data$windows)
  }
  lapply(window_paths(data$paths), function(own) {
    list(paths = own, bias = own$bias)
  })
}

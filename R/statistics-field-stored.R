# drift_statistics() on two axes. Beside what summarise_field() gives, a summary
# has the `nodes`, and `windows`, each with its `bias`, its `moves`, and its
# `triples` by lag. Unbiased paths share one window.

field_statistics <- function(paths, thermal) {
  data <- summarise_field(paths)
  grid <- summary_grid(data)
  data$nodes <- field_nodes(paths, data, grid)
  data$axes <- lapply(data$axes, function(axis) axis[names(axis) != "nodes"])
  data$windows <- lapply(window_paths(paths), function(own) {
    window <- list(bias = own$bias, moves = list(), triples = list())
    for (lag in stored_lags[stored_lags < max(own$runs[3, ])]) {
      window$triples[[as.character(lag)]] <- field_triples(own, lag, grid)
      window$moves <- c(window$moves, stored_moves(own, lag, data))
    }
    window
  })
  data$kT <- if (!is.null(paths$windows)) thermal
  new_statistics(data)
}

# Cells at least this wide whose edges other data share, in a multiple of four,
# from `lowest` to `highest` or round a circle.
shared_field_grid <- function(lowest, highest, period, width) {
  periodic <- is.finite(period)
  unit <- ifelse(periodic, period, 1)
  width <- unit * power_of_two(width / unit)
  origin <- ifelse(periodic, 0, floor(lowest / width / 4) * 4 * width)
  cells <- ifelse(
    periodic, period / width, 4 * (floor((highest - origin) / width / 4) + 1)
  )
  new_lattice_grid(periodic, origin, width, round(cells))
}

data_span <- function(data) {
  each <- function(name) pluck_numbers(data$axes, name)
  ifelse(is.finite(data$period), data$period, each("highest") - each("lowest"))
}

summary_grid <- function(data, width = NULL) {
  each <- function(name) pluck_numbers(data$axes, name)
  shared_field_grid(
    each("lowest"), each("highest"), data$period,
    width %||% (data_span(data) / tolerances$field_nodes / sqrt(2))
  )
}

# None if the finest cells that are kept do not resolve the moves.
stored_moves <- function(paths, lag, data) {
  pairs <- field_pairs(paths, lag, tolerances$spread_pairs)
  span <- data_span(data)
  spread <- move_limits(pairs$move, span, paths$steps)$spread
  cells <- clamp(
    2 * tolerances$field_cells_per_move * span / spread,
    tolerances$stored_cells[1], tolerances$stored_cells[2]
  )
  grid <- summary_grid(data, span / cells)
  if (min(spread / grid$width) >= tolerances$cells_per_move[["least"]]) {
    count_field_moves(
      paths, lag, grid, median_of(pairs$duration), spread / grid$width,
      pluck_numbers(data$axes, "rounding"), nested_groups
    )
  }
}

# Groups whose edges other data share.
nested_groups <- function(spread, cells) {
  2^pmin(floor(log2(start_groups(spread, cells))), 2)
}

merge_field_statistics <- function(parts) {
  merged <- merge_totals(parts)
  merged$axes <- lapply(1:2, function(axis) {
    merge_summaries(lapply(parts, function(part) part$axes[[axis]]))
  })
  merged$kT <- shared_thermal(parts)
  each <- function(items, name) lapply(items, `[[`, name)
  coarsest <- function(grids) do.call(pmax, each(grids, "width"))
  nodes <- each(parts, "nodes")
  grid <- summary_grid(merged)
  grid <- summary_grid(merged, coarsest(c(list(grid), each(nodes, "grid"))))
  merged$nodes <- merge_sums(nodes, grid)
  windows <- do.call(c, each(parts, "windows"))
  free <- lengths(each(windows, "bias")) == 0
  merged$windows <- windows[!free]
  if (!any(free)) {
    return(merged)
  }
  triples <- do.call(c, each(windows[free], "triples"))
  triples <- lapply(split(triples, names(triples)), function(own) {
    c(merge_sums(unname(own), grid), list(
      fourth = Reduce(`+`, each(own, "fourth")),
      effective = sum(pluck_numbers(own, "effective"))
    ))
  })
  tables <- do.call(c, each(windows[free], "moves"))
  moves <- lapply(split(tables, duration_classes(tables)), function(own) {
    grid <- summary_grid(merged, coarsest(each(own, "grid")))
    regrid_moves(own, grid, stored_group(own, grid))
  })
  merged$windows <- c(
    list(list(bias = NULL, moves = unname(moves), triples = triples)),
    merged$windows
  )
  merged
}

# The smallest groups of a grid that hold those of the tables.
stored_group <- function(tables, grid) {
  widths <- lapply(tables, function(table) table$group * table$grid$width)
  pmax(round(do.call(pmax, widths) / grid$width), 1)
}

# A summary of one unbiased window, under this function.
with_field_bias <- function(data, bias, thermal) {
  table <- field_bias_table(
    cell_centres(data$nodes$grid, data$nodes$cell), data$period,
    function(x, around) bias_values(bias, x, data$period) / thermal
  )
  data$nodes <- with_bias_slopes(data$nodes, table)
  data$windows[[1]]$bias <- table
  data$kT <- thermal
  data
}

# A summary as the data of a fit; see field_data().
stored_field_data <- function(statistics, dt, time, period, request) {
  data <- stored_data(statistics, dt, time, period, request)
  data$domain <- field_domain(lapply(data$axes, function(axis) {
    field_axis(axis$lowest, axis$highest, axis$period)
  }))
  data$biases <- Filter(length, lapply(data$windows, `[[`, "bias"))
  data
}

# The lattice, of about so many `cells` or as many as the tables of these `lags`
# allow, that covers the domain. NULL if there are none.
stored_lattice <- function(windows, lags, domain, cells) {
  tables <- unlist(lapply(windows, `[[`, "moves"), recursive = FALSE)
  tables <- tables[pluck_numbers(tables, "lag") %in% lags]
  if (length(tables) > 0) {
    widths <- lapply(tables, function(table) table$grid$width)
    shared_field_grid(
      domain$origin, domain$origin + domain$span,
      ifelse(domain$periodic, domain$span, Inf),
      do.call(pmax, c(widths, list(domain$span / cells / sqrt(2))))
    )
  }
}

# As count_field_moves(), from a window of a summary.
stored_tables <- function(window, lag, grid, spread, typical) {
  tables <- lapply(window$moves, function(table) {
    own <- spread * sqrt(table$duration / table$pairs / typical)
    usable <- min(own) >= tolerances$cells_per_move[["least"]] / sqrt(2)
    if (table$lag == lag && usable) {
      group <- pmax(
        stored_group(list(table), grid), nested_groups(own, grid$cells)
      )
      regrid_moves(list(table), grid, group)
    }
  })
  Filter(length, tables)
}

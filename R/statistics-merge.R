# Adding up the summaries of several paths; see R/statistics-pass.R.

merge_statistics <- function(parts) {
  periods <- unique(lapply(parts, `[[`, "period"))
  same <- vapply(periods, function(x) isTRUE(all.equal(x, periods[[1]])), NA)
  if (!all(same)) {
    abort(
      "The statistics have different periods: ",
      paste(vapply(periods, toString, ""), collapse = "; "), "."
    )
  }
  if (length(periods[[1]]) == 2) {
    return(merge_field_statistics(parts))
  }
  merged <- merge_summaries(parts)
  frame <- shared_frame(merged$lowest, merged$highest, merged$period)
  nodes <- lapply(parts, `[[`, "nodes")
  if (is.finite(merged$period)) {
    merged$nodes$weights <- Reduce(`+`, lapply(nodes, `[[`, "weights"))
  } else {
    merged$nodes <- regrid(nodes, new_grid(2048, frame$origin, frame$span))
  }
  if (any(vapply(parts, function(part) !is.null(part$windows), NA))) {
    return(merge_windows(merged, parts))
  }
  for (lag in names(merged$triples)) {
    sums <- do.call(cbind, lapply(parts, function(part) part$triples[[lag]]))
    cell <- floor((sums[2, ] / sums[1, ] - frame$origin) / frame$span * 1024)
    merged$triples[[lag]] <- unname(t(rowsum(t(sums), cell)))
  }
  tables <- do.call(c, lapply(parts, `[[`, "moves"))
  merged$moves <- unname(
    lapply(split(tables, duration_classes(tables)), merge_tables, frame)
  )
  merged
}

# The first of the `parts`, with the counts and the times of them all.
merge_totals <- function(parts) {
  merged <- unclass(parts[[1]])
  for (name in c(
    "duration", "squared_steps", "log_steps", "steps", "dropped", "stuck",
    "wild"
  )) {
    merged[[name]] <- sum(vapply(parts, function(part) part[[name]] + 0, 1))
  }
  merged
}

# The same for all that summarise_paths() gives but the nodes.
merge_summaries <- function(parts) {
  each <- function(name) vapply(parts, function(part) part[[name]] + 0, 1)
  merged <- merge_totals(parts)
  for (name in c("highest", "longest_move", "rounding")) {
    merged[[name]] <- max(each(name))
  }
  merged$lowest <- min(each("lowest"))
  merged$jumps <- any(each("jumps") > 0)
  merged$spread <- sqrt(stats::weighted.mean(each("spread")^2, each("steps")))
  merged
}

duration_classes <- function(tables) {
  steps <- pluck_numbers(tables, "duration") / pluck_numbers(tables, "pairs")
  paste(pluck_numbers(tables, "lag"), round(4 * log2(steps)))
}

shared_thermal <- function(parts) {
  thermal <- unique(unlist(lapply(parts, `[[`, "kT")))
  if (length(thermal) > 1) {
    abort("The statistics have different `kT`: ", toString(thermal), ".")
  }
  thermal
}

merge_windows <- function(merged, parts) {
  thermal <- shared_thermal(parts)
  windows <- lapply(parts, function(part) {
    part$windows %||% as_one_window(part)$windows
  })
  merged[c("moves", "triples")] <- NULL
  merged[c("windows", "kT")] <- list(do.call(c, windows), thermal)
  merged
}

# All cells are a power of two apart in width and share their edges, so the
# finer ones fit into the coarsest.
merge_tables <- function(tables, frame) {
  merged <- tables[[1]]
  merged$origin <- frame$origin
  merged$width <- max(
    pluck_numbers(tables, "width"), frame$span / tolerances$most_cells
  )
  placed <- lapply(tables, function(table) {
    cell <- function(own) {
      floor(
        (table$origin - frame$origin + (own + 0.5) * table$width) / merged$width
      )
    }
    from <- cell(table$from)
    list(
      from = from, move = cell(table$from + table$move) - from,
      count = table$count
    )
  })
  placed <- bind_parts(placed)
  merged[names(placed)] <- .Call(
    C_collect_moves, placed$from, placed$move, placed$count
  )
  merged$pairs <- sum(pluck_numbers(tables, "pairs"))
  merged$duration <- sum(pluck_numbers(tables, "duration"))
  merged$rounding <- max(pluck_numbers(tables, "rounding"))
  merged$wraps <- any(vapply(tables, `[[`, NA, "wraps"))
  merged
}

# The paths in blocks, for R/likelihood-adjustment.R.

# The likelihood with single pairs as entries, each marked with its block, and
# the share of the data that is `sampled`. NULL if the paths are too short.
block_likelihood <- function(task, found) {
  each <- function(name) pluck_numbers(found$lattices, name)
  blocks <- tolerances$blocks
  windows <- window_paths(task$data$paths)
  most <- ceiling(tolerances$block_pairs / sqrt(length(windows))) * task$lag
  # Every block takes a part of every window.
  stretches <- lapply(windows, path_stretches, blocks, most)
  steps <- pluck_numbers(stretches, "steps")
  if (mean(steps) < tolerances$least_block_pairs * blocks * max(each("lag"))) {
    return(NULL)
  }
  domain <- task$data$domain
  groups <- split(found$lattices, paste(each("lag"), each("window")))
  lattices <- unlist(recursive = FALSE, lapply(unname(groups), function(own) {
    pairs <- block_pairs(
      stretches[[own[[1]]$window]], own[[1]]$lag, task$data$rounding
    )
    steps <- sort(pluck_numbers(own, "step"))
    edges <- sqrt(c(steps[1] / 4, steps) * c(steps, 4 * max(steps)))
    class <- findInterval(pairs$duration, edges)
    lapply(own, function(lattice) {
      rows <- which(class == match(lattice$step, steps))
      cell <- function(x) {
        u <- to_standard(domain, x[rows])
        floor((u - lattice$points[1]) / lattice$width + 0.75)
      }
      entries <- fold_moves(cell(pairs$from), cell(pairs$to), lattice)
      sorted <- order(entries$from, method = "radix")
      utils::modifyList(lattice, list(
        from = entries$from[sorted], move = entries$move[sorted],
        count = rep(1, length(rows)), block = pairs$block[rows][sorted]
      ))
    })
  }))
  lattices <- Filter(function(lattice) length(lattice$from) > 0, lattices)
  replace(
    found$likelihood, c("lattices", "blocks", "sampled"),
    list(lattices, blocks, sum(steps) / task$data$steps)
  )
}

# The paths cut into `blocks` equal parts, of which only the first `most` steps
# are kept. `block` gives each run's.
path_stretches <- function(paths, blocks, most) {
  runs <- paths$runs
  before <- cumsum(c(0, runs[3, ] - 1))
  starts <- floor(seq(0, paths$steps, length.out = blocks + 1))
  ends <- pmin(starts[-1], starts[-(blocks + 1)] + most)
  cuts <- sort(unique(c(before, starts, ends)))
  first <- cuts[-length(cuts)]
  block <- findInterval(first, starts)
  run <- findInterval(first, before)
  kept <- first < ends[block]
  paths$block <- block[kept]
  with_own_runs(paths, rbind(
    runs[1, run], runs[2, run] + first - before[run], diff(cuts) + 1
  )[, kept, drop = FALSE])
}

# The stretches' pairs at a lag, with rounded values spread over their step.
block_pairs <- function(stretches, lag, rounding) {
  steps <- sample_pairs(stretches, 1, Inf)
  lengths <- stretches$runs[3, ] - 1
  first <- sequence(pmax(lengths - lag + 1, 0), cumsum(lengths) - lengths + 1)
  over_lag <- function(x) {
    sums <- cumsum(c(0, x))
    sums[first + lag] - sums[first]
  }
  spread <- if (rounding > 0) {
    rounding * (stats::pnorm(.Call(C_normals, length(steps$from) + 1, 1)) - 0.5)
  } else {
    numeric(length(steps$from) + 1)
  }
  from <- steps$from[first]
  list(
    from = from + spread[first],
    to = from + over_lag(steps$move) + spread[first + lag],
    duration = over_lag(steps$duration),
    block = as.double(rep(stretches$block, lengths)[first])
  )
}

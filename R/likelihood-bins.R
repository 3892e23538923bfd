# A long signal as the means of bins; R/likelihood-sites.R describes the result.
# The means of far finer cells show what the bins would lose: a cycle that is
# too fast for them shortens them all, and a bin with a jump or a spike is split
# into its cells. The noise of such cells is taken as independent, with the
# long-run variance, which can only overstate that of their differences.

binned_sites <- function(points, domain, bins) {
  grid <- cell_grid(length(points$y), domain, max(tolerances$cells, bins))
  cells <- .Call(C_bin_means, points, grid, seq_len(grid$cells))
  cell <- seq_len(grid$cells) - 1L
  size <- max(round(grid$cells / bins), 1)
  filled <- sum(tabulate(cell[cells[, 1] > 0] %/% size + 1) > 0)
  pooled <- filled < tolerances$filled * bins
  size <- if (pooled) 1 else min(size, longest_bin(cells))
  bin <- cell %/% as.integer(size) + 1L
  split <- if (size > 2) uneven_bins(cells, bin)[bin] else bin < 0
  first <- cell %% size == 0 | split
  sums <- if (all(first)) {
    cells
  } else {
    .Call(C_bin_means, points, grid, cumsum(first))
  }
  kept <- sums[, 1] > 0
  sums <- sums[kept, , drop = FALSE]
  split <- split[first][kept]
  range <- grid$span / domain$span
  list(
    u = to_standard(domain, grid$origin) + range * sums[, 2], y = sums[, 3],
    weights = sums[, 1], bin = range / grid$cells * ifelse(split, 1, size),
    split = split, finest = if (any(split)) range / grid$cells,
    places = sum(!duplicated(bin[first][kept])),
    within = list(
      squares = sum(sums[, 4]), dof = sum(sums[, 5]), pooled = pooled
    )
  )
}

# On the line, evenly spaced points fill the cells equally.
cell_grid <- function(count, domain, cells) {
  grid <- c(domain[c("origin", "span", "periodic")], cells = cells)
  if (!domain$periodic) {
    gap <- point_gap(domain, count)
    size <- ceiling(count / cells)
    grid$cells <- ceiling(count / size)
    grid$origin <- domain$window[1] - gap / 2
    grid$span <- grid$cells * size * gap
  }
  grid
}

# The most cells that a bin may hold and still resolve every line of the cells'
# periodogram. A line stands out from the frequencies about it.
longest_bin <- function(cells) {
  seen <- cells[, 1] > 0
  # An empty cell repeats the last value.
  y <- cells[seen, 3][pmax.int(cumsum(seen), 1)]
  size <- power_of_two(length(y))
  sums <- stats::fft(pad_to(y - mean(y), size))[seq_len(size / 2)]
  power <- Re(sums)^2 + Im(sums)^2
  near <- tolerances$periodogram_band
  level <- repeat_each(.colMeans(power, near, size / 2 / near), near)
  lines <- which(power > level * log(size / 2 / tolerances$false_cycles))
  max(floor(size / max(lines, 1) / tolerances$bins_a_cycle), 1)
}

# Whether each bin, or a neighbour, has cells that leave its line, or a mean
# that leaves its neighbours' line, by more than is usual about there.
uneven_bins <- function(cells, bin) {
  seen <- cells[, 1] > 0
  means <- list(
    x = cells[seen, 2], y = cells[seen, 3], weights = cells[seen, 1]
  )
  sums <- .Call(
    C_bin_means, means, list(origin = 0, span = 1, periodic = FALSE), bin
  )
  rows <- which(sums[, 1] > 0)
  # The cube root of a mean square is about normal, and its spread is taken from
  # the data, since correlated noise has fewer degrees of freedom.
  standard <- function(squares) {
    root <- squares^(1 / 3)
    usual <- stats::runmed(root, tolerances$usual_bins, endrule = "constant")
    excess <- root / (usual + 1e-300) - 1
    excess / (stats::quantile(excess, stats::pnorm(1), names = FALSE) + 1e-9)
  }
  score <- pmax.int(
    standard(sums[rows, 4] / pmax.int(sums[rows, 5], 1)),
    standard(c(0, diff(sums[rows, 3], differences = 2), 0)^2)
  )
  least <- -stats::qnorm(tolerances$false_splits / length(rows))
  top <- rows[peaks(score, tolerances$split_bins, least)]
  seq_len(nrow(sums)) %in% c(top - 1, top, top + 1)
}

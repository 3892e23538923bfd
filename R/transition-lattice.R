# A table of moves (see count_moves()) on the lattice of the Markov chain that
# stands for the diffusion, in standard units.

# Adds the `centre` and `spread` of the moves in the user's units. Wrapped moves
# are written around their mean direction.
describe_moves <- function(table, basis) {
  if (table$wraps) {
    cells <- round(basis$span / table$width)
    counts <- tally(table$move %% cells, table$count, cells)
    mean <- resultant((seq_len(cells) - 1) / cells, counts)
    clear <- Mod(mean) > 4 * sqrt(sum(counts))
    first <- round(clear * Arg(mean) / (2 * pi) * cells) - cells / 2
    table$move <- (table$move - first) %% cells + first
  }
  lowest <- min(table$move)
  counts <- tally(
    table$move - lowest, table$count, max(table$move) - lowest + 1
  )
  moves <- robust_spread(lowest + seq_along(counts) - 1, counts)
  table$centre <- moves$centre * table$width
  table$spread <- moves$spread * table$width
  table
}

# The chain needs three cells to a move's standard deviation and four to the
# shortest wave. `spread` is what the table's moves should have.
new_lattice <- function(table, basis, waves, spread) {
  speed <- abs(table$centre) / spread^2
  wanted <- min(spread / 3, basis$span / max(64, 2 * waves), 0.25 / speed)
  merge <- 2^max(floor(log2(wanted / table$width) + 1e-9), 0)
  width <- table$width * merge
  first <- floor((basis$origin - table$origin) / width + 1e-6)
  cells <- ceiling(basis$span / width - 1e-6)
  from <- table$from %/% merge
  move <- (table$from + table$move) %/% merge - from
  from <- if (basis$periodic) (from - first) %% cells else from - first

  rows <- lattice_rows(
    move, table$centre / width, max(spread, table$spread) / width
  )
  if (table$wraps && rows[2] - rows[1] >= cells - 1) {
    rows <- round(table$centre / width) - cells / 2 + c(0, cells - 1)
    rows <- rows - max(rows[1], 0) - min(rows[2], 0)
    move <- (move - rows[1]) %% cells + rows[1]
  }
  size <- rows[2] - rows[1] + 1
  index <- from * size + move - rows[1]
  index[move < rows[1] | move > rows[2]] <- -1
  counts <- matrix(tally(index, table$count, size * cells), size)
  lattice <- list(
    counts = counts,
    starts = colSums(counts),
    lowest = rows[1],
    wraps = table$wraps,
    width = width / basis$span,
    u = to_standard(
      basis, table$origin + (first + seq_len(cells) - 0.5) * width
    ),
    beyond = table$pairs - sum(counts),
    pairs = table$pairs,
    step = table$duration / table$pairs,
    lag = table$lag,
    # A cell's own width, and rounding with the spreading that undoes it.
    blur = 1 / 12 + (table$rounding / width)^2 / 6
  )
  c(
    lattice,
    start_groups(lattice$starts, min(0.75 * spread / width, cells / 10))
  )
}

# The moves, in cells, that the chain is followed for. They include 0.
lattice_rows <- function(move, centre, spread) {
  seen <- clamp(
    range(move) - centre, -max(128, 16 * spread), max(128, 16 * spread)
  )
  reach <- pmax(abs(seen) + 1.5 * spread, 5.5 * spread) + 2
  c(
    floor(min(centre - reach[1], -3 * spread - 2)),
    ceiling(max(centre + reach[2], 3 * spread + 2))
  )
}

# One occupied cell near the middle of each stretch of `length` cells, and the
# moves that start in the stretch.
start_groups <- function(starts, length) {
  cell <- which(starts > 0) - 1
  moves <- starts[cell + 1]
  group <- cell %/% max(floor(length), 1)
  sums <- rowsum(cbind(moves, moves * cell), group)
  middle <- (sums[, 2] / sums[, 1])[match(group, unique(group))]
  nearest <- order(group, abs(cell - middle))
  list(
    group_starts = cell[nearest][!duplicated(group[nearest])],
    group_moves = unname(sums[, 1])
  )
}

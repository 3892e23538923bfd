# The spread of a curve (see R/curve.R): its variance, and draws of it.

# The variance of a curve's linear values under the given moments.
linear_variance <- function(curve, moments) {
  head <- seq_len(nrow(moments$covariance))
  leading <- curve$design[, head, drop = FALSE]
  tail <- seq_len(ncol(curve$design) - length(head))
  variance <- rowSums(times_design(curve, moments$covariance) * leading) +
    drop(curve$design^2 %*% c(0 * head, moments$variance[tail])) + curve$rest
  pmax(variance, 0)
}

# The design times each row of leading coefficients, a column for each.
times_design <- function(curve, rows) .Call(C_times_design, curve$design, rows)

# The same, plus noise for the terms beyond the design.
apply_design <- function(curve, rows, seed) {
  values <- times_design(curve, rows)
  if (any(curve$rest > 0)) {
    values <- values + sqrt(curve$rest) * .Call(C_normals, length(values), seed)
  }
  values
}

# `n` draws of a curve, one a row. A NULL `seed` follows set.seed().
curve_draws <- function(fit, curve, n, seed) {
  draws <- coefficient_draws(fit$posterior, n, ncol(curve$design), seed)
  offset <- curve$mean - design_mean(curve, fit$posterior)
  map_draws(draws, max(dim(curve$design)), function(draws, first) {
    own_seed <- if (!is.null(seed)) seed * 2^32 + first
    values <- apply_design(curve, draws, own_seed) + offset
    (curve$link %||% identity)((curve$transform %||% identity)(values))
  })
}

# The design's share of a curve's mean.
design_mean <- function(curve, posterior) {
  drop(curve$design %*% posterior$mean[seq_len(ncol(curve$design))])
}

# Maps the rows of `draws`, so few at a time that the work stays in the cache.
# `columns(draws, first)` gives a column for each of the rows from `first` on,
# and works on `size` numbers for each.
map_draws <- function(draws, size, columns) {
  out <- NULL
  for (rows in blocks(nrow(draws), max(2^16 %/% size, 32))) {
    mapped <- t(columns(draws[rows, , drop = FALSE], rows[1]))
    if (is.null(out)) out <- matrix(0, nrow(draws), ncol(mapped))
    out[rows, ] <- mapped
  }
  out
}

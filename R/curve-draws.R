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

# The design times each row of leading coefficients, a column for each. Summing
# waves directly is faster than the reference BLAS.
times_design <- function(curve, rows) {
  waves <- curve$waves
  direct <- seq_len(ncol(rows)) %in% waves$terms
  others <- function() {
    used <- which(!direct)
    used <- used[!colSums(curve$design[, used, drop = FALSE] != 0) %in% 0]
    product(
      curve$design[, used, drop = FALSE], rows[, used, drop = FALSE],
      transposed = TRUE
    )
  }
  if (!any(direct)) {
    return(others())
  }
  summed <- wave_values(
    t(rows[, direct, drop = FALSE]) * waves$factor, waves$u, waves$order
  )
  below <- nrow(curve$design) - nrow(summed)
  if (below > 0) summed <- rbind(summed, matrix(0, below, ncol(summed)))
  summed + others()
}

# The same, plus noise for the terms beyond the design.
apply_design <- function(curve, deviations, seed) {
  values <- times_design(curve, deviations)
  if (any(curve$rest > 0)) {
    values <- values + sqrt(curve$rest) * .Call(C_normals, length(values), seed)
  }
  values
}

# `n` draws of a curve, one a row. A NULL `seed` follows set.seed().
curve_draws <- function(fit, curve, n, seed) {
  draws <- coefficient_draws(fit$posterior, n, ncol(curve$design), seed)
  mean <- fit$posterior$mean[seq_len(ncol(draws))]
  map_draws(draws, max(dim(curve$design)), function(draws, first) {
    deviations <- draws - repeat_each(mean, nrow(draws))
    own_seed <- if (!is.null(seed)) seed * 2^32 + first
    values <- apply_design(curve, deviations, own_seed) + curve$mean
    (curve$link %||% identity)((curve$transform %||% identity)(values))
  })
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

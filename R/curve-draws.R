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
times_design <- function(curve, rows) {
  .Call(C_times_design, curve$design, rows, NULL)
}

# The same, plus noise for the terms beyond the design and an `offset`; see
# draw_parts in src/design.h.
apply_design <- function(curve, rows, seed, offset = 0, block = nrow(rows),
                         time_scale = NULL) {
  each <- function(x) rep_len(as.double(x), nrow(curve$design))
  .Call(C_times_design, curve$design, rows, list(
    offset = each(offset), rest = each(curve$rest), noisy = any(curve$rest > 0),
    seed = seed, block = block, time_scale = time_scale
  ))
}

# `n` draws of a curve, one a column. A NULL `seed` follows set.seed().
curve_draws <- function(fit, curve, n, seed) {
  posterior <- fit$posterior
  draws <- coefficient_draws(posterior, n, ncol(curve$design), seed)
  offset <- curve$mean - design_mean(curve, posterior)
  level <- curve$time_scale
  block <- cached_draws(max(dim(curve$design) + c(length(level), 0)))
  linear <- function(draws) {
    apply_design(
      curve, draws, if (!is.null(seed)) seed * 2^32 + 1, offset, block,
      if (!is.null(level)) exp(draws[, level] - posterior$mean[level])
    )
  }
  values <- if (is.null(curve$transform)) {
    linear(draws)
  } else {
    do.call(cbind, lapply(blocks(n, block), function(rows) {
      curve$transform(linear(draws[rows, , drop = FALSE]))
    }))
  }
  (curve$link %||% identity)(values)
}

# How many draws of this `size` stay in the cache together.
cached_draws <- function(size) max(2^16 %/% size, 32)

# The design's share of a curve's mean.
design_mean <- function(curve, posterior) {
  drop(curve$design %*% posterior$mean[seq_len(ncol(curve$design))])
}

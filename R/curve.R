# A curve is a function of the coefficients at some points:
#   mean       a linear function's posterior mean, a row for each point
#   design     its matrix over the leading terms
#   rest       the variance, at each point, of the terms beyond those
#   time_scale optional: the term whose exponential multiplies the values
#   link       optional: a rising function to apply to each value
#   transform  optional: takes the linear values, a column for each draw, to the
#              curve's values at the points asked for; `rest` is then 0
# Only `mean` is computed if `design` is FALSE.

curve_choices <- function(fit) {
  if (is_field(fit)) {
    if (is_drift(fit)) field_choices else "signal"
  } else if (is_drift(fit)) {
    c("drift", "sigma", "diffusion", "potential", "density", "free_energy")
  } else {
    c("signal", "derivative")
  }
}

check_what <- function(fit, what) {
  check_choice(what %||% curve_choices(fit), curve_choices(fit), "what")
}

new_curve <- function(fit, at, what, design = TRUE) {
  if (is_field(fit)) {
    return(points_curve(fit, what, design)(at))
  }
  if (is_drift(fit)) {
    return(drift_curve(fit, at, what, design))
  }
  u <- to_standard(fit$domain, at)
  order <- as.double(what == "derivative")
  curve <- series_curve(fit, u, order, design)
  curve <- scale_curve(curve, fit$basis$unit / fit$domain$span^order)
  curve$mean <- curve$mean + (1 - order) * fit$basis$centre
  curve
}

curve_estimate <- function(curve) {
  if (!is.null(curve$transform)) {
    curve$mean <- drop(curve$transform(as.matrix(curve$mean)))
  }
  (curve$link %||% identity)(curve$mean)
}

# The estimate alone. Small blocks stay in the cache, but a density or a long
# sequence has too much to set up for each.
curve_values <- function(fit, at, what, link = TRUE) {
  whole <- is_sequence(fit) || what %in% c("density", "free_energy")
  values <- numeric(length(at))
  for (rows in blocks(length(at), if (whole) 2^21 else 2^16)) {
    curve <- new_curve(fit, at[rows], what, design = FALSE)
    if (!link) curve$link <- NULL
    values[rows] <- curve_estimate(curve)
  }
  values
}

scale_curve <- function(curve, factor) {
  curve$mean <- curve$mean * factor
  if (!is.null(curve$design)) {
    curve$design <- curve$design * factor
    curve$rest <- curve$rest * factor^2
  }
  curve
}

# One term of the head, or 0 if `term` is empty.
term_curve <- function(fit, term) {
  design <- matrix(0, 1, length(fit$posterior$model$fixed))
  design[term] <- 1
  list(mean = sum(fit$posterior$mean[term]), design = design, rest = 0)
}

stack_curves <- function(first, second) {
  stacked <- list(mean = c(first$mean, second$mean))
  if (!is.null(first$design)) {
    terms <- max(ncol(first$design), ncol(second$design))
    widen <- function(x) cbind(x, matrix(0, nrow(x), terms - ncol(x)))
    stacked$design <- rbind(widen(first$design), widen(second$design))
    stacked$rest <- c(first$rest, second$rest)
  }
  stacked
}

# The fit's own series in standard units; `order` is as in R/basis.R.
series_curve <- function(fit, u, order = 0, design = TRUE) {
  posterior <- fit$posterior
  domain <- fit$domain
  basis <- fit$basis
  coefficients <- significant_coefficients(fit, order)
  continued <- function(inside) {
    continue_series(inside, domain, basis, u, order)
  }
  local <- which(posterior$model$kind == "feature")
  features <- function(u, order, sizes = NULL) {
    feature_values(posterior$model$features, u, domain$periodic, order, sizes)
  }
  curve <- list(mean = drop(continued(function(u, order) {
    values <- as.matrix(series_values(coefficients, u, basis$trend, order))
    if (length(local) == 0) {
      values
    } else {
      values + features(u, order, posterior$mean[local])
    }
  })))
  if (!design) {
    return(curve)
  }
  tail <- significant_tail(fit, u, order)
  head <- length(posterior$model$fixed)
  used <- series_terms(fit, head + tail$terms)
  curve$design <- matrix(0, length(u), head + tail$terms)
  curve$design[, used] <- continued(function(u, order) {
    series_design(u, basis$trend, length(used) - basis$trend, order)
  })
  if (length(local) > 0) curve$design[, local] <- continued(features)
  outside <- which(posterior$model$kind == "outside")
  if (length(outside) > 0) {
    curve$design[, outside] <- basis$spread * outside_design(domain, u, order)
  }
  curve$rest <- rep(tail$rest, length(u))
  curve
}

# A long sequence ends in terms that rounding would lose.
significant_coefficients <- function(fit, order) {
  mean <- fit$posterior$mean
  if (!is_sequence(fit)) {
    return(with_slope(fit, mean[series_terms(fit)]))
  }
  each <- blocks(length(mean), 4096)
  sizes <- vapply(each, function(rows) {
    sum(abs(mean[rows])) * max(rows)^max(order, 0)
  }, 1)
  last <- max(which(reverse_cumsum(sizes) > 1e-16 * max(sizes)), 1)
  pad_to(mean, max(each[[last]]))
}

with_slope <- function(fit, coefficients) {
  coefficients + pad_to(c(0, fit$basis[["slope"]]), length(coefficients))
}

# How many tail terms a design needs, and the variance of the others, which
# either is negligible or varies too fast to be correlated between the points.
significant_tail <- function(fit, u, order) {
  posterior <- fit$posterior
  tail <- length(posterior$variance)
  if (tail == 0) {
    return(list(terms = 0, rest = 0))
  }
  waves <- posterior$model$kind == "wave"
  head <- diag(posterior$covariance)[waves]
  variance <- function(rows) {
    speed <- if (order == 0) 1 else pi * (length(head) + rows)
    posterior$variance[rows] * speed^(2 * order)
  }
  near <- min(tail, 4096)
  far <- sum_blocks(tail - near, function(rows) variance(near + rows))
  left <- reverse_cumsum(c(variance(seq_len(near)), far))
  # An uneven design leaves the head's variances large but the curve's small.
  least <- left[1] + (order == 0) * sum(pmin(head, 1 / mean_gram(fit)))
  if (is.unsorted(u)) u <- sort(u)
  spacing <- if (length(u) > 1) median_of(differences(u)) else 1
  most <- min(clamp(4 / spacing, 256, 4096), max(2e7 / length(u), 64))
  terms <- min(which(left <= tolerances$band_tail * least) - 1, floor(most))
  terms <- max(terms, min(fit$basis$trend, tail))
  list(terms = terms, rest = left[terms + 1])
}

mean_gram <- function(fit) {
  model <- fit$posterior$model
  mean(diag(model$gram)[model$kind == "wave"])
}

# Limits from the quantiles of the mixture's marginals.

# Each component's `mean`, less the mixture's, and standard `deviation`. With
# `counts`, that many of its `draws` too, less its mean, a column for each,
# and the sum of their `squares` at each point.
curve_marginals <- function(posterior, components, curve, counts = NULL) {
  design <- curve$design
  found <- or_indefinite(.Call(
    C_curve_marginals, posterior$model, components,
    list(
      design = design, rest = rep_len(as.double(curve$rest), nrow(design)),
      counts = counts
    )
  ))
  found$mean <- found$mean - design_mean(curve, posterior)
  c(found, list(weights = components$weight))
}

# Near a jump of uncertain place a mean and a standard deviation do not describe
# the posterior. So the band takes far pointwise quantiles, and moves them by
# the multiple of the typical standard deviation that gives it mass `level`.
quantile_limits <- function(posterior, components, curve, level) {
  weight <- components$weight
  draws <- band_draws(level) / 3
  counts <- 4 * pmax(ceiling(round(weight * draws / 4, 6)), 1)
  marginals <- curve_marginals(posterior, components, curve, counts)
  limits <- marginal_limits(
    marginals, 1 - (1 - level) / tolerances$band_places, "shape"
  )
  unit <- drop(marginals$deviation %*% weight)
  scale <- reciprocal(unit)
  # Matching the draws' variance to the known one removes most of their error,
  # so a third as many do.
  matched <- sqrt(
    drop(marginals$deviation^2 %*% counts) *
      reciprocal(marginals$squares)
  )
  sample <- list(
    offsets = scale * (marginals$mean - (limits$upper + limits$lower) / 2),
    deviations = marginals$draws, scale = scale * matched, counts = counts,
    weights = weight,
    slack = ifelse(scale > 0, scale * (limits$upper - limits$lower) / 2, Inf)
  )
  # No state's share of a power of two lies half way between whole numbers.
  margin <- .Call(C_band_multiplier, sample, power_of_two(8 * draws), level)
  margin <- ifelse(scale > 0, unit * margin, 0)
  list(lower = limits$lower - margin, upper = limits$upper + margin)
}

bind_marginals <- function(each, components) {
  column <- function(part) do.call(cbind, lapply(each, `[[`, part))
  list(
    mean = column("mean"), deviation = column("deviation"),
    weights = components$weight
  )
}

marginal_limits <- function(marginals, level, use = "limits") {
  limits <- .Call(
    C_band_limits, marginals, stats::qnorm((1 + level) / 2),
    tolerances$near_quantile[[use]]
  )
  list(lower = limits[, 1], upper = limits[, 2])
}

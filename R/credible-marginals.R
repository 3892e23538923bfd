# Limits from the quantiles of the mixture's marginals.

# Each component's mean, less the mixture's, and standard deviation. With
# `counts`, that many of its draws too, a column for each.
curve_marginals <- function(posterior, components, curve, counts = NULL) {
  terms <- ncol(curve$design)
  centre <- drop(curve$design %*% posterior$mean[seq_len(terms)])
  each <- lapply(seq_len(nrow(components)), function(i) {
    component <- lapply(components, `[`, i)
    own <- present_model(posterior$model, component$variant, terms)
    component[c("variant", "weight")] <- list(0, 1)
    part <- curve
    part$rest <- curve$rest * exp(component$log_dispersion %||% 0)
    if (length(own$kept) < terms) {
      part$design <- curve$design[, own$kept, drop = FALSE]
      if (!is.null(curve$waves)) {
        part$waves$terms <- match(curve$waves$terms, own$kept)
      }
    }
    moments <- or_indefinite(.Call(C_posterior_moments, own, component))
    mean <- drop(part$design %*% moments$mean) - centre
    list(
      mean = mean, deviation = sqrt(linear_variance(part, moments)),
      draws = if (!is.null(counts)) {
        drawn <- .Call(C_posterior_draws, own, component, list(
          chosen = rep(1L, counts[i]), terms = length(own$kept), apart = TRUE,
          seed = i
        ))
        mean + apply_design(part, drawn$draws, seed = i)
      }
    )
  })
  bind_marginals(each, components)
}

# Near a jump of uncertain place a mean and a standard deviation do not describe
# the posterior. So the band takes far pointwise quantiles, and moves them by
# the multiple of the typical standard deviation that gives it mass `level`.
quantile_limits <- function(posterior, components, curve, level) {
  weight <- components$weight
  counts <- ceiling(weight * band_draws(level))
  marginals <- curve_marginals(posterior, components, curve, counts)
  far <- 1 - (1 - level) / tolerances$band_places
  limits <- marginal_limits(marginals, far)
  unit <- pmax(drop(marginals$deviation %*% weight), 1e-300)
  draws <- marginals$draws
  excess <- t(pmax(limits$lower - draws, draws - limits$upper) / unit)
  excess <- excess[cbind(seq_len(nrow(excess)), max.col(excess, "first"))]
  margin <- unit *
    weighted_quantile(excess, rep(weight / counts, counts), level)
  list(lower = limits$lower - margin, upper = limits$upper + margin)
}

bind_marginals <- function(each, components) {
  column <- function(part) do.call(cbind, lapply(each, `[[`, part))
  list(
    mean = column("mean"), deviation = column("deviation"),
    draws = column("draws"), weights = components$weight
  )
}

marginal_limits <- function(marginals, level) {
  z <- stats::qnorm((1 + level) / 2)
  list(
    lower = .Call(C_band_quantile, marginals, -z),
    upper = .Call(C_band_quantile, marginals, z)
  )
}

# Simpler drifts that the default prior gives mass to, as variants of the model
# (see R/engine-model.R). All have equal prior odds:
#   wide      the model itself, whose trend has a wide prior
#   weak      a trend that the data only just determine (Zellner's g-prior), so
#             that the others do not win merely because the wide prior is wide
#   no_flux   on a circle, an equilibrium: drift / sigma^2 averages to zero
#   none      no drift at all. Its odds are against all the scales of the waves
#             that have under one degree of freedom.

# Each has its `log_factor`, the variances of its `trend`, and if it changes the
# likelihood a `block`. `flux` is from flux_functional(), or NULL if none can
# flow.
simpler_drifts <- function(model, best, prior, setting, flux, reversible) {
  learnt <- identical(prior$tuning, "hierarchical") && is.null(prior$scale)
  trend <- which(model$kind %in% c("constant", "line"))
  closed <- !is.null(flux) && isTRUE(reversible)
  wide <- list(log_factor = 0, trend = model$fixed[trend])
  if (length(trend) == 0 || !learnt && !closed) {
    return(list(wide = wide))
  }
  variances <- prior_deviations(model, best)[head_terms(model)]^2
  evidence <- function(fixed) {
    evidence_problem(replace(model, "fixed", list(fixed)))$offset
  }
  own <- evidence(variances)
  weak <- pmin(diffusion_prior$weak_trend / diag(model$gram)[trend], wide$trend)
  Filter(length, list(
    wide = if (!closed) wide,
    weak = if (!closed) {
      list(
        log_factor = evidence(replace(variances, trend, weak)) - own,
        trend = weak
      )
    },
    none = if (learnt) {
      list(
        log_factor = evidence(variances * !is_series(model$kind)) - own -
          scale_integral(model, prior, setting, best),
        trend = 0 * weak
      )
    },
    no_flux = if (!is.null(flux) && !isFALSE(reversible)) {
      c(without_flux(model, best, variances, flux), wide["trend"])
    }
  ))
}

# The log of the evidence integrated over the scale's prior, over its value at
# the `best` scale.
scale_integral <- function(model, prior, setting, best) {
  prior$smoothness <- best$smoothness
  problem <- evidence_problem(model)
  problem$most_df <- 2 * best$effective_df + tolerances$first_df
  found <- search_scale(problem, family_of(prior)$search_set(setting))[[1]]
  found$log_total + problem$offset - found$log_evidence
}

# The model given that the flux, linearised at the mean, is zero. Its Bayes
# factor is the Savage-Dickey ratio.
without_flux <- function(model, best, variances, flux) {
  moments <- best_moments(model, best)
  mean <- moments$mean[head_terms(model)]
  at <- flux(mean)
  variance <- drop(at$gradient %*% moments$covariance %*% at$gradient)
  before <- sum((at$gradient^2 * variances)[is_series(model$kind)])
  precision <- 1e6 / variance
  target <- sum(at$gradient * mean) - at$value
  list(
    block = list(
      gram = model$gram + precision * tcrossprod(at$gradient),
      shift = model$shift[head_terms(model)] + precision * target * at$gradient
    ),
    log_factor = (log(before / variance) - at$value^2 / variance) / 2
  )
}

# The function that gives the mean of drift / sigma^2 round the circle, and its
# gradient, from the head's terms.
flux_functional <- function(model, data, sigma_centre) {
  series <- is_series(model$kind)
  shape <- sigma_shape(model$kind)
  u <- seq_len(power_of_two(2 * sum(series) + 64))
  u <- u / length(u)
  drift <- series_design(u, data$trend, count_waves(model))
  sigma <- shape_design(data$domain, u, sum(shape)) -
    repeat_each(pad_to(as.double(sigma_centre), sum(shape)), length(u))
  known <- if (!is.null(data$known)) {
    known_log_variance(data$known, data$domain)(u)
  }
  function(x) {
    weight <- exp(-drop(sigma %*% x[shape]) - (known %||% 0)) / length(u)
    values <- weight * drop(drift %*% x[series])
    gradient <- numeric(length(x))
    gradient[series] <- crossprod(drift, weight)
    gradient[shape] <- -crossprod(sigma, values)
    list(value = sum(values), gradient = gradient)
  }
}

# Simpler drifts that the default prior gives mass to, as variants of the model
# (see R/engine-model.R). All have equal prior odds:
#   wide      the model itself, whose trend has a wide prior
#   weak      a trend that the data only just determine (Zellner's g-prior), so
#             that the others do not win merely because the wide prior is wide
#   no_flux   on a circle, an equilibrium: drift / sigma^2 averages to zero
#   none      no drift at all. Its odds are against all the scales of the waves
#             that have under one degree of freedom.

# Returns the `model` and its `components`, and the posterior `probability` of
# each variant. `flux` is from flux_functional(), or NULL if none can flow.
with_simpler_drifts <- function(model, tuned, prior, setting, flux,
                                reversible) {
  learnt <- identical(prior$tuning, "hierarchical") && is.null(prior$scale)
  trend <- which(model$kind %in% c("constant", "line"))
  closed <- !is.null(flux) && isTRUE(reversible)
  if (length(trend) == 0 || !learnt && !closed) {
    return(list(model = model, components = tuned$components))
  }
  best <- model
  best$fixed <- prior_deviations(model, tuned$best)[head_terms(model)]^2
  evidence <- function(fixed) {
    evidence_problem(replace(best, "fixed", list(fixed)))$offset
  }
  wide <- evidence(best$fixed)
  weak <- diffusion_prior$weak_trend / diag(model$gram)[trend]
  weak <- pmin(weak, model$fixed[trend])
  series <- is_series(model$kind)
  variants <- list(
    wide = list(log_factor = 0),
    weak = list(
      fixed = replace(model$fixed, trend, weak),
      log_factor = evidence(replace(best$fixed, trend, weak)) - wide
    ),
    no_flux = if (!is.null(flux)) {
      without_flux(model, tuned$best, best$fixed, flux)
    },
    none = list(
      fixed = replace(model$fixed, trend, 0),
      log_factor = evidence(best$fixed * !series) - wide -
        scale_integral(model, prior, setting, tuned$best)
    )
  )
  allowed <- c(
    wide = !closed, weak = !closed, none = learnt,
    no_flux = !is.null(flux) && !isFALSE(reversible)
  )
  variants <- variants[names(which(allowed))]
  log_factor <- pluck_numbers(variants, "log_factor")
  weight <- normalise_logs(log_factor)
  kept <- which(weight > tolerances$least_weight)
  model$variants <- lapply(unname(variants[kept]), function(variant) {
    variant[names(variant) != "log_factor"]
  })
  components <- bind_parts(lapply(seq_along(kept), function(i) {
    # A light variant does with fewer components.
    most <- max(ceiling(1.5 * weight[[kept[i]]] * nrow(tuned$components)), 3)
    own <- main_components(tuned, most)
    if (names(kept)[i] == "none") own <- new_components(own$smoothness[1], 0)
    own$weight <- own$weight * weight[[kept[i]]] / sum(weight[kept])
    own$variant <- rep(as.double(i), nrow(own))
    as.list(own)
  }))
  list(model = model, components = list2DF(components), log_factor = log_factor)
}

# The log of the evidence integrated over the scale's prior, over its value at
# the `best` scale.
scale_integral <- function(model, prior, setting, best) {
  prior$smoothness <- best$smoothness
  problem <- evidence_problem(model)
  problem$most_df <- 2 * best$effective_df + tolerances$first_df
  found <- search_scale(problem, family_of(prior)$search_set(setting))[[1]]
  log_sum_exp(found$log_mass) + problem$offset - found$log_evidence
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
    gram = model$gram + precision * tcrossprod(at$gradient),
    shift = model$shift +
      pad_to(precision * target * at$gradient, length(model$shift)),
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

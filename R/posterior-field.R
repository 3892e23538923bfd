# The posterior of a diffusion on two axes, from a result of laplace(): a
# mixture over the energy's hyperparameters, the simpler drifts, and a flux or
# none. The other series keep their most probable hyperparameters.

# The `model` of the `terms` that are present, with its variants, `components`
# and `tuned`; the `flux`'s log Bayes factor and probability; and the variances
# of the `rest`.
field_mixture <- function(found, request, periodic) {
  found$single <- logical(length(found$x))
  features <- has_features(request$prior)
  if (features) found <- with_single_waves(found, "energy", periodic)
  stream <- found$terms$kind == "flux"
  flux <- weigh_flux(
    found[["flux"]] %||% flux_problem(found$whole), request$reversible,
    found$inflation[1] %||% 1
  )
  flowing <- flux$probability > tolerances$least_weight
  if (!flowing || all(found$whole$fixed[stream] == 0)) {
    found$whole$fixed[stream] <- if (flowing) flux$variances else 0
  } else if (features) {
    found <- with_single_waves(found, "stream", periodic)
  }
  kept <- found$whole$fixed > 0
  model <- subset_head(found$whole, kept)
  model$fixed[model$kind == "wave" & !found$single[kept]] <- NA
  problem <- replace(evidence_problem(model), "most_df", found$most_df)
  setting <- c(field_setting(), list(near = found$best[[1]]$smoothness))
  tuned <- tune(request$prior, problem, setting)
  tuned$components <- mean_scales(tuned$components)
  tuned$log_evidence <- found$log_evidence
  tuned$best$effective_df <- tuned$best$effective_df + sum(found$single)
  tuned$marginal <- NULL
  simpler <- simpler_drifts(
    model, tuned$best, request$prior, setting, NULL, NULL
  )
  mixture <- drift_mixture(model, tuned, simpler, NULL, NULL)
  if (flowing) mixture <- with_no_flux(mixture, 1 - flux$probability)
  c(mixture, list(
    terms = subset_terms(found$terms, kept), tuned = tuned,
    rest = omitted_variances(found), flux = flux[c("log_factor", "probability")]
  ))
}

# `found` with the variances that single_waves() gives one series.
with_single_waves <- function(found, name, periodic) {
  series <- match(name, names(found$sets))
  set <- found$sets[[series]]
  own <- set_members(set)
  waves <- single_waves(found$whole, found$terms, own, set, periodic)
  if (!is.null(waves)) {
    found$whole$fixed[own] <- waves$variances
    found$single[own] <- waves$single
    found$best[[series]] <- waves$best
  }
  found
}

# The likelihood of the stream function's terms, if there are any, with the
# others integrated out.
flux_problem <- function(model) {
  model$fixed[model$kind == "flux"] <- NA
  if (anyNA(model$fixed)) replace(evidence_problem(model), "offset", 0)
}

# The Bayes factor for a flux under the proper prior of bayes_factor(), its
# posterior probability at even odds, and the waves' most probable `variances`.
weigh_flux <- function(problem, reversible, inflation = 1) {
  if (is.null(problem)) {
    return(list(log_factor = NULL, probability = 0))
  }
  parts <- c("gram", "shift")
  problem[parts] <- lapply(problem[parts], `/`, inflation)
  waves <- over_waves(problem)
  log_factor <- waves$log_evidence
  list(
    log_factor = log_factor,
    probability = if (is.null(reversible)) stats::plogis(log_factor) else 1,
    variances = prior_deviations(problem, waves)^2
  )
}

# Adds variants without the stream function, which have this `weight` together.
with_no_flux <- function(mixture, weight) {
  if (weight <= tolerances$least_weight) {
    return(mixture)
  }
  model <- mixture$model
  components <- mixture$components
  if (is.null(model$variants)) {
    model$variants <- list(model["fixed"])
    components$variant <- 1
  }
  without <- components
  without$variant <- without$variant + length(model$variants)
  without$weight <- without$weight * weight
  components$weight <- components$weight * (1 - weight)
  model$variants <- c(model$variants, lapply(model$variants, function(variant) {
    variant$fixed[model$kind == "flux"] <- 0
    variant
  }))
  list(model = model, components = rbind(components, without))
}

# The prior variances, of a component of the force and of the energy, of the
# waves beyond the series, up to three times their highest frequency.
omitted_variances <- function(found) {
  each <- vapply(c("energy", "stream"), function(name) {
    best <- found$best[match(name, names(found$sets))][[1]]
    if (is.null(best)) {
      return(c(0, 0))
    }
    top <- found$size[[name]]
    rest <- omitted_waves(wave_terms(3 * top, "wave", order = -1), top, best)
    c(sum(rest$variance * (2 * pi * rest$frequency)^2) / 2, sum(rest$variance))
  }, numeric(2))
  c(force = sum(each[1, ]), energy = each[[2, 1]])
}

omitted_waves <- function(waves, top, best) {
  frequency <- exp(waves$log_index)
  deviation <- waves$factor * best$scale * frequency^(-best$smoothness - 0.5)
  list(frequency = frequency, variance = deviation^2 * (frequency > top + 1e-6))
}

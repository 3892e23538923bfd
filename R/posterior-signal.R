# A signal's posterior, as one mixture. Without features it is a quadrature over
# the correlation, the smoothness, the scale and the noise level. With them it
# is the sampler's states, and the sampler gives the share of each part.

signal_posterior <- function(job, given) {
  search <- if (job$features) final_search(job, given)
  states <- if (!is.null(search)) {
    count <- min(
      tolerances$kept_features %/% max(nrow(given$features), 1),
      floor(tolerances$most_states * (tolerances$cheap_waves / given$waves)^2)
    )
    sample_features(
      search, clamp(count, tolerances$least_states, tolerances$most_states)
    )
  }
  has <- vapply(states, function(state) nrow(state$features) > 0, NA)
  share <- if (length(has) > 0) mean(has) else 0
  window <- tolerances$window
  if (share < window * (1 - share)) share <- 0
  if (1 - share < window * share) share <- 1
  states <- if (share > 0) states[has]
  fits <- if (share < 1) featureless_fits(job, given)
  typical <- if (share > 0.5) given else fits[[1]]
  weight <- if (share < 1) {
    (1 - share) *
      normalise_logs(vapply(fits, function(fit) fit$log_mass %||% 0, 1))
  }
  tunings <- lapply(c(fits, if (share > 0.5) list(given)), function(fit) {
    tune(job$prior, fit$problem, fit$setting, earlier = fit$tuned)
  })
  tuned <- tunings[[if (share > 0.5) length(tunings) else 1]]
  parts <- c(
    if (share > 0) {
      list(sampled_components(states, share, given$likelihood$dof))
    },
    lapply(seq_along(fits), function(i) {
      own <- with_noise_level(tunings[[i]], fits[[i]]$problem)
      own$weight <- own$weight * weight[i]
      own$variant[] <- length(states) + i
      own
    })
  )
  components <- list2DF(bind_parts(lapply(parts, as.list)))
  variance <- exp(sum(components$weight * components$log_dispersion))
  components$log_dispersion <- components$log_dispersion - log(variance)
  components$scale <- components$scale * sqrt(variance)

  tuned$components <- components
  # Features and none have half of the prior each. The share of those that the
  # typical fit lacks comes from the sampler.
  tuned$log_evidence <- tuned$log_evidence + typical$likelihood$constant +
    if (nrow(typical$features) > 0) {
      typical$feature_mass - log(2 * share)
    } else {
      -job$features * log(2 * max(1 - share, window))
    }
  tuned$best$effective_df <- typical$effective_df - job$sites$trend
  choices <- c(search$choices, fits)
  chosen <- c(
    pluck_numbers(states, "chosen"), length(search$choices) + seq_along(fits)
  )
  correlations <- vapply(choices, function(choice) choice$noise$correlation, 1)
  noise <- given$noise
  noise$correlation <- sum(
    components$weight * correlations[chosen[components$variant]]
  )
  list(
    model = signal_model(
      job, choices, chosen, states, components, variance, search$resolution
    ),
    components = components, tuned = tuned, noise = noise, variance = variance
  )
}

featureless_fits <- function(job, given) {
  if (nrow(given$features) > 0) {
    given <- fit_given(job, given, features = new_features())
  }
  if (!job$correlated || is_exact(job, given)) {
    return(list(given))
  }
  given$fits %||% correlation_fits(job, given)
}

# Splits each component by a Gauss rule for the noise's log variance.
with_noise_level <- function(tuned, problem) {
  components <- tuned$components
  if (problem$dof == 0) {
    return(c(components, list(log_dispersion = 0 * components$weight)))
  }
  rule <- variance_rule(problem$dof)
  size <- length(rule$node)
  residual <- rep(tuned$best$residual, nrow(components))
  if (size > 1) {
    set <- new_search_set(
      components$smoothness, components$scale, components$scale
    )
    residual <- pluck_numbers(search_scale(problem, set), "residual")
  }
  components <- lapply(components, repeat_each, size)
  components$weight <- components$weight * rule$weight
  components$log_dispersion <- repeat_each(log(residual), size) + rule$node
  components
}

# Each state takes its noise level from a quantile of its own; the golden ratio
# spreads those evenly.
sampled_components <- function(states, share, dof) {
  count <- length(states)
  components <- new_components(
    pluck_numbers(states, "smoothness"), pluck_numbers(states, "scale"),
    share / count, variant = seq_len(count)
  )
  quantile <- golden_points(count)
  components$log_dispersion <- if (dof > 0) {
    log(pluck_numbers(states, "residual") / stats::qchisq(quantile, dof))
  } else {
    0
  }
  components
}

# The model for a noise of this `variance`. It has a variant for each of the
# `chosen` choices, and the first of them have the `states`' features.
signal_model <- function(job, choices, chosen, states, components, variance,
                         resolution) {
  sampled <- with_features(
    choices, lapply(states, `[[`, "features"),
    chosen[seq_len(max(length(states), 1))],
    tolerances$final_polygon * resolution
  )
  series <- choices[[chosen[1]]]$series
  scaled <- function(model) lapply(model[c("gram", "shift")], `/`, variance)
  model <- replace(sampled, c("gram", "shift"), scaled(sampled))
  model$fixed <- model$fixed * variance
  waves <- count_waves(model)
  smoothness <- exp(sum(components$weight * log(components$smoothness)))
  model <- add_tail(
    widen_trend(model, components), job$prior,
    all_waves(job$prior, waves, smoothness),
    tail_information(series$gram, waves) / variance
  )
  if (!job$sites$periodic) model <- append_outside(model)
  model$set <- NULL
  model$features <- sampled$features
  if (length(states) > 0) {
    mass <- pluck_numbers(states, "log_mass")
    top <- which.max(pluck_numbers(states, "log_evidence") + mass)
    model$likeliest <- list(variant = top, log_mass = mass[top])
  }
  used <- unique(chosen)
  if (length(used) > 1) {
    model$blocks <- lapply(
      choices[used], function(choice) scaled(choice$series)
    )
  }
  local <- model$kind == "feature"
  sizes <- exp(2 * (sampled$features %||% new_features())[, 4]) * variance
  model$variants <- lapply(seq_along(chosen), function(i) {
    list(
      fixed = replace(model$fixed, local, sizes * (sampled$set == i)),
      block = match(chosen[i], used)
    )
  })
  model
}

# The further waves are taken as independent. An uneven design ties neighbouring
# waves together and learns their sum, so each gets the information of as many
# as the last of the head is tied to.
tail_information <- function(gram, waves) {
  last <- nrow(gram) - 0:1
  own <- mean(diag(gram)[last])
  sum(gram[nrow(gram) - seq_len(waves) + 1, last]^2) / own - own
}

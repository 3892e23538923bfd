# The Gaussian approximation to the transition likelihood at the posterior's
# mode. Returns what fit_continuous() does.

fit_transition <- function(data, request, markov) {
  task <- transition_task(data, request, markov)
  if (task$prior$family == "waaij") {
    task$all_waves <- waaij_terms(standard_duration(data, task$sigma))
  }
  state <- find_mode(first_state(task), task)
  if (typical_pull(state)$pull > 0.6) abort_noiseless()
  prior <- task$prior
  level <- sum(state$parts$level)
  sigma <- task$sigma * exp(level / 2)
  setting <- drift_setting(data, sigma)
  model <- linear_model(state, task)
  known_time <- time_scale_known(state, model)
  model <- recentre_level(model, level, known_time)
  if (is.null(state$sigma_prior)) {
    model <- subset_head(model, !sigma_shape(model$kind))
    state$terms$centre <- NULL
  }
  waves <- all_waves(prior, state$terms$waves, state$best$smoothness)
  if (prior$family == "waaij") {
    waves <- waaij_terms(setting$duration)
    extra <- model$kind == "wave" & cumsum(model$kind == "wave") > waves
    model <- subset_head(model, !extra)
  }
  mode <- model_mode(state, model)
  tuned <- tune_at_mode(prior, model, setting, mode)
  tuned$log_evidence <- tuned$log_evidence +
    log_constant(state, model, mode, task$basis$span)
  noise <- task$noise * exp(sum(state$parts$noise))
  list(
    model = add_tail(model, prior, waves), tuned = tuned, sigma = sigma,
    basis = list(shape_centre = state$terms$centre),
    method = list(
      likelihood = "transition", lag = markov$lag, holds = markov$holds,
      lag_for_memory = isTRUE(markov$for_memory),
      noise = if (noise > 0) sqrt(noise) * task$basis$span,
      noise_share = exp(sum(state$parts$noise)),
      rounding = data$rounding, strays = state$score$strays,
      time_scale_known = known_time
    )
  )
}

# FALSE if a process seven times as fast explains the data about as well, as it
# does when the samples are nearly independent.
time_scale_known <- function(state, model) {
  level <- model$kind == "sigma_constant"
  pairs <- sum(pluck_numbers(state$lattices, "pairs"))
  if (!any(level) || model$gram[level, level] > clamp(pairs / 20, 150, 1000)) {
    return(TRUE)
  }
  parts <- state$parts
  parts$level <- parts$level + 2
  faster <- transition_score(state$lattices, parts, state$stray)
  !is.null(faster) && faster$log_likelihood < state$score$log_likelihood - 5
}

# Measures the level from its mode. If the data give only a lower bound, its
# posterior is set to a standard normal there.
recentre_level <- function(model, mode, known) {
  level <- model$kind == "sigma_constant"
  if (any(level)) {
    model$shift <- model$shift - model$gram[, level] * mode
    model$shift[level] <- model$shift[level] - mode / sigma_level_variance
  }
  if (!known) {
    model$gram[level, ] <- model$gram[, level] <- model$shift[level] <- 0
    model$fixed[level] <- 1
  }
  model
}

# The mode, in the terms that the final model keeps.
model_mode <- function(state, model) {
  parts <- state$parts
  c(
    parts$drift[seq_len(sum(is_series(model$kind)))],
    0 * parts$level, if (!is.null(state$sigma_prior)) parts$shape, parts$noise
  )
}

# The Gaussian likelihood holds near the mode only, so the tuned posterior must
# stay there.
tune_at_mode <- function(prior, model, setting, mode) {
  tuned <- tune(prior, evidence_problem(model), setting)
  found <- best_moments(model, tuned$best)
  gap <- found$mean - mode
  if (sum(gap * (model$gram %*% gap)) > 100 + 2 * length(mode)) {
    abort_unconverged()
  }
  raise <- roughest_place(prior, model, tuned$best, found)
  tuned$components <- with_raised(tuned$components, raise)
  tuned
}

# What the Gaussian likelihood lacks of the log density of the pairs, in the
# user's units.
log_constant <- function(state, model, mode, span) {
  cells <- vapply(state$lattices, function(lattice) {
    lattice$weight * sum(lattice$starts) * log(lattice$width * span)
  }, 1)
  state$score$log_likelihood - sum(cells) - sum(mode * model$shift) +
    sum(mode * (model$gram %*% mode)) / 2
}

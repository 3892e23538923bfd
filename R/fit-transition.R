# Maximises the transition likelihood times the prior. Each round linearises the
# likelihood by its Fisher information, lets the engine tune the priors, and
# climbs to the new mode. Returns what fit_continuous() does.

fit_transition <- function(data, request, markov) {
  task <- transition_task(data, request, markov)
  if (task$prior$family == "waaij") {
    task$all_waves <- waaij_terms(drift_setting(data, task$sigma)$duration)
  }
  state <- find_mode(first_state(task), task)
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
  waves <- all_waves(prior, state$terms$waves)
  if (prior$family == "waaij") {
    waves <- waaij_terms(setting$duration)
    extra <- model$kind == "wave" & cumsum(model$kind == "wave") > waves
    model <- subset_head(model, !extra)
  }
  tuned <- tune(prior, evidence_problem(model), setting)
  tuned$components <- with_raised(
    tuned$components,
    roughest_place(prior, model, tuned$best, best_moments(model, tuned$best))
  )
  tuned$log_evidence <- tuned$log_evidence +
    log_constant(state, model, task$basis$span)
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

find_mode <- function(state, task) {
  for (round in 1:40) {
    state <- linearise(state)
    # Late rounds keep the priors, so that the climb has one summit.
    if (round <= 8) {
      state <- tune_priors(state, task, settled = round > 1)
      wanted <- wanted_terms(state, task)
    }
    before <- unlist(state$parts, use.names = FALSE)
    state <- climb(state)
    moved <- unlist(state$parts, use.names = FALSE) - before
    distance <- sum(moved * (state$information %*% moved)) +
      sum(moved^2 / state$variances)
    grow <- round < 8 && (round > 1 || distance < 30) &&
      any(wanted != unlist(state$terms[names(wanted)]))
    if (distance < 2 && !grow && (round > 1 || !task$learn_shape)) {
      if (state$remaining < 1) {
        return(state)
      }
      if (distance == 0) break
    }
    state$stray <- clamp(state$score$strays, 1e-6, 0.02)
    if (grow) {
      state <- with_terms(state, task, wanted[["waves"]], wanted[["sigma_waves"]])
    }
  }
  abort_unconverged()
}

abort_unconverged <- function() {
  abort(
    "The transition likelihood did not converge. The data may be far from a ",
    "diffusion: check `period`, `dt` and `sigma`, or try `sigma = \"constant\"` ",
    "or another `lag`."
  )
}

linearise <- function(state) {
  state$lattices <- lapply(state$lattices, with_origins, state$parts)
  state$score <- transition_score(state$lattices, state$parts, state$stray) %||%
    abort_unconverged()
  state$information <- transition_information(
    state$lattices, state$parts, state$stray
  )
  state
}

# The Gaussian likelihood with the same gradient and information.
linear_model <- function(state, task) {
  basis <- task$basis
  parts <- state$parts
  waves <- state$terms$waves
  of_sigma <- seq_len(length(parts$level) + length(parts$shape))
  model <- new_model(
    state$information,
    drop(state$score$gradient + state$information %*% unlist(parts)),
    kind = c(
      series_kinds(basis$trend, waves),
      sigma_kinds(basis, state$terms$sigma_waves)[of_sigma],
      rep("noise", length(parts$noise))
    ),
    log_index = c(
      numeric(basis$trend), wave_log_index(task$prior, waves),
      sigma_log_index(basis, state$terms$sigma_waves)[of_sigma], 0 * parts$noise
    ),
    fixed = c(
      state$trend_variances, rep(NA, waves), sigma_level_variance + 0 * parts$level,
      NA * parts$shape, 2 + 0 * parts$noise
    )
  )
  shape <- sigma_shape(model$kind)
  absent <- list(smoothness = 1, scale = 1e-8)
  model$fixed[shape] <- prior_variances(model, state$sigma_prior %||% absent)[shape]
  model
}

# Tunes the drift's prior and sigma's in turn. Until the fit has `settled` near
# the mode, a varying sigma would only make up for errors in the drift.
tune_priors <- function(state, task, settled) {
  setting <- drift_setting(task$data, task$sigma * exp(sum(state$parts$level) / 2))
  model <- linear_model(state, task)
  state$best <- tune(task$prior, evidence_problem(model), setting, TRUE)$best
  if (task$learn_shape && settled) {
    was_constant <- is.null(state$sigma_prior)
    model$fixed <- prior_variances(model, state$best)
    state$sigma_prior <- tune_sigma(model, was_constant)
    model <- linear_model(state, task)
    if (was_constant != is.null(state$sigma_prior)) {
      state$best <- tune(task$prior, evidence_problem(model), setting, TRUE)$best
    }
  }
  state$variances <- pmax(prior_variances(model, state$best), 1e-200)
  state
}

wanted_terms <- function(state, task) {
  model <- linear_model(state, task)
  information <- function(kind) {
    mean(utils::tail(diag(model$gram)[model$kind == kind], 2))
  }
  waves <- state$terms$waves
  if (is.null(task$prior$terms)) {
    most <- min(task$most_waves, task$all_waves)
    waves <- min(more_waves(model, state$best, information("wave"), most), most)
  }
  sigma_waves <- state$terms$sigma_waves
  if (!is.null(state$sigma_prior)) {
    last <- utils::tail(model$fixed[model$kind == "sigma_wave"], 1)
    if (last * information("sigma_wave") > 0.5) {
      sigma_waves <- min(2 * sigma_waves, 48, max(task$most_waves, sigma_waves))
    }
  }
  c(waves = waves, sigma_waves = sigma_waves)
}

# FALSE if a process seven times as fast explains the data about as well, as it
# does when the samples are nearly independent.
time_scale_known <- function(state, model) {
  level <- model$kind == "sigma_constant"
  if (!any(level) || model$gram[level, level] > 1000) {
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

# What the Gaussian likelihood lacks of the log density of the pairs, in the
# user's units.
log_constant <- function(state, model, span) {
  parts <- state$parts
  mode <- c(
    parts$drift[seq_len(sum(model$kind %in% c("constant", "line", "wave")))],
    0 * parts$level, if (!is.null(state$sigma_prior)) parts$shape, parts$noise
  )
  cells <- vapply(state$lattices, function(lattice) {
    lattice$weight * sum(lattice$starts) * log(lattice$width * span)
  }, 1)
  state$score$log_likelihood - sum(cells) - sum(mode * model$shift) +
    sum(mode * (model$gram %*% mode)) / 2
}

# The search for the mode. Each round linearises the likelihood by its Fisher
# information, lets the engine tune the priors, and climbs.

find_mode <- function(state, task) {
  for (round in 1:40) {
    state <- linearise(state)
    # Late rounds keep the priors and terms, so that the climb has one summit.
    if (round <= 8) state <- tune_priors(state, task, settled = round > 1)
    wanted <- if (round < 8) wanted_terms(state, task)
    state <- climb(state)
    wanted <- terms_to_change(state, wanted, first = round == 1)
    # Sigma's shape has its first say in the second round.
    if (all(state$moved < 2, is.null(wanted), round > task$learn_shape)) {
      if (state$remaining < 1) {
        return(state)
      }
      if (state$moved == 0) break
    }
    state$stray <- clamp(state$score$strays, 1e-6, 0.02)
    if (!is.null(wanted)) state <- with_terms(state, task, wanted)
  }
  abort_unconverged()
}

# What was wanted far from the mode is not trusted. NULL if nothing changes.
terms_to_change <- function(state, wanted, first) {
  far <- state$moved >= 30
  if (is.null(wanted) || (far && first)) {
    return(NULL)
  }
  if (far) wanted$widest <- state$terms$widest
  if (!identical(wanted, state$terms[names(wanted)])) wanted
}

abort_noiseless <- function() {
  abort(
    "The drift moves `x` too far in a step, against its noise, for the ",
    "transition likelihood. Sample more finely, or use `likelihood = ",
    "\"continuous\"`; for a nearly noiseless curve, use fit_signal()."
  )
}

abort_unconverged <- function() {
  abort(
    "The transition likelihood did not converge. The data may be far from a ",
    "diffusion (jumps, few distinct values): check `period`, `dt` and ",
    "`sigma`, or try `sigma = \"constant\"` or another `lag`."
  )
}

# Returns a function that takes note of work, in nanoseconds roughly. A search
# that has taken some seconds is not going to end well.
new_budget <- function(steps) {
  left <- 5e9 + min(1e4 * steps, 2e10)
  function(work) {
    left <<- left - work
    if (left < 0) abort_unconverged()
  }
}

score_at <- function(state, parts) {
  transition_score(state$lattices, parts, state$stray, state$spend)
}

linearise <- function(state) {
  state$lattices <- lapply(state$lattices, with_origins, state$parts)
  state$score <- score_at(state, state$parts) %||% abort_unconverged()
  information <- transition_information(
    state$lattices, state$parts, state$stray
  )
  # Where no path goes the information is nil, yet the linearisation holds only
  # while a cell's pull changes by less than about 1 and log(sigma^2) by 5.
  width <- min(pluck_numbers(state$lattices, "width"))
  floor <- c(drift = width^2 / 4, level = 0, shape = 1 / 25, noise = 0)
  state$information <- information +
    diag(rep(floor, lengths(state$parts)), nrow(information))
  state
}

# The root mean square, over the data, of the pull across one cell.
typical_pull <- function(state) {
  lattice <- state$lattices[[which.max(pluck_numbers(state$lattices, "pairs"))]]
  pull <- chain_rates(lattice, state$parts)$pull
  list(
    pull = sqrt(stats::weighted.mean(pull^2, lattice$starts)),
    width = lattice$width
  )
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
      state$trend_variances, rep(NA, waves),
      sigma_level_variance + 0 * parts$level, NA * parts$shape,
      2 + 0 * parts$noise
    )
  )
  shape <- sigma_shape(model$kind)
  absent <- list(smoothness = 1, scale = 1e-8)
  variances <- prior_variances(model, state$sigma_prior %||% absent)
  model$fixed[shape] <- variances[shape]
  model
}

# Tunes the drift's prior and sigma's in turn. Until the fit has `settled` near
# the mode, a varying sigma would only make up for errors in the drift.
tune_priors <- function(state, task, settled) {
  sigma <- task$sigma * exp(sum(state$parts$level) / 2)
  setting <- drift_setting(task$data, sigma)
  best_for <- function(model) {
    tune(task$prior, evidence_problem(model), setting, quick = TRUE)$best
  }
  model <- linear_model(state, task)
  state$best <- best_for(model)
  if (task$learn_shape && settled) {
    was_constant <- is.null(state$sigma_prior)
    model$fixed <- prior_variances(model, state$best)
    state$sigma_prior <- tune_sigma(model, was_constant)
    model <- linear_model(state, task)
    switched <- was_constant != is.null(state$sigma_prior)
    if (switched) state$best <- best_for(model)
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
  # The chain's error grows as the square of the pull.
  cell <- typical_pull(state)
  finest <- min(pluck_numbers(task$tables, "width")) / task$basis$span
  widest <- state$terms$widest
  if (cell$pull > 0.25 && cell$width > 1.5 * finest) {
    widest <- min(widest, cell$width / 2)
  }
  list(waves = waves, sigma_waves = sigma_waves, widest = widest)
}

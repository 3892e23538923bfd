# The likelihood of pairs of observations under the diffusion's transition law;
# see src/likelihood_transition.h. NULL if no lattice resolves that law.
fit_transition <- function(data, request, markov) {
  task <- transition_task(data, request, markov)
  mode <- function(size, last) {
    if (!is.null(last)) {
      return(transition_mode(task, size, last, last$walls))
    }
    choose_walls(task$walls, function(walls) {
      transition_mode(task, size, NULL, walls)
    })
  }
  found <- if (!is.null(task)) {
    grow_terms(task$size, mode, function(found) transition_wants(task, found))
  }
  if (isTRUE(task$noisy) && is.null(data$dither) && !noise_holds(found)) {
    request$noise <- 0
    return(
      fit_transition(data, request, choose_lag(data, request, markov$test))
    )
  }
  if (is.null(found)) {
    return(NULL)
  }
  blocks <- if (!is.null(data$paths)) block_likelihood(task, found)
  found <- adjust_likelihood(found, blocks, task$lag * task$lags)
  transition_result(found, task, request, markov)
}

# Tunes the drift's prior under the Gaussian likelihood at the mode.
transition_result <- function(found, task, request, markov) {
  data <- task$data
  prior <- request$prior
  best <- found$best[[1]]
  setting <- drift_setting(data, found$sigma)
  model <- found$whole
  if (task$timed && !is.null(task$distortion)) {
    model <- undistort(model, task$distortion)
    found$constant <- found$constant + model$log_factor
    model$log_factor <- NULL
  }
  sigmas <- if (length(found$sets) > 1) series_mixture(model, found$sets[[2]])
  model$fixed[model$kind == "wave"] <- NA
  if (!task$resolved) {
    # The likelihood of independent samples does not hold the time scale.
    variance <- diffusion_prior$unresolved[["variance"]]
    model <- append_head(
      model, new_model(matrix(0), 0, "sigma_constant", 0, variance)
    )
  }
  waves <- all_waves(prior, count_waves(model), best$smoothness)
  if (!is.null(task$all_terms)) {
    waves <- task$all_terms(setting$duration)
    model <- subset_head(model, cumsum(model$kind == "wave") <= waves |
                           model$kind != "wave")
  }
  problem <- evidence_problem(model)
  scale <- resolved_scales(
    best$smoothness, prior, count_waves(model), found$width
  )
  largest <- search_scale(
    problem, new_search_set(best$smoothness, scale, scale)
  )
  problem$most_df <- min(found$most_df, largest[[1]]$effective_df)
  tuned <- tune(prior, problem, setting)
  tuned$log_evidence <- tuned$log_evidence + found$constant +
    log_measure(data, found$lattices)
  error <- task$noise * exp(sum(found$x[found$kind == "noise"]))
  list(
    model = add_tail(model, prior, waves), tuned = tuned,
    walls = found$walls, setting = setting, sigmas = sigmas,
    sigma_centre = if (any(sigma_shape(model$kind))) found$sigma_centre,
    observation = new_observation(
      task$sigma, likelihood = "transition", lag = task$lag,
      markov = markov$holds, memory = markov$memory,
      noise = sqrt(net_noise(data, request, error, found$sigma)),
      error = error, dither = data$dither %||% 0,
      rounding = data$rounding, outliers = found$outliers,
      time_scale_known = task$resolved, sigma_varies = sigmas$present,
      distortion = task$distortion,
      inflation = found$inflation %||% c(1, 1)
    )
  )
}

# Memory can pass for noise in the test of the lag. The model with noise loses
# to the one without if it does not converge, if it finds far less noise than
# the test asked for, or if it needs wells too narrow for any lattice.
noise_holds <- function(found) {
  isTRUE(found$converged) && found$peclet < tolerances$peclet[["most"]] &&
    exp(found$x[found$kind == "noise"]) > tolerances$least_noise
}

# The result of laplace() for `size`, from the `last` one if there is any.
transition_mode <- function(task, size, last, walls) {
  data <- task$data
  waves <- size[["waves"]]
  sigma <- sigma_terms(data$domain, size[["sigma_waves"]])
  sigma <- lapply(sigma, `[`, task$timed & (
    size[["sigma_waves"]] > 0 | !sigma_shape(sigma$kind)
  ))
  terms <- Map(
    c, curve_terms(task$prior, task$trend_variances, waves), sigma,
    lapply(list("noise", 0, diffusion_prior$noise), `[`, task$noisy)
  )
  sigma_centre <- c(
    if ("sigma_line" %in% terms$kind) task$mean_position - 0.5,
    wave_sums(task$visits, size[["sigma_waves"]])
  )
  lattices <- task_lattices(task, size, sigma_centre, walls)
  main <- lattices[[which.max(pluck_numbers(lattices, "pairs"))]]
  likelihood <- structure(class = "transition", list(
    lattices = lattices, timed = task$timed, noisy = task$noisy,
    wild = task$wild, blocks = 1, largest = tolerances$window_size
  ))
  setting <- drift_setting(data, last$sigma %||% task$sigma)
  set <- family_of(task$prior)$search_set(setting)
  resolved <- resolved_scales(set$smoothness, task$prior, waves, main$width)
  set$upper <- pmax(pmin(set$upper, log(resolved)), set$lower)
  sets <- c(
    list(over_terms(set, terms$kind == "wave")),
    if (size[["sigma_waves"]] > 0) list(sigma_search_set(terms$kind))
  )
  from <- function(start) {
    # New terms start at zero.
    x <- numeric(length(terms$kind))
    for (kind in unique(start$kind)) {
      own <- terms$kind == kind
      x[own] <- pad_to(start$x[start$kind == kind], sum(own))
    }
    laplace(likelihood, terms, sets, replace(start, "x", list(x)))
  }
  found <- from(last %||% task$start) %||% if (is.null(last)) from(list())
  if (!is.null(found)) {
    level <- sum(found$x[terms$kind == "sigma_constant"])
    noise <- function(point) sum(point$x[point$kind == "noise"])
    found$kind <- terms$kind
    c(found, list(
      noise_change = abs(noise(found) - noise(last %||% task$start)),
      size = size, walls = walls, width = main$width,
      sigma = task$sigma * exp(level / 2),
      lattices = lattices, sigma_centre = sigma_centre, likelihood = likelihood
    ))
  }
}

# The likelihood holds for drifts that its lattice resolves, so the prior of the
# scale ends where the shortest waves, or the longest, would have a Peclet
# number beyond that.
resolved_scales <- function(smoothness, prior, waves, width) {
  last <- list(log_index = wave_log_index(prior, waves)[waves])
  vapply(smoothness, function(smoothness) {
    deviation <- prior_deviations(
      last, list(smoothness = smoothness, scale = 1)
    )
    shortest <- tolerances$peclet[["wanted"]] / sqrt(waves) / deviation
    min(shortest, tolerances$peclet[["longest_wave"]]) / width
  }, 1)
}

transition_wants <- function(task, found) {
  size <- found$size
  model <- found$model
  if (!found$converged || size[["passes"]] > 1 && !noise_holds(found)) {
    return(size)
  }
  snr <- function(kind) {
    last <- utils::tail(which(model$kind == kind), 2)
    mean(diag(model$gram)[last] * model$fixed[last])
  }
  if (is.null(task$prior$terms)) {
    size[["waves"]] <- min(task$most_waves, more_waves(
      size[["waves"]], snr("wave"), found$best[[1]]$smoothness, task$most_waves
    ))
  }
  if (isTRUE(snr("sigma_wave") > tolerances$last_sigma_wave)) {
    size[["sigma_waves"]] <- min(
      2 * size[["sigma_waves"]], tolerances$sigma_waves, task$most_waves
    )
  }
  if (found$noise_change > tolerances$noise_change) {
    size[["passes"]] <- min(size[["passes"]] + 1, 3)
  }
  cells <- 2 / found$width
  if (found$peclet > tolerances$peclet[["wanted"]] && cells <= task$finest) {
    size[["cells"]] <- cells
  }
  size
}

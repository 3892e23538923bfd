# What stays fixed while the transition likelihood is maximised: the tables of
# moves, which parameters are learnt, and a first guess at them. NULL if the
# cells cannot resolve the moves.
transition_task <- function(data, request, markov) {
  domain <- data$domain
  prior <- request$prior
  waves <- given_waves(prior, 2 * tolerances$transition_waves)
  lag <- request$lag %||% resolvable_lag(data, markov)
  rounding <- data$rounding^2 / 12
  learnt <- any(is.null(request$noise), !is.null(data$dither))
  noisy <- all(learnt, isTRUE(markov$noise > tolerances$own_noise * rounding))
  noise <- if (noisy) markov$noise - rounding else (request$noise %||% 0)^2
  lags <- noisy_lags(data, markov$test, lag, noise, noisy)
  tables <- window_tables(data, lags, power_of_two(max(256, 2 * waves)))
  if (length(tables) == 0) {
    abort("`lag` is ", lag, ", but no run of the data is that long.")
  }
  tables <- usable_tables(lapply(tables, describe_moves, domain$span), lag)
  if (is.null(tables)) {
    return(NULL)
  }
  first <- Filter(function(table) table$lag == lag, tables)
  pilot <- pilot_moves(first, domain)
  timed <- !is_known(request$sigma)
  resolved <- !timed || is_resolved(data, first, pilot, markov)
  noisy <- all(noisy, resolved)
  if (!resolved) noise <- (request$noise %||% 0)^2
  if (noise == 0) check_within(user_domain(data)$window, request$bounds)
  variance <- sum(pilot$count * pilot$excess^2) / sum(pilot$count)
  step <- sum(pilot$count * pilot$step) / sum(pilot$count)
  # The process adds about as much as the noise does over the longest lag.
  least <- tolerances$least_own * variance /
    max(utils::head(lags, 3) / lag / 2, 1)
  own <- max(variance - 2 * (noise + 2 * rounding), least)
  sigma <- sqrt(own / step)
  finest <- domain$span / min(pluck_numbers(first, "width"))
  # Neither the cells nor rounded values show waves much shorter than they are.
  shortest <- tolerances$shortest_wave
  frequency <- min(
    finest / shortest[["cells"]],
    domain$span / (shortest[["levels"]] * data$rounding)
  )
  task <- c(
    pilot_drift(data, pilot, sqrt(variance / step), variance / own),
    if (timed) {
      speed <- if (resolved) 0 else diffusion_prior$unresolved[["mean"]]
      known_sigma(data, sigma * exp(speed / 2))
    } else {
      known_sigma(data, request$sigma, pilot$u, pilot$count)
    },
    list(
      data = data, prior = prior, all_terms = family_of(prior)$all_terms,
      tables = tables, lag = lag, walls = data$walls,
      user_domain = user_domain(data),
      distortion = if (all(resolved, lag == markov$lag)) markov$distortion,
      lags = length(unique(pluck_numbers(tables, "lag"))),
      timed = all(timed, resolved), resolved = resolved, noisy = noisy,
      noise = noise, wild = (data$wild + diffusion_prior$wild) / data$steps,
      finest = finest * (1 + 1e-9),
      most_waves = waves %||% clamp(
        2 * floor(frequency + 1e-6), 2, tolerances$transition_waves
      )
    )
  )
  task$sigma <- task$level
  # A sigma that is known leaves no time scale to take up a distortion.
  task$clock <- exp(-sum(task$distortion$mean) * !timed)
  with_first_size(task, request, waves)
}

# Adds the `size` that the search starts with.
with_first_size <- function(task, request, waves) {
  if (!is.null(task$all_terms)) {
    duration <- standard_duration(
      task$data$duration, task$sigma, task$data$domain
    )
    task$most_waves <- min(task$most_waves, task$all_terms(duration))
  }
  varies <- is.null(request$sigma) && task$resolved
  task$size <- c(
    waves = waves %||% min(wave_counts[1], task$most_waves),
    sigma_waves = varies * min(tolerances$sigma_waves / 4, task$most_waves),
    cells = tolerances$least_cells, passes = 1
  )
  task
}

# The tables of all `lags`, each with the number and the bias of its window.
window_tables <- function(data, lags, least_cells) {
  frame <- counting_frame(data, data$walls$at)
  windows <- window_data(data)
  unlist(recursive = FALSE, Map(function(window, lag) {
    found <- moves_at(windows[[window]], lag, frame, least_cells)
    lapply(
      pool_tables(
        found, list(origin = found[1][[1]]$origin, span = frame$span)
      ),
      c, list(window = window, bias = windows[[window]][["bias"]])
    )
  }, seq_along(windows), rep(lags, each = length(windows))))
}

# The ordinary moves of one lag's tables, end to end, with the `table` of each.
pilot_moves <- function(tables, domain) {
  bind_parts(lapply(seq_along(tables), function(i) {
    table <- tables[[i]]
    kept <- ordinary_entries(table, domain$span)
    size <- length(kept$move)
    u <- to_standard(domain, kept$from)
    width <- table$width / domain$span
    list(
      bias = -bias_rise(table$bias, domain, u, width) / width / 2,
      u = u, move = kept$move / domain$span,
      count = kept$count / table$lag, excess = kept$move - table$centre,
      step = rep(table$step, size), table = rep(i, size)
    )
  }))
}

# The drift from the continuous likelihood with the moves' own variance has
# about the right stationary density at any interval, so the search starts from
# it. Noise makes that variance `excess` times the process's, and only the mean
# velocity is then larger in standard units.
pilot_drift <- function(data, pilot, sigma, excess) {
  time <- pilot$count * standard_duration(pilot$step, sigma, data$domain)
  terms <- lamperti_terms(user_domain(data), pilot$u, 1 / 256)
  factor <- terms$factor / terms$stretch
  move <- pilot$count * pilot$move - (terms$ito + pilot$bias) * time
  nodes <- point_nodes(
    pilot$u, list(time * factor^2, move * factor, pilot$count),
    new_grid(64, 0, 1)
  )
  weights <- nodes$weights
  waves <- wave_counts[1]
  moments <- regression_moments(
    nodes, weights[, 1], weights[, 2], data$trend, waves
  )
  velocity <- sum(pilot$count * pilot$move) / sum(time)
  fixed <- trend_variances(data, velocity * excess)
  model <- regression_model(moments, sobolev_prior(), waves, fixed)
  problem <- replace(evidence_problem(model), "most_df", tolerances$first_df)
  best <- search_scale(problem, new_search_set(2))[[1]]
  total <- sum(pilot$count)
  x <- best_moments(model, best)$mean
  x[1] <- x[1] + (model$kind[1] == "constant") * velocity * (excess - 1)
  list(
    start = list(x = x, kind = model$kind, effective_df = best$effective_df),
    velocity = velocity * excess, trend_variances = fixed,
    visits = fourier_sums(nodes, weights[, 3], tolerances$sigma_waves) / total,
    mean_position = sum(pilot$u * pilot$count) / total
  )
}

# Whether a pair's end depends on its start, so that the data fix the time
# scale. The Bayes factor is that of a correlation uniform on (0, 1) against
# none; no diffusion at equilibrium has a negative one. Where no lag holds,
# the memory that is left adds to the correlation's error. Biased windows are
# pooled. Moves that keep their whole turns show the time scale in any case.
is_resolved <- function(data, tables, pilot, markov) {
  turns <- (data$highest - data$lowest) / data$period
  # Moves with a clear memory of their start need no closer look.
  test <- markov$test(tables[[1]]$lag)
  plain <- !data$domain$periodic ||
    data$spread < data$period * input_tolerances$short_move
  clear <- markov$holds && plain &&
    test$retained > 1 / 2 + tolerances$clear_memory * test$error
  if (clear || turns > 2 && !tables[[1]]$wraps) {
    return(TRUE)
  }
  each <- vapply(seq_along(tables), function(i) {
    rows <- pilot$table == i
    pairs <- lapply(pilot[c("u", "move", "count")], `[`, rows)
    c(pair_correlation(pairs, data$domain$periodic), sum(pairs$count))
  }, numeric(2))
  each <- each[, is.finite(each[1, ]), drop = FALSE]
  if (any(pluck_numbers(tables, "window") > 1)) {
    each <- cbind(c(stats::weighted.mean(each[1, ], each[2, ]), sum(each[2, ])))
  }
  memory <- if (!markov$holds) markov$test(ceiling(markov$lag / 2))$correlation
  error <- sqrt(1 / each[2, ] + sum(memory^2))
  factors <- as.double(Map(uniform_density, each[1, ], error, 0, 1)) /
    stats::dnorm(each[1, ], 0, error)
  !isTRUE(mean(factors, na.rm = TRUE) < 1)
}

pair_correlation <- function(pairs, periodic) {
  position <- function(u) if (periodic) complex(argument = 2 * pi * u) else u
  mean <- function(x) sum(pairs$count * x) / sum(pairs$count)
  start <- position(pairs$u)
  end <- position(pairs$u + pairs$move)
  turn <- if (periodic) exp(-1i * Arg(mean(end * Conj(start)))) else 1
  start <- start - mean(start)
  end <- end - mean(end)
  Re(turn * mean(end * Conj(start))) /
    sqrt(Re(mean(start * Conj(start)) * mean(end * Conj(end))))
}

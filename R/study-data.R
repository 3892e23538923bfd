# One data set of a study, as list(dt, fit), where fit(prior) fits it.

observe_sequence <- function(truth, job, design) {
  n <- job$size
  theta <- stats::coef(truth)
  priors <- do.call(c, design$priors)
  settled <- unlist(lapply(priors, settled_smoothness, truth$smoothness))
  informed <- max(64, which(n * theta^2 >= 1), n^(1 / (2 * settled + 1)))
  if (informed > 2.5e6) {
    abort(
      "At n = ", format(n), " the study needs over 1e7 coordinates. Lower ",
      "`sizes`, or use smoother truths and priors."
    )
  }
  size <- ceiling(4 * informed)
  x <- pad_to(theta, size) + stats::rnorm(size) / sqrt(n)
  list(dt = NA, fit = function(prior) fit_sequence(x, n, prior))
}

# The roughest value on which the prior may settle, or NULL if it can follow the
# truth. A posterior rougher than the truth feels more coordinates.
settled_smoothness <- function(prior, smoothness) {
  values <- prior$q %||% prior$smoothness %||% prior$range[2]
  if (!is.null(values)) max(min(values), values[which(values <= smoothness)])
}

observe_drift <- function(truth, job, design) {
  duration <- job$size
  dt <- if (is.na(job$interval)) fine_step(truth, duration) else job$interval
  steps <- round(duration / dt)
  if (steps < 4 || steps > simulation_limits$steps) {
    abort(
      "A path of duration ", format(duration), " would have ", format(steps),
      " steps; it needs 4 to ", simulation_limits$steps, ". Change `sizes` or ",
      "`dt`."
    )
  }
  reduce <- if (design$likelihood == "continuous") {
    function(x) node_statistics(x, dt, duration)
  } else if (steps > chunk_steps) {
    function(x) drift_statistics(x, dt, period = 1)
  } else {
    identity
  }
  data <- stream_path(truth, steps, dt, reduce)
  list(dt = dt, fit = function(prior) {
    fit_drift(
      data, dt, period = 1, sigma = design$sigma, prior = prior,
      likelihood = design$likelihood
    )
  })
}

# Sampling every dt damps frequency f by (1 - exp(-z)) / z, z = 2 pi^2 f^2 dt.
# Returns the step, a divisor of the duration, at which that raises the risk of
# the best linear estimator by a tenth.
fine_step <- function(truth, duration) {
  squares <- utils::head(truth$waves, 8192)^2
  weight <- squares / (squares + 1 / duration)
  speed <- 2 * pi^2 * wave_frequency(length(squares))^2
  risk <- function(damping) {
    sum((1 - weight * damping)^2 * squares + weight^2 / duration)
  }
  # The damping formula needs a step in which the drift moves the path little.
  longest <- min(0.01 / max(1, sum(stats::coef(truth)^2)), duration / 100)
  excess <- function(log_step) {
    z <- speed * exp(log_step)
    risk(-expm1(-z) / z) - 1.1 * risk(1)
  }
  step <- if (excess(log(longest)) > 0) {
    exp(stats::uniroot(excess, c(-80, log(longest)), tol = 0.01)$root)
  }
  duration / ceiling(duration / (step %||% longest))
}

chunk_steps <- 2^22

# Simulates one path in chunks and merges what `reduce` leaves of each.
stream_path <- function(truth, steps, dt, reduce, chunk = chunk_steps) {
  truth$waves <- utils::head(truth$waves, 2048)
  drift <- function(x) stats::predict(truth, x)
  start <- stats::runif(1)
  total <- NULL
  ends <- round(seq(0, steps, length.out = ceiling(steps / chunk) + 1))
  for (size in diff(ends)) {
    x <- simulate_diffusion(drift, size * dt, dt, start = start)$x
    start <- x[length(x)] %% 1
    total <- if (is.null(total)) reduce(x) else c(total, reduce(x))
  }
  total
}

# Only what the continuous likelihood needs of drift_statistics(), on cells fine
# enough for the floor(duration) terms of waaij_prior().
node_statistics <- function(x, dt, duration) {
  paths <- as_paths(x, dt, NULL, 1)
  cells <- power_of_two(clamp(1.5 * duration, 1024, 2^17))
  data <- summarise_paths(paths, list(origin = 0, span = 1), cells)
  data$longest_move <- paths$extent$longest_move
  data$moves <- list()
  new_statistics(data)
}

# The priors that both likelihoods put on the drift's trend and on sigma. In
# standard units the span is 1 and sigma is about 1.

# Of a fit, or of its data.
standard_duration <- function(data, sigma) {
  data$duration * (sigma / data$basis$span)^2
}

drift_setting <- function(data, sigma) {
  list(
    unit = sigma^2 / data$basis$span, prior_unit = 1, roughest = 0.5,
    lean = 0.5, duration = standard_duration(data, sigma)
  )
}

# Wide, but proper. On a circle the constant is the mean `velocity` or so; on
# the line the slope must hold the path within a part of the span.
trend_variances <- function(basis, velocity) {
  deviations <- if (basis$periodic) 10 else c(100, 1000)
  (deviations[seq_len(basis$trend)] + 3 * abs(velocity))^2
}

# log(sigma^2) is a series too: a constant with this prior variance, and waves
# (on the line also a line) whose scale is learnt.
sigma_level_variance <- 4

sigma_kinds <- function(basis, waves) {
  series_kinds(2 - basis$periodic, waves, "sigma_")
}

sigma_shape <- function(kind) kind %in% c("sigma_line", "sigma_wave")

# A line across the data is worth about four of the slowest waves.
sigma_log_index <- function(basis, waves) {
  c(0, if (!basis$periodic) -log(2), log(wave_frequency(waves)))
}

# The most probable prior for sigma's shape, given a model in which all other
# terms have fixed priors; NULL unless its Bayes factor over a constant sigma is
# above 20, or stays above 2 once it has been.
tune_sigma <- function(model, was_constant) {
  shape <- sigma_shape(model$kind)
  model$fixed[shape] <- NA
  problem <- evidence_problem(model)
  # Unbounded, a huge sigma could stand in for a barrier where no path goes.
  limits <- function(smoothness) c(1e-5, 0.4 * 1.5^(smoothness - 1))
  best <- best_profile(search_scale(problem, c(1, 1.5, 2.25, 3.5), limits))
  if (best$objective > if (was_constant) 3 else 0.7) best
}

# The priors of a diffusion, other than that of the drift's waves. In standard
# units the span is 1 and sigma is about 1.

diffusion_prior <- list(
  # The standard deviations of the drift's trend: wide, but proper. On the line
  # the slope must hold the path within a part of the span.
  circle_trend = 10, line_trend = c(100, 1000),
  # A weak trend's variance is this many times that of its estimate.
  weak_trend = 9,
  # The probability that the Fisher information is the score's variance.
  calibrated = 0.8,
  # The log time scale has this variance about the moves' own. If the samples
  # are independent, it is known only that the process is faster than they are.
  time_scale = 4, unresolved = c(mean = 2.5, variance = 1),
  # The log weight of a sigma that varies with the state, against a constant
  # one. Data with a constant sigma then leave it a probability of about 1/10.
  sigma_varies = -7.5,
  # The hyperprior of its waves has the form of sobolev_set()'s, and leans
  # further to rough curves, since sigma tends to change on a barrier, where
  # data are few. Were the scale unbounded, a huge sigma could stand in for a
  # barrier where no path goes; a smoother series gets more, `growth` times for
  # each unit, since its first waves must do all the work.
  sigma_smoothness = c(0.5, 1, 1.5, 2.25, 3.5),
  sigma_scale = c(least = 1e-5, most = 0.4, growth = 1.5),
  sigma_power = 0.5, sigma_reward = 2.5,
  # The variance of the noise's log variance about its moment estimate.
  noise = 2,
  # The number of wild observations that is expected before any is seen.
  wild = 0.01,
  # What successive moves are like (see R/statistics-memory.R), at the data's
  # own step and at a longer one. Memory that has faded seldom leaves no trace,
  # and noise or blur would have shown at the first.
  moves = cbind(
    diffusion = c(0.58, 0.25), faint = c(0.1, 0.4), noise = c(0.1, 0),
    heavy = c(0.02, 0), blur = c(0.05, 0), inertia = c(0.05, 0.25), memory = 0.1
  ),
  # The most by which a fast motion changes the autocorrelation. An inertia that
  # did more would make the process oscillate.
  amplitude = 1.25,
  # Heavy noise leaves the process at least this share of the variance, and a
  # step retains at least `slow` of that. Otherwise the samples are as good as
  # independent.
  least_amplitude = 1 / 3, slow = 0.75
)

standard_duration <- function(duration, sigma, domain) {
  duration * (sigma / domain$span)^2
}

drift_setting <- function(data, sigma) {
  list(
    unit = sigma^2 / data$domain$span, prior_unit = 1, roughest = 0.5,
    tilt = 0.5, duration = standard_duration(data$duration, sigma, data$domain)
  )
}

# A path's mean `velocity` widens the prior, so that a motor is not held back.
trend_variances <- function(data, velocity) {
  name <- if (data$domain$periodic) "circle_trend" else "line_trend"
  (diffusion_prior[[name]][seq_len(data$trend)] + 3 * abs(velocity))^2
}

# log(sigma^2) is a series too: a constant, on the line also a line, and waves.
# A line across the data is worth about four of the slowest waves.
sigma_terms <- function(domain, waves) {
  log_index <- c(0, if (!domain$periodic) -log(2), log(wave_frequency(waves)))
  list(
    kind = series_kinds(2 - domain$periodic, waves, "sigma_"),
    log_index = log_index,
    fixed = c(diffusion_prior$time_scale, NA * log_index[-1])
  )
}

sigma_shape <- function(kind) kind %in% c("sigma_line", "sigma_wave")

sigma_search_set <- function(kind) {
  prior <- diffusion_prior
  smoothness <- prior$sigma_smoothness
  scale <- prior$sigma_scale
  over_terms(
    new_search_set(
      smoothness, scale[["least"]],
      scale[["most"]] * scale[["growth"]]^(smoothness - 1), -smoothness / 2,
      power = prior$sigma_power, reward = prior$sigma_reward
    ),
    sigma_shape(kind), prior$sigma_varies
  )
}

# The size beyond which a move is more probably to or from a wild observation,
# which lies anywhere in `range`, than normal with this `spread`.
wild_limit <- function(spread, range, moves) {
  share <- diffusion_prior$wild / moves
  spread * sqrt(2 * log(max(range / spread, 1) / share / sqrt(2 * pi)))
}

#' Mean first-passage time
#'
#' The mean time that the fitted diffusion takes to reach `to` for the first
#' time, starting at `from`. On a circle it may arrive either way round. On the
#' real line it is turned back where the stationary density ends, a sixth of the
#' data's range beyond them (see [drift-curves]), which matters only if the
#' drift does not hold it within the data.
#'
#' The estimate is that of the mean coefficients. The interval has equal tails,
#' includes the doubt about sigma, and comes from over a thousand posterior
#' draws that are the same on every call.
#'
#' @param fit A fit from [fit_drift()].
#' @param from,to Numeric vectors of states, in the units of the data. They have
#'   the same length, or one has length 1. On the real line they must lie where
#'   the stationary density does.
#' @param level The posterior mass of each interval, a number between 0 and 1.
#' @return A data frame with a row for each pair of states, and columns `from`,
#'   `to`, `estimate`, `lower` and `upper`, in the data's unit of time.
#' @seealso [barrier_height()], and [equilibria()] to find the states.
#' @examples
#' set.seed(1)
#' path <- simulate_diffusion(function(x) x - x^3, 500, 0.1, period = Inf)
#' passage_time(fit_drift(path), from = -1, to = 1)
#' @export
passage_time <- function(fit, from, to, level = 0.95) {
  check_fit(fit, "drift")
  level <- check_number(level, 0, 1)
  times <- if (fit$basis$periodic) circle_passage else line_passage
  over_journeys(fit, from, to, function(start, end) {
    interval_row(times(fit, start, end, level) * fit$basis$span^2, level)
  })
}

# Below, times are for standard lengths, one for each column of a
# dynamics_sample(). With P the integral of the pull, the scale density is
# exp(-P) and the speed density is 2 exp(P) / sigma^2; these are their logs.
scale_and_speed <- function(sample) {
  climb <- cumulate(sample$pull, sample$spacing)
  list(scale = -climb, speed = log(2) + climb - sample$log_variance)
}

# Logs of the integrals from each row to the last.
remaining_logs <- function(log_values, spacing) {
  flip_rows(cumulate_logs(flip_rows(log_values), spacing))
}

# Times beyond what a number holds stay finite until they are interpolated.
time_at <- function(sample, log_times, start) {
  drop(interpolate_rows(sample$grid, exp(pmin(log_times, 700)), start))
}

# The integral from start to end of the scale density times the speed measure
# behind.
line_passage <- function(fit, start, end, level) {
  if (start == end) {
    return(0)
  }
  wall <- state_limits(fit)[1 + (end < start)]
  sample <- dynamics_sample(fit, c(wall, end), level)
  density <- scale_and_speed(sample)
  behind <- cumulate_logs(density$speed, sample$spacing)
  time_at(sample, remaining_logs(density$scale + behind, sample$spacing), start)
}

# The exit time from the turn between `end` and its copy, by Green's function,
# whose terms are all positive.
circle_passage <- function(fit, start, end, level) {
  turn <- turn_between(end, start)
  if (turn == 0) {
    return(0)
  }
  sample <- dynamics_sample(fit, end %% 1 + 0:1, level)
  spacing <- sample$spacing
  density <- scale_and_speed(sample)
  below <- cumulate_logs(density$scale, spacing)
  above <- remaining_logs(density$scale, spacing)
  whole <- rep(above[1, ], each = nrow(above))
  side <- function(logs) time_at(sample, logs - whole, end %% 1 + turn)
  side(above + cumulate_logs(below + density$speed, spacing)) +
    side(below + remaining_logs(above + density$speed, spacing))
}

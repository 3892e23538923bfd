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
  fit <- check_fit(fit, "drift")
  level <- check_number(level, 0, 1)
  domain <- fit$domain
  over_pairs_of_states(fit, from, to, level, function(sample, start, end) {
    # The process moves between `end` and either its copy or a wall.
    if (domain$periodic) {
      start <- end - turn_between(start, end)
      other <- end - 1
    } else {
      other <- generator_limits(domain)[1 + (end < start)]
    }
    if (start == end) {
      return(interval_row(0, level))
    }
    parts <- c("free_energy", "log_variance")
    sample <- sample_between(sample, domain, other, end, parts)
    times <- .Call(C_passage_times, sample, domain$periodic)
    interval_row(drop(interpolate_rows(sample$grid, times, start)), level)
  })
}

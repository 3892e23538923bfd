#' Height of the barrier between two states
#'
#' The highest point on the way from `from` to `to`, measured from `from`, on
#' two scales. It is 0 if the way leads only downhill, or `to` is `from`. On a
#' circle, if `to` is whole turns from `from`, the way is one turn.
#'
#' * `"kT"`: of the free energy. A summit 1 kT higher is visited `exp(1)` times
#'   less. This is `log(sigma^2)` less the integral of `2 * drift / sigma^2`,
#'   as in [drift-curves], except that on a circle it keeps the tilt that a
#'   drift with a mean gives it. If [fit_drift()] was given a `kT`, it is in
#'   that one's units, and `unit` says so.
#' * `"potential"`: of minus the integral of the drift, in squared units of the
#'   data per unit of time. If sigma is constant, 1 kT is `sigma^2 / 2` of
#'   these.
#'
#' @inheritParams passage_time
#' @param direction The way round a circle: `"increasing"`, `"decreasing"`, or
#'   `"lowest"` for the one whose estimate in kT is lower. On the real line
#'   there is one way, and this is ignored.
#' @return A data frame with two rows for each pair of states, and columns
#'   `from`, `to`, `direction` (the way taken), `unit` (`"kT"` or
#'   `"potential"`), `top` (the position of the estimated summit), `estimate`,
#'   `lower` and `upper`.
#' @seealso [passage_time()], and [equilibria()] to find the states.
#' @examples
#' set.seed(1)
#' path <- simulate_diffusion(function(x) x - x^3, 500, 0.1, period = Inf)
#' fit <- fit_drift(path)
#' barrier_height(fit, from = -1, to = 1)
#'
#' # From the first well to every well, however many there are
#' wells <- subset(equilibria(fit), type == "stable")$estimate
#' barrier_height(fit, from = wells[1], to = wells)
#' @export
barrier_height <- function(fit, from, to, level = 0.95, direction = "lowest") {
  fit <- check_fit(fit, "drift")
  level <- check_number(level, 0, 1)
  direction <- check_choice(direction, c("lowest", "increasing", "decreasing"))
  if (!fit$observation$time_scale_known) {
    inform(
      "The data do not fix the time scale: potentials may be any amount ",
      "larger than shown. Heights in free energy are not affected."
    )
  }
  over_pairs_of_states(fit, from, to, level, function(sample, start, end) {
    ways <- end - start
    if (fit$domain$periodic) {
      turns <- c(turn_between(start, end), -turn_between(end, start))
      if (turns[1] == 0) turns <- c(1, -1) * (abs(ways) > 0.5)
      ways <- turns[direction != c("decreasing", "increasing")]
    }
    sample$potential <- sample_potential(sample, fit$domain)
    sample$free_energy <- fit$observation$kT *
      (sample$free_energy + log(sample$stretch))
    each <- lapply(ways, barrier_along, start, sample, fit, level)
    each[[which.min(vapply(each, function(rows) rows$estimate[1], 1))]]
  })
}

# The barrier over a signed standard length `way`.
barrier_along <- function(way, start, sample, fit, level) {
  domain <- fit$domain
  parts <- c("free_energy", "potential")
  names(parts) <- c(energy_unit(fit), "potential")
  sample <- sample_between(sample, domain, start, start + way, parts)
  profiles <- stats::setNames(sample[parts], names(parts))
  do.call(rbind, lapply(names(profiles), function(unit) {
    profile <- profiles[[unit]]
    top <- sample$grid[which.max(profile[, 1])]
    cbind(
      direction = if (way > 0) "increasing" else "decreasing", unit = unit,
      top = state_position(domain, top),
      interval_row(apply(profile, 2, max) - profile[1, ], level)
    )
  }))
}

#' The difference in free energy between two basins
#'
#' `-kT * log(P(to) / P(from))`, where `P` is a basin's stationary probability.
#' Unlike the difference of two minima, it counts a basin's width.
#'
#' A basin given by one state reaches to the highest point on the way to the
#' other state, or to a nearer summit beyond which the estimated free energy
#' falls by 1 kT.
#'
#' @inheritParams passage_time
#' @param from,to Each one number, a state in the basin; or two, its lower and
#'   upper ends. On a circle the second may be less than the first. For two
#'   coordinates, [regions][field-regions], whose ends the result leaves out.
#' @return A data frame of one row, with each basin's ends (`from_lower`,
#'   `from_upper`, `to_lower`, `to_upper`), `estimate`, `lower`, `upper` and
#'   `unit`.
#' @seealso [barrier_height()], [committor()]
#' @examples
#' set.seed(1)
#' tilted <- function(x) 0.3 + 4 * x * (1 - x^2)
#' fit <- fit_drift(simulate_diffusion(tilted, 500, 0.05, period = Inf))
#' free_energy_difference(fit, from = -1, to = 1)
#' @export
free_energy_difference <- function(fit, from, to, level = 0.95) {
  fit <- check_fit(fit, "drift", field = TRUE)
  level <- check_number(level, 0, 1)
  if (is_field(fit)) {
    return(field_energy_difference(fit, from, to, level))
  }
  if (missing(from) || missing(to)) abort("`from` and `to` must both be given.")
  domain <- fit$domain
  states <- list(from = check_basin(fit, from), to = check_basin(fit, to))
  sample <- generator_sample(fit, level)
  sample$density <- sample_log_density(sample, domain)
  ends <- Map(function(own, other) {
    if (length(own) == 2) {
      own
    } else {
      basin_around(sample, domain, own, mean(other))
    }
  }, states, rev(states))
  mass <- lapply(ends, function(ends) {
    basin <- sample_between(sample, domain, ends[1], ends[2], "density")
    .Call(C_potential, -exp(basin$density), basin$spacing)[length(basin$grid), ]
  })
  x <- state_position(domain, unlist(ends, use.names = FALSE))
  cbind(
    from_lower = x[1], from_upper = x[2], to_lower = x[3], to_upper = x[4],
    interval_row(fit$observation$kT * log(mass$from / mass$to), level),
    unit = energy_unit(fit)
  )
}

energy_unit <- function(fit) {
  thermal <- fit$observation$kT
  if (thermal == 1) "kT" else paste("units where kT =", format(thermal))
}

# The standard position of a state, or the rising ones of a basin's ends.
check_basin <- function(fit, x, name = deparse(substitute(x))) {
  domain <- fit$domain
  if (!is.numeric(x) || length(x) != 2 || anyNA(x)) {
    return(
      to_standard(domain, check_states(fit, check_number(x, name = name), name))
    )
  }
  if (domain$periodic) {
    u <- to_standard(domain, check_numbers(x, name = name))
    u[2] <- u[1] + turn_between(u[1], u[2])
  } else {
    limits <- generator_limits(domain)
    x <- clamp(
      x, from_standard(domain, limits[1]), from_standard(domain, limits[2])
    )
    u <- to_standard(domain, x)
  }
  if (u[2] <= u[1]) {
    abort("`", name, "` must hold a basin's lower end and then its upper one.")
  }
  u
}

basin_around <- function(sample, domain, state, other) {
  sample$density <- sample$density[, 1, drop = FALSE]
  if (turn_between(state, other) == 0) {
    abort("`from` and `to` are the same state.")
  }
  limits <- if (domain$periodic) {
    state + turn_between(state, other) - 1:0
  } else {
    replace(generator_limits(domain), 1 + (other > state), other)
  }
  vapply(limits, function(limit) {
    way <- sample_between(sample, domain, state, limit, "density")
    energy <- -drop(way$density)
    # A state on a slope first goes down into its basin.
    energy[seq_len(which.max(diff(c(energy, Inf)) > 0) - 1)] <- -Inf
    fallen <- c(which(energy < cummax(energy) - 1), length(energy))[1]
    open <- !domain$periodic && limit != other && fallen == length(energy)
    summit <- which.max(energy[seq_len(fallen)])
    if (!open && summit == length(energy)) {
      abort(
        "No barrier lies between `from` and `to`. Give each basin's two ends."
      )
    }
    if (open) limit else way$grid[summit]
  }, 1)
}

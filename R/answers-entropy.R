#' The rate of entropy production
#'
#' How far a stationary diffusion is from equilibrium: the mean over its density
#' of `v' D^-1 v`, where `v` is the probability current over the density and `D`
#' the diffusion matrix. It is zero under detailed balance, and so always on the
#' real line. Motion that the coordinates or the lag do not show adds nothing,
#' so for a real system it is a lower bound.
#'
#' The estimate is that of the mean coefficients. The interval has equal tails,
#' and starts at zero if an equilibrium has that much posterior probability.
#'
#' @inheritParams passage_time
#' @return A data frame of one row, with columns `estimate`, `lower`, `upper`
#'   and `unit`: Boltzmann's constant per unit of the data's time.
#' @seealso [bayes_factor()] for whether there is a flux at all.
#' @examples
#' set.seed(1)
#' spiral <- function(x, y) cbind(-x - y, x - y)
#' fit <- fit_drift(simulate_diffusion(spiral, 200, 0.05, period = c(Inf, Inf)))
#' entropy_production(fit) # The truth is 2.
#' @export
entropy_production <- function(fit, level = 0.95) {
  fit <- check_fit(fit, "drift", field = TRUE)
  level <- check_number(level, 0, 1)
  rates <- if (is_field(fit)) {
    field_entropy_rates(fit, level)
  } else {
    circle_entropy_rates(fit, level)
  }
  cbind(
    interval_row(rates, level),
    unit = paste("k /", fit$data$labels[["time_unit"]] %||% "time unit")
  )
}

# The estimate and then draws: turns in a unit of time, times the work of one.
circle_entropy_rates <- function(fit, level) {
  if (!fit$domain$periodic || diff(fit$domain$visited) < 1) {
    return(c(0, 0))
  }
  sample <- generator_sample(fit, level)
  over_turn <- function(x) colSums(x[-1, ]) * sample$spacing
  density <- exp(sample_log_density(sample, fit$domain))
  work <- over_turn(2 * sample$drift * exp(-sample$log_variance))
  pmax(over_turn(sample$drift * density) * work, 0)
}

# The sum is over the points that part the stationary mass evenly.
field_entropy_rates <- function(fit, level) {
  chain <- stationary_chain(fit)
  if (!chain$flux) {
    return(c(0, 0))
  }
  count <- tolerances$band_points
  cells <- weighted_rows(chain$mass, count)
  weight <- tabulate(cells) / count
  cells <- which(weight > 0)
  velocity <- current_velocities(
    fit, chain, chain$u[cells, , drop = FALSE], TRUE
  )
  whiten <- solve(t(chol(diffusion_matrix(chain$process)$value)))
  scale <- sqrt(weight[cells] * exp(-chain$log_scale[cells]))
  curve <- map_curve(do.call(stack_curves, velocity), function(x) {
    first <- scale * x[seq_along(cells), , drop = FALSE]
    second <- scale * x[-seq_along(cells), , drop = FALSE]
    rbind(whiten[1, 1] * first, whiten[2, 1] * first + whiten[2, 2] * second)
  })
  mean <- fit$posterior$mean
  draws <- coefficient_draws(fit$posterior, band_draws(level), length(mean), 1)
  flowing <- rowSums(draws[, fit$basis$terms$kind == "flux"] != 0) > 0
  draws <- draws - repeat_each(mean, nrow(draws))
  squares <- colSums((curve$mean + times_design(curve, draws))^2)
  c(sum(curve$mean^2), flowing * squares)
}

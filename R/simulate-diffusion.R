#' Simulate a diffusion
#'
#' Draws paths of the Ito equation \eqn{dX = b(X) dt + \sigma(X) dW} on a circle
#' or on the real line, or on two such axes.
#'
#' @section Accuracy:
#' `dt` is the time between recorded points, not the step of the integrator.
#' Inner steps use Platen's scheme of weak order 2 and shorten wherever the
#' drift or sigma changes quickly, so that a coarse `dt` still gives the
#' diffusion's law.
#'
#' The functions are tabulated on a grid that is refined around kinks, jumps and
#' fine detail. An isolated feature narrower than about 1/8000 of the period (on
#' the line, 1/1000 of the range that the paths have covered) can be missed. The
#' functions are also called at places that the path never visits.
#'
#' @section The circle and the line:
#' With a finite `period` the functions are taken on `[0, period)` and repeated,
#' whether or not they are periodic: `function(x) -x` with the default period is
#' a sawtooth. For the real line, pass `period = Inf`.
#'
#' On the line, the functions may be `NaN` beyond a point at which sigma
#' vanishes and the drift does not point outward, as for the Cox-Ingersoll-Ross
#' process. It is an error for a path to meet any other value that is not
#' finite, or to pass 1e150 in size.
#'
#' @section Two coordinates:
#' With two entries in `period`, `start` is a point or a matrix with a row for
#' each path. `drift` is a fit, two numbers, or a function that returns two
#' columns from a matrix of points or from the two coordinates as vectors.
#' `sigma` is one or two numbers, the 2 by 2 matrix that multiplies the Wiener
#' process, or a function that returns one column or two. The functions are
#' interpolated by cubics on 128 to 512 nodes a side, and the steps use Heun's
#' scheme. A fit's paths are turned back an eighth of the data's range beyond
#' them.
#'
#' @section Limits:
#' A call records at most 500 million points. It is refused at once if it must
#' take more than 1e11 inner steps in all, and stops if one interval `dt` needs
#' more than 1e8.
#'
#' @param drift,sigma Each a number, a function of position (vectorised or not),
#'   or a result of [fit_drift()], which stands for its posterior mean. When
#'   `drift` is a fit, `sigma` defaults to that fit's, and its walls reflect.
#' @param duration The length of each path in time. The last point is at the
#'   last multiple of `dt` that does not exceed it.
#' @param dt The time between recorded points.
#' @param period The circle's length, or `Inf` for the real line, for each axis.
#'   When `drift` is a fit, the default is that fit's period.
#' @param ... Must be empty: the arguments below have to be named.
#' @param start The position at time 0: one number, or one for each path. The
#'   default is 0 or, when `drift` is a fit, where its data start.
#' @param paths The number of independent paths.
#' @param inner A fixed number of inner steps in each `dt`, in place of the
#'   automatic choice. Accuracy is then up to you.
#' @param wrap Whether to reduce positions to `[0, period)`.
#'
#' @return A trajectory for [fit_drift()]: a data frame with columns `time`, `x`
#'   and, for several paths, `path`, which carries its period. It follows
#'   [set.seed()].
#' @references Kloeden, P. E. and Platen, E. (1992) *Numerical Solution of
#'   Stochastic Differential Equations*, section 15.1. Springer.
#' @examples
#' set.seed(1)
#' angle <- simulate_diffusion(function(x) 3 * sin(2 * pi * x), 20, dt = 0.01)
#' plot(angle$time, angle$x, type = "l")
#'
#' # Cox-Ingersoll-Ross interest rates
#' rates <- simulate_diffusion(
#'   function(x) 0.5 * (0.04 - x),
#'   duration = 30, dt = 1 / 12, period = Inf,
#'   sigma = function(x) 0.1 * sqrt(x), start = 0.02, paths = 3
#' )
#' tapply(rates$x, rates$path, mean)
#' @export
simulate_diffusion <- function(drift, duration, dt, period = 1, sigma = 1, ...,
                               start = NULL, paths = max(1, length(start)),
                               inner = NULL, wrap = FALSE) {
  check_dots_empty(...)
  if (any(missing(drift), missing(duration), missing(dt))) {
    abort("`drift`, `duration` and `dt` must all be given.")
  }
  if (inherits(drift, "seriesbayes_drift")) {
    drift <- upgrade(drift)
    if (missing(period)) period <- fit_period(drift)
    if (missing(sigma)) sigma <- drift
    start <- start %||% drift$data$start
  }
  planar <- length(period) == 2 || is_field(drift) || NCOL(start) == 2
  if (planar) start <- start_points(start)
  if (missing(paths)) paths <- max(NROW(start), 1)
  paths <- check_count(paths)
  period <- if (planar) unlist(check_periods(period)) else check_period(period)
  wrap <- check_flag(wrap)
  settings <- simulation_settings(duration, dt, start, paths, inner)
  simulate_axes <- if (planar) simulate_field else simulate_coordinate
  time <- as.double(seq.int(0, by = settings$dt, length.out = settings$points))
  new_trajectory(
    simulate_axes(drift, sigma, period, settings, wrap),
    time = if (paths > 1) rep.int(time, paths) else time,
    path = if (paths > 1) rep(seq_len(paths), each = settings$points),
    period = period
  )
}

fit_period <- function(fit) {
  period <- ifelse(fit$domain$periodic, fit$domain$span, Inf)
  period[fit$domain$order %||% 1]
}

simulate_coordinate <- function(drift, sigma, period, settings, wrap) {
  model <- list(
    drift = as_coefficient(drift, "drift"),
    sigma = as_coefficient(sigma, "sigma")
  )
  walls <- if (is.list(drift) && period == Inf) drift$domain$walls
  if (identical(sigma, drift) && any(is.finite(walls)) &&
        !is.null(drift$domain$lamperti)) {
    return(simulate_lamperti(model, drift$domain, settings))
  }
  x <- run_simulation(model, period, settings, walls)$x
  if (wrap && period < Inf) wrap_positions(x, period) else x
}

# No step resolves a wall at which sigma vanishes, so such a fit is simulated in
# its standard coordinate, where that is an ordinary wall.
simulate_lamperti <- function(model, domain, settings) {
  walls <- domain$walls
  walls[is.finite(walls)] <- to_standard(domain, walls[is.finite(walls)])
  margin <- tolerances$wall_margin
  scaled <- function(u, coefficient) {
    x <- from_standard(domain, clamp(u, walls[1] + margin, walls[2] - margin))
    coefficient(x) / (lamperti_terms(domain, u, margin)$stretch * domain$span)
  }
  standard <- list(
    drift = function(u) {
      scaled(u, model$drift) +
        lamperti_terms(domain, u, margin)$ito * scaled(u, model$sigma)^2
    },
    sigma = function(u) scaled(u, model$sigma)
  )
  settings$start[] <- to_standard(domain, mirror(settings$start, domain$walls))
  run <- run_simulation(standard, Inf, settings, walls)
  from_standard(domain, run$x)
}

# A reflected process is the mirror image of a free one, whose drift changes
# sign at each image of a wall. Between two walls that one is periodic.
run_simulation <- function(model, period, settings, walls) {
  if (!any(is.finite(walls))) {
    run <- .Call(
      C_simulate, settings, new_tabulator(model, period, settings$dt)
    )
    check_simulation(run)
    return(run)
  }
  origin <- walls[is.finite(walls)][1]
  period <- 2 * diff(walls)
  image <- function(y) mirror(origin + y, walls)
  unfolded <- list(
    drift = function(y) {
      x <- image(y)
      kept <- abs(x - origin - y) <= 1e-9 * abs(y) + 1e-15 * abs(origin)
      model$drift(x) * ifelse(kept, 1, -1)
    },
    sigma = function(y) model$sigma(image(y))
  )
  settings$start <- mirror(settings$start, walls) - origin
  run <- run_simulation(unfolded, period, settings, NULL)
  run$x <- image(run$x)
  run
}

simulation_limits <- list(points = 5e8, inner = 1e8, steps = 1e11, size = 1e150)

simulation_settings <- function(duration, dt, start, paths, inner) {
  duration <- check_number(duration, above = 0)
  dt <- check_number(dt, above = 0)
  # The factor keeps 0.3 / 0.1 from being rounded down to 2.
  points <- floor(duration / dt * (1 + 1e-12)) + 1
  if (points < 2) {
    abort("`dt` (", dt, ") must not exceed `duration` (", duration, ").")
  }
  if (points * paths > simulation_limits$points) {
    abort(
      "The paths would hold ", format(points * paths), " points; the limit ",
      "is ", format_count(simulation_limits$points), ". Raise `dt`, or lower ",
      "`duration` or `paths`."
    )
  }
  values <- if (is.null(start)) 0 else check_numbers(start)
  start <- matrix(values, ncol = max(NCOL(start), 1))
  if (!nrow(start) %in% c(1, paths)) {
    abort(
      "`start` must hold one position, or one for each of the ", paths,
      " `paths`; it holds ", nrow(start), "."
    )
  }
  if (!is.null(inner)) {
    inner <- check_count(inner, most = simulation_limits$inner)
  }
  list(
    start = start[rep_len(seq_len(nrow(start)), paths), , drop = FALSE],
    points = points, dt = dt,
    inner = if (is.null(inner)) 0 else inner,
    most_inner = simulation_limits$inner + 1,
    most_steps = simulation_limits$steps
  )
}

# The statuses are those of simulate_status in src/simulate.h.
check_simulation <- function(run) {
  if (run$status == 1) {
    abort(
      "At time ", format(run$time), " the path reached x = ",
      format(run$position), ", past which `drift` or `sigma` is not finite. ",
      "Either the path explodes, or the functions must be defined further."
    )
  }
  if (run$status == 2) {
    abort(
      "The simulation needs too many inner steps near x = ",
      format(run$position), "; the limits are ", simulation_limits$inner,
      " in one `dt` and ", simulation_limits$steps, " in all. Check the units ",
      "of `drift` and `sigma`, or lower `dt`, `duration`, `paths` or `inner`."
    )
  }
}

wrap_positions <- function(x, period) {
  x <- x %% period
  # The remainder of a tiny negative number is rounded up to the period.
  x[x == period] <- 0
  x
}

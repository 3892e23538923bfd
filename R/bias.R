#' A harmonic restraint
#'
#' The bias of an umbrella window, `stiffness * distance^2 / 2`, for the `bias`
#' of [fit_drift()]. On a circle the distance is taken the short way round.
#'
#' @param center A numeric vector: each window's centre, in the data's units.
#'   For two coordinates, a matrix of two columns with a row for each window.
#' @param stiffness A numeric vector, one for all windows or one each: energy,
#'   in the units of `kT`, per squared unit of the data. For data in degrees,
#'   multiply a constant per squared radian by `(pi / 180)^2`. For two
#'   coordinates it may also be a matrix with a column for each, and one row or
#'   a row for each window.
#' @return A function of the state and the period, or for several windows a
#'   list of them.
#' @examples
#' centers <- seq(-1.5, 1.5, by = 0.5)
#' windows <- lapply(centers, function(center) {
#'   drift <- function(x) 4 * x * (1 - x^2) - 10 * (x - center)
#'   simulate_diffusion(drift, 20, 0.01, period = Inf, start = center)
#' })
#' # The diffusion coefficient is 1/2, so a force of 10 is a stiffness of 20.
#' fit <- fit_drift(windows, bias = harmonic_bias(centers, 20))
#' plot(fit, what = "free_energy")
#' @export
harmonic_bias <- function(center, stiffness) {
  if (is.data.frame(center)) center <- as.matrix(center)
  check_springs(center, stiffness)
  rows <- function(x) lapply(asplit(as.matrix(x), 1), as.double)
  biases <- unname(Map(function(center, stiffness) {
    structure(function(x, period = Inf) {
      along <- if (length(center) == 2) point_axes(x) else list(x)
      Reduce(`+`, Map(function(x, center, stiffness, period) {
        stiffness * short_way(x - center, period)^2 / 2
      }, along, center, stiffness, period))
    }, class = "seriesbayes_harmonic", axes = length(center))
  }, rows(center), rows(stiffness)))
  if (length(biases) == 1) biases[[1]] else biases
}

check_springs <- function(center, stiffness) {
  is_finite <- function(x) is.numeric(x) && length(x) > 0 && all(is.finite(x))
  if (!is_finite(center) || NCOL(center) > 2) {
    abort(
      "`center` must be finite numbers, in one column or two; it is ",
      describe(center), "."
    )
  }
  matches <- NROW(stiffness) %in% c(1, NROW(center)) &
    NCOL(stiffness) <= NCOL(center)
  if (!is_finite(stiffness) || !all(stiffness >= 0, matches)) {
    abort(
      "`stiffness` must be one number that is at least 0, or one for each ",
      "`center`; it is ", describe(stiffness), "."
    )
  }
}

check_bias <- function(bias) {
  functions <- is.list(bias) && all(vapply(unlist(bias), is.function, NA))
  given <- length(bias) > 0 && (functions || is.function(bias) || is_text(bias))
  if (!given && !is.null(bias) && !isFALSE(bias)) {
    abort(
      "`bias` must be a function, a list of them, a column's name or FALSE; ",
      "it is ", describe(bias), "."
    )
  }
  bias
}

is_biased <- function(bias) !is.null(bias) && !isFALSE(bias)

# Even `points` over a period, or over more than the range of `x`.
bias_axis <- function(x, period, points) {
  reach <- input_tolerances$bias_reach * diff(range(x))
  half <- if (is.finite(period)) period / 2 else reach
  mean(range(x)) + seq(-half, half, length.out = points)
}

# A fit keeps a bias as a table of `energy`, in kT, at rising positions `x`.
tabulate_bias <- function(bias, extent, period, thermal) {
  points <- input_tolerances$bias_points
  x <- bias_axis(c(extent$lowest, extent$highest), period, points)
  if (!is.function(bias) || identical(attr(bias, "axes"), 2L)) {
    abort("`bias` is for two coordinates, but `x` has one.")
  }
  energy <- if (inherits(bias, "seriesbayes_harmonic")) {
    bias(x, period)
  } else {
    call_on_positions(bias, x, "bias")
  }
  if (!all(is.finite(energy))) {
    bad <- which(!is.finite(energy))[1]
    abort("`bias` must be finite; at ", x[bad], " it is ", energy[bad], ".")
  }
  energy <- energy / thermal
  # A constant torque is not periodic, but its force is.
  slopes <- diff(energy)[c(1, points - 1)] * (points - 1)
  seam <- c(energy[points] - energy[1], diff(slopes))
  around <- extent$highest - extent$lowest >
    input_tolerances$whole_turn * period
  if (around && min(abs(seam)) > tolerances$bias_error) {
    abort(
      "`bias` does not have the data's period, ", format(period), ". Take ",
      "distances the short way round, as harmonic_bias() does."
    )
  }
  list(x = x, energy = energy)
}

# The table of a bias that was recorded at the positions `x`.
recorded_bias <- function(x, energy, period, thermal) {
  if (!all(is.finite(energy))) abort("The bias column has missing values.")
  if (is.finite(period)) x <- around_mean_direction(x, period)
  bins <- clamp(length(x) %/% 8, 2, 512)
  bin <- pmin(floor((x - min(x)) / (max(x) - min(x)) * bins), bins - 1)
  sums <- unname(rowsum(cbind(1, x, energy / thermal), bin))
  table <- list(x = sums[, 2] / sums[, 1], energy = sums[, 3] / sums[, 1])
  rows <- even_rows(length(x), 1e5)
  miss <- energy[rows] / thermal - bias_curve(table)(x[rows])
  # Bins that are few leave some of the bias's own curvature.
  allowed <- tolerances$bias_error + 4 * stats::sd(energy) / thermal / bins^2
  if (stats::sd(miss) > allowed) abort_changing_bias(stats::sd(miss))
  table
}

abort_changing_bias <- function(miss) {
  abort(
    "The bias column is not a function of what is fitted: it varies by ",
    brief(miss), " kT at one position. A bias that changes in time, as in ",
    "metadynamics or OPES, or that depends on another coordinate, cannot be ",
    "allowed for. Fit a run under the final bias."
  )
}

bias_curve <- function(table) {
  stats::splinefun(table$x, table$energy, method = "natural")
}

# The rise of a bias over a `width` centred at each standard position `u`. It is
# 0 where there is no `table`.
bias_rise <- function(table, domain, u, width) {
  if (is.null(table)) {
    return(0 * u)
  }
  centre <- mean(range(table$x))
  period <- if (domain$periodic) domain$span else Inf
  x <- centre + short_way(from_standard(domain, u) - centre, period)
  energy <- bias_curve(table)
  energy(x + width * domain$span / 2) - energy(x - width * domain$span / 2)
}

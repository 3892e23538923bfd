#' Credible bands
#'
#' A simultaneous band holds the whole curve, at all of `at` together, with
#' posterior probability `level`. It follows the posterior's quantiles if that
#' averages over several models, as by default. Under one series alone its width
#' is a constant times the posterior standard deviation. A pointwise band holds
#' each value alone, between equal tails. Bands are the same on every call and
#' leave `.Random.seed` alone.
#'
#' @param fit A fit from [fit_drift()], [fit_signal()] or [fit_sequence()].
#' @param at A numeric vector of positions (or dates, if the data had them), or
#'   `NULL` for an even grid over a period or the data. For a formula they are
#'   values of its right side: of `log(x)` in `y ~ log(x)`. For a sequence,
#'   `NULL` gives the band over the coordinates, and positions give it over the
#'   function in the Fourier basis.
#'   For [two coordinates][two-dimensions], a matrix of two columns.
#' @param level The posterior mass, a number between 0 and 1.
#' @param type `"simultaneous"` or `"pointwise"`.
#' @param what The curve, or `NULL` for the first of: `"drift"`, `"sigma"`,
#'   `"diffusion"`, `"potential"`, `"density"` or `"free_energy"` for a
#'   diffusion (see [drift-curves]), and otherwise `"signal"` or
#'   `"derivative"`.
#' @return A data frame with columns `x`, `estimate`, `lower` and `upper`. With
#'   two coordinates it has `y` too, and for a vector its `component`.
#' @examples
#' fit <- fit_signal(Nile)
#' credible_band(fit, at = c(1880, 1900, 1920))
#' credible_band(fit, at = 1900, type = "pointwise", what = "derivative")
#' @export
credible_band <- function(fit, at = NULL, level = 0.95,
                          type = c("simultaneous", "pointwise"), what = NULL) {
  local_serial_blas()
  fit <- check_fit(fit, field = TRUE)
  level <- check_number(level, 0, 1)
  type <- check_choice(type, c("simultaneous", "pointwise"))
  what <- check_what(fit, what)
  if (is_field(fit)) {
    return(field_band_frame(fit, at, level, type, what))
  }
  x <- if (!is.null(at)) {
    check_positions(at, fit)
  } else if (!is_sequence(fit) || what != "signal") {
    default_grid(fit)
  }
  band_at(fit, x, level, type, what)
}

# `x` is NULL for a sequence's coordinates. Two more types serve predict():
# "prediction" adds the noise, and "deviation" is one posterior sd either way.
band_at <- function(fit, x, level, type, what) {
  if (is.null(x)) {
    return(coordinate_band(fit, level, type))
  }
  place <- if (length(x) > tolerances$exact_band) folded(fit, x, what)
  points <- if (is.null(place)) x else support_points(place, fit)
  curve <- new_curve(fit, points, what)
  if (type == "prediction") {
    curve$rest <- curve$rest + noise_deviation(fit$observation, points)^2
    type <- "pointwise"
  }
  band <- curve_band(fit, curve, level, type)
  if (!is.null(place)) {
    estimate <- curve_values(fit, x, what, link = FALSE)
    band <- c(list(estimate = estimate), lapply(
      interpolate_gaps(band, points, place), `+`, estimate
    ))
  }
  band <- lapply(band, curve$link %||% identity)
  do.call(new_frame, c(list(x = as_user_positions(fit, x)), band))
}

# How far each edge lies from the estimate at the `places`, from a `band` at the
# rising `points`.
interpolate_gaps <- function(band, points, places) {
  known <- is.finite(band$estimate)
  points <- points[known]
  gaps <- lapply(band[-1], function(edge) (edge - band$estimate)[known])
  rank <- stats::approxfun(points, seq_along(points), rule = 2)
  bind_parts(lapply(blocks(length(places), 32768), function(rows) {
    at <- rank(places[rows])
    below <- pmin.int(floor(at), length(points) - 1)
    lapply(gaps, function(gap) {
      gap[below] + (at - below) * (gap[below + 1] - gap[below])
    })
  }))
}

default_grid <- function(fit) {
  window <- fit$domain$window
  model <- fit$posterior$model
  adaptive <- is.null(family_of(fit$prior)$all_terms)
  wanted <- max(adaptive * 2 * count_waves(model), feature_resolution(model))
  seq(window[1], window[2], length.out = clamp(wanted, 256, 1024) + 1)
}

folded <- function(fit, x, what) {
  if (fit$domain$periodic && what != "potential") x %% fit$domain$span else x
}

support_points <- function(x, fit) {
  span <- fit$domain$span
  x <- sort(c(min(x), max(x), x[even_rows(length(x), 1e5)]))
  count <- tolerances$support_points
  ranks <- even_rows(length(x), count)
  even <- findInterval(seq(x[1], x[length(x)], length.out = count), x)
  # The band changes abruptly where a jump or a narrow bump may lie.
  sharp <- findInterval(folded(fit, feature_places(fit), "signal"), x)
  sharp <- clamp(c(sharp - 1, sharp, sharp + 1, sharp + 2), 1, length(x))
  points <- unique(x[sort(c(ranks, even, sharp))])
  if (length(points) > 1) points else points + c(0, 1e-9 * span)
}

# list(estimate, lower, upper), before the curve's link.
curve_band <- function(fit, curve, level, type) {
  curve$link <- NULL
  drawn <- curve$transform %||% curve$time_scale
  if (!is.null(drawn %||% fit$posterior$model$coordinates)) {
    draws <- curve_draws(fit, curve, 3 * band_draws(level), seed = 1)
    return(sample_band(curve_estimate(curve), draws, level, type))
  }
  posterior <- fit$posterior
  components <- main_components(posterior)
  # An average over models can be far from normal.
  by_quantiles <- is_field(fit) || !is.null(posterior$model$variants)
  edges <- if (type == "pointwise") {
    marginal_limits(curve_marginals(posterior, components, curve), level)
  } else if (type == "simultaneous" && by_quantiles) {
    quantile_limits(posterior, components, curve, level)
  } else {
    width <- if (type == "deviation") {
      sqrt(linear_variance(curve, posterior))
    } else {
      simultaneous_width(posterior, components, curve, level)
    }
    list(lower = -width, upper = width)
  }
  c(list(estimate = curve$mean), lapply(edges, `+`, curve$mean))
}

band_draws <- function(level) {
  least <- tolerances$band_draws
  outside <- tolerances$outside_draws / max(1 - level, 1 - tolerances$top_level)
  ceiling(max(least * level * (1 - level) / (0.95 * 0.05), least, outside))
}

simultaneous_width <- function(posterior, components, curve, level) {
  terms <- seq_len(ncol(curve$design))
  weight <- components$weight
  draws <- band_draws(level)
  counts <- 4 * ceiling(weight * draws / 4)
  drawn <- draw_components(
    posterior, components, rep(seq_along(counts), counts), length(terms),
    seed = 1, apart = TRUE
  )
  gaps <- drawn$means - posterior$mean[terms]
  offsets <- times_design(curve, t(gaps))
  variance <- linear_variance(curve, posterior)
  # A tail's stored variances leave out how its means move together.
  if (length(posterior$model$fixed) == 0) {
    stored <- drop(curve$design^2 %*% (gaps^2 %*% weight))
    variance <- pmax(variance - stored, 0) + drop(offsets^2 %*% weight)
  }
  scale <- reciprocal(sqrt(variance))
  sample <- list(
    offsets = offsets * scale, counts = counts, weights = weight,
    deviations = apply_design(curve, drawn$draws, seed = 1), scale = scale,
    slack = 0 * scale
  )
  sqrt(variance) * .Call(C_band_multiplier, sample, 16 * draws, level)
}

# A band from draws, one a column. The simultaneous one stretches the pointwise
# one about the median, so that it follows a skewed posterior, but never past
# the draws.
sample_band <- function(estimate, draws, level, type) {
  if (type == "deviation") {
    width <- apply(draws, 1, stats::sd)
    return(list(
      estimate = estimate, lower = estimate - width, upper = estimate + width
    ))
  }
  known <- which(is.finite(estimate))
  tail <- (1 - if (type == "pointwise") level else max(level, 0.95)) / 2
  ranks <- pmax(round(c(tail, 0.5, 1 - tail, 0, 1) * ncol(draws)), 1)
  if (length(known) < nrow(draws)) draws <- draws[known, , drop = FALSE]
  limits <- order_statistics(draws, ranks)
  below <- limits[, 2] - limits[, 1]
  above <- limits[, 3] - limits[, 2]
  stretch <- 1
  if (type == "simultaneous") {
    excess <- .Call(C_band_excess, draws, limits)
    stretch <- stats::quantile(excess, level, names = FALSE)
  }
  lower <- pmax(limits[, 2] - stretch * below, limits[, 4])
  upper <- pmin(limits[, 2] + stretch * above, limits[, 5])
  list(
    estimate = estimate,
    lower = replace(estimate, known, pmin(lower, estimate[known])),
    upper = replace(estimate, known, pmax(upper, estimate[known]))
  )
}

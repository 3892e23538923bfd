#' Credible balls
#'
#' `credible_ball()` gives the distance from the posterior mean within which the
#' truth lies with posterior probability `level`: the radius of an L2 ball.
#' `smallest_ball()` also moves the centre, to make the radius as small
#' as it can be: with `mass = 0.75` its centre is the adaptive estimator of
#' section 4 in Belitser and Ghosal (2003). For a single Gaussian the two agree.
#'
#' The distance between sequences is the root of their summed squared
#' differences. Between curves it is their root mean square difference over a
#' period or over the data's range, which on a period is the same as that of
#' their coefficients. Radii come from inverting the Laplace transform of the
#' squared distance, not from draws.
#'
#' With [local features][local_features()] radii are approximate. A sequence's
#' coordinates are then taken as normal given the hyperparameters. A signal's
#' radius is a quantile of draws of the whole curve; its centre has the
#' features' posterior mean beside the series, and `smallest_ball()` does not
#' move it.
#'
#' @inheritParams credible_band
#' @param level,mass The posterior mass, a number between 0 and 1.
#' @param tail For a sequence, `TRUE` to count the coordinates beyond the last
#'   observed one, which keep their prior and where the centre is zero.
#' @param center A numeric vector of coefficients to measure from, or `NULL` for
#'   the posterior mean. It is padded with zeros; it may be longer than
#'   [coef()], as a true sequence is.
#' @return A list: `center`, coefficients as from [coef()], and `radius`.
#' @examples
#' x <- (1:100)^-1.5 + rnorm(100, sd = 0.1)
#' fit <- fit_sequence(x, 100, belitser_ghosal_prior(c(0.5, 1, 2)))
#' credible_ball(fit)$radius
#' smallest_ball(fit)$radius
#' @export
credible_ball <- function(fit, level = 0.95, tail = TRUE, center = NULL) {
  fit <- check_fit(fit)
  level <- check_number(level, 0, 1)
  mean <- stats::coef(fit)
  size <- length(mean)
  last <- if (check_flag(tail)) Inf else size
  if (!is.null(fit$posterior$model$features)) {
    moved <- if (is.null(center)) 0 else check_numbers(center)
    if (!is.null(center)) {
      moved <- pad_to(moved, max(size, length(moved)))
      moved <- moved - pad_to(mean, length(moved))
    }
    return(
      list(center = center %||% mean, radius = drawn_radius(fit, moved, level))
    )
  }
  form <- function(law) distance_form(law, 0)
  forms <- if (is.null(center)) {
    ball_laws(without_unmoved(fit), last, form, moved = 0)
  } else {
    given <- check_numbers(center)
    moved <- pad_to(given, size) - mean
    ball_laws(fit, last, form, moved, beyond = given[-seq_len(size)])
  }
  radius <- sqrt(.Call(C_ball_quantile, forms, level))
  list(center = center %||% mean, radius = radius)
}

#' @rdname credible_ball
#' @export
smallest_ball <- function(fit, mass = 0.75, tail = TRUE) {
  fit <- check_fit(fit)
  mass <- check_number(mass, 0, 1)
  mean <- stats::coef(fit)
  last <- if (check_flag(tail)) Inf else length(mean)
  components <- main_components(fit$posterior)
  if (nrow(components) == 1 || !is.null(fit$posterior$model$features)) {
    return(credible_ball(fit, mass, tail))
  }
  fit <- without_unmoved(fit)
  # Only where the components disagree can the best centre leave the mean.
  disagreement <- 0
  for (i in seq_len(nrow(components))) {
    moments <- component_moments(fit$posterior$model, components, i)
    moments <- user_moments(fit, moments)
    disagreement <- disagreement + components$weight[i] * moments$offset^2
  }
  head <- seq_len(nrow(moments$covariance))
  free <- union(head, utils::head(order(-disagreement), 256))
  laws <- ball_laws(fit, last, function(law) restrict_law(law, free))
  search <- ball_search(laws, mass)

  weights <- pluck_numbers(laws, "weight")
  starts <- c(list(numeric(length(free))), lapply(laws, `[[`, "offset"))
  starts <- starts[c(1, 1 + utils::head(order(-weights), 8))]
  radii <- vapply(starts, search$value, 1)
  found <- lapply(starts[unique(c(1, which.min(radii)))], function(start) {
    stats::optim(
      start, search$value, search$gradient,
      method = "L-BFGS-B", control = list(
        fnscale = radii[1], parscale = rep(sqrt(radii[1]), length(free)),
        maxit = 60, factr = 1e9
      )
    )
  })
  best <- found[[which.min(pluck_numbers(found, "value"))]]
  mean[free] <- mean[free] + best$par
  list(center = mean, radius = sqrt(best$value))
}

# From the posterior mean plus the series with coefficients `moved`.
drawn_radius <- function(fit, moved, level) {
  u <- to_standard(fit$domain, default_grid(fit))
  if (fit$domain$periodic) u <- seq_along(u) / length(u)
  curve <- series_curve(fit, u)
  centre <- curve$mean +
    series_values(
      pad_to(unname(moved), max(length(moved), 4)), u, fit$basis$trend
    ) / fit$basis$unit
  draws <- curve_draws(fit, curve, band_draws(level), seed = 1)
  distances <- sqrt(colMeans((draws - centre)^2))
  fit$basis$unit * stats::quantile(distances, level, names = FALSE)
}

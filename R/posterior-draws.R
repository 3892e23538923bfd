#' Draws from the posterior
#'
#' Independent draws, which follow [set.seed()].
#'
#' @inheritParams credible_band
#' @param n The number of draws, a whole number. Times the number of terms or
#'   positions it may be at most 2e8.
#' @param at A numeric vector of positions, or `NULL` for the coefficients.
#' @return A matrix with one draw a row.
#' @examples
#' fit <- fit_signal(Nile)
#' years <- 1871:1970
#' matplot(years, t(posterior_draws(fit, 20, at = years)), type = "l")
#' @export
posterior_draws <- function(fit, n, at = NULL, what = NULL) {
  fit <- check_fit(fit, field = TRUE)
  if (missing(n)) abort("`n`, the number of draws, is missing.")
  what <- check_what(fit, what)
  posterior <- fit$posterior
  if (is.null(at)) {
    if (what != curve_choices(fit)[1]) {
      abort("Draws of the ", what, " need positions: give `at`.")
    }
    terms <- length(posterior$mean)
    draws <- coefficient_draws(posterior, check_draws(n, terms), terms)
    if (is_sequence(fit)) {
      return(draws)
    }
    mean <- stats::coef(fit)
    each <- lapply(blocks(n, cached_draws(terms)), function(rows) {
      deviations <- t(draws[rows, , drop = FALSE]) - posterior$mean
      t(mean + user_rows(fit, deviations))
    })
    draws <- do.call(rbind, each)
    return(`colnames<-`(draws, names(mean)))
  }
  at <- if (is_field(fit)) check_points(at, fit) else check_positions(at, fit)
  n <- check_draws(n, length(at))
  check_count(length(at), most = 1e5, name = "length(at)")
  curve <- new_curve(fit, at, what)
  check_draws(n, max(dim(curve$design)))
  t(curve_draws(fit, curve, n, seed = NULL))
}

check_draws <- function(n, size) {
  check_count(n, most = max(floor(2e8 / size), 1))
}

#' The hyperparameters and their posterior weights
#'
#' A fit's posterior is an average of normal posteriors, each under a prior of
#' one smoothness and one scale (see [sobolev_prior()]). These are their values.
#'
#' @inheritParams credible_band
#' @return A data frame with columns `smoothness`, `scale` and `weight`. It has
#'   one row for a plug-in estimate, a row for each `q` in the prior's order for
#'   a finite mixture, and a row for each node of the quadrature otherwise. The
#'   scale is in the units that the prior's help page states.
#' @examples
#' hyperparameters(fit_signal(Nile))
#' @export
hyperparameters <- function(fit) {
  fit <- check_fit(fit, field = TRUE)
  components <- fit$tuning$components
  new_frame(
    smoothness = components$smoothness,
    scale = components$scale * fit$basis$unit / fit$basis$prior_unit,
    weight = components$weight
  )
}

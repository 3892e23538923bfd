#' Belitser and Ghosal's hierarchical prior
#'
#' Given the smoothness `q`, the coordinates are independent
#' `N(0, i^(-2q - 1))`. `belitser_ghosal_prior()` puts weights on a finite set
#' of `q` (section 3 of the paper); a single `q` is section 2.
#' `continuum_prior()` spreads `q` over an interval (section 7).
#'
#' With `countable = FALSE`, `q` has a density (Remark 7.2). The integral is
#' refined until it changes by less than one part in 1e9, however narrow the
#' posterior. With `countable = TRUE`, `q` lies in a dense countable set
#' (Theorem 7.1): the points that first appear when the range is halved `l`
#' times share the mass `2^-l` equally, and `density` reweights them. The sum
#' runs over single points until they are much closer than the posterior is
#' wide, and over the remaining levels as an integral.
#'
#' For a signal the prior applies to the sines and cosines in turn, in the units
#' of `y`; for a drift, in the standard units of [waaij_prior()].
#'
#' @param q A vector of positive numbers: the smoothnesses.
#' @param weights A vector of their prior weights, which need not sum to 1, or
#'   `NULL` for equal ones.
#' @param density A vectorised function of `q`, which need not integrate to 1,
#'   or `NULL` for a uniform density.
#' @param range Two rising numbers, at least 0: the ends of the interval.
#' @param countable `TRUE` for a dense countable set in place of a density.
#' @return A prior, for [fit_sequence()], [fit_signal()] or [fit_drift()].
#' @references Belitser, E. and Ghosal, S. (2003). Adaptive Bayesian inference
#'   on the mean of an infinite-dimensional normal distribution. *The Annals of
#'   Statistics* 31(2), 536-559. \doi{10.1214/aos/1051027880}
#' @family priors
#' @examples
#' x <- (1:200)^-1.5 + rnorm(200, sd = 0.01)
#' fit <- fit_sequence(x, 1e4, belitser_ghosal_prior(q = c(0.5, 1, 2)))
#' hyperparameters(fit)
#' fit_sequence(x, 1e4, continuum_prior(dexp))
#' @export
belitser_ghosal_prior <- function(q, weights = NULL) {
  q <- check_smoothnesses(q)
  new_prior(
    "belitser_ghosal", q = q, weights = check_weights(weights, length(q), "`q`")
  )
}

#' @rdname belitser_ghosal_prior
#' @export
continuum_prior <- function(density = NULL, range = c(0.05, 20),
                            countable = FALSE) {
  if (!is.null(density) && !is.function(density)) {
    abort(
      "`density` must be a function or NULL; it is ", describe(density), "."
    )
  }
  range <- check_numbers(range)
  if (length(range) != 2 || is.unsorted(c(0, range, 100)) || diff(range) == 0) {
    abort("`range` must be two rising numbers from 0 to 100.")
  }
  new_prior(
    "continuum",
    density = density, range = range, countable = check_flag(countable)
  )
}

check_smoothnesses <- function(q) {
  if (missing(q)) abort("`q` is missing: give one or more smoothnesses.")
  q <- check_numbers(q, above = 0)
  if (max(q) > 100) abort("`q` must be at most 100; it reaches ", max(q), ".")
  q
}

# Returns weights that sum to 1.
check_weights <- function(weights, size, of,
                          name = deparse(substitute(weights))) {
  values <- check_numbers(weights %||% rep(1, size), name = name)
  if (length(values) != size) {
    abort(
      "`", name, "` has length ", length(values), " but ", of, " has length ",
      size, "."
    )
  }
  if (min(values) < 0 || max(values) == 0) {
    abort("`", name, "` must not be negative, nor all zero.")
  }
  values / sum(values)
}

belitser_ghosal_family <- function(prior) {
  q <- prior$q[prior$weights > 0]
  list(
    title = "Belitser-Ghosal", models = c("drift", "signal", "sequence"),
    details = function() format_smoothnesses(prior$q),
    search_set = function(setting) {
      unit_scale_set(q, log(prior$weights[prior$weights > 0]), setting)
    },
    tune = function(problem, setting, ...) {
      scale <- 1 / setting$prior_unit
      evidence <- drop(log_evidence(problem, prior$q, scale))
      mix_smoothness(problem, prior$q, scale, log(prior$weights) + evidence)
    },
    # Theorems 2.1 and 3.1.
    slope = function(smoothness, model) {
      if (model != "sequence") {
        NA_real_
      } else if (length(q) == 1) {
        fixed_slope(q, smoothness)
      } else {
        minimax_if(any(abs(q - smoothness) < 1e-9), smoothness)
      }
    }
  )
}

format_smoothnesses <- function(q) {
  if (length(q) == 1) format_value("q", q) else paste(length(q), "values of q")
}

unit_scale_set <- function(q, log_weight, setting) {
  scale <- 1 / setting$prior_unit
  new_search_set(sort(q), scale, scale, log_weight[order(q)])
}

mix_smoothness <- function(problem, q, scale, log_mass) {
  likeliest <- new_search_set(q[which.max(log_mass)], scale, scale)
  list(
    best = search_scale(problem, likeliest)[[1]],
    components = new_components(q, scale, normalise_logs(log_mass)),
    log_evidence = log_sum_exp(log_mass), learnt = 0, edge = character()
  )
}

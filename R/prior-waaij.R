#' Van Waaij's prior for a drift
#'
#' The prior of equation 6 in van Waaij (2019), to the letter: `floor(T)` terms
#' `s * k^(-alpha - 1/2) * Z[k] * phi[k]`, with `phi` the sines and cosines in
#' turn and no constant. A hyperparameter left `NULL` is estimated by the global
#' maximum of the marginal likelihood over equation 7,
#' `1/2 + delta <= alpha <= sqrt(log(T))` and
#' `T^(-1 / (4 + 4 alpha)) <= s <= T^alpha`. Fixing `alpha` is case 1 of the
#' paper's Theorem 1, fixing `s` is case 2 and fixing neither is case 3.
#'
#' The paper's posterior also needs its likelihood and its known noise:
#' `fit_drift(x, prior = waaij_prior(), sigma = 1, likelihood = "continuous")`.
#' Without the last two arguments, the prior meets the default likelihood.
#'
#' The paper has period 1 and unit noise. Other data are brought to those units,
#' so `T` is `duration * sigma^2 / period^2` and `s` refers to them too. An
#' unknown `sigma` is taken to be constant.
#'
#' Up to 500 terms the posterior is exact. With more, the leading 500 to 1500
#' terms are treated jointly and the rest as independent of each other. The mean
#' is still exact, and `summary()` gives the size of the error in the log
#' evidence. While that is below 1, pointwise standard deviations are within 1%;
#' a drift rough enough for more can get them some 6% too wide. See
#' `vignette("methods", "seriesbayes")`. `T` may be up to 1e6.
#'
#' @param alpha The smoothness: a positive number, or `NULL` to estimate it.
#' @param s The scale: a positive number, or `NULL` to estimate it.
#' @param delta A positive number: how far above 1/2 an estimated `alpha` stays.
#' @param discrete `TRUE` to search the paper's discrete set, in which `alpha`
#'   is a multiple of `1 / log(T)` and `s` a multiple of its least value.
#' @return A prior, for [fit_drift()] with a finite period.
#' @references van Waaij, J. (2019). Adaptive posterior contraction rates for
#'   empirical Bayesian drift estimation of a diffusion.
#' @family priors
#' @examples
#' path <- simulate_diffusion(function(x) 3 * sin(2 * pi * x), 50, dt = 0.001)
#' fit <- fit_drift(
#'   path,
#'   sigma = 1, prior = waaij_prior(), likelihood = "continuous"
#' )
#' hyperparameters(fit)
#' @export
waaij_prior <- function(alpha = NULL, s = NULL, delta = 0.05,
                        discrete = FALSE) {
  new_prior(
    "waaij", alpha = if (!is.null(alpha)) check_number(alpha, 0, 100),
    s = if (!is.null(s)) check_number(s, 0),
    delta = check_number(delta, 0), discrete = check_flag(discrete)
  )
}

waaij_family <- function(prior) {
  list(
    title = "van Waaij", models = "drift",
    details = function() {
      c(
        format_value("alpha", prior$alpha), format_value("s", prior$s),
        if (prior$discrete) "discrete set"
      )
    },
    all_terms = waaij_terms,
    search_set = function(setting) {
      duration <- setting$duration
      waaij_set(prior, waaij_smoothness(prior, duration), duration)
    },
    tune = function(...) tune_waaij(prior, ...),
    # The three cases of Theorem 1.
    slope = function(smoothness, model) {
      proven <- if (is.null(prior$alpha)) {
        is.null(prior$s) || smoothness >= 0.5 + prior$delta
      } else {
        is.null(prior$s) && prior$alpha > 0.5 && smoothness <= prior$alpha + 0.5
      }
      minimax_if(proven, smoothness)
    },
    axes = c("Smoothness alpha", "Scale s"),
    outline = function(duration) {
      ends <- c(0.5 + prior$delta, sqrt(max(log(duration), 0)))
      alpha <- seq(ends[1], max(ends), length.out = 50)
      set <- waaij_set(waaij_prior(), alpha, duration)
      list(x = c(alpha, rev(alpha)), y = exp(c(set$lower, rev(set$upper))))
    }
  )
}

# floor(T), forgiving the rounding in a sum of time steps.
waaij_terms <- function(duration) {
  terms <- floor(duration * (1 + 1e-10))
  if (terms < 1 || terms > 1e6) {
    abort(
      "waaij_prior() has floor(T) terms and needs T from 1 to 1e6, but T = ",
      "duration * sigma^2 / period^2 is ", format(duration, digits = 4),
      ". Use sobolev_prior()."
    )
  }
  terms
}

# The smoothnesses to try first: the whole discrete set, or a grid over eq. 7.
waaij_smoothness <- function(prior, duration) {
  if (!is.null(prior$alpha)) {
    return(prior$alpha)
  }
  log_t <- max(log(duration), 0)
  least <- 0.5 + prior$delta
  k <- seq_len(floor(log_t^1.5))
  grid <- if (prior$discrete) {
    k[k >= least * log_t] / log_t
  } else if (sqrt(log_t) >= least) {
    unique(seq(least, sqrt(log_t), length.out = 16))
  }
  if (length(grid) == 0) {
    abort(
      "T = ", format(duration, digits = 4), " is too small for waaij_prior(): ",
      "its set has no alpha from 1/2 + delta = ", least, " to sqrt(log T). ",
      "Use a longer path, fix `alpha`, or use sobolev_prior()."
    )
  }
  grid
}

# Eq. 7.
waaij_set <- function(prior, alpha, duration) {
  duration <- max(duration, 1)
  new_search_set(
    alpha, prior$s %||% duration^(-1 / (4 + 4 * alpha)),
    prior$s %||% duration^alpha, multiples = prior$discrete
  )
}

tune_waaij <- function(prior, problem, setting, quick, earlier) {
  set_at <- function(alpha) waaij_set(prior, alpha, setting$duration)
  profile <- function(alpha) search_scale(problem, set_at(alpha))
  grid <- waaij_smoothness(prior, setting$duration)
  profiles <- earlier$profiles %||% profile(grid)
  best <- if (prior$discrete || quick) {
    best_profile(profiles)
  } else {
    refine_smoothness(profile, profiles)
  }
  ends <- exp(unlist(set_at(best$smoothness)[c("lower", "upper")]))
  if (prior$discrete) {
    ends[2] <- ends[1] * floor(ends[2] / ends[1] * (1 + 1e-12))
  }
  on_edge <- c(
    alpha = any(abs(best$smoothness - range(grid)) < 1e-3),
    s = any(abs(log(best$scale / ends)) < 1e-5)
  )
  free <- c(is.null(prior$alpha), is.null(prior$s))
  c(
    plug_in(best, sum(free), names(which(on_edge & free))),
    list(profiles = profiles)
  )
}

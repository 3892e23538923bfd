#' The default prior
#'
#' A Gaussian series prior whose coefficients are independent with standard
#' deviation `scale * k^(-smoothness - 1/2)`. For a drift or a signal `k` is the
#' frequency, shared by a sine and its cosine, and a constant (on the real line
#' also a straight line) is added with a wide prior of its own. For a sequence
#' `k` is the coordinate's number.
#'
#' Hierarchical tuning averages over the smoothness and the scale, so that doubt
#' about them enters the bands. Their prior leans towards rough curves, because
#' a band that smooths a kink away misses it: see
#' `vignette("methods", "seriesbayes")`. The average is taken by a Gauss rule,
#' whose nodes [hyperparameters()] returns. Empirical tuning plugs in the values
#' that maximise the marginal likelihood; its bands are narrower and miss rough
#' curves more often.
#'
#' @param smoothness A positive number, or `NULL` to learn it between 0.5 (0.1
#'   for a sequence) and 6.
#' @param scale A positive number in the units of the drift, signal or sequence,
#'   or `NULL` to learn it.
#' @param terms A whole number, or `NULL` to choose it from the data. For a
#'   curve it counts the sines and cosines, is rounded up to an even number and
#'   is at most 2048 (512 with the transition likelihood). For a sequence, later
#'   coordinates are zero.
#' @param tuning `"hierarchical"` or `"empirical"`.
#' @return A prior, for the `prior` argument of [fit_drift()], [fit_signal()] or
#'   [fit_sequence()].
#' @family priors
#' @examples
#' sobolev_prior()
#' sobolev_prior(smoothness = 1.5, tuning = "empirical")
#' @export
sobolev_prior <- function(smoothness = NULL, scale = NULL, terms = NULL,
                          tuning = c("hierarchical", "empirical")) {
  new_prior(
    "sobolev",
    smoothness = if (!is.null(smoothness)) check_number(smoothness, 0, 100),
    scale = if (!is.null(scale)) check_number(scale, 0),
    terms = if (!is.null(terms)) check_count(terms),
    tuning = check_choice(tuning, c("hierarchical", "empirical"))
  )
}

smoothest <- 6

# The hyperprior, as a density of the log scale and the log smoothness, is
# freedom^power * exp(reward * sqrt(freedom) - decay * smoothness), where
# freedom is the effective number of terms.
hyperprior <- c(power = 0.5, reward = 1, decay = 1)

tune_sobolev <- function(prior, problem, setting, quick, earlier) {
  averaged <- prior$tuning == "hierarchical"
  lean <- getOption("hp", hyperprior) * averaged
  scales <- if (is.null(prior$scale)) c(0, Inf) else prior$scale / setting$unit
  profile <- function(smoothness) {
    profiles <- search_scale(
      problem, smoothness, function(a) rep_len(scales, 2),
      lean = lean
    )
    lapply(profiles, function(p) {
      if (averaged) {
        p$objective <- log_sum_exp(p$log_mass) - lean[["decay"]] * p$smoothness
      }
      p
    })
  }
  range <- c(setting$roughest, smoothest)
  profiles <- earlier$profiles %||% if (is.null(prior$smoothness)) {
    explore_smoothness(profile, range)
  } else {
    profile(prior$smoothness)
  }
  learnt <- is.null(prior$smoothness) + is.null(prior$scale)
  if (quick) {
    return(c(plug_in(best_profile(profiles), learnt), list(profiles = profiles)))
  }
  if (averaged) {
    return(average_profiles(profile, profiles, learnt))
  }
  best <- refine_smoothness(profile, profiles)
  at_edge <- is.null(prior$smoothness) && any(abs(best$smoothness - range) < 1e-3)
  plug_in(best, learnt, if (at_edge) "smoothness" else character())
}

# Profiles on a rising grid that is fine enough around the best smoothness.
explore_smoothness <- function(profile, range) {
  grid <- exp(seq(log(range[1]), log(range[2]), length.out = 6))
  profiles <- profile(grid)
  for (round in 1:10) {
    value <- pluck_numbers(profiles, "objective")
    top <- which.max(value)
    sides <- intersect(top + c(-1, 1), which(value < value[top] - 4))
    if (length(sides) == 0) break
    added <- sqrt(grid[top] * grid[sides])
    profiles <- c(profiles, profile(added))[order(c(grid, added))]
    grid <- sort(c(grid, added))
  }
  profiles
}

# The posterior of the log smoothness on a fine grid. The spline runs through
# the square root of the fall from the peak, which keeps it from overshooting.
smoothness_posterior <- function(profiles) {
  grid <- log(pluck_numbers(profiles, "smoothness"))
  value <- pluck_numbers(profiles, "objective")
  fall <- pmin(max(value) - value, 1e6)
  near <- clamp(range(which(fall < 12)) + c(-1, 1), 1, length(grid))
  near <- near[1]:near[2]
  root <- stats::splinefun(grid[near], sqrt(fall[near] + 8))
  node <- grid[near[1]] + diff(range(grid[near])) * (seq_len(128) - 0.5) / 128
  list(node = node, weight = normalise_logs(-root(node)^2))
}

average_profiles <- function(profile, profiles, learnt) {
  tuned <- plug_in(best_profile(profiles), learnt)
  weight <- 1
  if (length(profiles) > 1) {
    marginal <- smoothness_posterior(profiles)
    rule <- gauss_rule(marginal$node, marginal$weight, 4)
    profiles <- profile(exp(rule$node))
    weight <- rule$weight
    tuned$marginal <- list(
      smoothness = exp(marginal$node),
      density = marginal$weight / exp(marginal$node) / diff(marginal$node[1:2])
    )
  }
  rules <- lapply(profiles, function(p) {
    gauss_rule(p$node, normalise_logs(p$log_mass), 3)
  })
  sizes <- vapply(rules, function(rule) length(rule$node), 1L)
  tuned$components <- new_components(
    rep(pluck_numbers(profiles, "smoothness"), sizes),
    exp(unlist(lapply(rules, `[[`, "node"))),
    rep(weight, sizes) * unlist(lapply(rules, `[[`, "weight"))
  )
  tuned
}

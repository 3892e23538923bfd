#' The default prior
#'
#' A Gaussian series prior whose coefficients are independent with standard
#' deviation `scale * k^(-smoothness - 1/2)`. For a drift or a signal `k` is the
#' frequency, shared by a sine and its cosine, and a constant (on the real line
#' also a straight line) is added with a wide prior of its own. For a sequence
#' `k` is the coordinate's number. So `scale` says how large the curve is, and
#' `smoothness` roughly how many derivatives it has; see the
#' [glossary][seriesbayes-glossary].
#'
#' Hierarchical tuning averages over the smoothness and the scale, so that doubt
#' about them enters the bands. Their prior leans towards rough curves, because
#' a band that smooths a kink away misses it: see
#' `vignette("methods", "seriesbayes")`. The average is taken over a few
#' weighted values (Gaussian quadrature), which [hyperparameters()] returns.
#' Empirical tuning plugs in the values
#' that maximise the marginal likelihood; its bands are narrower and miss rough
#' curves more often.
#'
#' @param smoothness A positive number, or `NULL` to learn it between 0.5 (0.1
#'   for a sequence) and 6.
#' @param scale A positive number in the units of the drift, signal or sequence,
#'   or `NULL` to learn it.
#' @param terms A whole number, or `NULL` to choose it from the data. For a
#'   curve it counts the sines and cosines, is rounded up to an even number and
#'   is at most 2048 (256 with the transition likelihood). For a sequence, later
#'   coordinates are zero.
#' @param tuning `"hierarchical"` or `"empirical"`.
#' @param features `NULL` to learn [local features][local_features()] beside the
#'   series, unless `scale` or `terms` is given or the tuning is empirical;
#'   `TRUE` to learn them then too; or `FALSE` for none.
#' @return A prior, for the `prior` argument of [fit_drift()], [fit_signal()] or
#'   [fit_sequence()].
#' @family priors
#' @examples
#' sobolev_prior()
#' sobolev_prior(smoothness = 1.5, tuning = "empirical")
#' @export
sobolev_prior <- function(smoothness = NULL, scale = NULL, terms = NULL,
                          tuning = c("hierarchical", "empirical"),
                          features = NULL) {
  new_prior(
    "sobolev",
    smoothness = if (!is.null(smoothness)) check_number(smoothness, 0, 100),
    scale = if (!is.null(scale)) check_number(scale, 0),
    terms = if (!is.null(terms)) check_count(terms),
    tuning = check_choice(tuning, c("hierarchical", "empirical")),
    features = if (!is.null(features)) check_flag(features)
  )
}

has_features <- function(prior) {
  free <- identical(prior$tuning, "hierarchical") && is.null(prior$scale) &&
    is.null(prior$terms)
  prior[["features"]] %||% free
}

smoothest <- 6

# The prior mass of the classical models with no series: a line, its features
# and independent noise, or a sequence's features alone. It is about that of all
# series of up to ten degrees of freedom. With fewer than `absent_sites` points
# a line fits too easily, and the mass falls as their square.
absent_series <- 12
absent_sites <- 100

# With more waves than this, matrix work is most of a fit's time.
costly_waves <- 150

sobolev_family <- function(prior) {
  fixed <- !is.null(prior$smoothness) && !is.null(prior$scale)
  list(
    title = "Sobolev", models = c("drift", "signal", "sequence"),
    details = function() {
      c(
        format_value("smoothness", prior$smoothness),
        format_value("scale", prior$scale),
        if (!fixed) paste(prior$tuning, "tuning"),
        if (isFALSE(prior[["features"]])) "no features"
      )
    },
    invariant = TRUE,
    search_set = function(setting) {
      grid <- log_grid(setting$roughest, smoothest, 9)
      sobolev_set(prior, setting, prior$smoothness %||% grid)
    },
    tune = function(...) tune_sobolev(prior, ...),
    slope = function(smoothness, model) {
      known <- fixed && is.null(prior$terms) && model == "sequence"
      if (known) fixed_slope(prior$smoothness, smoothness) else NA_real_
    }
  )
}

# The hyperprior's density in the log scale and the log smoothness is
# sqrt(f) * exp(tilt * (sqrt(f) - smoothness)), where f is the effective degrees
# of freedom and the model sets the tilt. If the noise level is learnt, the
# model's `spare` degrees of freedom add the factor 1 - f / spare, without which
# a curve through every point would have infinite prior mass. The model may
# give the further mass `absent` to no series at all.
sobolev_set <- function(prior, setting, smoothness) {
  averaged <- prior$tuning == "hierarchical"
  tilt <- averaged * setting$tilt
  scale <- if (!is.null(prior$scale)) prior$scale / setting$unit
  new_search_set(
    smoothness, scale %||% 0, scale %||% setting$largest %||% Inf,
    -tilt * smoothness,
    power = averaged / 2, reward = tilt,
    spare = averaged * (setting$spare %||% 0),
    absent = averaged * is.null(scale) * (setting$absent %||% 0)
  )
}

tune_sobolev <- function(prior, problem, setting, quick, earlier) {
  averaged <- prior$tuning == "hierarchical"
  profile <- function(smoothness) {
    set <- sobolev_set(prior, setting, smoothness)
    profiles <- search_scale(problem, set)
    for (i in if (averaged) seq_along(profiles)) {
      profiles[[i]]$objective <- profiles[[i]]$log_total + set$log_weight[i]
    }
    profiles
  }
  range <- c(setting$roughest, smoothest)
  costly <- length(problem$shift) > costly_waves && !is.null(setting$near)
  profiles <- earlier$profiles %||% if (!is.null(prior$smoothness)) {
    profile(prior$smoothness)
  } else if (costly) {
    walk_smoothness(profile, range, setting$near)
  } else {
    explore_smoothness(profile, range)
  }
  learnt <- is.null(prior$smoothness) + is.null(prior$scale)
  if (quick) {
    return(c(
      plug_in(best_profile(profiles), learnt), list(profiles = profiles)
    ))
  }
  if (averaged) {
    return(average_profiles(if (!costly) profile, profiles, learnt))
  }
  best <- refine_smoothness(profile, profiles)
  at_edge <- is.null(prior$smoothness) &&
    any(abs(best$smoothness - range) < 1e-3)
  plug_in(best, learnt, if (at_edge) "smoothness" else character())
}

# Profiles on a rising grid that is fine enough around the best smoothness.
explore_smoothness <- function(profile, range) {
  grid <- log_grid(range[1], range[2], 6)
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

# Where each profile is costly the posterior is narrow: an even grid from `near`
# up the slope and over the peak.
walk_smoothness <- function(profile, range, near) {
  lattice <- log_grid(range[1], range[2], 16)
  start <- clamp(findInterval(near, lattice), 1, 15)
  tried <- start + 0:1
  profiles <- profile(lattice[tried])
  repeat {
    value <- pluck_numbers(profiles, "objective")
    open <- value[c(1, length(value))] > max(value) - 2
    steps <- seq_len(3 - sum(open))
    added <- c(min(tried) - steps[open[1]], max(tried) + steps[open[2]])
    added <- intersect(added, 1:16)
    if (length(added) == 0) {
      return(profiles)
    }
    profiles <- c(profiles, profile(lattice[added]))[order(c(tried, added))]
    tried <- sort(c(tried, added))
  }
}

# The posterior of the log smoothness on a fine grid. The spline runs through
# the square root of the fall from the peak, which keeps it from overshooting.
smoothness_posterior <- function(profiles) {
  grid <- log(pluck_numbers(profiles, "smoothness"))
  value <- pluck_numbers(profiles, "objective")
  fall <- pmin(max(value) - value, 1e6)
  near <- clamp(range(which(fall < 12)) + c(-1, 1), 1, length(grid))
  near <- near[1]:near[2]
  grid <- grid[near]
  node <- grid[1] + (grid[length(grid)] - grid[1]) * (seq_len(128) - 0.5) / 128
  root <- stats::spline(
    grid, sqrt(fall[near] + 8), xout = node, ties = "ordered"
  )$y
  list(node = node, weight = normalise_logs(-root^2))
}

# The Gauss rule needs new profiles. Without a `profile` function those at hand
# serve as the nodes.
average_profiles <- function(profile, profiles, learnt) {
  tuned <- plug_in(best_profile(profiles), learnt)
  weight <- normalise_logs(pluck_numbers(profiles, "objective"))
  if (is.null(profile)) {
    kept <- weight > tolerances$least_profile
    profiles <- profiles[kept]
    weight <- proportions(weight[kept])
  } else if (length(profiles) > 1) {
    marginal <- smoothness_posterior(profiles)
    rule <- gauss_rule(marginal$node, marginal$weight, 4)
    profiles <- profile(exp(rule$node))
    weight <- rule$weight
    tuned$marginal <- list(
      smoothness = exp(marginal$node),
      density = marginal$weight / exp(marginal$node) / diff(marginal$node[1:2])
    )
  }
  rules <- lapply(profiles, function(p) gauss_rule(p$node, p$mass, 3))
  sizes <- vapply(rules, function(rule) length(rule$node), 1L)
  tuned$components <- new_components(
    rep(pluck_numbers(profiles, "smoothness"), sizes),
    exp(unlist(lapply(rules, `[[`, "node"))),
    rep(weight, sizes) * unlist(lapply(rules, `[[`, "weight"))
  )
  tuned
}

# Setting the search of R/features.R to work on a signal. `job` and `given` are
# those of R/fit-sites.R.

# The search at the `given` noise.
feature_search <- function(job, given) {
  sites <- job$sites
  level <- sqrt(mean(sites$y^2) / given$variance)
  noise <- 1 / sqrt(mean(sites$weights))
  prior <- feature_prior(
    job$domain, sites$places,
    clamp(level, noise, tolerances$most_spread * noise), sites$finest
  )
  start <- c(given["features"], given$tuned$best[c("smoothness", "scale")])
  kind <- start$features[, 1]
  start$features[, 4] <- clamp(
    start$features[, 4], prior$lower[kind, 4], prior$upper[kind, 4]
  )
  hyperprior <- if (job$prior$tuning == "empirical") {
    new_search_set(start$smoothness, start$scale, start$scale)
  } else {
    family_of(job$prior)$search_set(
      replace(given$setting, c("spare", "absent"), c(given$likelihood$dof, 1))
    )
  }
  likelihood <- given$likelihood
  list(
    choices = list(
      c(given[c("noise", "likelihood", "series")], log_weight = 0)
    ),
    start = c(start, chosen = 1), prior = prior, hyperprior = hyperprior,
    also = scan_waves(
      likelihood, prior, times_precision(likelihood, given$residuals)
    ),
    # A chord of length h misses a curve of unit scale by about h^2 / 12.
    resolution = min(
      sqrt(12 * tolerances$polygon_error / level / sqrt(sum(likelihood$main))),
      tolerances$coarsest_polygon
    )
  )
}

# Moves to the pursuit's features. Adds its `search`, which then starts from
# them, unless there may be more to find.
update_features <- function(job, given, most = tolerances$pursued) {
  if (!job$features || !is.null(given$search) || is_exact(job, given)) {
    return(given)
  }
  search <- feature_search(job, given)
  before <- given$variance
  search$start <- pursue_features(search, most)
  features <- search$start$features
  if (nrow(features) + nrow(given$features) > 0) {
    given <- fit_given(job, given, features = features)
  }
  given$feature_mass <- search$start$log_mass
  waves <- function(features) sum(feature_kinds[features[, 1]] == "wave")
  more <- search$start$odds == Inf ||
    before > tolerances$stale_noise * given$variance ||
    waves(features) > 0 && nrow(search$also) == tolerances$scanned_waves
  if (!more) given$search <- search
  given
}

# The search among the correlations near those of the `given` fits, or NULL if
# the odds of any feature are negligible.
final_search <- function(job, given) {
  search <- given$search %||% feature_search(job, given)
  # Correlation can hide a feature from the scan.
  independent <- given$noise$correlation == 0 || !job$correlated ||
    given$waves > costly_waves
  faint <- (search$start$odds %||% 0) < tolerances$scan_odds
  if (nrow(given$features) == 0 && independent && faint) {
    return(NULL)
  }
  fits <- c(list(given), given$fits)
  known <- vapply(fits, function(fit) fit$noise$correlation, 1)
  correlations <- if (job$correlated && given$waves <= costly_waves) {
    nearby_correlations(job, known)
  } else {
    list(value = known[1], log_odds = 0)
  }
  search$start$chosen <- match(known[1], correlations$value)
  search$choices <- Map(function(value, log_odds) {
    choice <- if (value %in% known) {
      fits[[match(value, known)]][c("noise", "likelihood", "series")]
    } else {
      noise_choice(job, replace(given$noise, "correlation", value), given$waves)
    }
    c(choice, list(log_weight = choice$likelihood$constant + log_odds))
  }, correlations$value, correlations$log_odds)
  search
}

# The correlations among which the sampler moves: these `values` and their
# neighbours, and on a short lattice all below them.
nearby_correlations <- function(job, values) {
  if (max(values) == 0) {
    return(list(value = values[1], log_odds = 0))
  }
  lattice <- correlation_lattice(length(job$sites$u))
  lattice <- lapply(lattice, function(part) c(0, part))
  used <- range(match(values, lattice$value)) + c(-2, 2)
  if (length(lattice$value) <= 24) used[1] <- 1
  lapply(lattice, `[`, max(used[1], 1):min(used[2], length(lattice$value)))
}

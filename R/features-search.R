# Setting the sampler of R/features.R to work on a signal. `job` and `given` are
# those of R/fit-sites.R.

# All that the sampler needs, or NULL if the odds of any feature are negligible.
feature_search <- function(job, given, fits = list(given)) {
  best <- given$tuned$best
  level <- mean(job$sites$y^2) / given$variance
  noise <- 1 / sqrt(mean(job$sites$weights))
  spread <- clamp(sqrt(level), noise, signal_tolerances$most_spread * noise)
  prior <- feature_prior(job$domain, job$sites$places, spread)
  start <- c(given["features"], best[c("smoothness", "scale", "effective_df")])
  kind <- start$features[, 1]
  start$features[, 4] <- clamp(
    start$features[, 4], prior$lower[kind, 4], prior$upper[kind, 4]
  )
  score <- times_precision(given$likelihood, given$residuals)
  births <- feature_births(given$likelihood, given$series, start, prior, score)
  opening <- best_start(job, given, start, births)
  start <- opening$start
  # Correlation can hide a feature from the scan.
  independent <- given$noise$correlation == 0 || !job$correlated
  faint <- opening$odds < signal_tolerances$scan_odds
  if (length(kind) == 0 && independent && faint) {
    return(NULL)
  }
  hyperprior <- family_of(job$prior)$search_set(
    replace(given$setting, "spare", given$likelihood$dof)
  )
  if (job$prior$tuning == "empirical") {
    hyperprior <- new_search_set(best$smoothness, best$scale, best$scale)
  }
  correlations <- nearby_correlations(job, given, fits)
  start$chosen <- match(given$noise$correlation, correlations$value)
  choices <- Map(function(value, log_odds) {
    known <- Filter(
      function(fit) fit$noise$correlation == value, c(list(given), fits)
    )
    choice <- if (length(known) > 0) {
      known[[1]][c("noise", "likelihood", "series")]
    } else {
      noise_choice(job, replace(given$noise, "correlation", value), given$waves)
    }
    c(choice, list(log_weight = choice$likelihood$constant + log_odds))
  }, correlations$value, correlations$log_odds)
  list(
    choices = choices, start = start, prior = prior, hyperprior = hyperprior,
    births = births
  )
}

# The `odds` of one more feature, and the `start` with it if it is promising.
best_start <- function(job, given, start, births) {
  odds <- sum(births$odds)
  gain <- births$gain
  found <- births$candidates
  top <- which.max(ifelse(found[, 1] <= 2 & gain > 0, births$odds, NA))
  if (max(births$odds) > 1) {
    start$features <- rbind(start$features, found[which.max(gain), ])
  } else if (nrow(start$features) == 0 && length(top) > 0) {
    # A rough series imitates a jump or a kink, which so shows its worth only
    # beside a series that is tuned to it.
    broken <- fit_given(job, given, features = found[top, , drop = FALSE])
    joint <- births$odds[top] *
      exp(broken$log_evidence - given$log_evidence - gain[top])
    if (joint > odds) {
      odds <- joint
      start <- c(broken["features"], broken$tuned$best[names(start)[-1]])
    }
  }
  list(start = start, odds = odds)
}

# The correlations among which the sampler moves: those of the `fits` and their
# neighbours, and on a short lattice all below them.
nearby_correlations <- function(job, given, fits) {
  values <- vapply(c(list(given), fits), function(fit) fit$noise$correlation, 1)
  if (!job$correlated || max(values) == 0) {
    return(list(value = values[1], log_odds = 0))
  }
  lattice <- correlation_lattice(length(job$sites$u))
  lattice <- lapply(lattice, function(part) c(0, part))
  used <- range(match(values, lattice$value)) + c(-2, 2)
  if (length(lattice$value) <= 24) used[1] <- 1
  lapply(lattice, `[`, max(used[1], 1):min(used[2], length(lattice$value)))
}

run_search <- function(search, states, seed) {
  do.call(sample_features, c(search, list(states = states, seed = seed)))
}

# Moves to a typical state of the later half of a short run.
update_features <- function(job, given, search, seed) {
  if (is.null(search)) {
    return(given)
  }
  states <- run_search(search, signal_tolerances$least_states, seed)
  state <- typical_state(utils::tail(states, length(states) / 2))
  if (nrow(state$features) + nrow(given$features) == 0) {
    return(given)
  }
  correlation <- search$choices[[state$chosen]]$noise$correlation
  with_noise(job, given, correlation = correlation, features = state$features)
}

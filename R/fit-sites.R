# A signal's series, features and noise, learnt together. Each is updated given
# the others while the series grows; R/posterior-signal.R then averages.

fit_sites <- function(points, domain, prior, sigma, correlation) {
  sites <- signal_sites(points, domain, prior)
  if (isTRUE(correlation > 0) && !sites$serial) {
    abort("`correlation` needs different values of `x`, and these have ties.")
  }
  stated <- site_noise(sites, length(points$y), domain, correlation %||% 0)
  known <- !is.null(sigma)
  if (known) {
    sites$weights <- sites$weights * (sites$unit / sigma)^2 / stated$inflation
  }
  job <- list(
    sites = sites, domain = domain, prior = prior,
    setting = signal_setting(sites$unit),
    correlated = is.null(correlation) && !known && sites$serial,
    varying = !known && !isTRUE(sites$within$pooled),
    features = has_features(prior) &&
      sites$places >= tolerances$feature_places
  )
  first <- list(
    noise = list(correlation = stated$correlation, profile = 0, known = known),
    features = new_features()
  )
  given <- likeliest_start(
    job, fit_given(job, first, waves = given_waves(prior) %||% wave_counts[1])
  )
  given <- grow_terms(
    given$waves,
    function(waves, last) {
      settle(job, if (is.null(last)) given else with_waves(job, last, waves))
    },
    function(given) wanted_waves(job, given)
  )
  found <- signal_posterior(job, given)
  observation <- describe_noise(job, found, points, sigma, correlation)
  found$tuned$log_evidence <- found$tuned$log_evidence + within_evidence(
    sites, points, observation$sigma, known
  )
  c(
    found, sites[c("unit", "centre")],
    list(slope = sites$slope, observation = observation)
  )
}

# The series' hyperparameters and posterior given the noise and the features of
# `last`, or those in `...`. Everything is relative to the noise's level.
fit_given <- function(job, last, ...) {
  given <- last[c("noise", "features")]
  given$waves <- last$waves
  given$feature_mass <- last$feature_mass
  given[...names()] <- list(...)
  sites <- job$sites
  same <- identical(given[c("noise", "waves")], last[c("noise", "waves")])
  choice <- if (same) last else noise_choice(job, given$noise, given$waves)
  likelihood <- choice$likelihood
  series <- choice$series
  model <- with_features(list(choice), list(given$features))
  # A proper prior leaves a term's degree of freedom to the noise.
  observations <- if (given$noise$known) {
    0
  } else {
    likelihood$dof + sum(!is.na(model$fixed))
  }
  problem <- evidence_problem(model, likelihood$residual, observations)
  setting <- job$setting
  setting$near <- last$tuned$best$smoothness
  setting$spare <- max(likelihood$dof - nrow(given$features), 0)
  if (given$noise$correlation > 0) {
    setting$largest <- sqrt(tolerances$condition / sum(likelihood$main))
  }
  setting$absent <- likelihood$absent
  tuned <- tune(job$prior, problem, setting, quick = TRUE)
  best <- tuned$best
  moments <- best_moments(widen_trend(model, best), best)
  own <- seq_along(series$fixed)
  fitted <- series_values(moments$mean[own], sites$u, sites$trend) +
    drop(feature_values(
      given$features, sites$u, sites$periodic, 0, moments$mean[-own], sites$bin
    ))
  c(given, list(
    likelihood = likelihood, series = series, model = model, problem = problem,
    setting = setting, tuned = tuned, moments = moments,
    residuals = sites$y - fitted, variance = noise_variance(tuned, problem),
    effective_df = best$effective_df + sites$trend + nrow(given$features),
    log_evidence = averaged_objective(tuned) + problem$offset +
      likelihood$constant
  ))
}

noise_choice <- function(job, noise, waves) {
  likelihood <- site_likelihood(job$sites, noise)
  likelihood$absent <- (noise$correlation == 0) *
    absent_series * min(length(likelihood$u) / absent_sites, 1)^2
  list(
    noise = noise, likelihood = likelihood,
    series = site_model(likelihood, job$prior, waves, job$sites$gap)
  )
}

# The log evidence over scale and smoothness, up to the hyperprior's constant.
averaged_objective <- function(tuned) {
  if (length(tuned$profiles) < 2) {
    return(tuned$best$objective)
  }
  step <- diff(log(pluck_numbers(tuned$profiles, "smoothness")))
  log_sum_exp(
    pluck_numbers(tuned$profiles, "objective") + log(c(step, 0) + c(0, step))
  )
}

# Grows the series to at least these `waves`. As long as it has no features and
# wants more, the correlation takes only the residuals' best guess.
with_waves <- function(job, given, waves = wanted_waves(job, given)) {
  grow_terms(
    waves,
    function(waves, last) {
      last <- last %||% given
      noise <- last$noise
      if (job$correlated && noise$correlation > 0) {
        noise$correlation <- guessed_correlation(last)
      }
      fit_given(job, last, waves = waves, noise = noise)
    },
    function(found) {
      if (nrow(found$features) == 0) wanted_waves(job, found) else 0
    }
  )
}

# Updates the correlation, the features and the noise's profile in turn. Adds
# the `fits` over the correlation, if those hold for the result.
settle <- function(job, given) {
  for (round in seq_len(tolerances$rounds)) {
    if (is_exact(job, given)) break
    fits <- if (job$correlated) correlation_fits(job, given)
    settled <- fits[[1]] %||% given
    given <- update_profile(job, update_features(job, settled))
    if (identical(given$log_evidence, settled$log_evidence)) {
      return(c(given, list(fits = fits)))
    }
    added <- max(nrow(given$features) - nrow(settled$features), 0)
    gain <- given$log_evidence - settled$log_evidence
    if (round > 1 && gain < tolerances$feature_cost * (1 + added)) break
  }
  given
}

with_noise <- function(job, given, ..., features = given$features) {
  noise <- utils::modifyList(given$noise, list(...))
  fit_given(job, given, noise = noise, features = features)
}

update_profile <- function(job, given) {
  profile <- if (job$varying) noise_profile(given, job$sites) else 0
  constant <- length(profile) == 1 && length(given$noise$profile) == 1
  if (constant) given else with_noise(job, given, profile = profile)
}

is_exact <- function(job, given) {
  least <- tolerances$exact * mean(job$sites$weights)
  !given$noise$known && given$variance < least
}

wanted_waves <- function(job, given) {
  waves <- given$waves
  if (!is.null(job$prior$terms) || is_exact(job, given)) {
    return(waves)
  }
  sites <- job$sites
  best <- given$tuned$best
  likelihood <- given$likelihood
  resolved <- enough_waves(tolerances$waves_a_place * sites$places)
  most <- min(tolerances$signal_waves, resolved)
  # Fast single waves are features, if there are any, so two octaves will do.
  reach <- min(resolved, if (job$features) 2 * min(2 * waves, most) else Inf)
  score <- times_precision(likelihood, given$residuals)
  moments <- site_moments(sites$u, likelihood$root^2, score, 0, reach)
  moments$shift <- moments$shift /
    sqrt(noise_precision(likelihood, wave_frequency(reach)))
  pattern <- min(
    reach,
    last_pattern(moments, numeric(waves), given$variance, best$effective_df)
  )
  last <- sites$trend + waves - 0:1
  snr <- mean(
    diag(given$series$gram)[last] * prior_deviations(given$series, best)[last]^2
  )
  # A series that lacks waves looks rougher than it is beside features.
  if (nrow(given$features) > 0) most <- min(most, 2 * waves)
  more_waves(waves, snr, best$smoothness, most, pattern)
}

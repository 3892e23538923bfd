# Choosing how many waves a regression needs, and fitting them.

# Each costs about three times the last, so all those before cost half as much.
wave_counts <- c(32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048)

enough_waves <- function(wanted) {
  min(wave_counts[wave_counts >= wanted], max(wave_counts))
}

given_waves <- function(prior, most = max(wave_counts)) {
  if (is.null(prior$terms)) {
    return(NULL)
  }
  if (prior$terms > most) {
    abort("`terms` can be at most ", most, " here; it is ", prior$terms, ".")
  }
  2 * ceiling(prior$terms / 2)
}

# Fits ever larger models until `wanted(found)` asks for no more than `size`.
# `fit(size, last)` may start from the last result; if it gives NULL, the larger
# model loses to that one.
grow_terms <- function(size, fit, wanted) {
  found <- NULL
  repeat {
    larger <- fit(size, found)
    if (is.null(larger)) {
      return(found)
    }
    found <- larger
    more <- pmax(size, wanted(found))
    if (all(more == size)) {
      return(found)
    }
    size <- more
  }
}

# The waves to use next: enough that the data would hardly move the last one,
# and at least `wanted`. `snr` is the last one's prior variance times its
# information.
more_waves <- function(waves, snr, smoothness, most, wanted = 0) {
  factor <- (snr / tolerances$last_wave)^(1 / (2 * smoothness + 1))
  wanted <- max(wanted, min(waves * min(factor, tolerances$most_growth), most))
  if (wanted <= waves) waves else enough_waves(wanted)
}

# The last wave beyond the head at which the residuals show a clear pattern; 0
# if there is none. A whole octave counts up to `signal_waves`, or twice that if
# most of the head is in use (`effective_df`); a lone peak counts anywhere.
last_pattern <- function(moments, mean, variance, effective_df) {
  head <- length(mean) - moments$trend
  if (head >= moments$waves) {
    return(0)
  }
  score <- moments$shift[moments$trend + seq_len(moments$waves)] -
    regression_product(moments, mean)
  wave <- (head + 1):moments$waves
  square <- score[wave]^2 / (moments$total * variance)
  # How many neighbouring waves an uneven design ties together.
  tied <- 2 * sum(Mod(moments$weight[seq_len(head)] / moments$total)^2) - 1
  octave <- ceiling(log2(wave / head))
  size <- tabulate(octave)
  excess <- (rowsum(square, octave)[, 1] / size - 1) / sqrt(2 * tied / size)
  typical <- stats::median(square)
  peak <- tolerances$lone_peak
  strong <- square > max(
    peak[["noise"]], peak[["typical"]] * typical,
    peak[["highest"]] * max(square)
  )
  broad <- head * 2^which(excess > tolerances$clear_octave)[1]
  in_use <- effective_df > tolerances$head_in_use * head
  max(
    0, tolerances$beyond_peak * wave[strong],
    min(broad, tolerances$signal_waves * (1 + in_use)), na.rm = TRUE
  )
}

# Tunes a regression. `fixed` holds the trend's prior variances. With `noise`,
# list(residual, observations), the noise variance is learnt too. Roughness
# alone takes the waves up to `most`; a clear pattern, as far as the moments go.
fit_regression <- function(moments, prior, setting, fixed, most, noise = NULL) {
  most <- min(most, moments$waves)
  fit <- function(waves, last) {
    model <- regression_model(moments, prior, waves, fixed)
    problem <- do.call(evidence_problem, c(list(model), noise))
    setting$near <- last$tuned$best$smoothness
    tuned <- tune(prior, problem, setting, quick = TRUE)
    c(best_moments(widen_trend(model, tuned$best), tuned$best), list(
      model = model, problem = problem, setting = setting, tuned = tuned,
      noise = noise_variance(tuned, problem)
    ))
  }
  waves_for <- function(model, best, wanted = 0) {
    waves <- count_waves(model)
    snr <- moments$total * utils::tail(prior_deviations(model, best), 1)^2
    if (!is.null(prior$terms)) {
      return(waves)
    }
    more_waves(waves, snr, best$smoothness, most, min(wanted, moments$waves))
  }
  first <- given_waves(prior, moments$waves) %||% wave_counts[1]
  found <- grow_terms(first, fit, function(found) {
    best <- found$tuned$best
    pattern <- last_pattern(moments, found$mean, found$noise, best$effective_df)
    waves_for(found$model, best, pattern)
  })
  model <- found$model
  best <- found$tuned$best
  tuned <- tune(prior, found$problem, found$setting, earlier = found$tuned)
  waves <- count_waves(model)
  if (!is.null(prior$tuning) && is.null(prior$terms) && waves > costly_waves) {
    tuned$components <- mean_scales(tuned$components)
  }
  list(
    model = add_tail(model, prior, all_waves(prior, waves, best$smoothness)),
    tuned = tuned, variance = found$noise
  )
}

# Each smoothness keeps its mean log scale, which many waves leave in little
# doubt.
mean_scales <- function(components) {
  smoothness <- sort(unique(components$smoothness))
  if (length(smoothness) == 1) {
    return(components)
  }
  weight <- components$weight
  sums <- rowsum(
    cbind(weight, weight * log(components$scale)), components$smoothness
  )
  new_components(smoothness, exp(sums[, 2] / sums[, 1]), sums[, 1])
}

# Further waves keep their prior, so that the band allows for them: at least as
# many again, and for a rough curve enough for most of the prior's variance.
all_waves <- function(prior, head, smoothness) {
  if (!is.null(prior$terms)) {
    return(head)
  }
  # Beyond wave k lies a share of k^(-2 * smoothness).
  wanted <- round(tolerances$tail_variance^(-0.5 / smoothness))
  head * max(min(wanted, tolerances$most_tail, max(wave_counts) %/% head), 2)
}

noise_variance <- function(tuned, problem) {
  if (problem$dof > 0) tuned$best$residual / max(problem$dof - 2, 1) else 1
}

# Replaces a flat prior by one far wider than the waves, trend and noise.
widen_trend <- function(model, components) {
  flat <- which(model$fixed == Inf)
  alone <- model$shift[flat] / diag(model$gram)[flat]
  wide <- tolerances$flat_variance
  model$fixed[flat] <- wide[["curve"]] * (max(components$scale)^2 + alone^2) +
    wide[["error"]] / model$gram[1, 1]
  model
}

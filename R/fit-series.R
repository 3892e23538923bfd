# Choosing how many waves a regression needs, and fitting them.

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

# The waves to use next: enough that the data would hardly move the last one,
# and at least `wanted`. `information` is G's diagonal at the present last wave.
more_waves <- function(model, best, information, most, wanted = 0) {
  waves <- count_waves(model)
  power <- 2 * best$smoothness + 1
  last <- model$log_index[max(which(model$kind == "wave"))]
  felt <- information * best$scale^2 * exp(-power * last)
  wanted <- max(wanted, min(waves * (felt / 0.15)^(1 / power), 3 * waves, most))
  if (wanted <= waves) waves else enough_waves(wanted)
}

# The last wave beyond the head at which the residuals show a clear pattern; 0
# if there is none. A whole octave counts up to 512 waves, or 1024 if most of
# the head is in use (`freedom`); a lone peak counts anywhere.
last_pattern <- function(moments, mean, variance, freedom) {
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
  strong <- square > max(50, 200 * typical, max(square) / 8)
  broad <- head * 2^utils::head(which(excess > 8), 1)
  max(
    0, 1.1 * wave[strong],
    min(broad, if (freedom > 0.55 * head) 1024 else 512) * (length(broad) > 0)
  )
}

# Tunes a regression. `fixed` holds the trend's prior variances. With `noise`,
# list(residual, observations), the noise variance is learnt too. Roughness
# alone takes the waves up to `most`; a clear pattern, as far as the moments go.
fit_regression <- function(moments, prior, setting, fixed, most, noise = NULL) {
  waves <- given_waves(prior, moments$waves) %||% wave_counts[1]
  most <- min(most, moments$waves)
  repeat {
    model <- regression_model(moments, prior, waves, fixed)
    problem <- do.call(evidence_problem, c(list(model), noise))
    tuned <- tune(prior, problem, setting, quick = TRUE)
    best <- tuned$best
    variance <- noise_variance(tuned, problem)
    found <- best_moments(widen_trend(model, best), best)
    if (!is.null(prior$terms)) break
    pattern <- last_pattern(moments, found$mean, variance, best$freedom)
    wanted <- more_waves(
      model, best, moments$total, most, min(pattern, moments$waves)
    )
    if (wanted == waves) break
    waves <- wanted
    setting$near <- best$smoothness
  }
  found$mean <- found$mean / sqrt(variance)
  raise <- roughest_place(prior, model, best, found)
  tuned <- tune(prior, problem, setting, earlier = tuned)
  if (is.null(prior$terms) && raise > 1) {
    # Only the raised scale feels these waves, so the search went without them.
    best$scale <- best$scale * raise
    waves <- more_waves(model, best, moments$total, most)
    model <- regression_model(moments, prior, waves, fixed)
  }
  few <- prior$family == "sobolev" && is.null(prior$terms) &&
    waves > costly_waves
  tuned$components <- with_raised(tuned$components, raise, few)
  list(
    model = add_tail(model, prior, all_waves(prior, waves, best$smoothness)),
    tuned = tuned, variance = variance
  )
}

# Further waves keep their prior, so that the band allows for them: at least as
# many again, and for a rough curve enough for most of the prior's variance.
all_waves <- function(prior, head, smoothness) {
  if (!is.null(prior$terms)) {
    return(head)
  }
  most <- max(wave_counts)
  head * max(min(round(10^(0.5 / smoothness)), 6, most %/% head), 2)
}

noise_variance <- function(tuned, problem) {
  if (problem$dof > 0) tuned$best$residual / max(problem$dof - 2, 1) else 1
}

# Replaces a flat prior by one far wider than the waves, trend and noise.
widen_trend <- function(model, components) {
  flat <- which(model$fixed == Inf)
  alone <- model$shift[flat] / diag(model$gram)[flat]
  model$fixed[flat] <- 1e4 * (max(components$scale)^2 + alone^2) +
    1e12 / model$gram[1, 1]
  model
}

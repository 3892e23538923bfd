# Choosing how many waves a regression needs, and fitting them.

wave_counts <- c(32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048)

given_waves <- function(prior, most) {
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
  if (wanted <= waves) waves else wave_counts[wave_counts >= wanted][1]
}

# The last wave beyond the head at which the residuals show a clear pattern,
# alone or with the rest of its octave; 0 if there is none.
last_pattern <- function(moments, mean, variance) {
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
  strong <- square > max(50, max(square) / 8)
  max(0, wave[strong], head * 2^utils::head(which(excess > 8), 1))
}

# Tunes a regression. `fixed` holds the trend's prior variances. With `noise`,
# list(residual, observations), the noise variance is learnt too. Roughness
# alone takes the waves up to `most`; a clear pattern, as far as the moments go.
fit_regression <- function(moments, prior, setting, fixed, most, noise = NULL) {
  waves <- given_waves(prior, moments$waves) %||% wave_counts[1]
  repeat {
    model <- regression_model(moments, prior, waves, fixed)
    problem <- do.call(evidence_problem, c(list(model), noise))
    tuned <- tune(prior, problem, setting, quick = TRUE)
    if (!is.null(prior$terms)) break
    best <- new_components(tuned$best$smoothness, tuned$best$scale)
    pattern <- last_pattern(
      moments, posterior_moments(widen_trend(model, best), best)$mean,
      noise_variance(tuned, problem)
    )
    wanted <- more_waves(
      model, tuned$best, moments$total, min(most, moments$waves),
      min(1.1 * pattern, moments$waves)
    )
    if (wanted == waves) break
    waves <- wanted
  }
  tuned <- tune(prior, problem, setting, earlier = tuned)
  list(
    model = add_tail(model, prior, all_waves(prior, waves)), tuned = tuned,
    variance = noise_variance(tuned, problem)
  )
}

# As many waves again keep their prior, so that the band allows for them.
all_waves <- function(prior, head) if (is.null(prior$terms)) 2 * head else head

noise_variance <- function(tuned, problem) {
  if (problem$dof > 0) tuned$best$residual / max(problem$dof - 2, 1) else 1
}

# Stands in for a flat prior one that is far wider than the data and the waves.
widen_trend <- function(model, components) {
  flat <- which(model$fixed == Inf)
  model$fixed[flat] <- 1e4 * max(components$scale)^2 +
    1e4 * (1 + (model$shift[flat]^2 / diag(model$gram)[flat])) /
      diag(model$gram)[flat] + 1e12 / model$gram[1, 1]
  model
}

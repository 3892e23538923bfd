# Where the search of R/fit-sites.R starts. What the first series misses may be
# correlation, features or more waves, and each can pass for the others at great
# cost. So it starts from the likeliest.

likeliest_start <- function(job, plain) {
  gain <- gain_from_waves(plain)
  rough <- gain > gain_from_correlation(job, plain) + tolerances$clear_roughness
  if (!rough && job$correlated && is_persistent(job, plain)) {
    return(plain)
  }
  promised <- plain$log_evidence + tolerances$whittle_margin * gain
  local <- NULL
  if (rough && residual_kurtosis(plain) < tolerances$normal_kurtosis) {
    local <- update_features(job, plain, tolerances$first_pursued)
    series <- rough_start(job, plain, local, promised)
    if (!is.null(series)) {
      return(series)
    }
  }
  feature_start(job, plain, local, promised)
}

# The series with all its waves, or NULL if the first few features, those of
# `local`, promise more log evidence than it was `promised`.
rough_start <- function(job, plain, local, promised) {
  if (promised < promised_evidence(local)) {
    return(NULL)
  }
  # One step further on, the promises are far more exact.
  series <- fit_given(job, plain, waves = wanted_waves(job, plain))
  both <- fit_given(job, local, waves = series$waves)
  if (promised_evidence(series) >= promised_evidence(both)) {
    with_waves(job, series)
  }
}

# The features, unless they are many and the series alone does better.
feature_start <- function(job, plain, local, promised) {
  if (is.null(local$search)) local <- update_features(job, plain)
  if (nrow(local$features) < tolerances$pursued) {
    return(local)
  }
  local <- update_features(job, local)
  rival <- if (promised > feature_evidence(local)) with_waves(job, plain)
  if (isTRUE(rival$log_evidence > feature_evidence(local))) {
    return(rival)
  }
  # Until the last of many jumps is found, the rest pass for correlation.
  for (round in seq_len(tolerances$rounds)) local <- update_features(job, local)
  local
}

feature_evidence <- function(given) given$log_evidence + sum(given$feature_mass)

promised_evidence <- function(given) {
  feature_evidence(given) + gain_from_waves(given)
}

# A rough series leaves normal residuals, and many peaks or jumps do not.
residual_kurtosis <- function(given) {
  squares <- (given$residuals * given$likelihood$root)^2
  mean(squares^2) / max(mean(squares)^2, 1e-300)
}

gain_from_correlation <- function(job, given) {
  if (!job$correlated) {
    return(0)
  }
  max(residual_evidence(given, guessed_correlation(given)), 0, na.rm = TRUE)
}

# Whittle's approximation to the log evidence that more waves would add. The
# residuals' spectrum falls in steps half an octave wide as far as a series
# reaches, and is flat from there on.
gain_from_waves <- function(given) {
  e <- given$residuals * given$likelihood$root
  u <- given$likelihood$u
  size <- stats::nextn(length(e))
  k <- seq_len(size %/% 2)
  reach <- tolerances$signal_waves * (u[length(u)] - u[1])
  power <- Mod(stats::fft(pad_to(e, size))[k + 1])^2
  ends <- ceiling(2^(0:(2 * log2(clamp(reach, 1, length(k)))) / 2))
  ends <- unique(c(ends, length(k)))
  count <- differences(c(0, ends))
  power <- differences(c(0, cumsum(power)[ends])) / count / mean(power)
  # The series has taken the slowest waves out of them.
  level <- rev(cummax(rev(power)))
  gain <- -sum(count * (log(level) + power / level - 1)) * length(e) / size
  # And it has paid for them, as in residual_evidence().
  max(gain + given$effective_df * log(level[1]) / 2, 0, na.rm = TRUE)
}

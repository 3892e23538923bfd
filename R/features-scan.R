# Candidates for single waves. Those of the other kinds come from
# src/feature_scan.c, but only R has a Fourier transform.

# The places of the `count` highest local maxima that reach `least`.
peaks <- function(x, count, least = min(2 * mean(x), max(x))) {
  top <- which(x >= least)
  top <- top[x[top] >= x[pmax.int(top - 1, 1)] &
               x[top] >= x[pmin.int(top + 1, length(x))]]
  if (length(top) > count) top[order(-x[top])[seq_len(count)]] else top
}

# The clear peaks of the periodogram of `score`, which is Q times the residuals.
# On the line they are placed between its frequencies by a parabola.
scan_waves <- function(likelihood, prior, score) {
  periodic <- likelihood$periodic
  lower <- prior$lower[1, 2]
  range <- prior$upper[1, 2] - lower
  most <- round(range / exp(prior$lower[feature_kinds == "wave", 3]), 6)
  cells <- power_of_two(2 * most)
  u <- if (periodic) likelihood$u %% 1 else likelihood$u
  cell <- clamp((u - lower) * (cells / range) + 1e-6, 0, cells - 1)
  padding <- 2 - periodic
  sums <- stats::fft(tally(cell, score, padding * cells))
  frequency <- (seq_len(most * padding + 2) - 1) / padding / range
  height <- Mod(sums[seq_along(frequency)]) /
    sqrt(noise_precision(likelihood, frequency))
  k <- (4 * padding):floor(most * padding)
  # Noise's highest peak is about the root of log(most) times its typical one.
  clear <- sqrt(log(most) + tolerances$clear_peak) * mean(height)
  k <- k[peaks(height[k + 1], tolerances$scanned_waves, clear)]
  bend <- pmin.int(height[k] - 2 * height[k + 1] + height[k + 2], -1e-300)
  off <- clamp((height[k] - height[k + 2]) / (2 * bend), -0.5, 0.5) * !periodic
  phase <- -Arg(sums[k + 1]) / (2 * pi) - k / padding * (0.5 - 0.5 / cells)
  new_features(
    rep("wave", length(k)), phase %% 1, log(range * padding / (k + off))
  )
}

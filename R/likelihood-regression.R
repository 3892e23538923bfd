# The Gaussian likelihood of a weighted regression on the series basis. Both a
# signal and a continuously observed diffusion are one.

# `weight` and `response` (weight times y) stand on standard nodes. The moments
# serve up to `waves` waves.
regression_moments <- function(nodes, weight, response, trend, waves) {
  top <- ceiling(waves / 2)
  moments <- list(
    trend = trend, waves = waves, total = sum(weight),
    weight = fourier_sums(nodes, weight, 2 * top)
  )
  shift <- wave_sums(fourier_sums(nodes, response, top), waves)
  columns <- trend_design(node_positions(nodes))[, seq_len(trend), drop = FALSE]
  moments$shift <- c(crossprod(columns, response), shift)
  moments$border <- rbind(
    crossprod(columns, weight * columns),
    cbind(
      if (trend > 0) wave_sums(moments$weight, waves),
      if (trend > 1) {
        wave_sums(fourier_sums(nodes, weight * columns[, 2], top), waves)
      }
    )
  )
  moments
}

# From sums against exp(2 pi i k u), k from 0, to sums against the waves.
wave_sums <- function(sums, waves) {
  sqrt(2) * rbind(Im(sums[-1]), Re(sums[-1]))[seq_len(waves)]
}

regression_gram <- function(moments, waves) {
  gram <- .Call(C_fourier_gram, Re(moments$weight), Im(moments$weight), waves)
  if (moments$trend == 0) {
    return(gram)
  }
  border <- moments$border[seq_len(moments$trend + waves), , drop = FALSE]
  cbind(border, rbind(t(border[-seq_len(moments$trend), , drop = FALSE]), gram))
}

# The diagonal of G, for all the waves.
regression_diagonal <- function(moments) {
  doubled <- Re(moments$weight[2 * wave_frequency(moments$waves) + 1])
  pmax(moments$total + rep_len(c(-1, 1), moments$waves) * doubled, 0)
}

# The waves' rows of G times a vector of leading coefficients, as a convolution.
regression_product <- function(moments, coefficients) {
  trend <- moments$trend
  top <- ceiling(moments$waves / 2)
  pairs <- matrix(0, 2, top)
  waves <- seq_len(length(coefficients) - trend)
  pairs[waves] <- coefficients[trend + waves]
  positive <- complex(real = pairs[2, ], imaginary = -pairs[1, ]) / sqrt(2)
  size <- stats::nextn(3 * top + 1)
  transform <- function(x) stats::fft(c(x, complex(size - length(x))))
  sums <- stats::fft(
    transform(c(Conj(moments$weight[(top:1) + 1]), moments$weight)) *
      transform(c(rev(positive), 0, Conj(positive))),
    inverse = TRUE
  )
  product <- wave_sums(sums[2 * top + 1 + 0:top] / size, moments$waves)
  if (trend == 0) {
    return(product)
  }
  border <- moments$border[-seq_len(trend), , drop = FALSE]
  product + drop(border %*% coefficients[seq_len(trend)])
}

# The kinds and priors of a curve's terms. `fixed` holds the trend's variances.
curve_terms <- function(prior, fixed, waves) {
  list(
    kind = series_kinds(length(fixed), waves),
    log_index = c(numeric(length(fixed)), wave_log_index(prior, waves)),
    fixed = c(fixed, rep(NA, waves))
  )
}

# The model with a dense head of `waves` waves.
regression_model <- function(moments, prior, waves, fixed) {
  shift <- moments$shift[seq_len(moments$trend + waves)]
  do.call(new_model, c(
    list(regression_gram(moments, waves), shift),
    curve_terms(prior, fixed, waves)
  ))
}

# The curve's coefficients as users see them: in their units, and on a circle
# with the waves counted from their zero.

# Applies that change to the rows of a matrix over the posterior's leading
# terms, taken as deviations from the mean.
user_rows <- function(fit, rows) {
  out <- series_rows(fit, rows)
  for (level in time_scale_term(fit$posterior$model, fit$observation)) {
    mean <- series_rows(fit, as.matrix(fit$posterior$mean))
    out <- out + outer(mean[seq_len(nrow(out))], rows[level, ])
  }
  rotate_waves(fit, out) * fit$basis$unit
}

# A drift's series includes the projection of its local features.
series_rows <- function(fit, rows) {
  out <- rows[series_terms(fit, nrow(rows)), , drop = FALSE]
  projection <- fit$basis[["projection"]]
  if (!is.null(projection)) {
    local <- which(fit$posterior$model$kind == "feature")
    head <- seq_len(nrow(projection))
    out[head, ] <- out[head, ] + projection %*% rows[local, , drop = FALSE]
  }
  out
}

rotate_waves <- function(fit, rows) {
  if (is_field(fit)) {
    return(rows * fit$basis$terms$factor[series_terms(fit)])
  }
  domain <- fit$domain
  trend <- fit$basis$trend
  if (!domain$periodic || domain$origin == 0) {
    return(rows)
  }
  k <- seq_len((nrow(rows) - trend) / 2)
  sine <- trend + 2 * k - 1
  turn <- 2 * k * domain$origin / domain$span
  a <- rows[sine, , drop = FALSE]
  b <- rows[sine + 1, , drop = FALSE]
  rows[sine, ] <- cospi(turn) * a + sinpi(turn) * b
  rows[sine + 1, ] <- cospi(turn) * b - sinpi(turn) * a
  rows
}

mean_coefficients <- function(fit) {
  if (is_sequence(fit)) {
    return(fit$posterior$mean)
  }
  mean <- with_slope(fit, series_rows(fit, as.matrix(fit$posterior$mean)))
  mean <- drop(rotate_waves(fit, mean)) * fit$basis$unit
  mean[1] <- mean[1] + sum(fit$basis$centre)
  mean
}

# The moments of the posterior, or of one of its components, for the user's
# coefficients; `offset` is the mean less the posterior's.
user_moments <- function(fit, moments = fit$posterior) {
  offset <- moments$mean - fit$posterior$mean
  if (is_sequence(fit)) {
    return(c(moments[c("covariance", "variance")], list(offset = offset)))
  }
  list(
    offset = drop(user_rows(fit, as.matrix(offset))),
    covariance = user_rows(fit, t(user_rows(fit, moments$covariance))),
    variance = moments$variance * fit$basis$unit^2
  )
}

coefficient_names <- function(fit) {
  if (is_sequence(fit)) {
    return(fit$data$labels$names)
  }
  if (is_field(fit)) {
    terms <- subset_terms(fit$basis$terms, series_terms(fit))
    series <- if (is_drift(fit)) paste0(names(field_series)[terms$series], ".")
    return(paste0(series, tensor_names(terms)))
  }
  trend <- fit$basis$trend
  waves <- length(series_terms(fit)) - trend
  c(
    c("constant", "line")[seq_len(trend)],
    paste0(rep_len(c("sin", "cos"), waves), as.integer(wave_frequency(waves)))
  )
}

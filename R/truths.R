#' Truths for simulation studies
#'
#' `sobolev_truth()` has the coefficients `amplitude * k^(-smoothness - 1/2)`,
#' with signs in a fixed irregular pattern. Continued for ever, they make
#' `sum(k^(2 q) * theta[k]^2)` finite exactly when `q < smoothness`, so the
#' truth is as rough as its class allows. `series_truth()` takes your own
#' coefficients, or a function.
#'
#' In the sequence model the coefficients are the means. For a drift they
#' multiply `sqrt(2) sin(2 pi x)`, `sqrt(2) cos(2 pi x)`, `sqrt(2) sin(4 pi x)`,
#' ..., and `predict()` gives that function. A function is replaced by its
#' Fourier series up to frequency 4095; its mean is kept, and in the sequence
#' model it is the first coordinate.
#'
#' @param smoothness A positive number. For `series_truth()` it only sets the
#'   theoretical slopes, and may be `NULL` if it is not known.
#' @param amplitude A positive number: the size of the first coefficient.
#' @param terms A whole number, at most 1e7: later coefficients are zero.
#' @param x A numeric vector of coefficients, or a vectorised function on
#'   `[0, 1)`.
#' @param object A truth.
#' @param newdata A numeric vector of positions.
#' @param ... Must be empty.
#' @return A truth, for [contraction_study()] and [coverage_study()]. `coef()`
#'   gives its means in the sequence model and `predict()` its values as a
#'   drift, each as a numeric vector.
#' @examples
#' rough <- sobolev_truth(0.75, terms = 500)
#' head(coef(rough))
#' curve(predict(rough, x), 0, 1, n = 1000)
#' series_truth(function(x) abs(x - 0.5), smoothness = 1.5)
#' @export
sobolev_truth <- function(smoothness, amplitude = 1, terms = 1e5) {
  if (missing(smoothness)) abort("`smoothness` is missing.")
  smoothness <- check_number(smoothness, 0, 100)
  k <- seq_len(check_count(terms, most = 1e7))
  # Equal signs would put all the roughness at one point.
  signs <- ifelse(((k^2 %% 10007) * 4139) %% 10007 < 5004, 1, -1)
  sizes <- check_number(amplitude, 0) * k^(-smoothness - 0.5)
  new_truth(signs * sizes, smoothness)
}

#' @rdname sobolev_truth
#' @export
series_truth <- function(x, smoothness = NULL) {
  if (missing(x)) abort("`x` is missing: give coefficients or a function.")
  if (!is.null(smoothness)) smoothness <- check_number(smoothness, 0, 100)
  if (!is.function(x)) {
    return(new_truth(check_numbers(x), smoothness))
  }
  points <- 8192
  values <- check_numbers(x((seq_len(points) - 1) / points), name = "x(t)")
  if (length(values) != points) {
    abort("`x` must return one number for each position. See Vectorize().")
  }
  sums <- stats::fft(values, inverse = TRUE)[seq_len(points / 2)] / points
  waves <- wave_sums(sums, points - 2)
  last <- max(which(abs(waves) > 1e-13 * max(abs(values))), 1)
  new_truth(waves[seq_len(last)], smoothness, constant = Re(sums[1]))
}

# Plain numbers, so that a worker needs none of the user's variables.
new_truth <- function(waves, smoothness, constant = NULL) {
  structure(
    list(waves = waves, constant = constant, smoothness = smoothness %||% NA),
    class = "seriesbayes_truth"
  )
}

#' @rdname sobolev_truth
#' @export
coef.seriesbayes_truth <- function(object, ...) {
  check_dots_empty(...)
  c(object$constant, object$waves)
}

#' @rdname sobolev_truth
#' @export
predict.seriesbayes_truth <- function(object, newdata, ...) {
  check_dots_empty(...)
  if (missing(newdata)) abort("`newdata`, the positions, is missing.")
  trend <- length(object$constant)
  series_values(stats::coef(object), check_numbers(newdata), trend)
}

#' @export
format.seriesbayes_truth <- function(x, ...) {
  if (is.na(x$smoothness)) {
    "unstated smoothness"
  } else {
    paste("smoothness", format(x$smoothness, digits = 4))
  }
}

#' @export
print.seriesbayes_truth <- function(x, ...) {
  terms <- format_count(length(stats::coef(x)))
  writeLines(paste("A truth of", format(x), "with", terms, "terms"))
  invisible(x)
}

#' Fit a sequence of normal means
#'
#' The model is `x[i] ~ N(theta[i], 1 / n)`, independently, for `i = 1, 2, ...`.
#' The coordinates beyond the last observed one keep their prior. With
#' [sobolev_prior()] the means are a decaying series, and a few may stand out
#' from it as [local features][local_features()], which suits sparse means.
#'
#' Functions that take `at` read the sequence as the coefficients of a function
#' on `[0, 1]` in the Fourier basis `1`, `sqrt(2) sin(2 pi t)`,
#' `sqrt(2) cos(2 pi t)`, `sqrt(2) sin(4 pi t)`, ...
#'
#' @param x A numeric vector, or a matrix of replicates with one a row and a
#'   column for each coordinate. `NA` marks a value that was not observed.
#'   The coordinates' names are kept.
#' @param n The precision of `x`: one positive number, or one for each
#'   coordinate. For a matrix it is the precision of each replicate, 1 by
#'   default, so that the column means have `nrow(x)` times as much.
#' @param prior From [sobolev_prior()], [belitser_ghosal_prior()],
#'   [continuum_prior()] or [zhao_prior()].
#' @param ... Must be empty.
#' @param se Instead of `n`, the standard error `1 / sqrt(n)`: one positive
#'   number, or one for each coordinate.
#' @return A [fit][seriesbayes_fit], for [credible_band()], [credible_ball()],
#'   [smallest_ball()], [posterior_draws()], [hyperparameters()] and the
#'   [model methods][fit-methods].
#' @examples
#' theta <- sin(1:500) / (1:500)^1.5
#' fit <- fit_sequence(theta + rnorm(500, sd = 0.01), n = 1e4)
#' fit
#' plot(fit)
#' @export
fit_sequence <- function(x, n, prior = sobolev_prior(), ..., se = NULL) {
  check_dots_empty(...)
  prior <- check_prior(prior, "sequence")
  if (!is.null(se)) {
    if (!missing(n)) abort("Give `n` or `se`, not both.")
    if (length(se) == length(x) && is.numeric(se)) se[is.na(x) & is.na(se)] <- 1
    n <- check_numbers(se, above = 0)^-2
  } else if (missing(n)) {
    if (!is.matrix(x)) {
      abort("`n`, the precision of `x`, is missing. Give it, or `se`.")
    }
    n <- 1
  }
  data <- sequence_data(
    x, check_numbers(n, above = 0), if (is.null(se)) "n" else "se"
  )
  size <- length(data$x)
  seen <- if (anyNA(data$x)) replace(data$x, is.na(data$x), 0) else data$x
  model <- new_model(
    matrix(0, 0, 0), data$n * seen, character(), log(seq_len(size)), numeric(),
    information = data$n
  )
  own_fit <- family_of(prior)$fit_coordinates
  found <- if (is.null(own_fit)) {
    fit_coordinates(prior, model)
  } else {
    own_fit(model)
  }
  found$posterior$moved <- moved_coordinates(found$posterior)
  precisions <- data$n[data$n > 0]
  observed <- if (length(data$n) == 1) size else length(precisions)
  evidence_offset <- observed * mean(log(precisions / (2 * pi))) / 2
  found$tuned$log_evidence <- found$tuned$log_evidence + evidence_offset
  new_fit(
    "sequence", match.call(), prior, circle_domain(1), new_basis(1),
    found$posterior, found$tuned, list(),
    list(
      nobs = observed, y = data$x, precision = data$n,
      labels = list(names = if (is.matrix(x)) colnames(x) else names(x))
    )
  )
}

# How many leading coordinates the data move noticeably. Bands and balls take
# the rest from the prior.
moved_coordinates <- function(posterior) {
  size <- length(posterior$mean)
  if (!is.null(posterior$model$coordinates)) {
    return(size)
  }
  information <- posterior$model$information
  for (rows in rev(blocks(size, 32768))) {
    variance <- posterior$variance[rows]
    snr <- variance *
      if (length(information) > 1) information[rows] else information
    least <- tolerances$unmoved
    moved <- rows[snr > least | posterior$mean[rows]^2 > least * variance]
    if (length(moved) > 0) break
  }
  block <- tolerances$moved_block
  min(block * ceiling(max(moved, 1) / block), size)
}

# The coordinates' means and precisions; an unobserved one has precision 0.
sequence_data <- function(x, n, name) {
  check_observations(x)
  size <- if (is.matrix(x)) ncol(x) else length(x)
  if (!length(n) %in% c(1, size)) {
    abort(
      "`", name, "` has length ", length(n), " but `x` has ", size,
      " coordinates. Give one number, or one for each."
    )
  }
  if (is.matrix(x)) {
    n <- n * if (anyNA(x)) colSums(!is.na(x)) else nrow(x)
    x <- colMeans(x, na.rm = TRUE)
  } else if (anyNA(x)) {
    n <- n * !is.na(x)
  }
  largest <- max(x, -min(x, na.rm = TRUE), 1, na.rm = TRUE)
  if (max(n) * largest^2 > 1e150 || max(n) < 1e-150) {
    abort("`x` and `", name, "` are too extreme to square. Change their units.")
  }
  list(x = as.double(x), n = unname(n))
}

fit_coordinates <- function(prior, model) {
  terms <- prior$terms %||% Inf
  leading <- model
  beyond <- 0
  if (terms < length(model$shift)) {
    beyond <- sum(coordinate_squares(model)[-seq_len(terms)])
    leading <- subset_tail(model, seq_len(terms))
    if (max(leading$information) == 0) {
      abort("None of the first `terms` coordinates of `x` is observed.")
    }
  }
  setting <- list(
    unit = 1, prior_unit = 1, roughest = 0.1, tilt = 0, absent = absent_series
  )
  tuner <- function(model, ...) {
    tune(prior, evidence_problem(model), setting, ...)
  }
  problem <- evidence_problem(leading)
  plain <- if (has_features(prior)) tune(prior, problem, setting, quick = TRUE)
  found <- if (!is.null(plain)) coordinate_features(leading, plain, tuner)
  tuned <- found$tuned %||% tune(prior, problem, setting, earlier = plain)
  if (!is.null(found)) {
    model$coordinates <- lapply(found$coordinates, pad_to, length(model$shift))
  }
  tuned$components$terms <- terms
  tuned$log_evidence <- tuned$log_evidence - beyond / 2
  list(posterior = new_posterior(model, tuned$components), tuned = tuned)
}

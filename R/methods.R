#' Model methods for fits
#'
#' * `coef()` is the posterior mean of the coefficients, `vcov()` their
#'   covariance (for up to 10,000 of them) and `confint()` their pointwise
#'   credible intervals. For a sequence there is one for each observation. For a
#'   curve they multiply a constant, `sqrt(2) sin(2 pi x / period)`,
#'   `sqrt(2) cos(2 pi x / period)` and so on; [waaij_prior()] has no constant.
#'   On the real line `x / period` becomes `u`, which runs from 1/6 to 5/6 over
#'   the data, and the second coefficient multiplies `u - 1/2`.
#' * `predict()` gives a curve at new positions, and `fitted()` the signal at
#'   each observation or the drift at the start of each step.
#' * `residuals()` are the observations less the fitted values. For a diffusion
#'   they are normal scores of the moves under the fitted transition law, one
#'   for each pair at the fit's lag; see [diagnose()].
#' * `logLik()` is the log marginal likelihood: the log density of the data, or
#'   of a path's moves given their starts, in the data's own units. Only with
#'   `likelihood = "continuous"` is it relative to Wiener measure, as in van
#'   Waaij's paper. With [sobolev_prior()] and [waaij_prior()] it is taken at
#'   the best hyperparameters, which `df` counts.
#' * `update()` fits again with some arguments changed.
#' * `simulate()` draws new data from the fitted curve or sequence.
#'
#' @param object A fit from [fit_drift()], [fit_signal()] or [fit_sequence()].
#' @param newdata A numeric vector of positions, a data frame for a fit from a
#'   formula, or `NULL` for the data's own.
#' @inheritParams credible_band
#' @param parm The coefficients' names or numbers; all by default.
#' @param nsim The number of data sets, a whole number.
#' @param seed A number for [set.seed()], or `NULL`.
#' @param ... For `simulate()` of a diffusion, arguments of
#'   [simulate_diffusion()] such as `duration` and `dt`, which default to the
#'   data's. For `update()`, the arguments to change. Otherwise it must be empty.
#' @return What the generics promise. `simulate()` gives a data frame with a
#'   column for each data set, or for a diffusion a trajectory of `nsim` paths.
#' @name fit-methods
#' @examples
#' fit <- fit_signal(dist ~ speed, data = cars)
#' predict(fit, c(10, 20))
#' logLik(fit)
#' confint(fit, 1:3)
NULL

#' @rdname fit-methods
#' @export
coef.seriesbayes_fit <- function(object, ...) {
  object <- upgrade(object)
  stats::setNames(mean_coefficients(object), coefficient_names(object))
}

#' @rdname fit-methods
#' @export
vcov.seriesbayes_fit <- function(object, ...) {
  object <- upgrade(object)
  size <- length(series_terms(object))
  if (size > 1e4) {
    abort(
      "vcov() is limited to 10,000 coefficients; this fit has ",
      format_count(size), ". Use confint() or posterior_draws()."
    )
  }
  moments <- user_moments(object)
  head <- seq_len(nrow(moments$covariance))
  covariance <- if (is_sequence(object)) {
    between_components(object$posterior)
  } else {
    matrix(0, size, size)
  }
  covariance[head, head] <- moments$covariance
  tail <- length(head) + seq_along(moments$variance)
  covariance[cbind(tail, tail)] <- moments$variance
  dimnames(covariance) <- rep(list(coefficient_names(object)), 2)
  covariance
}

# The covariance of the components' means.
between_components <- function(posterior) {
  components <- main_components(posterior, 2048)
  index <- seq_along(posterior$mean)
  gaps <- coordinate_marginals(posterior, components, index)$mean
  gaps <- gaps * repeat_each(sqrt(components$weight), length(index))
  product(gaps, gaps, transposed = TRUE)
}

#' @rdname fit-methods
#' @export
confint.seriesbayes_fit <- function(object, parm, level = 0.95, ...) {
  object <- upgrade(object)
  level <- check_number(level, 0, 1)
  mean <- stats::coef(object)
  limits <- if (is_sequence(object)) {
    coordinate_band(object, level, "pointwise")[c("lower", "upper")]
  } else {
    components <- main_components(object$posterior)
    each <- lapply(seq_len(nrow(components)), function(i) {
      moments <- user_moments(
        object, component_moments(object$posterior$model, components, i)
      )
      variance <- c(diag(moments$covariance), moments$variance)
      list(mean = moments$offset, deviation = sqrt(pmax(variance, 0)))
    })
    lapply(marginal_limits(bind_marginals(each, components), level), `+`, mean)
  }
  limits <- cbind(limits$lower, limits$upper)
  percent <- format(50 * (1 + c(-1, 1) * level), trim = TRUE, digits = 3)
  dimnames(limits) <- list(names(mean), paste(percent, "%"))
  if (missing(parm)) {
    return(limits)
  }
  if (!all(parm %in% if (is.numeric(parm)) seq_along(mean) else names(mean))) {
    abort("`parm` must hold names or numbers of coefficients.")
  }
  limits[parm, , drop = FALSE]
}

#' @rdname fit-methods
#' @export
predict.seriesbayes_fit <- function(object, newdata = NULL, what = NULL, ...) {
  check_dots_empty(...)
  object <- upgrade(object)
  what <- check_what(object, what)
  if (is.null(newdata)) {
    if (is_sequence(object) && what == "signal") {
      return(object$posterior$mean)
    }
    newdata <- observed_positions(object)
  }
  if (is.data.frame(newdata)) newdata <- frame_positions(object, newdata)
  x <- as.double(time_numbers(newdata, "newdata"))
  if (anyNA(x)) {
    known <- which(!is.na(x))
    return(replace(x, known, stats::predict(object, x[known], what)))
  }
  if (length(x) > 0) check_numbers(x, name = "newdata")
  curve_values(object, x, what)
}

frame_positions <- function(fit, data) {
  predictor <- fit$data$labels$predictor %||% quote(x)
  if (all(all.vars(predictor) %in% names(data))) {
    return(eval(predictor, data, globalenv()))
  }
  abort("`newdata` must have a column called ", all.vars(predictor)[1], ".")
}

fit_paths <- function(fit) {
  fit$data$paths %||% abort(
    "This fit was made from drift_statistics() and does not hold the path. ",
    "Fit a part of the path itself for residuals and diagnostics."
  )
}

observed_positions <- function(fit) {
  if (is_sequence(fit)) abort("The derivative of a sequence needs `newdata`.")
  if (is_drift(fit)) sample_pairs(fit_paths(fit), 1, Inf)$from else fit$data$x
}

#' @rdname fit-methods
#' @export
fitted.seriesbayes_fit <- function(object, ...) stats::predict(object)

#' @rdname fit-methods
#' @export
residuals.seriesbayes_fit <- function(object, ...) {
  object <- upgrade(object)
  if (is_drift(object)) {
    return(transition_residuals(object)$score)
  }
  object$data$y - stats::fitted(object)
}

#' @rdname fit-methods
#' @export
logLik.seriesbayes_fit <- function(object, ...) {
  object <- upgrade(object)
  structure(
    object$tuning$log_evidence,
    df = object$tuning$learnt, nobs = object$data$nobs, class = "logLik"
  )
}

#' @rdname fit-methods
#' @export
nobs.seriesbayes_fit <- function(object, ...) upgrade(object)$data$nobs

#' @rdname fit-methods
#' @export
update.seriesbayes_fit <- function(object, ...) {
  if (is.null(upgrade(object)$call)) {
    abort("This fit is from a release that kept no call. Fit the data again.")
  }
  NextMethod()
}

#' @rdname fit-methods
#' @export
simulate.seriesbayes_fit <- function(object, nsim = 1, seed = NULL, ...) {
  nsim <- check_count(nsim)
  if (!is.null(seed)) set.seed(check_number(seed))
  object <- upgrade(object)
  if (is_drift(object)) {
    like_data <- list(
      drift = object, paths = nsim, duration = object$data$duration,
      dt = object$data$duration / object$data$nobs
    )
    return(do.call(simulate_diffusion, utils::modifyList(like_data, list(...))))
  }
  check_dots_empty(...)
  mean <- stats::fitted(object)
  check_draws(nsim, length(mean))
  precision <- if (is_sequence(object)) {
    object$data$precision
  } else {
    (object$data$weights %||% 1) / object$observation$sigma^2
  }
  deviation <- ifelse(precision > 0, 1 / sqrt(precision), NA)
  sets <- lapply(seq_len(nsim), function(i) {
    mean + deviation * stats::rnorm(length(mean))
  })
  list2DF(stats::setNames(sets, paste0("sim_", seq_len(nsim))))
}

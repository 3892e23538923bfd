#' Model methods for fits
#'
#' * `coef()` is the posterior mean of the coefficients, `vcov()` their
#'   covariance (for up to 10,000 of them) and `confint()` their pointwise
#'   credible intervals. For a sequence there is one for each observation. For a
#'   curve they multiply a constant, `sqrt(2) sin(2 pi x / period)`,
#'   `sqrt(2) cos(2 pi x / period)` and so on; [waaij_prior()] has no constant.
#'   On the real line `x / period` becomes `u`, which runs from 1/6 to 5/6 over
#'   the data, and the second coefficient multiplies `u - 1/2`. A signal's
#'   [local features][local_features()] are added to that series.
#' * `fitted()` is the signal at each observation or the drift at the start of
#'   each step. For new positions see [predict()][predict.seriesbayes_fit].
#' * `residuals()` are the observations less the fitted values. For a diffusion
#'   they are normal scores of the moves under the fitted transition law, one
#'   for each pair at the fit's lag; see [diagnose()].
#' * `logLik()` of a signal is the log likelihood at the posterior mean, and its
#'   `df` the effective number of parameters, so that `AIC()` compares with that
#'   of `lm()` and `mgcv::gam()`. The log marginal likelihood is `log_evidence`
#'   in the [summary][summary.seriesbayes_fit].
#' * `logLik()` of a sequence or a diffusion is the log marginal likelihood: the
#'   log density of the data, or of a path's moves given their starts, in the
#'   data's own units. Only with `likelihood = "continuous"` is it relative to
#'   Wiener measure, as in van Waaij's paper. With [sobolev_prior()] and
#'   [waaij_prior()] it is taken at the best hyperparameters, which `df` counts.
#' * `sigma()` is the typical noise level of a signal or a diffusion.
#' * `formula()` and `model.frame()` give a signal's formula and its data, rows
#'   with `NA` included.
#' * `update()` fits again with some arguments, or the formula, changed.
#' * `simulate()` draws new data from the fitted curve or sequence.
#'
#' @param object,x,formula A fit from [fit_drift()], [fit_signal()] or
#'   [fit_sequence()].
#' @inheritParams credible_band
#' @param parm The coefficients' names or numbers; all by default.
#' @param nsim The number of data sets, a whole number.
#' @param seed A number for [set.seed()], after which the random stream is put
#'   back as it was, or `NULL`.
#' @param ... For `simulate()` of a diffusion, arguments of
#'   [simulate_diffusion()] such as `duration` and `dt`, which default to the
#'   data's. For `update()`, the arguments to change. Otherwise it must be
#'   empty.
#' @return What the generics promise. `simulate()` gives a data frame with a
#'   column for each data set, or for a diffusion a trajectory of `nsim` paths.
#' @name fit-methods
#' @examples
#' fit <- fit_signal(dist ~ speed, data = cars)
#' AIC(fit, lm(dist ~ speed, data = cars))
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
  chance <- posterior$model$coordinates$probability %||% 0
  gaps <- (gaps - drop(gaps %*% components$weight)) * (1 - chance)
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
  percent <- format(
    50 * (1 + c(-1, 1) * level), trim = TRUE, scientific = FALSE, digits = 3
  )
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
fitted.seriesbayes_fit <- function(object, ...) stats::predict(object)

#' @rdname fit-methods
#' @export
residuals.seriesbayes_fit <- function(object, ...) {
  object <- upgrade(object)
  if (is_drift(object)) {
    return(if (is_field(object)) {
      field_residuals(object)
    } else {
      transition_residuals(object)
    })
  }
  object$data$y - stats::fitted(object)
}

#' @rdname fit-methods
#' @export
logLik.seriesbayes_fit <- function(object, ...) {
  object <- upgrade(object)
  value <- if (model_name(object) == "signal") {
    signal_log_likelihood(object)
  } else {
    structure(object$tuning$log_evidence, df = object$tuning$learnt)
  }
  structure(value, nobs = object$data$nobs, class = "logLik")
}

#' @rdname fit-methods
#' @importFrom stats sigma
#' @export
sigma.seriesbayes_fit <- function(object, ...) {
  upgrade(object)$observation$sigma %||%
    abort("A sequence has no sigma: its precision was given.")
}

#' @rdname fit-methods
#' @export
formula.seriesbayes_fit <- function(x, ...) {
  terms <- check_fit(x, "signal", field = TRUE)$data$labels$terms
  stats::formula(terms %||% abort("This fit holds no formula."))
}

#' @rdname fit-methods
#' @export
model.frame.seriesbayes_fit <- function(formula, ...) {
  fit <- check_fit(formula, "signal", field = TRUE)
  labels <- fit$data$labels
  x <- fit$data$x
  x <- if (is_field(fit)) point_axes(x) else list(as_user_positions(fit, x))
  frame <- do.call(new_frame, c(list(y = fit$data$y), x = x))
  if (!is.null(labels$terms %||% labels$predictor)) {
    names(frame) <- c(labels$name, labels[["axis"]] %||% labels$axes)
  }
  frame[["(weights)"]] <- fit$data$weights
  structure(frame, terms = labels$terms)
}

#' @rdname fit-methods
#' @export
nobs.seriesbayes_fit <- function(object, ...) upgrade(object)$data$nobs

#' @rdname fit-methods
#' @export
update.seriesbayes_fit <- function(object, ...) {
  call <- upgrade(object)$call %||%
    abort("This fit is from a release that kept no call. Fit the data again.")
  changes <- as.list(match.call(expand.dots = FALSE)$...)
  names(changes) <- names(changes) %||% character(length(changes))
  for (i in seq_along(changes)) {
    if (names(changes)[i] %in% c("", "formula", "formula.")) {
      call$y <- stats::update(stats::formula(object), ...elt(i))
    } else if (names(changes)[i] != "evaluate") {
      call[names(changes)[i]] <- changes[i]
    }
  }
  if (isFALSE(changes[["evaluate"]])) call else eval(call, parent.frame())
}

#' @rdname fit-methods
#' @export
simulate.seriesbayes_fit <- function(object, nsim = 1, seed = NULL, ...) {
  nsim <- check_count(nsim)
  if (!is.null(seed)) {
    if (!exists(".Random.seed", globalenv(), inherits = FALSE)) stats::runif(1)
    stream <- get(".Random.seed", globalenv())
    on.exit(assign(".Random.seed", stream, globalenv()))
    set.seed(check_number(seed))
  }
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
  noise <- if (is_sequence(object)) {
    precision <- object$data$precision
    stats::rnorm(length(mean) * nsim) /
      sqrt(ifelse(precision > 0, precision, NA))
  } else {
    simulate_noise(object, nsim)
  }
  sets <- as.data.frame(matrix(mean + noise, ncol = nsim))
  stats::setNames(sets, paste0("sim_", seq_len(nsim)))
}

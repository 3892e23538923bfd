#' Predict from a fit
#'
#' The posterior mean of a curve at new positions, and as for [predict.lm()] its
#' standard error and intervals. With these `ggplot2::geom_smooth()` takes
#' `method = fit_signal`.
#'
#' @inheritParams credible_band
#' @param object A fit from [fit_drift()], [fit_signal()] or [fit_sequence()].
#' @param newdata A vector of positions, a data frame, or `NULL` for the data's
#'   own. Dates, time differences and `circular` angles are converted to the
#'   data's units. A formula that transforms its predictor needs a data frame.
#'   For [two coordinates][two-dimensions], a matrix or data frame of both.
#' @param ... Must be empty.
#' @param se.fit `TRUE` to add the posterior standard deviations.
#' @param interval `"none"`, `"confidence"` for pointwise credible intervals, or
#'   for a signal `"prediction"`, for those of a new observation of weight 1
#'   whose noise is independent of the data's.
#' @return A vector, or with an `interval` a matrix with columns `fit`, `lwr`
#'   and `upr`. With `se.fit`, a list of that as `fit`, and `se.fit`.
#' @examples
#' fit <- fit_signal(dist ~ speed, data = cars)
#' predict(fit, data.frame(speed = c(10, 20)), interval = "prediction")
#' @export
predict.seriesbayes_fit <- function(
    object, newdata = NULL, what = NULL, ...,
    se.fit = FALSE, # nolint: object_name_linter.
    interval = c("none", "confidence", "prediction"), level = 0.95) {
  check_dots_empty(...)
  fit <- upgrade(object)
  what <- check_what(fit, what)
  interval <- check_choice(interval, c("none", "confidence", "prediction"))
  level <- check_number(level, 0, 1)
  observable <- model_name(fit) == "signal" && what == "signal"
  if (interval == "prediction" && !observable) {
    abort("Prediction intervals are for the values of a fit from fit_signal().")
  }
  predict_axes <- if (is_field(fit)) predict_field else predict_coordinate
  predict_axes(fit, newdata, what, check_flag(se.fit), interval, level)
}

predict_coordinate <- function(fit, newdata, what, se, interval, level) {
  x <- new_positions(fit, newdata, what)
  estimate <- if (is.null(x)) {
    stats::coef(fit)
  } else {
    where_known(x, function(x) curve_values(fit, x, what))
  }
  limits <- function(type) {
    edges <- function(x) {
      band <- band_at(fit, x, level, type, what)
      cbind(lwr = band$lower, upr = band$upper)
    }
    if (is.null(x)) edges(NULL) else where_known(x, edges, 2)
  }
  if (interval != "none") {
    type <- if (interval == "confidence") "pointwise" else interval
    estimate <- cbind(estimate, limits(type))
    colnames(estimate) <- c("fit", "lwr", "upr")
  }
  if (!se) {
    return(estimate)
  }
  list(fit = estimate, se.fit = drop(limits("deviation") %*% c(-0.5, 0.5)))
}

# `values(x)`, with NA in the rows where `x` has it.
where_known <- function(x, values, columns = 1) {
  if (length(x) > 0 && !anyNA(x)) {
    return(values(check_numbers(x, name = "newdata")))
  }
  out <- matrix(NA_real_, length(x), columns)
  known <- which(!is.na(x))
  if (length(known) > 0) out[known, ] <- where_known(x[known], values, columns)
  if (columns == 1) out[, 1] else out
}

# Numbers on the fit's own axis, or NULL for a sequence's coordinates.
new_positions <- function(fit, newdata, what) {
  if (is.null(newdata)) {
    return(if (!is_sequence(fit) || what != "signal") observed_positions(fit))
  }
  labels <- fit$data$labels
  predictor <- labels$predictor %||% quote(x)
  if (is.data.frame(newdata)) {
    # Constants of the formula need not be columns.
    absent <- setdiff(labels$columns %||% all.vars(predictor), names(newdata))
    if (length(absent) > 0) {
      abort("`newdata` must have a column called ", absent[1], ".")
    }
    terms <- labels$terms %||%
      stats::as.formula(call("~", call("I", predictor)), globalenv())
    newdata <- formula_frame(
      stats::delete.response(stats::terms(terms)), newdata
    )
    newdata <- newdata[[1]]
  } else if (!is.name(predictor) && !is.null(labels$terms)) {
    abort(
      "The formula transforms its predictor, so `newdata` must be a data ",
      "frame with a column called ", all.vars(predictor)[1], "."
    )
  }
  in_units_of(newdata, labels$dates, "newdata")
}

fit_paths <- function(fit) {
  fit$data$paths %||% abort(
    "This fit was made from drift_statistics() and does not hold the path. ",
    "Fit a part of the path itself for residuals and diagnostics."
  )
}

observed_positions <- function(fit) {
  if (is_sequence(fit)) abort("The derivative of a sequence needs `newdata`.")
  if (!is_drift(fit)) {
    return(fit$data$x)
  }
  unlist(lapply(pair_blocks(fit_paths(fit), 1), function(own) {
    sample_pairs(own, 1, Inf)$from
  }))
}

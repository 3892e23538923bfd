#' Tidy a fit or a study
#'
#' Methods for the generics that the generics and broom packages export.
#'
#' @param x A fit; for `tidy()`, also a study.
#' @param conf.int `TRUE` to add pointwise credible intervals.
#' @param conf.level Their posterior mass, a number between 0 and 1.
#' @param newdata A numeric vector of positions, a data frame as for
#'   [predict()][predict.seriesbayes_fit], or `NULL` for the data's own.
#' @param data The data frame that was fitted, to keep all its columns, or
#'   `NULL`.
#' @param se_fit `TRUE` to add the posterior standard deviation, `.se.fit`.
#' @param interval `"none"`, `"confidence"` or `"prediction"`, as for
#'   [predict()][predict.seriesbayes_fit].
#' @inheritParams credible_band
#' @param ... Ignored.
#' @return A data frame.
#' * `tidy()` has a row for each coefficient: `term`, `estimate`, `std.error`
#'   (the posterior standard deviation) and, if asked, `conf.low` and
#'   `conf.high`. For a study it is the [summary][study-methods].
#' * `glance()` has one row, with the same columns for every model: `model`,
#'   `smoothness`, `scale`, `terms`, `effective_terms`, `sigma`, `likelihood`,
#'   `logLik` and `nobs`.
#' * `augment()` has a row for each observation, step of a diffusion, or row of
#'   `newdata`, with `.fitted` and, if asked, `.lower` and `.upper`. A signal's
#'   or sequence's own data come with `.resid`, and keep a formula's names.
#' @name tidiers
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- fit_signal(dist ~ speed, data = cars)
#' head(generics::tidy(fit, conf.int = TRUE))
#' generics::glance(fit)
#' generics::augment(fit, data.frame(speed = c(10, 20)), conf.int = TRUE)
NULL

# The names of methods and arguments are those of the suggested packages.
# nolint start: object_name_linter, object_length_linter.

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.seriesbayes_fit <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  x <- upgrade(x)
  estimate <- stats::coef(x)
  moments <- user_moments(x)
  table <- new_frame(
    term = term_names(x), estimate = unname(estimate),
    std.error = sqrt(pmax(c(diag(moments$covariance), moments$variance), 0))
  )
  if (check_flag(conf.int)) {
    limits <- unname(stats::confint(x, level = check_number(conf.level, 0, 1)))
    table$conf.low <- limits[, 1]
    table$conf.high <- limits[, 2]
  }
  table
}

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.seriesbayes_study <- function(x, ...) summary(x)

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.seriesbayes_fit <- function(x, ...) {
  found <- unclass(summary(x))
  data.frame(
    found[c("model", "smoothness", "scale", "terms", "effective_terms")],
    sigma = if (length(found[["sigma"]]) == 1) found$sigma else NA_real_,
    likelihood = found$likelihood %||% NA_character_,
    logLik = c(stats::logLik(x)), nobs = found$nobs
  )
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.seriesbayes_fit <- function(x, newdata = NULL, conf.int = FALSE,
                                    conf.level = 0.95, what = NULL, ...,
                                    data = NULL, se_fit = FALSE,
                                    interval = "none") {
  x <- upgrade(x)
  what <- check_what(x, what)
  if (check_flag(conf.int) && missing(interval)) interval <- "confidence"
  found <- stats::predict(
    x, newdata, what, se.fit = check_flag(se_fit), interval = interval,
    level = check_number(conf.level, 0, 1)
  )
  if (is_field(x) && has_components(what)) {
    abort(
      "augment() is for one value a row. Use credible_band() for the ", what,
      "."
    )
  }
  values <- unname(as.matrix(if (se_fit) found$fit else found))
  table <- newdata %||% data %||% own_data(x, what)
  if (!is.data.frame(table)) table <- data.frame(x = table)
  if (nrow(table) != nrow(values)) {
    abort(
      "`data` has ", nrow(table), " rows but the fit has ", nrow(values), "."
    )
  }
  table$.fitted <- values[, 1]
  if (is.null(newdata) && what == "signal") {
    table$.resid <- x$data$y - values[, 1]
  }
  if (ncol(values) > 1) {
    table[c(".lower", ".upper")] <- list(values[, 2], values[, 3])
  }
  if (se_fit) table$.se.fit <- found$se.fit
  table
}

#' Posterior draws in the formats of the posterior package
#'
#' The draws are independent, form one chain and follow [set.seed()].
#'
#' @param x A fit from [fit_drift()], [fit_signal()] or [fit_sequence()].
#' @param n The number of draws, a whole number.
#' @inheritParams posterior_draws
#' @param ... For `as_draws()`, must be empty. The others pass `n`, `at` and
#'   `what` to it.
#' @return A draws object; from `as_draws()`, a `draws_matrix`. Its variables
#'   are the coefficients, or the curve at each of `at` in turn, as in
#'   `drift[1]`.
#' @name as_draws.seriesbayes_fit
#' @examplesIf requireNamespace("posterior", quietly = TRUE)
#' fit <- fit_signal(Nile)
#' draws <- posterior::as_draws_df(fit, n = 100, at = c(1880, 1920))
#' posterior::summarise_draws(draws, "mean", "sd")
#' @exportS3Method posterior::as_draws
as_draws.seriesbayes_fit <- function(x, n = 1000, at = NULL, what = NULL, ...) {
  check_dots_empty(...)
  x <- upgrade(x)
  draws <- posterior_draws(x, n, at, what)
  colnames(draws) <- if (is.null(at)) {
    term_names(x)
  } else {
    paste0(check_what(x, what), "[", seq_len(ncol(draws)), "]")
  }
  posterior::as_draws_matrix(draws)
}

#' @rdname as_draws.seriesbayes_fit
#' @exportS3Method posterior::as_draws_matrix
as_draws_matrix.seriesbayes_fit <- function(x, ...) posterior::as_draws(x, ...)

#' @rdname as_draws.seriesbayes_fit
#' @exportS3Method posterior::as_draws_df
as_draws_df.seriesbayes_fit <- function(x, ...) {
  posterior::as_draws_df(posterior::as_draws(x, ...))
}

#' @rdname as_draws.seriesbayes_fit
#' @exportS3Method posterior::as_draws_array
as_draws_array.seriesbayes_fit <- function(x, ...) {
  posterior::as_draws_array(posterior::as_draws(x, ...))
}

#' @rdname as_draws.seriesbayes_fit
#' @exportS3Method posterior::as_draws_list
as_draws_list.seriesbayes_fit <- function(x, ...) {
  posterior::as_draws_list(posterior::as_draws(x, ...))
}

#' @rdname as_draws.seriesbayes_fit
#' @exportS3Method posterior::as_draws_rvars
as_draws_rvars.seriesbayes_fit <- function(x, ...) {
  posterior::as_draws_rvars(posterior::as_draws(x, ...))
}

# nolint end

term_names <- function(fit) {
  coefficient_names(fit) %||% sprintf("theta[%d]", seq_along(fit$data$y))
}

own_data <- function(fit, what) {
  if (model_name(fit) == "signal") {
    frame <- stats::model.frame(fit)
    first <- c(1 + seq_len(NCOL(fit$data$x)), 1)
    return(frame[union(first, seq_along(frame))])
  }
  if (is_field(fit)) {
    points <- point_axes(new_points(fit, NULL))
    return(list2DF(stats::setNames(points, axis_names(fit))))
  }
  x <- new_positions(fit, NULL, what)
  if (is.null(x)) new_frame(x = seq_along(fit$data$y), y = fit$data$y) else x
}

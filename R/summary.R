#' Summarise a fit
#'
#' Printing a fit or its summary gives the model, the hyperparameters and
#' anything that limits how far the fit can be trusted.
#'
#' @param object,x A fit from [fit_drift()], [fit_signal()] or [fit_sequence()].
#' @param ... Ignored.
#' @return `summary()` returns a list with `model`, `nobs`, `prior`, the
#'   posterior means of `smoothness` and (geometric) `scale`, `terms`,
#'   `effective_terms`, `log_evidence`, `edge` (the hyperparameters on the edge
#'   of their set) and `notes`, and in words any `features`. A signal adds
#'   `sigma`, `sigma_varies` and the noise's `correlation`. A diffusion adds
#'   `period`, `bounds` (its walls), `duration`, `sigma` (its typical value),
#'   `sigma_varies` (whether that has probability above 0.95),
#'   `likelihood`, `lag`, `noise` (a standard deviation),
#'   `markov` (whether the data pass as a diffusion at that lag; `NA` if not
#'   tested) and on a circle `velocity`, the mean velocity. With
#'   [zhao_prior()], `truncation` is the posterior of the truncation point.
#' @examples
#' summary(fit_signal(Nile))$sigma
#' @export
summary.seriesbayes_fit <- function(object, ...) {
  fit <- upgrade(object)
  out <- tuning_summary(fit)
  out$sigma <- fit$observation$sigma
  if (!is.null(fit$prior$truncation)) {
    components <- fit$posterior$components
    out$truncation <- new_frame(
      terms = sort(unique(components$terms)),
      weight = unname(rowsum(components$weight, components$terms)[, 1])
    )
  }
  out$features <- describe_features(fit)
  if (out$model == "signal") {
    out$correlation <- fit$observation[["correlation"]] %||% 0
    out$sigma_varies <- !is.null(fit$observation[["profile"]])
  }
  out$notes <- tuning_notes(fit)
  if (is_drift(fit)) {
    observation <- fit$observation
    out$notes <- c(out$notes, drift_notes(fit))
    out <- c(out, observation[c("likelihood", "lag", "noise", "markov")], list(
      bounds = fit$domain$walls %||% no_walls,
      period = domain_period(fit$domain), duration = fit$data$duration,
      velocity = if (fit$domain$periodic) mean_velocity(fit),
      sigma_varies = !is.null(c(observation$known, fit$domain$lamperti)) ||
        (observation$sigma_varies %||%
           any(sigma_shape(fit$posterior$model$kind))) > 0.95
    ))
  }
  structure(out, class = "summary.seriesbayes_fit")
}

tuning_summary <- function(fit) {
  tuned <- hyperparameters(fit)
  list(
    model = model_name(fit), nobs = fit$data$nobs,
    prior = fit$prior, smoothness = sum(tuned$weight * tuned$smoothness),
    scale = exp(sum(tuned$weight * log(tuned$scale))),
    terms = length(series_terms(fit)),
    effective_terms = fit$tuning$effective_df,
    log_evidence = fit$tuning$log_evidence, edge = fit$tuning$edge
  )
}

mean_velocity <- function(fit) {
  process <- estimated_process(fit)
  sum((process$drift * process$density)[-1]) * process$spacing * fit$domain$span
}

brief <- function(x) format(signif(x, 3), big.mark = ",")

# A number for each axis.
each_brief <- function(x) paste(vapply(x, brief, ""), collapse = " and ")

tuning_notes <- function(fit) {
  tuning <- fit$tuning
  c(
    if (length(tuning$edge) > 0) {
      paste0(
        "The maximum lies on the edge of the set, in ",
        paste(tuning$edge, collapse = " and "), "."
      )
    },
    if (isTRUE(tuning$error > 0)) {
      paste0(
        "The terms after the first ", count_waves(fit$posterior$model), " are ",
        "treated as independent: the log evidence is within about ",
        brief(tuning$error), "."
      )
    }
  )
}

drift_notes <- function(fit) {
  observation <- fit$observation
  walls <- Filter(is.finite, fit$domain$walls)
  lag <- observation$lag
  c(
    if (isFALSE(observation$markov)) {
      paste0(
        "The data do not behave as a diffusion (they are not Markov) at ",
        "lag ", lag, ", and no lag tried holds. Do not trust the drift's size ",
        "or its band; see diagnose()."
      )
    } else if (observation$memory) {
      paste0(
        "The data are not Markov at their own step, so pairs ", lag,
        " steps apart were used."
      )
    },
    if (!observation$time_scale_known) {
      paste(
        "The samples are nearly independent, so they hold no information about",
        "the size of a drift: the time scale is unknown. The density is",
        "determined; the drift and sigma may be any amount larger than shown."
      )
    },
    if (observation$noiseless) {
      paste(
        "The drift outweighs the noise, so each move is taken as normal about",
        "the drift at its start (Euler). Do not trust sigma or the band if the",
        "drift changes much within a step."
      )
    },
    if (length(walls) > 0 && observation$walls_learnt) {
      paste0(
        "The path is turned back by a reflecting wall at ",
        paste(vapply(walls, brief, ""), collapse = " and at "), "."
      )
    },
    if (observation$windows > 0) {
      paste0(
        "The fit is of the unbiased system, from ", observation$windows,
        if (observation$windows > 1) " biased windows." else " biased run."
      )
    },
    observation_notes(observation)
  )
}

is_distorted <- function(observation) {
  isTRUE(observation$distortion$probability > 0.5)
}

observation_notes <- function(observation) {
  c(
    if (any(observation$rounding > 0)) {
      paste("Rounding to", each_brief(observation$rounding), "was allowed for.")
    },
    if (observation$dither > 0) {
      "Each value was taken as an average over an exposure (motion blur)."
    },
    if (is_distorted(observation)) {
      paste0(
        "Successive moves go the same way, as under inertia or motion blur. ",
        "This was allowed for, and raises sigma by ",
        brief(100 * expm1(observation$distortion$mean / 2)), "%.",
        if (observation$lag == 1) " Give `exposure` if it is known."
      )
    },
    if (any(observation$noise > 0)) {
      paste0(
        "Measurement noise of sd ", each_brief(observation$noise),
        " was allowed for."
      )
    },
    if (max(observation$inflation) > 2) {
      paste0(
        "The path varies more than a diffusion would, so the bands are ",
        brief(sqrt(max(observation$inflation))), " times as wide for ",
        c("the drift", "sigma")[which.max(observation$inflation)], "."
      )
    },
    if (observation$stuck > 0) {
      paste(
        format_count(observation$stuck), "repeats of a value, as from a sensor",
        "that sticks, were left out."
      )
    },
    if (observation$outliers > 0) {
      paste0(
        brief(100 * observation$outliers), "% of the moves were taken as ",
        "outliers."
      )
    },
    if (observation$dropped > 0) {
      paste(
        format_count(observation$dropped), "steps to or from values far",
        "outside the rest were left out."
      )
    }
  )
}

summary_heading <- function(x) {
  if (!is.null(x$axes)) {
    return(field_heading(x))
  }
  size <- format_count(x$nobs)
  switch(x$model,
    sequence = paste("Sequence of", size, "normal means"),
    signal = paste("Signal from", size, "points"),
    drift = paste0(
      "Drift of a diffusion ",
      if (is.finite(x$period)) {
        paste("with period", format(x$period, digits = 4))
      },
      if (!is.finite(x$period)) "on the real line",
      ", from ", size, " steps of total duration ", brief(x$duration)
    )
  )
}

#' @export
print.summary.seriesbayes_fit <- function(x, ...) {
  rows <- c(
    likelihood = if (x$model == "drift") {
      paste0(x$likelihood, if (x$lag > 1) paste(", at lag", x$lag))
    },
    prior = format(x$prior), smoothness = brief(x$smoothness),
    scale = brief(x$scale),
    terms = paste0(
      format_count(x$terms), " (", brief(x$effective_terms), " effective)"
    ),
    sigma = if (!is.null(x[["sigma"]])) {
      paste0(
        each_brief(x$sigma), if (isTRUE(x$sigma_varies)) {
          paste(", varying with", if (x$model == "drift") "the state" else "x")
        }
      )
    },
    "mean velocity" = if (!is.null(x$velocity)) brief(x$velocity),
    correlation = if (isTRUE(x$correlation != 0)) brief(x$correlation),
    flux = if (!is.null(x$flux)) paste("probability", round(x$flux, 3)),
    features = x$features,
    noise = if (any(x$noise > 0)) paste("measurement sd", each_brief(x$noise)),
    "log evidence" = format(round(x$log_evidence, 2), nsmall = 2)
  )
  writeLines(c(
    summary_heading(x), paste0("  ", format(names(rows)), "  ", rows),
    strwrap(x$notes, exdent = 2)
  ))
  invisible(x)
}

#' @rdname summary.seriesbayes_fit
#' @export
print.seriesbayes_fit <- function(x, ...) {
  print(summary(x))
  invisible(x)
}

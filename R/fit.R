# A fit is a plain list:
#   format      the version of this layout
#   prior, posterior
#   tuning      what tune() found: components, log_evidence, learnt, edge, ...
#   basis       see R/basis.R; `trend` counts its constant and line
#   unit        one standard unit of a coefficient, in the user's units
#   prior_unit  the unit in which the prior's scale is stated, likewise
#   nobs, labels, and what is particular to the model

storage_format <- 1L

new_fit <- function(class, prior, posterior, tuned, ...) {
  tuned$freedom <- tuned$best$freedom
  tuned$best <- tuned$profiles <- NULL
  structure(
    list(
      format = storage_format, prior = prior, posterior = posterior,
      tuning = tuned, ...
    ),
    class = c(paste0("seriesbayes_", class), "seriesbayes_fit")
  )
}

check_format <- function(object) {
  if (!identical(object$format, storage_format)) {
    abort(
      "This object is in storage format ", describe(object$format), ", from a ",
      "newer seriesbayes. Update the package."
    )
  }
  object
}

check_fit <- function(fit, class = "fit", name = deparse(substitute(fit))) {
  if (!inherits(fit, paste0("seriesbayes_", class))) {
    abort(
      "`", name, "` must come from ",
      if (class == "fit") "fit_drift(), fit_signal() or fit_sequence()",
      if (class != "fit") paste0("fit_", class, "()"),
      "; it is ", describe(fit), "."
    )
  }
  check_format(fit)
}

is_sequence <- function(fit) inherits(fit, "seriesbayes_sequence")

is_drift <- function(fit) inherits(fit, "seriesbayes_drift")

# Where the curve's own coefficients stand among the posterior's first `size`,
# trend first.
series_terms <- function(fit, size = length(fit$posterior$mean)) {
  model <- fit$posterior$model
  if (is_sequence(fit)) {
    return(seq_len(size))
  }
  terms <- c(which(is_series(model$kind)), tail_terms(model))
  terms[terms <= size]
}

# On the real line, lets the band grow beyond the data about as fast as the
# curve varies within them.
with_outside_spread <- function(fit) {
  if (!fit$basis$periodic) {
    u <- seq(fit$basis$lower, fit$basis$upper, length.out = 33)
    fit$basis$spread <- 0
    curve <- series_curve(fit, u)
    size <- diff(range(curve$mean)) + 2 * max(curve_deviation(fit, curve))
    fit$basis$spread <- 2 * size
  }
  fit
}

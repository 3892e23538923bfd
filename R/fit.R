# A fit is a plain list:
#   format       the version of this layout; see R/storage.R
#   call, prior  what was asked
#   domain       see R/domain.R; a drift's also has the `visited` stretch
#   basis        see R/basis.R
#   posterior    see R/engine-posterior.R
#   tuning       components, log_evidence, effective_df, learnt and edge, and
#                where they apply `marginal` and `error`; see tune()
#   observation  how the data arise from the curve: the typical `sigma`, and for
#                a drift what R/fit-drift.R lists
#   data         nobs and labels; a signal's x, y and weights; a sequence's y
#                and precision; a drift's paths, duration, start and occupation

new_fit <- function(class, call, prior, domain, basis, posterior, tuned,
                    observation, data) {
  # do.call() leaves the whole function in the call.
  if (is.function(call[[1]])) call[[1]] <- as.name(paste0("fit_", class[1]))
  tuned$effective_df <- tuned$best$effective_df
  tuned$best <- tuned$profiles <- NULL
  structure(
    list(
      format = storage_format, call = call, prior = prior, domain = domain,
      basis = basis, posterior = posterior, tuning = tuned,
      observation = observation, data = data
    ),
    class = paste0("seriesbayes_", c(class, "fit"))
  )
}

# Returns the fit in the present format. It may have two axes if `field`.
check_fit <- function(fit, class = "fit", name = deparse(substitute(fit)),
                      field = FALSE) {
  if (!inherits(fit, paste0("seriesbayes_", class))) {
    abort(
      "`", name, "` must come from ",
      if (class == "fit") "fit_drift(), fit_signal() or fit_sequence()",
      if (class != "fit") paste0("fit_", class, "()"),
      "; it is ", describe(fit), "."
    )
  }
  if (is_field(fit) && !field) {
    abort("This is for a fit of one coordinate, and `", name, "` has two.")
  }
  upgrade(fit)
}

model_name <- function(fit) sub("seriesbayes_", "", class(fit)[1])

is_sequence <- function(fit) inherits(fit, "seriesbayes_sequence")

is_drift <- function(fit) inherits(fit, "seriesbayes_drift")

# Where the curve's own coefficients stand among the posterior's first `size`,
# trend first.
series_terms <- function(fit, size = length(fit$posterior$mean)) {
  model <- fit$posterior$model
  if (is_sequence(fit)) {
    return(seq_len(size))
  }
  if (is_field(fit)) {
    return(which(fit$basis$terms$series > 0))
  }
  terms <- c(which(is_series(model$kind)), tail_terms(model))
  terms[terms <= size]
}

# On the real line, lets the band grow beyond the data about as fast as the
# curve varies within them.
with_outside_spread <- function(fit) {
  if (!fit$domain$periodic) {
    u <- seq(fit$domain$lower, fit$domain$upper, length.out = 33)
    curve <- series_curve(fit, u)
    deviation <- sqrt(linear_variance(curve, fit$posterior))
    fit$basis$spread <- 2 * (diff(range(curve$mean)) + 2 * max(deviation))
  }
  fit
}

#' What a fit holds
#'
#' A fit is a plain list that [saveRDS()] can keep, and that every later release
#' opens. Read it with [summary()][summary.seriesbayes_fit] and the
#' [model methods][fit-methods]; the layout within its parts may change.
#'
#' | part | content |
#' | --- | --- |
#' | `format` | the version of the layout |
#' | `call`, `prior` | what was asked |
#' | `domain`, `basis` | where the curve lives, and its series' units |
#' | `posterior` | a mixture of Gaussians over the coefficients |
#' | `tuning` | the hyperparameters and the log evidence |
#' | `observation` | sigma, and a drift's likelihood, lag and noise |
#' | `data` | the observations, unless the fit is from [drift_statistics()] |
#'
#' @name seriesbayes_fit
NULL

#' Bayes factors
#'
#' How many times more probable the data are under a fit's model than under a
#' simpler curve, or under another fit. Above 20 is usually read as strong
#' evidence for the fit, and below 1 as evidence for the null.
#'
#' With a formula, the null curve is a combination of the formula's terms in
#' `x`: `~ 0` asks whether there is a drift or a signal at all, `~ 1` whether it
#' is constant and `~ x` whether it is linear. The alternative adds the fit's
#' trend and waves and, with probability 1/2, a signal's local features, by
#' Laplace's method about the likeliest ones. Both use the fit's Gaussian
#' likelihood. A Bayes factor needs proper priors, so the terms have Zellner's
#' g-prior with `log(g)` uniform from 0 to `log(1e6)`, and the waves have
#' smoothness 0.5, 1, 2 or 4 and a log scale that is uniform over as wide a
#' range, starting where the data first notice them.
#'
#' With another fit, it is the ratio of the two marginal likelihoods, which
#' some priors take at their best hyperparameters. The fits must be of the same
#' data, and for a drift at the same lag and relative to the same measure.
#'
#' @param fit A fit from [fit_drift()] or [fit_signal()]; with another fit as
#'   `null`, also one from [fit_sequence()].
#' @param null A one-sided formula in `x`, or another fit. For a drift of two
#'   coordinates, `"reversible"` or its fit with `reversible = TRUE`: is there a
#'   flux? The rotation's waves then have the prior above.
#' @return One number, with its logarithm as the attribute `log`.
#' @examples
#' set.seed(1)
#' fit <- fit_drift(simulate_diffusion(function(x) -x, 200, 0.1, period = Inf))
#' bayes_factor(fit, ~0)
#' bayes_factor(fit, ~x)
#' @export
bayes_factor <- function(fit, null) {
  fit <- check_fit(fit, field = TRUE)
  if (missing(null)) abort("`null`, a formula or another fit, is missing.")
  log_factor <- if (inherits(null, "formula")) {
    against_formula(fit, null)
  } else if (identical(null, "reversible")) {
    against_equilibrium(fit)
  } else {
    against_fit(fit, check_fit(null, model_name(fit), field = TRUE))
  }
  structure(exp(log_factor), log = log_factor)
}

against_equilibrium <- function(fit) {
  fit$observation[["flux"]]$log_factor %||% abort(
    "`null = \"reversible\"` is for a drift of two coordinates that was ",
    "fitted without `reversible = TRUE`."
  )
}

against_fit <- function(fit, null) {
  same <- function(part, names) {
    isTRUE(all.equal(
      fit[[part]][names], null[[part]][names], check.attributes = FALSE
    ))
  }
  values <- function(fit) fit$data$paths[c("values", "axes")]
  if (!all(
    same("data", c("nobs", "y", "duration", "start")),
    isTRUE(all.equal(values(fit), values(null))),
    !is_drift(fit) | same("domain", "periodic")
  )) {
    abort("`fit` and `null` are of different data, so their evidences differ.")
  }
  if (is_field(fit) && is_drift(fit)) {
    return(against_field_fit(fit, null))
  }
  if (!same("observation", c("lag", "dither", "wiener"))) {
    abort(
      "The evidences of `fit` and `null` are not comparable: give both the ",
      "same `lag`, `exposure` and `likelihood`."
    )
  }
  if (isTRUE(fit$observation$wiener) &&
        !same("observation", c("sigma", "known"))) {
    abort(
      "The continuous likelihood's evidence is relative to Wiener measure, so ",
      "`fit` and `null` need the same `sigma`."
    )
  }
  fit$tuning$log_evidence - null$tuning$log_evidence
}

# The flux has its proper prior wherever a fit allows one.
against_field_fit <- function(fit, null) {
  made <- function(fit) {
    c(
      fit$observation[c("likelihood", "lag", "kT", "windows")], fit$prior,
      fit$observation$request
    )
  }
  if (!isTRUE(all.equal(made(fit), made(null)))) {
    abort(
      "Fits of two coordinates are comparable only if they differ in ",
      "`reversible` alone."
    )
  }
  sum(fit$observation$flux$log_factor) - sum(null$observation$flux$log_factor)
}

# A prior's variance is log uniform from the least that the data would notice to
# this many times that, which is a thousand standard errors.
widest_prior <- 1e6

# The log evidence of an evidence_problem(), averaged over its waves' smoothness
# and scale, with the most probable of those.
over_waves <- function(problem) {
  information <- diag(matrix(problem$gram, length(problem$shift)))
  grid <- bind_parts(lapply(c(0.5, 1, 2, 4), function(smoothness) {
    deviation <- prior_deviations(
      problem, list(smoothness = smoothness, scale = 1)
    )
    noticed <- 1 / sqrt(sum(information * deviation^2))
    scale <- noticed * exp(seq(0, log(widest_prior), by = 0.25) / 2)
    list(
      smoothness = smoothness + 0 * scale, scale = scale,
      value = c(log_evidence(problem, smoothness, scale))
    )
  }))
  best <- lapply(grid[1:2], `[`, which.max(grid$value))
  c(best, list(log_evidence = log_mean_exp(grid$value)))
}

against_formula <- function(fit, null) {
  if (is_sequence(fit)) {
    abort("A sequence has no `x`, so `null` must be another fit.")
  }
  if (is_field(fit)) {
    abort(
      "On two axes `null` must be another fit, or for a drift \"reversible\"."
    )
  }
  model <- fit$posterior$model
  local <- model[["likeliest"]]
  if (!is_drift(fit)) {
    # The noise is that of the likeliest features, or else the likeliest.
    components <- fit$posterior$components
    model <- variant_model(
      model, local$variant %||% components$variant[which.max(components$weight)]
    )
  }
  plain <- model
  plain$fixed[model$kind == "feature"] <- 0
  without <- formula_evidences(fit, plain, null)
  alternatives <- c(without[["series"]], if (!is.null(local)) {
    formula_evidences(fit, model, null)[["series"]] + local$log_mass
  })
  log_sum_exp(alternatives) - without[["null"]] -
    log(1 + (!is_drift(fit) && has_features(fit$prior)))
}

# The log evidence of the `null`'s terms alone, and with the `series` too.
formula_evidences <- function(fit, model, null) {
  series <- is_series(model$kind)
  waves <- model$kind[series] == "wave"
  # The terms that are not the curve's keep their priors in both hypotheses.
  model$fixed[series] <- NA
  likelihood <- evidence_problem(subset_head(model, head_terms(model)))
  gram <- matrix(likelihood$gram, sum(series))
  shift <- likelihood$shift
  # A signal's constant is measured from the mean of its data.
  zero <- replace(0 * shift, 1, -fit$basis$centre / fit$basis$unit)
  offset <- likelihood$offset + sum(zero * (shift - gram %*% zero / 2))
  shift <- shift - drop(gram %*% zero)
  identity <- diag(length(shift))
  own <- formula_coefficients(fit, null, length(shift))
  log_g <- seq(0, log(widest_prior), length.out = 15)
  evidence <- function(terms, waves, of_waves) {
    found <- principal_axes(crossprod(terms, gram %*% terms))
    kept <- found$variance > 1e-10 * max(found$variance, 0)
    terms <- terms %*% t(
      found$of[kept, , drop = FALSE] / sqrt(found$variance[kept])
    )
    both <- cbind(terms, identity[, waves, drop = FALSE])
    both <- new_model(
      crossprod(both, gram %*% both), drop(crossprod(both, shift)), "",
      c(numeric(sum(kept)), likelihood$log_index[waves]), NA * both[1, ]
    )
    log_mean_exp(vapply(log_g, function(log_g) {
      both$fixed[seq_len(sum(kept))] <- exp(log_g)
      of_waves(evidence_problem(both))
    }, 1))
  }
  simple <- if (ncol(own) > 0) {
    evidence(own, FALSE, function(problem) problem$offset)
  } else {
    0
  }
  with_trend <- cbind(own, identity[, !waves, drop = FALSE])
  whole <- evidence(with_trend, waves, function(problem) {
    over_waves(problem)$log_evidence
  })
  offset + c(null = simple, series = whole)
}

log_mean_exp <- function(x) log_sum_exp(x) - log(length(x))

# The series' coefficients of each of a formula's terms, a column for each.
formula_coefficients <- function(fit, formula, size) {
  if (length(formula) != 2) {
    abort("`null` must be a one-sided formula, such as ~ 0 or ~ x.")
  }
  domain <- fit$domain
  u <- seq(domain$lower, domain$upper, length.out = 2 * size + 65)[-1]
  x <- state_position(domain, u)
  data <- list2DF(
    stats::setNames(list(x, x), c("x", fit$data$labels$axis %||% "at"))
  )
  terms <- tryCatch(
    stats::model.matrix(formula, data[!duplicated(names(data))]),
    error = function(e) abort("`null` fails: ", conditionMessage(e), ".")
  )
  if (ncol(terms) == 0) {
    return(matrix(0, size, 0))
  }
  if (nrow(terms) != length(u) || !all(is.finite(terms))) {
    abort("The terms of `null` must be finite functions of `x`.")
  }
  terms <- qr.Q(qr(terms / lamperti_terms(domain, u)$factor))
  trend <- fit$basis$trend
  design <- series_design(u, trend, size - trend)
  # Of the series that match over the data, the one with least in its waves.
  ridge <- diag(
    1e-9 * length(u) * c(numeric(trend), wave_frequency(size - trend)^2), size
  )
  coefficients <- solve(
    crossprod(design) + ridge, crossprod(design, terms), tol = 0
  )
  if (max(colSums((terms - design %*% coefficients)^2)) > 1e-3) {
    abort(
      "The fit's series cannot follow the terms of `null`. On a circle they ",
      "must be periodic."
    )
  }
  coefficients
}

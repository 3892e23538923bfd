# What the models ask of a prior.

new_prior <- function(family, ...) {
  structure(
    list(family = family, ...),
    class = c(paste0("seriesbayes_", family), "seriesbayes_prior")
  )
}

prior_families <- list(
  drift = c("sobolev", "waaij", "belitser_ghosal", "continuum"),
  sequence = c("sobolev", "belitser_ghosal", "continuum", "zhao"),
  signal = c("sobolev", "belitser_ghosal", "continuum")
)

check_prior <- function(prior, model) {
  families <- prior_families[[model]]
  if (!inherits(prior, "seriesbayes_prior")) {
    abort(
      "`prior` must come from a function such as sobolev_prior(); it is ",
      describe(prior), "."
    )
  }
  if (!prior$family %in% families) {
    abort(
      prior$family, "_prior() is not defined for a ", model, ". Use ",
      paste0(families, "_prior()", collapse = " or "), "."
    )
  }
  prior
}

# Learns the hyperparameters. `setting` holds what a prior may need to know:
#   unit      one standard unit of a coefficient, in the user's units
#   duration  the standard length of a diffusion's path
#   roughest  the least smoothness that suits the model
#   lean      how far the hyperprior leans towards rough curves
#   near      optional: a smoothness that did well with fewer terms
#   prior_unit  the unit of a scale that the prior fixes at 1
# The result holds `best`, the profile (see search_scale()) of the most probable
# hyperparameters; `components`; `log_evidence`; `learnt`, how many
# hyperparameters were; and `edge`, those that lie on the edge of their set. A
# `quick` result may be rough; passed back as `earlier` with the same problem,
# it saves work.
tune <- function(prior, problem, setting, quick = FALSE, earlier = NULL) {
  method <- switch(prior$family,
    sobolev = tune_sobolev,
    waaij = tune_waaij,
    belitser_ghosal = tune_mixture,
    continuum = tune_continuum
  )
  method(prior, problem, setting, quick = quick, earlier = earlier)
}

plug_in <- function(best, learnt, edge = character()) {
  list(
    best = best, components = new_components(best$smoothness, best$scale),
    log_evidence = best$log_evidence, learnt = learnt, edge = edge
  )
}

# The default gives the sine and cosine of a frequency the same variance; the
# papers count the terms one by one.
wave_log_index <- function(prior, waves) {
  log(if (prior$family == "sobolev") wave_frequency(waves) else seq_len(waves))
}

#' @export
format.seriesbayes_prior <- function(x, ...) {
  value <- function(name, given) {
    paste(name, if (is.null(given)) "learnt" else format(given, digits = 4))
  }
  values <- function(q) {
    if (length(q) == 1) value("q", q) else paste(length(q), "values of q")
  }
  details <- switch(x$family,
    sobolev = c(
      "Sobolev", value("smoothness", x$smoothness), value("scale", x$scale),
      if (is.null(x$smoothness) || is.null(x$scale)) paste(x$tuning, "tuning")
    ),
    waaij = c(
      "van Waaij", value("alpha", x$alpha), value("s", x$s),
      if (x$discrete) "discrete set"
    ),
    belitser_ghosal = c("Belitser-Ghosal", values(x$q)),
    zhao = c("Zhao", values(x$q), "random truncation"),
    continuum = c(
      "Belitser-Ghosal", paste("q from", x$range[1], "to", x$range[2]),
      if (x$countable) "dense countable set" else "prior density"
    )
  )
  paste0(details[1], " prior (", toString(details[-1]), ")")
}

#' @export
print.seriesbayes_prior <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

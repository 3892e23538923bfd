# A prior is a list of its arguments and the name of its `family`. All that the
# package asks of it is in the list that `<family>_family(prior)` returns:
#   title           a name for print()
#   details         function(): words on the arguments, for print()
#   models          which of "drift", "signal" and "sequence" it is defined for
#   search_set      function(setting): the hyperparameters to search, as
#                   from new_search_set(), while the mode of a likelihood that
#                   is not Gaussian is sought
#   tune            function(problem, setting, quick, earlier); see tune()
# and, where `family_defaults` will not do, what is listed there. The fitters
# read arguments named `terms`, `scale`, `tuning` and `features` as those of
# sobolev_prior(), so begin no other argument's name with these.

new_prior <- function(family, ...) {
  prior <- list(family = family, ...)
  class(prior) <- c(paste0("seriesbayes_", family), "seriesbayes_prior")
  prior
}

family_defaults <- list(
  # TRUE if a sine and its cosine share a variance and the scale is in the
  # user's units, so that a fit depends on neither origin nor units. If not,
  # terms count one by one and the scale is in standard units.
  invariant = FALSE,
  # function(duration): the number of a drift's terms. If it is given, the model
  # is a series on a circle with no constant, and sigma is constant.
  all_terms = NULL,
  # function(model): the posterior and tuning of a sequence, for a prior that is
  # not a mixture over smoothness and scale alone.
  fit_coordinates = NULL,
  # The log-log slope of the posterior's radius that a theorem gives, or NA.
  slope = function(smoothness, model) NA_real_,
  # The hyperparameters' names in a plot, and function(duration) for the x and y
  # of an outline of their set.
  axes = c("Smoothness", "Scale"),
  outline = NULL
)

# A family's own entries come first, and so are the ones found by name.
family_of <- function(prior) {
  c(get(paste0(prior$family, "_family"))(prior), family_defaults)
}

check_prior <- function(prior, model) {
  if (!inherits(prior, "seriesbayes_prior")) {
    abort(
      "`prior` must come from a function such as sobolev_prior(); it is ",
      describe(prior), "."
    )
  }
  if (!model %in% family_of(prior)$models) {
    abort(
      prior$family, "_prior() is not defined for a ", model, ". Use ",
      "sobolev_prior(), or another that its help page lists."
    )
  }
  prior
}

# Learns the hyperparameters. `setting` holds what a prior may need to know:
#   unit        one standard unit of a coefficient, in the user's units
#   prior_unit  the same in the units of a scale that the prior fixes at 1
#   duration    the standard length of a diffusion's path
#   roughest    the least smoothness that suits the model
#   tilt        how far the hyperprior is tilted towards rough curves
#   absent      optional: the hyperprior's mass at no series
#   near        optional: a smoothness that did well with fewer terms
# The result holds `best`, the profile (see search_scale()) of the most probable
# hyperparameters; `components`; `log_evidence`; `learnt`, how many
# hyperparameters were; and `edge`, those that lie on the edge of their set. A
# `quick` result may be rough; passed back as `earlier` with the same problem,
# it saves work.
tune <- function(prior, problem, setting, quick = FALSE, earlier = NULL) {
  family_of(prior)$tune(problem, setting, quick, earlier)
}

plug_in <- function(best, learnt, edge = character()) {
  list(
    best = best, components = new_components(best$smoothness, best$scale),
    log_evidence = best$log_evidence, learnt = learnt, edge = edge
  )
}

wave_log_index <- function(prior, waves) {
  log(if (family_of(prior)$invariant) wave_frequency(waves) else seq_len(waves))
}

format_value <- function(name, given) {
  paste(name, if (is.null(given)) "learnt" else format(given, digits = 4))
}

#' @export
format.seriesbayes_prior <- function(x, ...) {
  family <- family_of(x)
  paste0(family$title, " prior (", toString(family$details()), ")")
}

#' @export
print.seriesbayes_prior <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

# The Gaussian approximation to a likelihood at the posterior's mode; see
# src/laplace.h. A `likelihood` is a list that src/r_laplace.c reads.

# `model` gives the terms and their fixed variances. Each of the `sets`, from
# new_search_set(), is the prior of a run of terms, and is placed by
# over_terms(). `start` holds `x`, and either an earlier result's `choice` or a
# guess at the first series' `effective_df`.
#
# Returns NULL if the likelihood cannot be evaluated. Otherwise `model` is the
# Gaussian likelihood of the terms that are `present`, with their prior
# variances, and exp(`constant`) is the factor that it leaves out. It holds
# up to `most_df` in the first series. `whole` keeps the absent terms too, with
# no variance. `best` holds the smoothness and scale of each series, or NULL if
# it is absent.
laplace <- function(likelihood, model, sets, start) {
  start$choice <- start$choice %||%
    rbind(0, 0, 0, pad_to(start$effective_df, length(sets)))
  prior <- c(model[c("fixed", "log_index")], list(series = sets))
  found <- .Call(C_laplace, likelihood, prior, start, tolerances)
  if (is.null(found)) {
    return(NULL)
  }
  x <- found$x
  found$present <- found$variance > 0
  # Where the search stopped short, the approximation is centred there.
  slope <- ifelse(
    found$converged | !found$present, found$gradient, x / found$variance
  )
  found[c("slope", "terms", "sets")] <- list(slope, model, sets)
  model$gram <- found$information
  model$shift <- slope + drop(model$gram %*% x)
  model$fixed <- found$variance
  found$constant <- found$log_likelihood -
    sum((x * (slope + model$shift))[found$present]) / 2
  found$whole <- subset_head(model, TRUE)
  found$model <- subset_head(model, found$present)
  found$best <- lapply(seq_along(sets), function(i) {
    choice <- found$choice[, i]
    if (choice[1] > 0) {
      list(smoothness = sets[[i]]$smoothness[choice[1]], scale = exp(choice[2]))
    }
  })
  found
}

# `members` marks the series' terms, and `log_odds` is for their being present.
over_terms <- function(set, members, log_odds = Inf) {
  c(set, list(
    first = which.max(members), terms = sum(members), log_odds = log_odds
  ))
}

set_members <- function(set) set$first - 1 + seq_len(set$terms)

# The posterior of the hyperparameters of the series in `set`, given those of
# the others, under the Gaussian likelihood `model`: a Gauss rule for the scale
# at each smoothness, and first a node for the series' absence. Each node has a
# `weight` and a column of the terms' prior `variances`.
series_mixture <- function(model, set) {
  own <- set_members(set)
  model$fixed[own] <- NA
  profiles <- search_scale(evidence_problem(model), set)
  nodes <- bind_parts(Map(function(profile, log_weight) {
    rule <- gauss_rule(profile$node, profile$mass, 2)
    list(
      smoothness = profile$smoothness + 0 * rule$node, log_scale = rule$node,
      log_mass = profile$log_total + log_weight + log(rule$weight)
    )
  }, profiles, set$log_weight))
  weight <- normalise_logs(c(-set$log_odds, nodes$log_mass))
  variances <- cbind(0, exp(
    2 * repeat_each(nodes$log_scale, set$terms) -
      outer(model$log_index[own], 2 * nodes$smoothness + 1)
  ))
  kept <- weight > tolerances$least_weight / 2
  list(
    weight = proportions(weight[kept]), present = 1 - weight[1],
    variances = variances[, kept, drop = FALSE]
  )
}

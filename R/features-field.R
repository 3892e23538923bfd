# Single waves of a series on two axes. Round circles, the terms that share
# their two frequencies may leave the series and have a wide prior of their own.
# The set of them that is most probable is taken.

# A frequency k stands alone with odds k^-decay, and its terms then have this
# share of the series' mean square force as their variance.
single_wave_prior <- list(decay = 3, share = 0.25)

# The `variances` of the terms `own`, which of them are `single`, and the
# series' `best` hyperparameters; NULL if the series alone is more probable.
# `model` has every term's variance, and `set` is the series' search set.
single_waves <- function(model, terms, own, set, periodic) {
  cycles <- c(0, NA, NA, wave_frequency(max(terms$functions)))
  along <- matrix(cycles[terms$functions[own, ]], ncol = 2)
  waves <- which(rowSums(by_axis(along, !periodic)) == 0)
  if (length(waves) == 0) {
    return(NULL)
  }
  group <- drop(
    along[waves, , drop = FALSE] %*% c(1, max(cycles, na.rm = TRUE) + 1)
  )
  group <- match(group, unique(group))
  frequency <- exp(terms$log_index[own][waves])
  log_odds <- -single_wave_prior$decay * log(frequency[!duplicated(group)])

  alone <- cavity_estimates(model, own)
  force <- terms$factor[own][waves] * frequency
  wide <- single_wave_prior$share * sum((force * alone$mean[waves])^2) / force^2
  chosen <- likely_groups(
    take_rows(alone, waves), log(frequency), wide, group, log_odds, set
  )
  if (!any(chosen)) {
    return(NULL)
  }
  tuned <- function(single) {
    model$fixed[own] <- replace(NA * own, waves[single], wide[single])
    problem <- evidence_problem(model)
    profiles <- search_scale(problem, set)
    objective <- pluck_numbers(profiles, "objective") + set$log_weight
    best <- profiles[[which.max(objective)]]
    list(
      variances = prior_deviations(model, best)[own]^2, best = best,
      single = !is.na(model$fixed[own]),
      objective = max(objective) + problem$offset
    )
  }
  found <- tuned(chosen[group])
  if (found$objective + sum(log_odds[chosen]) > tuned(FALSE)$objective) found
}

# What the data say of each of the terms `own` under the others' priors but not
# its own: an `estimate` and its `variance`, beside its posterior `mean`.
cavity_estimates <- function(model, own) {
  moments <- posterior_moments(model, new_components(1))
  variance <- diag(moments$covariance)[own]
  kept <- pmax(1 - variance / model$fixed[own], 1e-9)
  mean <- moments$mean[own]
  list(mean = mean, estimate = mean / kept, variance = variance / kept)
}

# Which groups of terms are likelier than not to stand alone, were the estimates
# independent, at the hyperparameters that are then most probable.
likely_groups <- function(alone, log_index, wide, group, log_odds, set) {
  evidence <- function(variance) {
    total <- variance + alone$variance
    rowsum(-(log(total) + alone$estimate^2 / total) / 2, group)
  }
  scales <- range(log(c(min(alone$variance), max(wide, alone$variance)))) / 2
  scales <- seq(scales[1] - 1, scales[2] + 2, length.out = 40)
  grid <- grid_points(list(scales, seq_along(set$smoothness)))
  series <- evidence(exp(
    2 * repeat_each(grid[, 1], length(group)) -
      outer(log_index, 2 * set$smoothness[grid[, 2]] + 1)
  ))
  single <- drop(evidence(wide)) + log_odds
  best <- which.max(colSums(pmax(series, single)) + set$log_weight[grid[, 2]])
  single > series[, best]
}

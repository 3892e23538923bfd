# Local features of a drift, under the prior of R/features.R. The Gaussian
# likelihood is a function of the series, which has as many waves as the data
# resolve. So it sees a feature as the series that is nearest to it where the
# paths went, and features narrower than those waves are left out.

# The sampler's `states` that have features, their posterior `share`, and the
# `projection` of their features on the series; NULL if that share is
# negligible. `model` is the likelihood and `best` its series' hyperparameters.
drift_features <- function(model, best, prior, setting, data) {
  job <- drift_feature_job(model, best, data$domain, data$nodes)
  # A Gaussian approximation does not hold for a far rougher series than it was
  # made at, and features leave the series less to do.
  setting$spare <- 2 * (best$effective_df + tolerances$first_df)
  hyperprior <- if (prior$tuning == "empirical") {
    new_search_set(best$smoothness, best$scale, best$scale)
  } else {
    family_of(prior)$search_set(setting)
  }
  search <- list(
    choices = list(job), prior = job$prior, hyperprior = hyperprior,
    start = c(
      list(features = new_features(), chosen = 1),
      best[c("smoothness", "scale")]
    ),
    also = imitated_features(job, best_moments(job$series, best)$mean)
  )
  search$start <- start <- pursue_features(search)
  # Occam's razor: features that the data cannot see keep some of their prior,
  # but are left out unless they are likelier than none.
  if (nrow(start$features) == 0 && start$odds < 1) {
    return(NULL)
  }
  states <- sample_features(
    search, tolerances$feature_states, tolerances$drift_effort
  )
  has <- vapply(states, function(state) nrow(state$features) > 0, NA)
  if (mean(has) > tolerances$window) {
    features <- do.call(rbind, lapply(states, `[[`, "features"))
    list(
      states = states[has], share = mean(has), features = features,
      projection = project_features(job, features)
    )
  }
}

# A choice for sample_features(), with the features' `prior`. `weighted` and
# `metric` are the normal equations of the projection on the series.
drift_feature_job <- function(model, best, domain, nodes) {
  own <- is_series(model$kind)
  head <- subset_head(model, head_terms(model))
  head$fixed[own] <- NA
  marginal <- evidence_problem(head)
  series <- subset_head(head, own)
  series$fixed <- model$fixed[own]
  # Rounding can leave it slightly indefinite.
  axes <- principal_axes(matrix(marginal$gram, sum(own)))
  half <- t(sqrt(axes$variance) * axes$of)
  series$gram <- product(half, half, transposed = TRUE)
  series$shift <- marginal$shift

  waves <- count_waves(series)
  trend <- sum(own) - waves
  count <- 2 * waves + tolerances$feature_sites
  u <- (seq_len(count) - 0.5) / count
  weight <- smooth_occupation(nodes, u) + tolerances$least_occupation
  design <- series_design(u, trend, waves)
  job <- list(
    series = series, log_weight = 0, weighted = weight * design,
    metric = cholesky(crossprod(sqrt(weight) * design))
  )
  root <- product(job$weighted, solve_metric(job, half))
  job$likelihood <- list(
    u = u, periodic = domain$periodic, bin = 1 / count, trend = trend,
    low_rank = root, main = rowSums(root^2), side = numeric(count),
    response = site_scores(job, series$shift), residual = 0, dof = 0
  )
  job$prior <- drift_feature_prior(
    domain, series, design %*% best_moments(series, best)$mean, weight
  )
  job
}

# The density of the time spent, under a normal kernel of sd 1/64.
smooth_occupation <- function(nodes, u) {
  time <- nodes$weights[, 1]
  sums <- fourier_sums(nodes, time, 48) * exp(-2 * (pi * 0:48 / 64)^2)
  series_values(c(1, wave_sums(sums, 96) / sum(time)), u, 1)
}

# Sizes are scaled to the root mean square of the drift's `values` over the
# data, or to the error of one value if that is more. On a circle a single wave
# may have just one cycle, as the terms of a torsion potential do.
drift_feature_prior <- function(domain, series, values, weight) {
  places <- count_waves(series) * (domain$upper - domain$lower)
  spread <- sqrt(max(
    stats::weighted.mean(values^2, weight), places / series$gram[1, 1]
  ))
  prior <- feature_prior(domain, places, spread)
  if (domain$periodic) prior$upper[feature_kinds == "wave", 3] <- log(1.5)
  prior
}

solve_metric <- function(job, x) {
  backsolve(job$metric, backsolve(job$metric, x, transpose = TRUE))
}

# From a slope in the series' coefficients to one in the values at the sites.
site_scores <- function(job, score) {
  drop(job$weighted %*% solve_metric(job, score))
}

# The series' coefficients, a column for each feature. Only a break needs its
# mean over a site's stretch.
project_features <- function(job, features) {
  sites <- job$likelihood
  values <- feature_values(features, sites$u, sites$periodic)
  jumps <- feature_kinds[features[, 1]] == "jump"
  values[, jumps] <- feature_values(
    features[jumps, , drop = FALSE], sites$u, sites$periodic, bin = sites$bin
  )
  solve_metric(job, crossprod(job$weighted, values))
}

# The `model` with a term for each feature, which stands for these columns of
# `projection` in its series. Terms of different `sets` are never together, and
# each set has the likelihood of one of the `blocks`.
append_features <- function(model, features, projection, set = 1,
                            blocks = list(model), block = 1) {
  force(blocks)
  count <- nrow(features)
  set <- rep_len(set, count)
  head <- head_terms(model)
  series <- which(is_series(model$kind))
  model <- append_head(model, new_model(
    0, numeric(count), rep("feature", count), numeric(count),
    exp(2 * features[, 4])
  ))
  for (i in unique(block)) {
    own <- which(block[set] == i)
    terms <- length(head) + own
    part <- projection[, own, drop = FALSE]
    cross <- product(blocks[[i]]$gram[, series, drop = FALSE], part)
    model$gram[head, terms] <- cross
    model$gram[terms, head] <- t(cross)
    model$gram[terms, terms] <- outer(set[own], set[own], `==`) *
      crossprod(part, cross[series, , drop = FALSE])
    model$shift[terms] <- crossprod(part, blocks[[i]]$shift[series])
  }
  model
}

# The series follows a feature so closely that it leaves little residual to
# scan. So its steepest places and sharpest bends are candidates too, and on a
# circle each of its first waves.
imitated_features <- function(job, coefficients) {
  sites <- job$likelihood
  u <- seq(job$prior$lower[1, 2], job$prior$upper[1, 2], by = sites$bin / 4)
  slope <- series_values(coefficients, u, sites$trend, 1)
  places <- function(x) u[peaks(abs(x - mean(x)), tolerances$slow_waves / 2)]
  jumps <- places(slope)
  kinks <- places(diff(slope))
  k <- seq_len(min(tolerances$slow_waves, count_waves(job$series) / 2))
  k <- k[sites$periodic]
  phase <- atan2(coefficients[2 * k], coefficients[2 * k + 1]) / (2 * pi)
  rbind(
    new_features(rep("jump", length(jumps)), jumps),
    new_features(rep("kink", length(kinks)), kinks),
    new_features(rep("wave", length(k)), 0.25 + (phase - 0.25) %% 0.5, -log(k))
  )
}

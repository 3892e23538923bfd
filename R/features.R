# Local features (src/features.h) are the rows of a matrix with the columns
# kind, place, log_width and log_size. Their likelihood is a list of the sites
# `u`, `periodic`, `bin` and `trend`; Q as `main` and `side`, and `response`;
# and `residual` and `dof`, which are 0 if the noise level is known. If it has
# a matrix `low_rank`, Q is that times its transpose, and `main` its diagonal.

feature_kinds <- c("jump", "kink", "bump", "spike", "wave")

new_features <- function(kind = character(), place = 0, log_width = 0,
                         log_size = 0) {
  each <- function(x) rep_len(x, length(kind))
  cbind(
    match(kind, feature_kinds), each(place), each(log_width), each(log_size)
  )
}

# The prior, for data at `places` different positions that vary about their
# trend by `spread`, in the model's units.
#   number  none with probability 1/2, and otherwise k as 1 / (k (k + 1))
#   kind    by shares with a Dirichlet prior that leans to jumps and kinks,
#           which the series imitates best
#   place   uniform over the data, and a wave's phase over a turn
#   width   log uniform. A bump is seen at half its height by a point or more,
#           and reaches at most an eighth of the data either way (a spike, a
#           fifth). A wave's period is from two gaps to a quarter of the data,
#           since longer ones are the series' own.
#   size    normal, with an sd that is log uniform from 1 to 16 times a least
#           one: a spread for a jump, two for a bump, half for a wave, and for a
#           kink a slope that gains a spread over 1/32 of the data
feature_prior <- function(domain, places, spread) {
  range <- domain$upper - domain$lower
  gap <- range / (places - !domain$periodic)
  k <- seq_len(min(places %/% 4, 126))
  size <- log(spread * c(1, 32 / range, 2, 2, 1 / 2))
  list(
    lower = new_features(
      feature_kinds, c(rep(domain$lower, 4), 0),
      c(-1, -1, log(gap * c(1.5, 2.5, 2))), size
    ),
    upper = new_features(
      feature_kinds, c(rep(domain$upper, 4), 1),
      c(1, 1, log(range / c(8, 5, 4))), size + log(16)
    ),
    log_count = log(c(1, 1 / (k * (k + 1))) / 2), shares = c(4, 3, 1, 1, 1) / 4
  )
}

# A column for each feature, or with `sizes` their one sum.
feature_values <- function(features, u, periodic, order = 0, sizes = NULL,
                           bin = 0) {
  sites <- list(u = as.double(u), periodic = periodic, bin = bin)
  .Call(C_feature_values, features, sites, order, sizes)
}

# A `choice` is a list of a `likelihood` and the model of its `series` alone.
# This is the first choice's model with the terms of the `sets` of features, of
# which set i goes with choice `chosen[i]`. It has the first set, and `set` says
# which each feature belongs to.
with_features <- function(choices, sets, chosen = 1) {
  model <- choices[[chosen[1]]]$series
  features <- do.call(rbind, sets)
  if (NROW(features) == 0) {
    return(model)
  }
  sizes <- vapply(sets, nrow, 1L)
  set <- rep(seq_along(sets), sizes)
  series <- head_terms(model)
  model <- append_head(model, new_model(
    0, 0 * set, rep("feature", length(set)), 0 * set,
    exp(2 * features[, 4]) * (set == 1)
  ))
  for (i in unique(chosen)) {
    own <- chosen[set] == i
    found <- .Call(
      C_feature_products, choices[[i]]$likelihood, choices[[i]]$series,
      features[own, , drop = FALSE], sizes[chosen == i]
    )
    terms <- length(series) + which(own)
    model$gram[c(series, terms), terms] <- rbind(found$cross, found$gram)
    model$gram[terms, series] <- t(found$cross)
    model$shift[terms] <- found$shift
  }
  c(model, list(features = features, set = set))
}

# States of the sampler, each list(features, smoothness, scale, chosen,
# residual, log_evidence), from `start`, which has the first four and the
# series' `effective_df`. Each of the `choices` has its `log_weight`.
# `hyperprior` is a search set whose first range of scales serves every
# smoothness, and `births` is from feature_births().
sample_features <- function(choices, start, prior, hyperprior, births, states,
                            seed = 1) {
  model <- choices[[start$chosen]]$series
  terms <- length(model$fixed)
  count <- nrow(start$features)
  # Above this the prior's precision is lost to rounding.
  highest <- max(
    log(signal_tolerances$condition / model$gram[1, 1]) / 2, log(start$scale)
  )
  hyperprior$upper <- pmin(hyperprior$upper, highest)
  .Call(C_sample_features, choices, start, c(prior, births, list(
    scales = hyperprior, roughest = min(hyperprior$smoothness),
    smoothest = max(hyperprior$smoothness), tilt = hyperprior$reward,
    pivot = log(max(start$effective_df / 2, 1)),
    # A move of the series costs the cube of its terms.
    series_share = min(0.3, (32 / terms)^3 * 0.5 + 0.002) / sqrt(1 + count / 4),
    finest = min(0.01, 1 / sqrt(model$gram[1, 1]) / exp(prior$lower[1, 4])),
    moves = sampler_moves(length(choices[[1]]$likelihood$u), terms, count),
    states = states, seed = seed
  )))
}

# Between two states, for a series of `terms` and `count` features.
sampler_moves <- function(sites, terms, count) {
  limits <- signal_tolerances
  effort <- limits$effort_sites / (sites + terms^2 / 16) / (1 + count / 4)
  wanted <- clamp(effort, 1, 8) * (limits$moves + limits$moves_each * count)
  operations <- terms^2 / 2 + terms * count + count^3 / 6
  ceiling(clamp(limits$state_operations / operations, limits$moves, wanted))
}

# The likeliest of the states with the median number of features.
typical_state <- function(states) {
  counts <- vapply(states, function(state) nrow(state$features), 1)
  states <- states[counts == sort(counts)[ceiling(length(counts) / 2)]]
  states[[which.max(pluck_numbers(states, "log_evidence"))]]
}

# How many even points show a model's bumps and waves.
feature_resolution <- function(model) {
  if (!"feature" %in% model$kind) {
    return(0)
  }
  features <- model$features
  ceiling(max(0, 8 / exp(features[features[, 1] > 2, 3])))
}

# Where a fit's curve may change abruptly, in the user's units.
feature_places <- function(fit) {
  features <- fit$posterior$model$features
  if (is.matrix(features)) {
    from_standard(fit$domain, features[features[, 1] < 5, 2])
  }
}

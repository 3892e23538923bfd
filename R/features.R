# Local features (src/features.h) are the rows of a matrix with the columns
# kind, place, log_width, log_size, shape, phase and skew. Their likelihood is
# a list of the rising sites `u`, `periodic`, `bin` and `trend`; Q as `main` and
# `side`, and `response`; and `residual` and `dof`, which are 0 if the noise
# level is known. If it has a matrix `low_rank`, Q is that times its transpose,
# and `main` its diagonal. Any `absent` multiplies the hyperprior's.

feature_kinds <- c("jump", "kink", "bump", "spike", "wave", "burst")

new_features <- function(kind = character(), place = 0, log_width = 0,
                         log_size = 0, shape = 0, phase = 0, skew = 0) {
  if (length(kind) == 0) {
    return(matrix(0, 0, 7))
  }
  cbind(
    match(kind, feature_kinds), place, log_width, log_size, shape, phase, skew,
    deparse.level = 0
  )
}

# The prior, for data at `places` different positions that vary about their
# trend by `spread`, in the model's units. The closest are `finest` apart.
#   number  none with probability 1/2, and otherwise k as 1 / (k (k + 1))
#   kind    by shares with a Dirichlet prior that leans to jumps and kinks,
#           which the series imitates best
#   place   uniform over the data, and a phase over a turn
#   width   log uniform. A peak is from one gap to a tenth of the data wide. A
#           period is from two gaps (a burst's, three) to a quarter of the data,
#           since longer ones are the series' own.
#   shape   uniform. A bump's goes a little beyond the Gaussian and the
#           Lorentzian, so that neither lies on the edge. A burst reaches 1 to
#           16 periods either way.
#   skew    uniform. One side of a peak may be 19 times as wide as the other,
#           and a burst's frequency may fall to nothing at one end.
#   size    normal, with an sd that is log uniform over the sizes that give a
#           curve such a spread: in spreads, 1.5 to 6 for a jump, 2 to 32 for a
#           peak, 0.5 to 2 for a wave and 1 to 4 for a burst; for a kink, a
#           slope that gains 16 to 64 over the data
feature_prior <- function(domain, places, spread, finest = NULL) {
  range <- domain$upper - domain$lower
  gap <- range / (places - !domain$periodic)
  finest <- finest %||% gap
  k <- seq_len(min(places %/% 4, 126))
  size <- log(spread * c(1.5, 16 / range, 2, 2, 0.5, 1))
  skew <- c(0, 0, 0.9, 0.9, 0, 1)
  wave <- feature_kinds == "wave"
  list(
    lower = new_features(
      feature_kinds, replace(rep(domain$lower, 6), wave, 0),
      c(-1, -1, log(c(finest, finest, 2 * gap, 3 * finest))), size,
      c(0, 0, -0.2, -1, 0, 0), 0, -skew
    ),
    upper = new_features(
      feature_kinds, replace(rep(domain$upper, 6), wave, 1),
      c(1, 1, log(range / c(10, 10, 4, 4))), size + log(c(4, 4, 16, 16, 4, 4)),
      c(0, 0, 1.2, 0.5, 0, log(16)), feature_kinds == "burst", skew
    ),
    log_count = log(c(1, 1 / (k * (k + 1))) / 2),
    shares = c(4, 3, 1, 1, 1, 1) / 4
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
# which each feature belongs to. For `resolution` see src/feature_products.h.
with_features <- function(choices, sets, chosen = 1, resolution = 0) {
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
      C_feature_products, choices[[i]], features[own, , drop = FALSE],
      sizes[chosen == i], resolution
    )
    terms <- length(series) + which(own)
    model$gram[c(series, terms), terms] <- rbind(found$cross, found$gram)
    model$gram[terms, series] <- t(found$cross)
    model$shift[terms] <- found$shift
  }
  c(model, list(features = features, set = set))
}

# A search for features is a list of
#   choices     each with its `log_weight`
#   start       a state: list(features, smoothness, scale, chosen)
#   prior       from feature_prior()
#   hyperprior  a search set whose first range of scales serves every smoothness
#   also        candidates beside those of src/feature_scan.c
#   resolution  see src/feature_products.h
# The states that it gives add `effective_df`, `residual`, `log_evidence` and
# `log_mass`; see src/feature_search.h.
search_plan <- function(search, ...) {
  choice <- search$choices[[search$start$chosen]]
  hyperprior <- search$hyperprior
  # Above this the prior's precision is lost to rounding.
  highest <- max(
    log(tolerances$condition / choice$series$gram[1, 1]) / 2,
    log(search$start$scale)
  )
  hyperprior$upper <- pmin(hyperprior$upper, highest)
  gap <- exp(search$prior$lower[feature_kinds == "bump", 3])
  binned <- max(choice$likelihood$bin) > 0
  c(search$prior, list(
    scales = hyperprior, roughest = min(hyperprior$smoothness),
    smoothest = max(hyperprior$smoothness), tilt = hyperprior$reward,
    also = search$also %||% new_features(),
    resolution = search$resolution %||% 0,
    least_step = (!binned) * gap / 2, least_bin = binned * gap, ...
  ))
}

# A likely state with up to `most` more features, and the `odds` of another.
pursue_features <- function(search, most = tolerances$pursued) {
  terms <- length(search$choices[[1]]$series$fixed)
  .Call(C_pursue_features, search$choices, search$start, search_plan(
    search, most = most,
    smoothness = if (terms < costly_waves) tolerances$pursuit_smoothness else 0
  ))
}

# `count` states of the sampler, after a quarter as many.
sample_features <- function(search, count, most = tolerances$most_effort) {
  features <- nrow(search$start$features)
  moves <- tolerances$moves + tolerances$moves_each * features
  # Few sites leave the features in more doubt.
  sites <- length(search$choices[[1]]$likelihood$u)
  doubt <- (tolerances$effort_sites / sites)^tolerances$effort_power
  effort <- clamp(doubt / (1 + features / 4), 1, most)
  # Only a wave's moves cost time at every site.
  if ("wave" %in% feature_kinds[search$start$features[, 1]]) {
    effort <- effort * clamp(tolerances$wave_sites / sites, 1 / 4, 1)
  }
  series_moves <- tolerances$series_moves * min(length(search$choices), 2)
  .Call(C_sample_features, search$choices, search$start, search_plan(
    search, moves = ceiling(effort * moves),
    series_share = series_moves / moves,
    states = count, warmup = count %/% 4, seed = 1
  ))
}

# How many even points show the peaks and waves that most states have.
feature_resolution <- function(model) {
  features <- model$features %||% new_features()
  points <- c(c(0, 0, 4, 4, 6, 6)[features[, 1]] / exp(features[, 3]), 0)
  rank <- max(length(points) - length(model$variants) %/% 2, 1)
  ceiling(order_statistics(points, rank)[1])
}

# Where a fit's curve may change abruptly, in the user's units. The states'
# draws of one peak or burst stand for different places along it.
feature_places <- function(fit) {
  features <- fit$posterior$model$features
  if (is.matrix(features)) {
    kind <- feature_kinds[features[, 1]]
    reach <- exp(features[, 3] + (kind == "burst") * features[, 5]) *
      !kind %in% c("jump", "kink")
    along <- stats::qlogis(golden_points(length(kind))) / 2
    from_standard(fit$domain, (features[, 2] + reach * along)[kind != "wave"])
  }
}

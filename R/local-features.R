#' The jumps, kinks, bumps and waves of a fit
#'
#' Beside its series, [sobolev_prior()] allows a signal or a drift a few local
#' features, and a sequence single coordinates that stand out. They are part of
#' the one posterior, so every estimate and band allows for them. This lists
#' those with a posterior probability of at least 0.05, and so answers "is there
#' a change point, and where?".
#'
#' A bump may be round, from a Gaussian to a Lorentzian, or pointed, from a
#' triangle to a cusp with heavy tails, and may be skewed. A burst is a wave
#' that lasts a few cycles and may change its frequency. A single wave has at
#' least four cycles over the data, or one round a drift's circle; slower ones
#' belong to the series.
#'
#' The noise is normal, so a wild value shows as a narrow bump.
#'
#' Features are drawn by a reversible jump sampler with a fixed seed;
#' `vignette("methods", "seriesbayes")` has their prior. A row gathers the draws
#' of one kind and sign that lie close together. The fit keeps 16 to 64 draws,
#' so a probability near 1/2 is good to about 0.1, and a band has a thin spike
#' where one draw has a narrow bump. One shape can be made in several ways, as a
#' step is of two kinks, and then shares its probability among them.
#'
#' [coef()], [vcov()] and [confint()] of a signal describe its series alone;
#' those of a drift include the features' projection on its leading waves. A
#' derivative leaves out the jumps.
#'
#' @inheritParams credible_band
#' @param level The posterior mass of the intervals, given that the feature is
#'   there: a number between 0 and 1.
#' @return A data frame with a row for each feature, likeliest first.
#'
#' | column | content |
#' | --- | --- |
#' | `kind` | jump, kink, bump, wave, burst or coordinate |
#' | `place`, `place_lower`, `place_upper` | where it is; `NA` for a wave |
#' | `size`, `size_lower`, `size_upper` | how large it is |
#' | `width` | a bump's full width at half height, or the period |
#' | `probability` | that it is there |
#'
#' The size is a jump's change of level, a kink's change of slope, a bump's
#' height, a wave's or a burst's amplitude, or a coordinate's mean.
#' @examples
#' local_features(fit_signal(Nile))
#' local_features(fit_signal(nottem))
#' @export
local_features <- function(fit, level = 0.95) {
  fit <- check_fit(fit)
  tails <- (1 + c(0, -1, 1) * check_number(level, 0, 1)) / 2
  least <- tolerances$window
  coordinates <- fit$posterior$model$coordinates
  if (!is.null(coordinates)) {
    index <- which(coordinates$probability >= least)
    size <- coordinates$mean[index] +
      outer(sqrt(coordinates$variance[index]), stats::qnorm(tails))
    kind <- rep("coordinate", length(index))
    numbers <- cbind(
      index, index, index, size, NA + index, coordinates$probability[index]
    )
  } else {
    groups <- group_features(feature_draws(fit), fit$domain, least)
    kind <- vapply(groups, function(group) group$kind[1], "")
    numbers <- t(vapply(groups, summarise_feature, numeric(8), tails))
  }
  ends <- c("", "_lower", "_upper")
  colnames(numbers) <- c(
    paste0("place", ends), paste0("size", ends), "width", "probability"
  )
  table <- data.frame(kind, numbers)[order(
    -round(numbers[, 8], 6), numbers[, 1]
  ), ]
  table[2:4] <- lapply(table[2:4], as_user_positions, fit = fit)
  names <- fit$data$labels[["names"]]
  rownames(table) <- if (!is.null(names)) make.unique(names[table$place])
  table
}

# Each feature of each of the sampler's states, in the user's units: its
# `state` and that one's `weight`, and the mean and sd of its size there.
feature_draws <- function(fit) {
  posterior <- fit$posterior
  model <- posterior$model
  terms <- which(model$kind == "feature")
  features <- model$features %||% new_features()
  state <- weight <- numeric(length(terms))
  components <- posterior$components
  for (variant in if (length(terms) > 0) unique(components$variant)) {
    own <- model$variants[[variant]]$fixed[terms] > 0
    state[own] <- variant
    weight[own] <- sum(components$weight[components$variant == variant])
  }
  kind <- feature_kinds[features[, 1]]
  map <- lamperti_terms(fit$domain, features[, 2])
  span <- fit$domain$span * map$stretch
  unit <- fit$basis$unit * map$factor / ifelse(kind == "kink", span, 1)
  mean <- posterior$mean[terms] / weight
  square <- (diag(posterior$covariance)[terms] + posterior$mean[terms]^2) /
    weight
  width <- exp(features[, 3])
  wave <- kind == "wave"
  if (fit$domain$periodic) width[wave] <- 1 / round(1 / width[wave])
  width[kind %in% c("jump", "kink")] <- NA
  new_frame(
    kind = sub("spike", "bump", kind), state = state, weight = weight,
    place = ifelse(wave, NA, state_position(fit$domain, features[, 2])),
    width = span * width,
    mean = unit * ifelse(wave | kind == "burst", abs(mean), mean),
    deviation = unit * sqrt(pmax(square - mean^2, 0))
  )
}

# From the most crowded place on, each state gives its nearest feature of a kind
# within reach: a bump's width, a burst's two periods or a wave's one cycle
# more. A rise and a fall are different features.
group_features <- function(draws, domain, least) {
  range <- (domain$upper - domain$lower) * domain$span
  wave <- draws$kind == "wave"
  where <- ifelse(wave, range / draws$width, draws$place)
  reach <- ifelse(wave, 1, draws$width * ifelse(draws$kind == "burst", 2, 1))
  reach[is.na(reach)] <- range * tolerances$break_reach
  apart <- outer(where, where, `-`)
  if (domain$periodic) {
    apart[!wave, ] <- (apart[!wave, ] + range / 2) %% range - range / 2
  }
  distance <- abs(apart) / outer(reach, reach, pmax)
  sort <- paste(draws$kind, draws$mean > 0)
  distance[outer(sort, sort, `!=`)] <- Inf
  closeness <- pmax(1 - distance, 0)^tolerances$crowding
  left <- seq_along(where)
  groups <- list()
  while (length(left) > 0) {
    centre <- left[which.max(
      closeness[left, left, drop = FALSE] %*% draws$weight[left]
    )]
    near <- left[order(distance[left, centre])]
    near <- near[distance[near, centre] < 1 & !duplicated(draws$state[near])]
    group <- draws[near, ]
    group$place <- draws$place[centre] + apart[near, centre]
    if (sum(group$weight) >= least) groups <- c(groups, list(group))
    left <- setdiff(left, near)
  }
  groups
}

summarise_feature <- function(group, tails) {
  weight <- proportions(group$weight)
  sizes <- list(
    mean = t(group$mean), deviation = t(group$deviation), weights = weight
  )
  c(
    weighted_quantile(group$place, weight, tails), sum(weight * group$mean),
    unlist(marginal_limits(sizes, tails[3] - tails[2])),
    weighted_quantile(group$width, weight, 0.5), min(sum(group$weight), 1)
  )
}

# The features that a plot marks: those with a place, and likelier than not.
marked_features <- function(fit) {
  features <- local_features(fit)
  features[features$probability > 0.5 & !is.na(features$place), ]
}

# For a summary: the features that are likelier than not.
describe_features <- function(fit) {
  features <- local_features(fit)
  counts <- table(features$kind[features$probability > 0.5])
  if (length(counts) > 0) {
    paste0(
      toString(paste0(counts, " ", names(counts), ifelse(counts > 1, "s", ""))),
      "; see local_features()"
    )
  }
}

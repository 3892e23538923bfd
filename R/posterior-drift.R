# A drift's posterior, as one mixture over three choices: the series'
# hyperparameters with any local features, the simpler drifts, and sigma's
# hyperparameters. Each is weighed with the others at their most probable.

# `simpler` is from simpler_drifts(), `sigmas` from series_mixture() and `local`
# from drift_features(); the last two may be NULL. Returns the `model` with its
# variants, and its `components`.
drift_mixture <- function(model, tuned, simpler, sigmas, local) {
  if (is.null(c(sigmas, local)) && identical(names(simpler), "wide")) {
    return(list(model = model, components = tuned$components))
  }
  share <- local$share %||% 0
  none <- names(simpler) == "none"
  weight <- normalise_logs(
    pluck_numbers(simpler, "log_factor") + ifelse(none, log1p(-share), 0)
  )
  sigma_weight <- sigmas$weight %||% 1
  rows <- bind_parts(Filter(length, list(
    plain_rows(tuned, weight * ifelse(none, 1, 1 - share), none, sigma_weight),
    state_rows(local$states, share * weight * !none, sigma_weight)
  )))
  rows$weight <- proportions(rows$weight)
  key <- paste(rows$state, rows$simpler, rows$sigma)
  rows$variant <- as.double(match(key, unique(key)))

  constrained <- Filter(length, lapply(simpler, `[[`, "block"))
  head <- head_terms(model)
  blocks <- c(
    list(list(gram = model$gram, shift = model$shift[head])),
    unname(constrained)
  )
  block <- 1 + match(names(simpler), names(constrained), 0)
  if (share > 0) {
    set <- rep(
      seq_along(local$states),
      vapply(local$states, function(state) nrow(state$features), 1)
    )
    model <- append_features(
      model, local$features, local$projection, set, blocks,
      block[rows$simpler[rows$state > 0]]
    )
    model$features <- local$features
  }
  if (any(block[rows$simpler] > 1)) model$blocks <- blocks
  trend <- which(model$kind %in% c("constant", "line"))
  shape <- sigma_shape(model$kind)
  model$variants <- lapply(which(!duplicated(key)), function(i) {
    fixed <- model$fixed
    fixed[trend] <- simpler[[rows$simpler[i]]]$trend
    if (!is.null(sigmas)) fixed[shape] <- sigmas$variances[, rows$sigma[i]]
    if (share > 0) fixed[-head] <- fixed[-head] * (set == rows$state[i])
    list(fixed = fixed, block = block[rows$simpler[i]])
  })
  # The model itself is that of the series alone.
  model$fixed[-head] <- 0
  list(model = model, components = list2DF(rows[names(new_components(1))]))
}

# The components without features. A light variant does with fewer of them, and
# they are cut where that gives each of sigma's nodes its weight.
plain_rows <- function(tuned, weight, none, sigma_weight) {
  kept <- which(weight > tolerances$least_weight)
  if (length(kept) == 0) {
    return(NULL)
  }
  rows <- bind_parts(lapply(kept, function(i) {
    most <- max(ceiling(1.5 * weight[[i]] * nrow(tuned$components)), 3)
    own <- as.list(main_components(tuned, most))
    if (none[i]) own <- as.list(new_components(own$smoothness[1], 0))
    own$weight <- own$weight * weight[[i]]
    c(own, list(simpler = rep(i, length(own$weight))))
  }))
  total <- sum(rows$weight)
  starts <- function(weight) cumsum(weight) / sum(weight) - weight / sum(weight)
  cuts <- sort(unique(c(starts(rows$weight), starts(sigma_weight))))
  rows <- lapply(rows, `[`, findInterval(cuts, starts(rows$weight)))
  rows$weight <- total * diff(c(cuts, 1))
  c(rows, list(
    sigma = findInterval(cuts, starts(sigma_weight)), state = 0 * cuts
  ))
}

# Each of the sampler's states takes one simpler drift and one of sigma's nodes,
# by quantiles that the golden ratio spreads evenly.
state_rows <- function(states, weight, sigma_weight) {
  count <- length(states)
  if (count == 0) {
    return(NULL)
  }
  pick <- function(weight, quantile) {
    findInterval(quantile, cumsum(proportions(weight))) + 1
  }
  index <- seq_len(count)
  c(
    new_components(
      pluck_numbers(states, "smoothness"), pluck_numbers(states, "scale"),
      sum(weight) / count
    ),
    list(
      simpler = pick(weight, golden_points(count)),
      sigma = pick(sigma_weight, (index - 0.5) / count), state = index
    )
  )
}

# Measures a term with a fixed prior variance from its posterior mean.
centre_term <- function(posterior, term) {
  mean <- posterior$mean[term]
  shifted <- function(likelihood) {
    precision <- pad_to(likelihood$gram[, term], length(likelihood$shift))
    precision[term] <- precision[term] + 1 / posterior$model$fixed[term]
    replace(likelihood, "shift", list(likelihood$shift - precision * mean))
  }
  posterior$model <- shifted(posterior$model)
  for (i in seq_along(posterior$model[["blocks"]])) {
    posterior$model$blocks[[i]] <- shifted(posterior$model$blocks[[i]])
  }
  posterior$mean[term] <- 0
  posterior
}

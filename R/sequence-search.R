# Learning a sequence's features, under the prior of R/sequence-features.R.

# A model's observed coordinates under the series at `best`: the `ratio` of the
# prior's variance to the noise's, and the absolute `score`.
coordinate_scores <- function(model, best) {
  ratio <- prior_deviations(model, best)^2 * model$information
  list(ratio = ratio, score = sqrt(coordinate_squares(model) / (1 + ratio)))
}

# EM between the series' hyperparameters and the features, from the coordinates
# that do not stand out from their neighbours. `plain` is the quick tuning with
# no features, and `tuner(model, ...)` tunes a model. Gives the `log_odds` of
# features, and given that there are some, the `model` that is left to the
# series and the `coordinates`.
search_coordinates <- function(model, plain, tuner) {
  squares <- coordinate_squares(model)
  size <- length(squares)
  usual <- stats::runmed(
    squares, min(tolerances$neighbours, size - 1 + size %% 2),
    endrule = "constant"
  )
  # The median of a chi-square gives the sd.
  model$count <- as.double(
    squares <= tolerances$outstanding^2 * pmax(usual / stats::qchisq(0.5, 1), 1)
  )
  last <- -Inf
  for (round in seq_len(tolerances$rounds)) {
    tuned <- tuner(model, quick = TRUE)
    series <- coordinate_scores(model, tuned$best)
    found <- weigh_many(series$score, exp(model$log_index))
    value <- found$log_density +
      (size * log(2 * pi) - sum(log1p(series$ratio))) / 2 +
      averaged_objective(tuned) - tuned$best$log_evidence
    model$count <- stats::plogis(-found$at("log_odds"))
    if (value < last + tolerances$gain) break
    last <- value
  }
  left <- 1 / (1 + series$ratio)
  information <- model$information
  list(log_odds = value - averaged_objective(
    plain
  ), model = model, coordinates = list(
    probability = 1 - model$count,
    mean = model$shift / information -
      sign(model$shift) * found$at("noise") * sqrt(left / information),
    variance = (1 - left + left * found$at("variance")) / information
  ))
}

# The `tuned` series and the `coordinates`, averaged over whether there are any
# features; NULL if their odds are negligible. A long sequence is searched only
# if its large scores or its leading coordinates favour them.
coordinate_features <- function(model, plain, tuner) {
  size <- length(model$shift)
  information <- model$information
  seen <- if (min(information) == 0) which(information > 0)
  own <- if (is.null(seen)) model else subset_tail(model, seen)
  count <- length(own$shift)
  if (count > tolerances$sites) {
    cut <- tolerances$outstanding
    large <- which(abs(own$shift) > cut * sqrt(own$information))
    score <- coordinate_scores(subset_tail(own, large), plain$best)$score
    score <- c(cut, score[score >= cut])
    leading <- subset_tail(own, seq_len(tolerances$leading))
    scattered <- weigh_many(score, Inf, count - length(score), cut)
    quiet <- scattered$log_factor < 0 &&
      search_coordinates(
        leading, tuner(leading, quick = TRUE), tuner
      )$log_odds < 0
    if (quiet) {
      return(NULL)
    }
  }
  found <- if (count > 2) search_coordinates(own, plain, tuner)
  share <- stats::plogis(found$log_odds %||% -Inf)
  # A prior that allows features may still give none.
  some <- -share * expm1(-sum(found$coordinates$probability))
  if (!isTRUE(some > tolerances$window)) {
    return(NULL)
  }
  tuned <- tuner(found$model)
  if (found$log_odds < -log(tolerances$window)) {
    plain <- tuner(model, earlier = plain)
    both <- rbind(tuned$components, plain$components)
    both$weight <- c(
      share * tuned$components$weight, (1 - share) * plain$components$weight
    )
    if (share < 0.5) tuned <- plain
    tuned$components <- both
    found$coordinates$probability <- share * found$coordinates$probability
  }
  tuned$log_evidence <- plain$log_evidence + log_sum_exp(c(0, found$log_odds)) -
    log(2)
  tuned$best$effective_df <- tuned$best$effective_df +
    sum(found$coordinates$probability)
  if (!is.null(seen)) {
    found$coordinates <- lapply(
      found$coordinates, replace, x = numeric(size), list = seen
    )
  }
  list(tuned = tuned, coordinates = found$coordinates)
}

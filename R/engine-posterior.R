# A posterior is a model, the components of a Gaussian mixture, and the
# mixture's `mean`, `covariance` (head) and `variance` (tail).

new_posterior <- function(model, components) {
  c(
    list(model = model, components = components),
    posterior_moments(model, components)
  )
}

posterior_moments <- function(model, components) {
  counted <- which(components$weight > 1e-18)
  groups <- split(counted, components$variant[counted])
  each <- lapply(groups, function(rows) {
    used <- lapply(components, `[`, rows)
    used$weight <- used$weight / sum(used$weight)
    own <- present_model(model, used$variant[1])
    moments <- or_indefinite(.Call(C_posterior_moments, own, used))
    c(moments, own["kept"])
  })
  size <- length(model$shift)
  if (length(each) == 1 && length(each[[1]]$kept) == size) {
    moments <- each[[1]][c("mean", "covariance", "variance")]
    return(with_coordinates(moments, model$coordinates))
  }
  weight <- vapply(groups, function(rows) sum(components$weight[rows]), 1)
  mix_moments(each, proportions(weight), size, head_terms(model))
}

# Each of the moments is over its `kept` terms; the others are zero.
mix_moments <- function(each, weight, size, head) {
  means <- matrix(0, size, length(each))
  covariance <- matrix(0, length(head), length(head))
  variance <- 0
  for (i in seq_along(each)) {
    one <- each[[i]]
    own <- one$kept[seq_len(nrow(one$covariance))]
    means[one$kept, i] <- one$mean
    covariance[own, own] <- covariance[own, own] + weight[i] * one$covariance
    variance <- variance + weight[i] * one$variance
  }
  mean <- drop(means %*% weight)
  gaps <- (means - mean) * repeat_each(sqrt(weight), size)
  list(
    mean = mean,
    covariance = covariance + tcrossprod(gaps[head, , drop = FALSE]),
    variance = variance + rowSums(gaps^2)[seq_len(size) > length(head)]
  )
}

component_moments <- function(model, components, i) {
  component <- lapply(components, `[`, i)
  component$weight <- 1
  posterior_moments(model, component)
}

best_moments <- function(model, best) {
  posterior_moments(model, new_components(best$smoothness, best$scale))
}

or_indefinite <- function(result) {
  result %||% abort(
    "The posterior cannot be computed: the prior is too wide for data this ",
    "precise. Use a smaller `scale`, or leave it to be learnt."
  )
}

# The mixture with at most `most` components, for work that grows with their
# number. Each kept one stands for its neighbours.
main_components <- function(posterior, most = 128) {
  components <- posterior$components
  components <- components[components$weight > 1e-9, ]
  components$weight <- components$weight / sum(components$weight)
  if (nrow(components) > most) {
    mass <- cumsum(components$weight)
    picks <- findInterval((seq_len(most) - 0.5) / most, mass) + 1
    share <- tabulate(picks, nrow(components)) / most
    components$weight <- share
    components <- components[share > 0, ]
  }
  components
}

# Draws of the first `terms` terms, one a row, from the `chosen` components. If
# `apart`, they are deviations from the components' `means`. A NULL `seed`
# follows set.seed().
draw_components <- function(posterior, components, chosen, terms, seed,
                            apart = FALSE) {
  draw <- function(variant, components, chosen) {
    model <- present_model(posterior$model, variant, terms)
    request <- list(
      chosen = chosen, terms = length(model$kept), apart = apart,
      seed = if (!is.null(seed)) seed + 2^20 * variant
    )
    found <- or_indefinite(.Call(C_posterior_draws, model, components, request))
    c(found, model["kept"])
  }
  variants <- unique(components$variant)
  if (length(variants) == 1 && !"feature" %in% posterior$model$kind) {
    return(draw(variants, components, chosen))
  }
  out <- list(
    draws = matrix(0, length(chosen), terms),
    means = if (apart) matrix(0, terms, nrow(components))
  )
  for (variant in variants) {
    own <- components$variant == variant
    rows <- own[chosen]
    found <- draw(variant, components[own, ], cumsum(own)[chosen[rows]])
    out$draws[rows, found$kept] <- found$draws
    if (apart) out$means[found$kept, own] <- found$means
  }
  out
}

# `n` draws from the mixture. With a fixed `seed` each component gets its share
# of them; otherwise they are independent.
coefficient_draws <- function(posterior, n, terms, seed = NULL) {
  components <- posterior$components
  place <- if (is.null(seed)) stats::runif(n) else (seq_len(n) - 0.5) / n
  mass <- cumsum(components$weight)
  chosen <- findInterval(place * mass[length(mass)], mass) + 1
  used <- tabulate(chosen, length(mass)) > 0
  drawn <- draw_components(
    posterior, components[used, ], cumsum(used)[chosen], terms, seed
  )
  draw_coordinates(drawn$draws, posterior$model$coordinates, seed)
}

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
    own <- variant_model(model, used$variant[1])
    or_indefinite(.Call(C_posterior_moments, own, used))
  })
  if (length(each) == 1) {
    return(each[[1]])
  }
  weight <- vapply(groups, function(rows) sum(components$weight[rows]), 1)
  average <- function(part) {
    Reduce(`+`, Map(function(one, w) w * part(one), each, proportions(weight)))
  }
  mean <- average(function(one) one$mean)
  list(
    mean = mean,
    covariance = average(function(one) {
      one$covariance + tcrossprod((one$mean - mean)[head_terms(model)])
    }),
    variance = average(function(one) {
      one$variance + (one$mean - mean)[tail_terms(model)]^2
    })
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
    request <- list(
      chosen = chosen, terms = terms, apart = apart,
      seed = if (!is.null(seed)) seed + 2^20 * variant
    )
    model <- variant_model(posterior$model, variant)
    or_indefinite(.Call(C_posterior_draws, model, components, request))
  }
  variants <- unique(components$variant)
  if (length(variants) == 1) {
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
    out$draws[rows, ] <- found$draws
    if (apart) out$means[, own] <- found$means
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
  draw_components(
    posterior, components[used, ], cumsum(used)[chosen], terms, seed
  )$draws
}

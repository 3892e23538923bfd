# A posterior is a model, the components of a Gaussian mixture, and the
# mixture's `mean`, `covariance` (head) and `variance` (tail).

new_posterior <- function(model, components) {
  c(
    list(model = model, components = components),
    posterior_moments(model, components)
  )
}

posterior_moments <- function(model, components) {
  counted <- unclass(components)
  if (min(counted$weight) <= 1e-18) {
    counted <- take_rows(counted, counted$weight > 1e-18)
  }
  counted$weight <- counted$weight / sum(counted$weight)
  with_coordinates(
    or_indefinite(.Call(C_posterior_moments, model, counted)), model$coordinates
  )
}

component_moments <- function(model, components, i) {
  component <- take_rows(components, i)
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
  components <- unclass(posterior$components)
  rows <- which(components$weight > 1e-9)
  weight <- components$weight[rows] / sum(components$weight[rows])
  if (length(rows) > most) {
    picks <- weighted_rows(weight, most)
    weight <- tabulate(picks, length(rows)) / most
  }
  components <- take_rows(components, rows[weight > 0])
  components$weight <- weight[weight > 0]
  as_frame(components)
}

# Draws of the first `terms` terms, one a row, from the `chosen` components. If
# `apart`, they are deviations from the components' `means`. A NULL `seed`
# follows set.seed().
draw_components <- function(posterior, components, chosen, terms, seed,
                            apart = FALSE) {
  request <- list(chosen = chosen, terms = terms, apart = apart, seed = seed)
  or_indefinite(.Call(C_posterior_draws, posterior$model, components, request))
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

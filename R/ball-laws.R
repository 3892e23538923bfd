# The law of the squared distance from a centre, component by component.

# Applies `each` to the law of each component's coefficients less the posterior
# mean: `offset` in coefficients, `axes` that take the head's to independent
# coordinates, those coordinates' `variance`, and `rest`, terms of the squared
# distance that no centre changes. If the centre is known to be the mean plus
# `moved`, `offset` is from there and in those coordinates, without any axes.
# A sequence's unobserved coordinates count up to `last`, with centre `beyond`.
ball_laws <- function(fit, last, each, moved = NULL, beyond = numeric()) {
  components <- main_components(fit$posterior)
  components$terms <- pmin(components$terms, last)
  metric <- range_metric(fit)
  lapply(seq_len(nrow(components)), function(i) {
    moments <- user_moments(
      fit, component_moments(fit$posterior$model, components, i)
    )
    law <- list(
      weight = components$weight[i], offset = moments$offset - (moved %||% 0),
      axes = matrix(0, 0, 0), variance = moments$variance,
      rest = list(variance = 0, count = 0, offset = sum(beyond^2))
    )
    if (is_sequence(fit)) {
      law$rest <- prior_tail(components[i, ], length(law$offset), beyond)
    } else {
      law <- with_head(law, moments$covariance, metric, is.null(moved))
    }
    each(law)
  })
}

with_head <- function(law, covariance, metric, axes) {
  head <- seq_len(nrow(covariance))
  of <- if (axes) diag(length(head)) else as.matrix(law$offset[head])
  if (!is.null(metric)) {
    covariance <- product(product(metric, covariance), metric, TRUE)
    of <- if (axes) metric else metric %*% of
  }
  shape <- principal_axes(covariance, of)
  law$variance <- c(shape$variance, law$variance)
  if (axes) law$axes <- shape$of else law$offset[head] <- shape$of
  law
}

# On the real line, a root of the head's mean squares over the data's range.
range_metric <- function(fit) {
  domain <- fit$domain
  if (domain$periodic) {
    return(NULL)
  }
  waves <- count_waves(fit$posterior$model)
  points <- 4 * waves + 64
  u <- domain$lower + (domain$upper - domain$lower) * (1:points - 0.5) / points
  grid <- new_grid(power_of_two(16 * waves), 0, 1)
  nodes <- point_nodes(u, list(1 / points), grid)
  weight <- nodes$weights[, 1]
  moments <- regression_moments(nodes, weight, weight, fit$basis$trend, waves)
  cholesky(regression_gram(moments, waves))
}

# The unobserved coordinates: one by one while they are few or the centre is
# given there, then as an integral over the log index, then as their mean.
prior_tail <- function(component, size, centre) {
  power <- 2 * component$smoothness + 1
  index <- size + seq_len(max(256, length(centre)))
  start <- max(index) + 0.5
  end <- max(component$terms + 0.5, start)
  span <- min(log(end / start), 24 / power)
  rule <- legendre_rule(24)
  node <- start * exp(span * rule$node)
  far <- ((start * exp(span))^(1 - power) - end^(1 - power)) / (power - 1)
  list(
    variance = component$scale^2 *
      c((index <= component$terms) * index^-power, node^-power, 0),
    count = c(rep(1, length(index)), span * rule$weight * node, 0),
    offset = c(
      centre^2, numeric(length(index) - length(centre) + 24),
      component$scale^2 * max(far, 0)
    )
  )
}

law_coordinates <- function(law, moved) {
  gap <- law$offset - moved
  head <- seq_len(nrow(law$axes))
  gap[head] <- law$axes %*% gap[head]
  gap
}

# The squared distance from the mean plus `moved`, as src/ball.h wants it.
distance_form <- function(law, moved) {
  terms <- compact_terms(list(
    variance = c(law$variance, law$rest$variance),
    count = c(rep(1, length(law$variance)), law$rest$count),
    offset = c(law_coordinates(law, moved)^2, law$rest$offset)
  ))
  c(terms, list(weight = law$weight))
}

# Terms with a tiny variance become fewer with a small one, and a shift, which
# keeps their mean and their offsets' variance. Many terms become nodes.
compact_terms <- function(terms) {
  variance <- terms$variance
  spread <- sum(variance * (2 * terms$count * variance + 4 * terms$offset))
  least <- max(1e-6 * sqrt(spread), 1e-300)
  share <- pmin(variance / least, 1)
  shift <- sum(terms$offset * (1 - share))
  nodes <- list(
    position = log(pmax(variance, least)), count = terms$count * share,
    square = terms$offset * share
  )
  if (length(variance) > 128) {
    nodes <- compress_terms(nodes$position, nodes$count, nodes$square, 1)
  }
  list(
    variance = exp(nodes$position), count = nodes$count, offset = nodes$square,
    shift = shift
  )
}

# The law of the `free` coefficients, with the others among the `rest`.
restrict_law <- function(law, free) {
  others <- law
  others$axes <- matrix(0, 0, 0)
  others$variance <- law$variance[-free]
  others$offset <- law$offset[-free]
  form <- distance_form(others, 0)
  law$rest <- list(
    variance = c(form$variance, 0), count = c(form$count, 0),
    offset = c(form$offset, form$shift)
  )
  law$variance <- law$variance[free]
  law$offset <- law$offset[free]
  law
}

# The squared radius as a function of the centre, and its gradient.
ball_search <- function(laws, mass) {
  last <- NULL
  solve <- function(moved) {
    if (!identical(moved, last$moved)) {
      forms <- lapply(laws, distance_form, moved)
      value <- .Call(C_ball_quantile, forms, mass)
      last <<- list(moved = moved, forms = forms, value = value)
    }
    last
  }
  gradient <- function(moved) {
    ball <- solve(moved)
    density <- gradient_sum <- 0
    for (i in seq_along(laws)) {
      law <- laws[[i]]
      slope <- law$weight *
        .Call(C_ball_slopes, ball$forms[[i]], ball$value, c(0, law$variance))
      density <- density + slope[1]
      own <- slope[-1] * law_coordinates(law, moved)
      head <- seq_len(nrow(law$axes))
      own[head] <- crossprod(law$axes, own[head])
      gradient_sum <- gradient_sum + own
    }
    -2 * gradient_sum / max(density, 1e-9 / ball$value)
  }
  list(value = function(moved) solve(moved)$value, gradient = gradient)
}

# Leaves out the end of a long sequence, which the data leave at its prior.
without_unmoved <- function(fit) {
  posterior <- fit$posterior
  if (is_sequence(fit) && posterior$moved < length(posterior$mean)) {
    keep <- seq_len(posterior$moved)
    fit$posterior$model <- subset_tail(posterior$model, keep)
    fit$posterior$mean <- posterior$mean[keep]
  }
  fit
}

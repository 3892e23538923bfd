#' Credible balls
#'
#' `credible_ball()` is the L2 ball around the posterior mean that holds mass
#' `level`. `smallest_ball()` also moves the centre, to make the radius as small
#' as it can be: with `mass = 0.75` its centre is the adaptive estimator of
#' section 4 in Belitser and Ghosal (2003). For a single Gaussian the two agree.
#'
#' The distance between sequences is the root of their summed squared
#' differences. Between curves it is their root mean square difference over a
#' period or over the data's range, which on a period is the same as that of
#' their coefficients. Radii come from inverting the Laplace transform of the
#' squared distance, not from draws.
#'
#' @inheritParams credible_band
#' @param level,mass The posterior mass, a number between 0 and 1.
#' @param tail For a sequence, `TRUE` to count the coordinates beyond the last
#'   observed one, which keep their prior and where the centre is zero.
#' @param center A numeric vector of coefficients to measure from, or `NULL` for
#'   the posterior mean. It is padded with zeros; it may be longer than [coef()],
#'   as a true sequence is.
#' @return A list: `center`, coefficients as from [coef()], and `radius`.
#' @examples
#' x <- (1:100)^-1.5 + rnorm(100, sd = 0.1)
#' fit <- fit_sequence(x, 100, belitser_ghosal_prior(c(0.5, 1, 2)))
#' credible_ball(fit)$radius
#' smallest_ball(fit)$radius
#' @export
credible_ball <- function(fit, level = 0.95, tail = TRUE, center = NULL) {
  check_fit(fit)
  level <- check_number(level, 0, 1)
  mean <- stats::coef(fit)
  size <- length(mean)
  moved <- 0
  beyond <- numeric()
  if (!is.null(center)) {
    given <- check_numbers(center)
    moved <- c(given, numeric(size))[seq_len(size)] - mean
    beyond <- given[-seq_len(size)]
  }
  forms <- ball_laws(fit, check_flag(tail), beyond, function(law) {
    distance_form(law, moved)
  })
  radius <- sqrt(.Call(C_ball_quantile, forms, level))
  list(center = center %||% mean, radius = radius)
}

#' @rdname credible_ball
#' @export
smallest_ball <- function(fit, mass = 0.75, tail = TRUE) {
  check_fit(fit)
  mass <- check_number(mass, 0, 1)
  check_flag(tail)
  mean <- stats::coef(fit)
  # Only where the components disagree can the best centre leave the mean.
  disagreement <- 0
  ball_laws(fit, FALSE, numeric(), function(law) {
    disagreement <<- disagreement + law$weight * law$offset^2
    NULL
  })
  head <- nrow(user_moments(fit)$covariance)
  free <- union(seq_len(head), utils::head(order(-disagreement), 1024))
  if (sum(disagreement) == 0) {
    return(credible_ball(fit, mass, tail))
  }
  laws <- ball_laws(fit, tail, numeric(), function(law) restrict_law(law, free))
  search <- ball_search(laws, mass)

  weights <- pluck_numbers(laws, "weight")
  starts <- c(list(numeric(length(free))), lapply(laws, `[[`, "offset"))
  starts <- starts[c(1, 1 + utils::head(order(-weights), 8))]
  radii <- vapply(starts, search$value, 1)
  found <- lapply(starts[unique(c(1, which.min(radii)))], function(start) {
    stats::optim(
      start, search$value, search$gradient,
      method = "L-BFGS-B", control = list(
        fnscale = radii[1], parscale = rep(sqrt(radii[1]), length(free)),
        maxit = 60, factr = 1e9
      )
    )
  })
  best <- found[[which.min(pluck_numbers(found, "value"))]]
  mean[free] <- mean[free] + best$par
  list(center = mean, radius = sqrt(best$value))
}

# Applies `each` to the law of each component's coefficients less the posterior
# mean: `offset` in coefficients, `axes` that take the head's to independent
# coordinates, those coordinates' `variance`, and `rest`, terms of the squared
# distance that no centre changes.
ball_laws <- function(fit, tail, beyond, each) {
  components <- main_components(fit$posterior)
  metric <- range_metric(fit)
  lapply(seq_len(nrow(components)), function(i) {
    moments <- user_moments(
      fit, component_moments(fit$posterior$model, components, i)
    )
    law <- list(
      weight = components$weight[i], offset = moments$offset,
      axes = moments$covariance, variance = moments$variance,
      rest = list(variance = 0, count = 0, offset = sum(beyond^2))
    )
    if (length(law$axes) > 0) {
      metric <- metric %||% diag(nrow(law$axes))
      shape <- eigen(metric %*% law$axes %*% t(metric), symmetric = TRUE)
      law$axes <- crossprod(shape$vectors, metric)
      law$variance <- c(pmax(shape$values, 0), law$variance)
    }
    if (is_sequence(fit) && tail) {
      law$rest <- prior_tail(components[i, ], length(law$offset), beyond)
    }
    each(law)
  })
}

# On the real line, a root of the head's mean squares over the data's range.
range_metric <- function(fit) {
  basis <- fit$basis
  if (basis$periodic) {
    return(NULL)
  }
  waves <- count_waves(fit$posterior$model)
  points <- 4 * waves + 64
  u <- basis$lower + (basis$upper - basis$lower) * (1:points - 0.5) / points
  gram <- crossprod(series_design(u, basis$trend, waves)) / points
  shape <- eigen(gram, symmetric = TRUE)
  sqrt(pmax(shape$values, 0)) * t(shape$vectors)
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
    density <- pull <- 0
    for (i in seq_along(laws)) {
      law <- laws[[i]]
      slope <- law$weight *
        .Call(C_ball_slopes, ball$forms[[i]], ball$value, c(0, law$variance))
      density <- density + slope[1]
      own <- slope[-1] * law_coordinates(law, moved)
      head <- seq_len(nrow(law$axes))
      own[head] <- crossprod(law$axes, own[head])
      pull <- pull + own
    }
    -2 * pull / max(density, 1e-9 / ball$value)
  }
  list(value = function(moved) solve(moved)$value, gradient = gradient)
}

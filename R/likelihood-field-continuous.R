# The likelihood of a continuous path on two axes: a regression of the moves on
# the force, and of their squares on the diffusion matrix, by Fisher scoring.

# A result of laplace(), with the `size` of the series, the `metric` and the
# `nodes`. If `expanded`, see R/likelihood-field-expansion.R.
#
# A `pilot` is where another fit starts. Sampling makes a constant sigma seem to
# vary and a gradient seem to rotate, so it has no log scale and only its energy
# gains waves. Its variances are multiplied by these factors, which give it
# about the right stationary density at any interval.
fit_field_continuous <- function(data, request, last = NULL, expanded = FALSE,
                                 pilot = NULL) {
  size <- first_field_size(request) * c(1, 1, is.null(pilot))
  growing <- if (is.null(pilot)) names(field_series) else "energy"
  nodes <- standard_field_nodes(data)
  known <- known_diffusion(request$sigma, data$domain)
  variances <- c(rep(diffusion_prior$time_scale * is.null(known), 3), 0, 0)
  found <- last
  scaled <- NULL
  for (round in seq_len(tolerances$rounds)) {
    log_scale <- nodes$log_scale(scaled)
    own <- if (is.null(found)) nodes else residual_nodes(found, data, expanded)
    metric <- known %||% moves_metric(own, exp(log_scale), found, pilot)
    if (round > 1 && has_settled(found, size, metric)) break
    before <- found
    size <- pmax(size, found$size %||% 0)
    process <- list(
      periodic = nodes$periodic, metric = metric,
      terms = field_terms(nodes$periodic, size, variances)
    )
    sets <- field_sets(process$terms, request$prior, request$reversible)
    found <- or_indefinite(laplace(
      continuous_gaussian(own, process, log_scale), process$terms, sets,
      field_start(process$terms, sets, found)
    ))
    process$x <- found$x
    force <- nodes$force(process, names(field_series)) - nodes$bias / nodes$time
    drift <- exp(log_scale) * force %*% metric
    change <- nodes$log_scale(process) - log_scale
    found <- c(found, list(
      size = size, metric = metric, nodes = nodes, drift = drift,
      scaled = scaled
    ))
    found$moved <- bias_in_deviations(
      found, drift * change + expanded * (drift - before$drift %||% 0)
    )
    # The expansion's iteration diverges in waves that a step passes over.
    if (all(expanded, round > 2, found$moved > before$moved)) {
      return(before)
    }
    # Scoring a log variance overshoots where that is far too low.
    from <- field_start(process$terms, sets, scaled)$x
    scaled <- replace(
      process, "x", list(from + (process$x - from) / max(abs(change), 1))
    )
    size <- field_wants(found, size, request$prior, data$steps, growing)
  }
  found
}

# Whether the next `size` and `metric` are the last ones, and the `drift` at the
# nodes, with any bias, has `moved` little.
has_settled <- function(found, size, metric) {
  all(
    size == found$size, found$moved < tolerances$continuous_bias,
    abs(log(diag(metric) / diag(found$metric))) < tolerances$scoring_change
  )
}

# The nodes with the squares of what a fit leaves of the moves. If `expanded`,
# the moves also lose the higher terms of their mean.
residual_nodes <- function(found, data, expanded) {
  nodes <- found$nodes
  velocity <- found$drift
  expansion <- if (expanded) node_expansion(found, data)
  if (expanded) velocity <- velocity + expansion$higher
  rows <- function(a, b) cbind(a * b[, 1], a * b[, 2])
  half <- nodes$move - velocity * nodes$time / 2
  square <- nodes$square - rows(half, velocity) - rows(velocity, half)
  if (expanded) {
    nodes$move <- nodes$move - expansion$higher * nodes$time
    step <- nodes$time / nodes$count
    for (side in 1:2) {
      square <- cbind(
        unstretch(square[, 1:2], expansion$jacobian, step),
        unstretch(square[, 3:4], expansion$jacobian, step)
      )[, c(1, 3, 2, 4)]
    }
  }
  replace(nodes, "square", list(square))
}

# The columns of field_nodes() in standard units, with their occupied_box(), and
# functions for a process's `log_scale` and `force` at the nodes.
standard_field_nodes <- function(data) {
  sums <- data$nodes$sums
  span <- data$domain$span
  box <- occupied_box(data$nodes, data$domain)
  c(box, list(
    periodic = data$domain$periodic, count = sums[, 1], time = sums[, 2],
    move = by_axis(sums[, 3:4, drop = FALSE], 1 / span),
    square = by_axis(
      sums[, c(5, 6, 6, 7), drop = FALSE], 1 / c(tcrossprod(span))
    ),
    bias = by_axis(sums[, 8:9, drop = FALSE], span),
    log_steps = data$log_steps + data$steps * log(prod(span)),
    log_scale = function(process) {
      series_at(process, "scale", box$centres, grid = TRUE)[box$index]
    },
    force = function(process, series) {
      field_force(process, box$centres, series, TRUE)[box$index, , drop = FALSE]
    }
  ))
}

# Half the moves' covariance per unit of time and of `scale`. If they are the
# residuals of a fit, what that `found` by chance is put back, as in EM, and
# their variances are multiplied by any `factors`.
moves_metric <- function(nodes, scale, found, factors) {
  raw <- matrix(colSums(nodes$square / scale), 2)
  if (!is.null(found)) {
    df <- sum(found$choice[4, ], found$terms$kind == "line")
    raw <- (raw + min(df, 2 * sum(nodes$count)) * found$metric) *
      sqrt(tcrossprod(factors %||% c(1, 1)))
  }
  correlation <- abs(raw[1, 2]) / prod(sqrt(diag(raw)))
  if (!isTRUE(correlation < tolerances$largest_correlation)) {
    abort(
      "The two columns of `x` move in step, so they hold one coordinate. Pass ",
      "one of them."
    )
  }
  raw / (2 * sum(nodes$count))
}

known_diffusion <- function(sigma, domain) {
  if (is.numeric(sigma)) {
    tcrossprod(sigma)[domain$order, domain$order] / 2 / tcrossprod(domain$span)
  }
}

# The Gaussian likelihood for laplace(), around the process's metric and this
# `log_scale` at each node.
continuous_gaussian <- function(nodes, process, log_scale) {
  terms <- process$terms
  metric <- process$metric
  scale <- exp(log_scale)
  designs <- lapply(list(1:0, 0:1, c(0, 0)), function(order) {
    axis_designs(terms, process$periodic, nodes$centres, order)
  })
  sums <- function(design, values) {
    tensor_sums(terms, designs[[design]], nodes$spread(values))
  }
  root <- chol(metric)
  whitened <- lapply(1:2, function(column) {
    cbind(
      force_entries(process, 1, column, root),
      force_entries(process, 2, column, root)
    )
  })
  weight <- nodes$spread(scale * nodes$time / 2)
  gram <- function(a, b) {
    tensor_gram(terms, designs[[a]], designs[[b]], weight) *
      tcrossprod(whitened[[a]], whitened[[b]])
  }
  cross <- gram(1, 2)
  information <- gram(1, 1) + gram(2, 2) + cross + t(cross)
  move <- (nodes$move + scale * nodes$bias %*% metric) / 2
  gradient <- 0
  for (row in 1:2) {
    for (column in 1:2) {
      gradient <- gradient +
        force_entries(process, row, column) * sums(column, move[, row])
    }
  }
  square <- drop(nodes$square %*% c(solve(metric))) / (4 * scale)
  variance <- variance_information(nodes, process, designs[[3]])
  working <- nodes$count * (log_scale - 1) + square
  own <- which(terms$series == field_series[["scale"]])
  matrix <- which(terms$kind == "sigma_matrix")
  gradient[own] <- gradient[own] + sums(3, working)[own]
  gradient[matrix] <- variance$level * sum(nodes$count * log_scale)
  both <- c(own, matrix)
  information[both, both] <- information[both, both] + variance$information
  at_zero <- sum(
    log_scale * (square - nodes$count + nodes$count * log_scale / 2) + square +
      nodes$count * (log_scale + log(4 * pi * sqrt(det(metric))))
  )
  structure(class = "gaussian", list(
    x = 0 * gradient, gradient = gradient, information = information,
    log_likelihood = -at_zero - nodes$log_steps
  ))
}

# The Fisher information that the squared moves hold on the log scale's terms
# and the matrix's, and the change in the log scale that each of those amounts
# to, its `level`.
variance_information <- function(nodes, process, designs) {
  matrix <- diffusion_matrix(process["metric"])
  relative <- lapply(matrix$slopes, function(slope) solve(matrix$value, slope))
  level <- vapply(relative, function(x) sum(diag(x)) / 2, 1)
  corner <- crossprod(
    vapply(relative, c, numeric(4)),
    vapply(relative, function(x) c(t(x)), numeric(4))
  ) * sum(nodes$count) / 2
  terms <- subset_terms(
    process$terms, process$terms$series == field_series[["scale"]]
  )
  designs <- lapply(1:2, function(axis) {
    designs[[axis]][, seq_len(max(terms$functions[, axis], 1)), drop = FALSE]
  })
  count <- nodes$spread(nodes$count)
  border <- outer(tensor_sums(terms, designs, count), level)
  list(level = level, information = rbind(
    cbind(tensor_gram(terms, designs, designs, count), border),
    cbind(t(border), corner)
  ))
}

found_process <- function(found, domain) {
  c(found[c("terms", "x", "metric")], domain["periodic"])
}

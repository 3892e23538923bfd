# The likelihood of a continuous path on two axes: a regression of the moves on
# the force, and of their squares on the diffusion matrix, by Fisher scoring.
# With the moves' own variance it has about the right stationary density at any
# interval, so it is also where the transition likelihood starts.

# A result of laplace(), with the `size` of the series and the `metric`.
fit_field_continuous <- function(data, request, size) {
  nodes <- standard_field_nodes(data)
  known <- known_diffusion(request$sigma, data$domain)
  found <- NULL
  process <- list(periodic = data$domain$periodic)
  scale <- rep(1, length(nodes$count))
  metric <- known %||% moves_metric(nodes, scale)
  variances <- c(rep(diffusion_prior$time_scale * is.null(known), 3), 0, 0)
  for (round in seq_len(tolerances$rounds)) {
    process$terms <- field_terms(process$periodic, size, variances)
    process$metric <- metric
    sets <- field_sets(process$terms, request$prior, request$reversible)
    start <- field_start(process$terms, sets, found)
    gaussian <- continuous_gaussian(nodes, process, log(scale))
    found <- laplace(gaussian, process$terms, sets, start) %||%
      or_indefinite(NULL)
    found[c("size", "metric")] <- list(size, metric)
    process$x <- found$x
    # Scoring a log variance overshoots where that is far too low.
    change <- nodes$log_scale(process) - log(scale)
    scale <- scale * exp(pmin(change, 1 + log(pmax(change, 1))))
    rotation <- nodes$force(process, "stream") %*% metric *
      sqrt(scale * nodes$time)
    metric <- known %||% moves_metric(nodes, scale, rotation)
    moved <- sum(nodes$count * change^2) / sum(nodes$count) +
      sum(log(diag(metric) / diag(process$metric))^2)
    size <- field_wants(found, size, request$prior)
    if (all(size == found$size) && moved < tolerances$scoring_change^2) break
  }
  c(found, list(nodes = nodes))
}

# The columns of field_nodes() in standard units, with their occupied_box(), and
# functions for a process's `log_scale` and `force` at the nodes.
standard_field_nodes <- function(data) {
  sums <- data$nodes$sums
  span <- data$domain$span
  box <- occupied_box(data$nodes, data$domain)
  c(box, list(
    count = sums[, 1], time = sums[, 2],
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

# Half the moves' covariance per unit of time and of `scale`, less what a
# `rotation` explains. A gradient's part stays: it keeps the density right.
moves_metric <- function(nodes, scale, rotation = 0 * nodes$move) {
  raw <- matrix(colSums(nodes$square / scale), 2)
  correlation <- abs(raw[1, 2]) / prod(sqrt(diag(raw)))
  if (!isTRUE(correlation < tolerances$largest_correlation)) {
    abort(
      "The two columns of `x` move in step, so they hold one coordinate. Pass ",
      "one of them."
    )
  }
  explained <- crossprod(rotation)
  share <- max(Re(eigen(solve(raw, explained, tol = 0))$values))
  (raw - explained * min(1, tolerances$most_rotation / share)) /
    (2 * sum(nodes$count))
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

# The root mean square, in posterior standard deviations, of the bias that
# sampling causes: to first order, half a step of the generator applied to the
# drift.
field_sampling_bias <- function(found, data) {
  process <- found_process(found, data$domain)
  nodes <- found$nodes
  rows <- even_rows(length(nodes$count), 1000)
  u <- grid_points(nodes$centres)[nodes$index[rows], , drop = FALSE]
  drift <- function(u) field_drift(process, point_axes(u))
  step <- data$squared_steps / data$duration
  here <- drift(u)
  spread <- chol(2 * step * process$metric)
  later <- Reduce(`+`, lapply(1:4, function(k) {
    side <- (-1)^k * spread[(k + 1) %/% 2, ]
    drift(u + step / 2 * here + repeat_each(side, nrow(u)))
  })) / 4
  bias <- later - here
  weight <- proportions(nodes$time[rows]) * data$duration
  square <- sum(weight * (bias %*% solve(2 * process$metric)) * bias)
  sqrt(square / max(sum(found$choice[4, ]), 1))
}

found_process <- function(found, domain) {
  c(found[c("terms", "x", "metric")], domain["periodic"])
}

# Bands over the coordinates of a sequence, which are independent given the
# component.

coordinate_band <- function(fit, level, type) {
  posterior <- fit$posterior
  components <- main_components(posterior)
  mean <- posterior$mean
  if (type == "simultaneous" && !is.null(posterior$model$coordinates)) {
    # A rare feature lies many standard deviations out, so quantiles are needed,
    # at Sidak's level.
    level <- level^(1 / length(mean))
    type <- "pointwise"
  }
  edges <- if (type == "pointwise") {
    lapply(coordinate_limits(posterior, components, level), `+`, mean)
  } else {
    multiple <- 1
    if (type == "simultaneous") {
      multiple <- coordinate_multiplier(posterior, components, level)
    }
    edge <- function(sign) sqrt(posterior$variance) * (sign * multiple) + mean
    list(lower = edge(-1), upper = edge(1))
  }
  band <- new_frame(
    x = seq_along(mean), estimate = mean, lower = edges$lower,
    upper = edges$upper
  )
  names <- coefficient_names(fit)
  if (!is.null(names)) rownames(band) <- make.unique(names)
  band
}

# Past the coordinates that the data move, the limits are the prior's, which
# change slowly with the index.
coordinate_limits <- function(posterior, components, level) {
  limits_at <- function(index) {
    marginals <- coordinate_marginals(posterior, components, index)
    features <- take_rows(posterior$model$coordinates, index)
    if (length(features) > 0) {
      marginals$mean <- cbind(
        marginals$mean, features$mean - posterior$mean[index]
      )
      marginals$deviation <- cbind(marginals$deviation, sqrt(features$variance))
      marginals$chance <- features$probability
    }
    marginal_limits(marginals, level)
  }
  size <- length(posterior$mean)
  moved <- posterior$moved
  limits <- lapply(blocks(moved, 16384), limits_at)
  if (moved < size) {
    anchors <- unique(round(moved * (size / moved)^(0:400 / 400)))
    deviation <- function(index) sqrt(posterior$variance[index])
    ratios <- lapply(limits_at(anchors), function(limit) {
      stats::approxfun(anchors, limit * reciprocal(deviation(anchors)))
    })
    limits <- c(limits, lapply(blocks(size - moved, 32768), function(rows) {
      rows <- rows + moved
      lapply(ratios, function(ratio) ratio(rows) * deviation(rows))
    }))
  }
  bind_parts(limits)
}

# Of the series alone.
coordinate_marginals <- function(posterior, components, index) {
  model <- subset_tail(posterior$model, index)
  model$coordinates <- NULL
  each <- lapply(seq_len(nrow(components)), function(i) {
    moments <- component_moments(model, components, i)
    list(
      mean = moments$mean - posterior$mean[index],
      deviation = sqrt(moments$variance)
    )
  })
  bind_marginals(each, components)
}

# Past the first 512, a coordinate stands for its neighbours within 0.5%.
coordinate_multiplier <- function(posterior, components, level) {
  size <- length(posterior$mean)
  ends <- c(
    1:512, round(512 * 1.005^seq_len(max(log(size / 512, 1.005), 0) + 1))
  )
  ends <- unique(pmin(ends, size))
  count <- diff(c(0, ends))
  index <- ends - count %/% 2
  marginals <- coordinate_marginals(posterior, components, index)
  scale <- reciprocal(sqrt(posterior$variance[index]))
  marginals$mean <- marginals$mean * scale
  marginals$deviation <- marginals$deviation * scale
  .Call(C_band_independent, marginals, count, level)
}

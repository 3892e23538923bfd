# equilibria() on two axes.

field_equilibria <- function(fit, level) {
  domain <- fit$domain
  zeros <- drift_zeros(fit)
  count <- nrow(zeros$u)
  rows <- lapply(seq_len(count), function(i) {
    u <- zeros$u[i, , drop = FALSE]
    jacobian <- matrix(zeros$jacobian[i, ], 2)
    type <- if (det(jacobian) < 0) {
      "saddle"
    } else {
      c("stable", "source")[1 + (sum(diag(jacobian)) > 0)]
    }
    # By the delta method, the zero moves by the drift's error over its slope.
    error <- do.call(stack_curves, drift_components(fit, u, TRUE))
    shift <- (-solve(jacobian, error$design) * domain$span)[domain$order, ]
    limits <- linked_limits(fit, c(user_points(domain, u)), shift, level)
    apart <- sqrt(rowSums(standard_offsets(domain, zeros$u, u)^2))[-i]
    radius <- min(apart / 2, tolerances$equilibrium_radius)
    new_frame(
      type = type, x = limits$estimate[1], y = limits$estimate[2],
      x_lower = limits$lower[1], x_upper = limits$upper[1],
      y_lower = limits$lower[2], y_upper = limits$upper[2],
      probability = zero_probability(fit, u, radius, type, level)
    )
  })
  none <- list2DF(c(list(type = character()), sapply(
    c("x", "y", "x_lower", "x_upper", "y_lower", "y_upper", "probability"),
    function(name) numeric(), simplify = FALSE
  )))
  found <- do.call(rbind, c(list(none), rows))
  `rownames<-`(found[order(found$x, found$y), ], NULL)
}

# The standard zeros `u` of the estimate among the data, by Newton's method from
# every occupied node, and a row of the `jacobian` at each.
drift_zeros <- function(fit) {
  domain <- fit$domain
  process <- fitted_field(fit)
  drift <- function(u) field_drift(process, point_axes(u))
  slopes <- function(u) {
    along <- function(step) {
      step <- repeat_each(1e-6 * step, nrow(u))
      (drift(u + step) - drift(u - step)) / 2e-6
    }
    cbind(along(1:0), along(0:1))
  }
  visited <- fit$data$occupation$u
  reach <- tolerances$equilibrium_reach
  u <- unique(round(visited / reach) * reach)
  start <- u
  for (round in seq_len(2 * tolerances$rounds)) {
    value <- drift(u)
    slope <- slopes(u)
    step <- cbind(
      slope[, 4] * value[, 1] - slope[, 3] * value[, 2],
      slope[, 1] * value[, 2] - slope[, 2] * value[, 1]
    ) / (slope[, 1] * slope[, 4] - slope[, 2] * slope[, 3])
    size <- sqrt(rowSums(step^2))
    u <- u - step * pmin(reach / size, 1, na.rm = TRUE)
    near <- which(rowSums((u - start)^2) < (2 * reach)^2)
    u <- u[near, , drop = FALSE]
    start <- start[near, , drop = FALSE]
    size <- size[near]
    if (all(size < 1e-9)) break
  }
  u <- u[size < 1e-7, , drop = FALSE]
  kept <- u[0, ]
  distance <- function(to, point) {
    min(sqrt(rowSums(standard_offsets(domain, to, point)^2)), Inf)
  }
  for (i in seq_len(nrow(u))) {
    if (distance(kept, u[i, ]) > 1e-5 && distance(visited, u[i, ]) < reach) {
      kept <- rbind(kept, u[i, ])
    }
  }
  list(u = kept, jacobian = if (nrow(kept) > 0) slopes(kept))
}

# The share of posterior draws whose drift turns round a circle about the zero
# as its type's does, and flows into it if that is stable and out if a source.
zero_probability <- function(fit, u, radius, type, level) {
  angle <- 2 * pi * (1:32) / 32
  ring <- cbind(u[1] + radius * cos(angle), u[2] + radius * sin(angle))
  curve <- do.call(stack_curves, drift_components(fit, ring, TRUE))
  curve$rest <- 0
  draws <- t(curve_draws(fit, curve, band_draws(level), seed = 1))
  size <- rowSums(abs(draws))
  drift <- matrix(
    complex(real = draws[, 1:32], imaginary = draws[, -(1:32)]), ncol = 32
  )
  winding <- round(rowSums(Arg(drift[, c(2:32, 1)] * Conj(drift))) / (2 * pi))
  outflow <- drop(Re(drift %*% exp(-1i * angle)))
  # A draw of no drift at all is zero only up to rounding.
  mean(size > 1e-9 * max(size) & switch(type,
    saddle = winding == -1, stable = winding == 1 & outflow < 0,
    source = winding == 1 & outflow > 0
  ))
}

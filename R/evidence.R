# The marginal likelihood of a model, as src/evidence.h wants it.

# Integrates out the terms with fixed priors, whose share of the log evidence is
# `offset`. The tail's evidence is relative to a perfect fit. If `residual`, the
# response's sum of squares, is given, the noise variance is unknown.
evidence_problem <- function(model, residual = 0, observations = 0) {
  fixed <- which(!is.na(model$fixed))
  free <- which(is.na(model$fixed))
  problem <- list(
    gram = model$gram[free, free, drop = FALSE], shift = model$shift[free],
    log_index = model$log_index[free], offset = 0, residual = residual,
    dof = max(observations - length(fixed), 0)
  )
  if (length(fixed) > 0) {
    precision <- model$gram[fixed, fixed, drop = FALSE]
    diag(precision) <- diag(precision) * (1 + 1e-13) + 1 / model$fixed[fixed]
    root <- chol(precision)
    cross <- backsolve(
      root, cbind(model$shift[fixed], model$gram[fixed, free, drop = FALSE]),
      transpose = TRUE
    )
    own <- cross[, 1]
    cross <- cross[, -1, drop = FALSE]
    problem$gram <- problem$gram - crossprod(cross)
    problem$shift <- problem$shift - drop(crossprod(cross, own))
    problem$offset <- -sum(log(diag(root)))
    if (problem$dof > 0) {
      problem$residual <- max(residual - sum(own^2), 1e-13 * residual)
    } else {
      proper <- model$fixed[is.finite(model$fixed)]
      problem$offset <- problem$offset + (sum(own^2) - sum(log(proper))) / 2
    }
  }
  c(problem, diagonal_problem(model))
}

diagonal_problem <- function(model) {
  terms <- model[c("log_index", "shift", "information")]
  if (length(model$fixed) > 0) {
    terms[1:2] <- lapply(terms[1:2], `[`, tail_terms(model))
  }
  if (min(terms$information) == 0) {
    terms <- lapply(terms, `[`, terms$information > 0)
  }
  information <- terms$information
  terms <- list(
    position = terms$log_index, count = 1, square = terms$shift^2 / information
  )
  if (length(information) == 1 && length(terms$square) > 2e4) {
    # As fine as the cells of src/evidence.c are at a smoothness of 20.
    terms <- compress_terms(terms$position, 1, terms$square, 0.25 / 41)
  }
  size <- length(terms$position)
  list(
    log_information = rep_len(log(information), size),
    diagonal_log_index = terms$position, count = rep_len(terms$count, size),
    square = terms$square
  )
}

# A matrix with a row for each scale and a column for each smoothness.
log_evidence <- function(problem, smoothness, scale = 1) {
  .Call(C_evidence, problem, as.double(smoothness), log(scale)) + problem$offset
}

# The best scale at each smoothness and the scale's posterior, a list for each.
# `limits(smoothness)` gives the least and greatest scale.
search_scale <- function(problem, smoothness, limits = function(a) c(0, Inf),
                         multiples = FALSE, lean = c(power = 0, reward = 0)) {
  bounds <- log(vapply(smoothness, limits, numeric(2)))
  found <- .Call(C_search_scale, problem, as.double(smoothness), list(
    lower = bounds[1, ], upper = bounds[2, ], multiples = multiples,
    power = lean[["power"]], reward = lean[["reward"]]
  ))
  lapply(seq_along(smoothness), function(i) {
    list(
      smoothness = smoothness[i], scale = exp(found$log_scale[i]),
      log_evidence = found$log_evidence[i] + problem$offset,
      objective = found$objective[i], freedom = found$freedom[i],
      residual = found$residual[i], node = found$node[, i],
      log_mass = found$log_mass[, i]
    )
  })
}

best_profile <- function(profiles) {
  profiles[[which.max(pluck_numbers(profiles, "objective"))]]
}

# The global maximum over a range of smoothness, from profiles on a rising grid:
# every local maximum that could be the highest is refined.
refine_smoothness <- function(profile, profiles) {
  grid <- pluck_numbers(profiles, "smoothness")
  value <- pluck_numbers(profiles, "objective")
  size <- length(grid)
  left <- c(1, seq_len(size - 1))
  right <- c(seq_len(size)[-1], size)
  rise <- pmax(value - value[left], value - value[right])
  peak <- value >= pmax(value[left], value[right]) & value + rise >= max(value)
  peaks <- which(peak & grid[left] < grid[right])
  for (i in utils::head(peaks[order(-value[peaks])], 3)) {
    stats::optimize(
      function(smoothness) {
        found <- profile(smoothness)
        profiles <<- c(profiles, found)
        max(found[[1]]$objective, -1e300)
      },
      grid[c(left[i], right[i])],
      maximum = TRUE, tol = 2e-4
    )
  }
  best_profile(profiles)
}

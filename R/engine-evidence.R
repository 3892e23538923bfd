# The marginal likelihood of a model, as src/evidence.h wants it.

# Integrates out the terms with fixed priors, whose share of the log evidence is
# `offset`. The tail's evidence is relative to a perfect fit. If `residual`, the
# response's sum of squares, is given, the noise variance is unknown.
evidence_problem <- function(model, residual = 0, observations = 0) {
  dense <- or_indefinite(.Call(C_marginalise, model, residual, observations))
  c(dense, diagonal_problem(model), list(most_df = 0))
}

diagonal_problem <- function(model) {
  terms <- model[c("log_index", "shift", "information")]
  terms$count <- model[["count"]]
  if (length(model$fixed) > 0) {
    terms[1:2] <- lapply(terms[1:2], `[`, tail_terms(model))
  }
  if (min(terms$information) == 0) {
    terms <- take_rows(terms, terms$information > 0)
  }
  information <- terms$information
  count <- terms[["count"]] %||% 1
  square <- terms$shift^2 / information
  terms <- list(
    position = terms$log_index, count = count,
    square = if (length(count) > 1) count * square else square
  )
  if (length(information) == 1 && length(terms$square) > 2e4) {
    # As fine as the cells of src/evidence.c are at a smoothness of 20.
    terms <- compress_terms(terms$position, count, terms$square, 0.25 / 41)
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

# Hyperparameters to search: each `smoothness` with its `log_weight`, and the
# scales from `lower` to `upper` with the density of src/prior.h.
new_search_set <- function(smoothness, lower = 0, upper = Inf, log_weight = 0,
                           multiples = FALSE, power = 0, reward = 0,
                           spare = 0, absent = 0) {
  each <- function(x) rep_len(as.double(x), length(smoothness))
  list(
    smoothness = each(smoothness), lower = each(log(lower)),
    upper = each(log(upper)), log_weight = each(log_weight),
    multiples = multiples, power = power, reward = reward, spare = spare,
    absent = absent
  )
}

# The best scale at each smoothness and the scale's posterior, a list for each;
# see src/search.h.
search_scale <- function(problem, set) .Call(C_search_scale, problem, set)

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

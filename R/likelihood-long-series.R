# Van Waaij's floor(T) terms, of which only the leading ones are treated
# jointly. Write G = G0 + E, with G0 dense on the head and diagonal on the tail.
# The model keeps G0 and replaces b'Eb by its tangent at the exact posterior
# mean, which conjugate gradients find. The mean and the evidence's quadratic
# part are then exact; the covariance and the determinant lack E.

# Up to `exact_terms` a dense head is cheap. The larger ones take seconds.
exact_terms <- 500
joint_terms <- c(1000, 1500)

# The model with a head of `head` waves, linearised at `mean`.
split_model <- function(moments, prior, head, mean) {
  model <- regression_model(moments, prior, head, fixed = NULL)
  if (head == moments$waves) {
    return(c(model, list(offset = 0)))
  }
  leading <- seq_len(head)
  diagonal <- regression_diagonal(moments)[-leading]
  left_out <- regression_product(moments, mean) -
    c(model$gram %*% mean[leading], diagonal * mean[-leading])
  shift <- moments$shift - left_out
  model$shift <- shift[leading]
  model <- add_tail(model, prior, moments$waves, diagonal, shift[-leading])
  square <- (shift[-leading]^2 / diagonal)[diagonal > 0]
  c(model, list(offset = (sum(mean * left_out) + sum(square)) / 2))
}

# Solves (G + prior precision) mean = m by conjugate gradients.
exact_mean <- function(moments, model, component) {
  model$shift <- moments$shift
  product <- function(x) regression_product(moments, x)
  or_indefinite(.Call(C_exact_mean, model, component, product))
}

# Twice the leading term of the error in the log evidence: half the sum, over
# pairs not both in the head, of their squared correlation in G times the shares
# of their prior variances that the data explain.
split_error <- function(moments, component, head) {
  terms <- list(log_index = log(seq_len(moments$waves)))
  snr <- moments$total * prior_deviations(terms, component)^2
  share <- snr / (1 + snr)
  if (head >= moments$waves) {
    return(0)
  }
  apart <- Mod(moments$weight[-1] / moments$total)^2
  # Pairs further apart are lumped, each lump at its widest.
  ends <- unique(pmin(ceiling(1.3^(0:60)), length(apart)))
  mass <- diff(c(0, cumsum(apart)[ends]))
  tail <- (head + 1):min(moments$waves, 8 * head)
  2 * sum(mass * vapply(ends, function(lag) {
    sum(share[tail] * share[pmax.int(tail - 2 * lag, 1)])
  }, 1)) + 2 * sum(mass) * sum(share[-seq_len(max(tail))]^2)
}

fit_long_series <- function(moments, prior, setting) {
  waves <- moments$waves
  mean <- numeric(waves)
  errors <- tolerances$split_error
  relinearise <- function(head, component) {
    model <- split_model(moments, prior, head, mean)
    if (head < waves) {
      mean <<- exact_mean(moments, model, component)
      model <- split_model(moments, prior, head, mean)
    }
    model
  }
  head_for <- function(component, sizes, tolerance) {
    sizes <- pmin(sizes, waves)
    error <- vapply(sizes, function(n) split_error(moments, component, n), 1)
    c(sizes[error <= tolerance], max(sizes))[1]
  }

  # The search starts from the head alone and grows it until the rest is faint.
  first <- regression_model(moments, prior, min(64, waves), NULL)
  start <- tune(prior, evidence_problem(first), setting, quick = TRUE)
  wanted <- function(tuned) {
    tolerance <- errors[[if (waves > exact_terms) "search" else "exact"]]
    head_for(tuned$components, c(64, 128, 256, exact_terms), tolerance)
  }
  tuned <- grow_terms(wanted(start), wanted = wanted, function(head, last) {
    tuned <- last %||% start
    for (round in seq_len(tolerances$rounds)) {
      before <- tuned$components
      problem <- evidence_problem(relinearise(head, before))
      tuned <- tune(prior, problem, setting)
      gain <- tuned$log_evidence -
        log_evidence(problem, before$smoothness, before$scale)
      settled <- head == waves || gain < errors[["exact"]]
      if (settled || wanted(tuned) > head) break
    }
    tuned
  })

  found <- tuned$components
  head <- head_for(found, c(exact_terms, joint_terms), errors[["final"]])
  model <- relinearise(head, found)
  tuned$log_evidence <- model$offset +
    drop(log_evidence(evidence_problem(model), found$smoothness, found$scale))
  tuned$error <- split_error(moments, found, head)
  list(model = model, tuned = tuned)
}

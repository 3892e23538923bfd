# Van Waaij's floor(T) terms, of which only the leading ones are treated
# jointly. Write G = G0 + E, with G0 dense on the head and diagonal on the tail.
# The model keeps G0 and replaces b'Eb by its tangent at the exact posterior
# mean, which conjugate gradients find. The mean and the evidence's quadratic
# part are then exact; the covariance and the determinant lack E.

exact_terms <- 500
most_joint_terms <- 1500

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

# Solves (G + prior precision) mean = m, with G0 as the preconditioner.
exact_mean <- function(moments, model, component) {
  head <- head_terms(model)
  power <- component$smoothness + 0.5
  deviation <- component$scale * exp(-power * model$log_index)
  root <- cholesky(
    diag(length(head)) + tcrossprod(deviation[head]) * model$gram
  )
  diagonal <- 1 + model$information * deviation[-head]^2
  precondition <- function(r) {
    half <- backsolve(root, r[head], transpose = TRUE)
    c(backsolve(root, half), r[-head] / diagonal)
  }
  residual <- deviation * moments$shift
  solution <- 0 * residual
  direction <- precondition(residual)
  size <- sum(residual * direction)
  for (step in 1:2000) {
    if (size < 1e-18) break
    image <- direction +
      deviation * regression_product(moments, deviation * direction)
    length <- size / sum(direction * image)
    solution <- solution + length * direction
    residual <- residual - length * image
    smoothed <- precondition(residual)
    before <- size
    size <- sum(residual * smoothed)
    direction <- smoothed + size / before * direction
  }
  deviation * solution
}

# Twice the leading term of the error in the log evidence: half the sum, over
# pairs not both in the head, of their squared correlation in G times the shares
# of their prior variances that the data explain.
split_error <- function(moments, component, head) {
  power <- 2 * component$smoothness + 1
  felt <- moments$total * component$scale^2 * seq_len(moments$waves)^-power
  share <- felt / (1 + felt)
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
  head <- min(64, waves)
  tuned <- tune(
    prior, evidence_problem(regression_model(moments, prior, head, NULL)),
    setting, quick = TRUE
  )
  for (round in 1:6) {
    found <- tuned$components
    tolerance <- if (waves > exact_terms) 1e-2 else 1e-4
    head <- max(head, head_for(found, c(64, 128, 256, exact_terms), tolerance))
    model <- relinearise(head, found)
    tuned <- tune(prior, evidence_problem(model), setting)
    gain <- tuned$log_evidence -
      log_evidence(evidence_problem(model), found$smoothness, found$scale)
    if (head == waves || (round > 1 && gain < 1e-4)) break
  }

  found <- tuned$components
  head <- head_for(found, c(exact_terms, 1000, most_joint_terms), 0.05)
  model <- relinearise(head, found)
  tuned$log_evidence <- model$offset +
    drop(log_evidence(evidence_problem(model), found$smoothness, found$scale))
  tuned$error <- split_error(moments, found, head)
  list(model = model, tuned = tuned)
}

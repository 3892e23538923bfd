# Real paths are not quite a diffusion, and overlapping pairs are a composite
# likelihood, so the Fisher information can misstate what the data know. The
# variance of the score is therefore estimated from blocks of the paths, and the
# Gaussian likelihood scaled to match before the prior meets it: the magnitude
# adjustment of Pauli, Racugno and Ventura (2011). The drift's terms and the
# others are scaled apart, since a volatility that changes in time inflates only
# the second.

# `found` is from laplace() for its `likelihood`, and is returned with the
# adjusted fit and its `inflation`. `blocks` is that likelihood in blocks, or
# NULL; weights can understate the information at most `overlap`-fold; and
# `drift` marks the drift's terms.
adjust_likelihood <- function(found, blocks, overlap,
                              drift = is_series(found$kind)) {
  inflation <- if (!is.null(blocks)) {
    settled_inflation(found, blocks, overlap, drift)
  }
  if (all(abs(log(inflation %||% 1)) < tolerances$least_adjustment)) {
    return(found)
  }
  # More information can draw the mode to where the Gaussian approximation no
  # longer holds, so the likelihood itself takes that part of the adjustment.
  # The other terms gain no more than the drift does.
  least <- min(inflation[1], 1)
  inflation <- pmax(inflation, least)
  if (-log(least) > tolerances$least_adjustment) {
    found$likelihood$lattices <- lapply(found$likelihood$lattices, function(x) {
      replace(x, "weight", x$weight / least)
    })
    found <- refit(found, found$likelihood)
  }
  adjusted <- refit(found, gaussian_part(found, drift, inflation / least))
  # Far less information moves the mode too, and it is approximated there again.
  x <- adjusted$x
  there <- if (max(inflation / least) > tolerances$same_inflation) {
    .Call(C_likelihood, found$likelihood, x, x)
  }
  if (!is.null(there)) {
    there[c("x", "slope", "variance")] <-
      list(x, drop(there$gradient), found$variance)
    adjusted <- refit(adjusted, gaussian_part(there, drift, inflation / least))
  }
  c(adjusted, list(inflation = inflation))
}

# The inflation must hold at the fit that it gives. Where the blocks show a
# volatility that changes in time, that equation has a second root, at which a
# rough sigma absorbs most of it. Iterating from a constant sigma finds the
# larger.
settled_inflation <- function(found, blocks, overlap, drift) {
  parts <- orthogonal_parts(found, drift)
  at <- function(fit, inflation = c(1, 1)) {
    block_inflation(blocks, fit, parts, overlap, inflation) %||% inflation
  }
  inflation <- at(found)
  shape <- sigma_shape(found$kind) & found$present
  if (!any(shape) || inflation[2] < tolerances$same_inflation) {
    return(inflation)
  }
  constant <- list(x = found$x * !shape, variance = found$variance * !shape)
  inflation[2] <- max(inflation[2], at(constant)[2])
  for (round in seq_len(tolerances$rounds)) {
    last <- pmax(inflation, 1)
    inflation[2] <- at(refit(found, gaussian_part(found, drift, last)), last)[2]
    if (inflation[2] * tolerances$same_inflation > last[2]) break
  }
  inflation
}

# `found` under another likelihood, or as it is if that cannot be fitted.
refit <- function(found, likelihood) {
  again <- laplace(likelihood, found$terms, found$sets, found)
  if (!is.null(again)) again$most_df <- min(again$most_df, found$most_df)
  again <- Filter(Negate(is.null), again)
  replace(found, names(again), again)
}

# The terms other than the drift's, made orthogonal to it: `efficient` maps a
# score to theirs, and `rest` is their information. A little of the prior's
# precision makes them unique.
orthogonal_parts <- function(found, drift) {
  information <- found$information
  ridge <- diag(tolerances$ridge / found$variance[drift], sum(drift))
  efficient <- diag(length(drift)) * !drift
  if (!all(drift)) {
    root <- cholesky(information[drift, drift] + ridge)
    half <- backsolve(root, information[drift, !drift], transpose = TRUE)
    efficient[!drift, drift] <- -t(backsolve(root, half))
  }
  list(
    drift = drift, information = information, efficient = efficient,
    rest = efficient %*% information %*% t(efficient)
  )
}

# The Gaussian likelihood at the mode, with the two parts' information divided
# by their `inflation`. A congruence keeps it positive semidefinite.
gaussian_part <- function(found, drift, inflation) {
  root <- diag(inflation[1]^-0.5, length(drift)) +
    diff(inflation^-0.5) * orthogonal_parts(found, drift)$efficient
  structure(class = "gaussian", list(
    x = found$x, log_likelihood = found$log_likelihood,
    gradient = drop(root %*% (root %*% found$slope)),
    information = root %*% found$information %*% t(root)
  ))
}

# The inflation of the drift's part and of the rest, at a fit that was made with
# the `last` one; or NULL.
block_inflation <- function(blocks, found, parts, overlap, last) {
  scores <- .Call(C_likelihood, blocks, found$x, found$x)$gradient
  if (is.null(scores)) {
    return(NULL)
  }
  scores <- (scores - rowMeans(scores)) /
    sqrt(blocks$sampled * (1 - 1 / blocks$blocks))
  of_part <- function(own, scores, information, last) {
    own <- own & found$variance > 0
    score_inflation(
      scores[own, , drop = FALSE], information[own, own, drop = FALSE],
      found$variance[own] / last, overlap
    )
  }
  c(
    of_part(parts$drift, scores, parts$information, last[1]),
    of_part(!parts$drift, parts$efficient %*% scores, parts$rest, last[2])
  )
}

# The posterior geometric mean of the ratio of the score's variance to the
# information, in the directions that the data determine. The ratio is 1 with
# prior probability `calibrated`, and otherwise log-Cauchy; weights of 1 / lag
# can understate the information at most `overlap`-fold.
score_inflation <- function(scores, information, variances, overlap) {
  if (length(variances) == 0) {
    return(1)
  }
  model <- new_model(information, 0 * variances, "", 0 * variances, variances)
  covariance <- posterior_moments(model, new_components(1))$covariance
  leverage <- covariance %*% information
  df <- sum(diag(leverage))
  if (df < 0.5) {
    return(1)
  }
  ratio <- sum(scores * (covariance %*% scores)) / df
  dof <- (ncol(scores) - 1) * df^2 / sum(leverage * t(leverage))
  log_ratio <- seq(-log(overlap), 10, by = 0.05)
  calibrated <- diffusion_prior$calibrated
  prior <- c(
    calibrated, (1 - calibrated) * proportions(stats::dcauchy(log_ratio))
  )
  log_ratio <- c(0, log_ratio)
  fit <- -dof / 2 * (log_ratio + ratio * exp(-log_ratio))
  exp(sum(normalise_logs(log(prior) + fit) * log_ratio))
}

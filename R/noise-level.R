# Learning the level of a signal's noise, under the prior of R/noise-learn.R.

# The log of each site's sd over the root mean square, or 0 if a constant level
# is likelier. This is the posterior mode, and the evidence a Laplace
# approximation.
noise_profile <- function(given, sites) {
  count <- length(sites$u)
  groups <- min(count %/% tolerances$group_sites, tolerances$profile_groups)
  if (groups < tolerances$group_sites) {
    return(0)
  }
  before <- given$likelihood$before
  group <- floor((seq_len(count) - 1) / count * groups)
  size <- tally(group, rep(1, count), groups)
  mean_of <- function(x) tally(group, x, groups) / size
  # The expected squares add the curve's own variance to the residuals'.
  design <- series_design(mean_of(sites$u), sites$trend, given$waves)
  if (nrow(given$features) > 0) {
    design <- cbind(
      design, feature_values(given$features, mean_of(sites$u), sites$periodic)
    )
  }
  unsure <- rowSums((design %*% given$moments$covariance) * design) *
    given$variance * mean_of(sites$weights * (1 - before) / (1 + before))
  squares <- mean_of(
    innovations(given$residuals * sqrt(sites$weights), before)^2
  )
  squares <- squares + pmin(pmax(unsure, 0), mean(squares))
  squares <- pmax(squares / max(mean(squares), 1e-300), 1e-8)

  j <- seq_len(min(groups - 1, tolerances$profile_terms))
  middle <- (seq_len(groups) - 0.5) / groups
  basis <- sqrt(2) * cospi(outer(middle, j))
  information <- count / 2
  fits <- lapply(noise_prior$scales, function(tau) {
    precision <- j^(2 * noise_prior$decay) / tau^2
    slope <- function(working) {
      drop(crossprod(basis, working)) * information / groups
    }
    series <- slope(log(squares)) / (information + precision)
    for (round in seq_len(tolerances$rounds)) {
      ratio <- squares * exp(-drop(basis %*% series))
      change <- (slope(ratio / mean(ratio) - 1) - precision * series) /
        (information + precision)
      series <- series + change / max(1, sqrt(sum(change^2)))
      if (information * sum(change^2) < tolerances$profile_step) break
    }
    log_variance <- drop(basis %*% series)
    list(
      log_variance = log_variance,
      df = sum(information / (information + precision)),
      gain = -information * log(mean(squares * exp(-log_variance))) -
        sum(precision * series^2 + log1p(information / precision)) / 2
    )
  })
  gain <- pluck_numbers(fits, "gain")
  if (log_sum_exp(gain) < log(length(gain))) {
    return(0)
  }
  best <- fits[[which.max(gain)]]
  rank <- (seq_len(count) - 0.5) / count
  profile <- stats::approx(middle, best$log_variance, rank, rule = 2)$y
  structure((profile - log(mean(exp(profile)))) / 2, df = best$df)
}

# The Gauss rule of log(residual / chi-square), the log variance's posterior,
# for a residual of 1.
variance_rule <- function(dof) {
  size <- tolerances$sigma_nodes[findInterval(
    dof, tolerances$sigma_dof
  )]
  if (size == 1) {
    return(list(node = -log(dof - 2), weight = 1))
  }
  node <- seq(
    log(stats::qchisq(1e-9, dof)),
    log(stats::qchisq(1e-9, dof, lower.tail = FALSE)), length.out = 64
  )
  gauss_rule(-node, normalise_logs((dof * node - exp(node)) / 2), size)
}

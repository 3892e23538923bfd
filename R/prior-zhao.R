#' Zhao's prior with a random truncation point
#'
#' Given the smoothness `q` and the truncation point `k`, the first `k`
#' coordinates are independent `N(0, i^(-2q - 1))` and the rest are zero (Remark
#' 2.2 of Belitser and Ghosal, 2003). The sum over `k` is exact and takes linear
#' time for each `q`.
#'
#' @inheritParams belitser_ghosal_prior
#' @param truncation The prior of `k`: one number below 1 (at most 0.9999), the
#'   ratio of geometric weights, or a vector of weights for `k = 1, 2, ...`.
#' @return A prior, for [fit_sequence()]. The fit's [summary()] holds the
#'   posterior of `k` as `truncation`.
#' @family priors
#' @examples
#' x <- c(1, -0.5, 0.2, numeric(47)) + rnorm(50, sd = 0.02)
#' fit_sequence(x, 2500, zhao_prior(q = c(0.5, 1)))
#' @export
zhao_prior <- function(q, weights = NULL, truncation = 0.9) {
  q <- check_smoothnesses(q)
  if (length(truncation) == 1) {
    truncation <- check_number(truncation, 0, 0.99991)
  } else {
    truncation <- check_weights(truncation, length(truncation), "itself")
  }
  new_prior(
    "zhao", q = q, weights = check_weights(weights, length(q), "`q`"),
    truncation = truncation
  )
}

# The log prior of k, up to where what is left is lost to rounding.
zhao_log_weights <- function(truncation, size) {
  if (length(truncation) > 1) {
    return(log(c(truncation, numeric(max(size - length(truncation), 0)))))
  }
  k <- seq_len(size + ceiling(-40 / log(truncation)))
  log1p(-truncation) + (k - 1) * log(truncation)
}

# The posterior for one q: the mass of each k and the coordinates' moments.
zhao_given <- function(model, q, log_weights) {
  full <- posterior_moments(model, new_components(q))
  size <- length(full$mean)
  square <- coordinate_squares(model)
  ratio <- model$information * exp(-(2 * q + 1) * model$log_index)
  misfit <- cumsum(log1p(ratio) + square / (1 + ratio)) +
    c(reverse_cumsum(square)[-1], 0)
  log_mass <- log_weights - misfit[pmin(seq_along(log_weights), size)] / 2
  mass <- normalise_logs(log_mass)
  kept <- reverse_cumsum(mass)[seq_len(size)]
  dropped <- c(0, cumsum(mass))[seq_len(size)]
  likely <- which(mass > 1e-16)
  list(
    log_evidence = log_sum_exp(log_mass), terms = likely, mass = mass[likely],
    at_end = log_sum_exp(log_mass[size:length(log_mass)]),
    mean = kept * full$mean,
    variance = kept * (full$variance + dropped * full$mean^2)
  )
}

# The posterior and its tuning. Only leading coordinates are looked at, as many
# as leave the later truncation points no mass that a number can hold.
fit_zhao <- function(prior, model) {
  size <- length(model$shift)
  squares <- function(rows) coordinate_squares(subset_tail(model, rows))
  for (reach in unique(pmin(8^(5:11), size))) {
    found <- mix_zhao(prior, subset_tail(model, seq_len(reach)))
    rest <- sum_blocks(size - reach, function(rows) squares(reach + rows))
    share <- min(max(model$information) * reach^(-2 * min(prior$q) - 1), 1)
    if (found$at_end + share * rest / 2 < -750) break
  }
  found$posterior$model <- model
  for (part in c("mean", "variance")) {
    found$posterior[[part]] <- pad_to(found$posterior[[part]], size)
  }
  found$tuned$log_evidence <- found$tuned$log_evidence - rest / 2
  found
}

# `at_end` is the log of the mass that keeps every coordinate. The smoothnesses
# are merged one at a time, so memory is linear in the coordinates.
mix_zhao <- function(prior, model) {
  log_weights <- zhao_log_weights(prior$truncation, length(model$shift))
  at_end <- -Inf
  log_mass <- rep(-Inf, length(prior$q))
  terms <- mass <- vector("list", length(prior$q))
  mean <- variance <- 0
  for (i in which(prior$weights > 0)) {
    given <- zhao_given(model, prior$q[i], log_weights)
    before <- log_sum_exp(log_mass)
    log_mass[i] <- log(prior$weights[i]) + given$log_evidence
    at_end <- log_sum_exp(c(at_end, log(prior$weights[i]) + given$at_end))
    share <- normalise_logs(c(before, log_mass[i]))
    gap <- given$mean - mean
    variance <- share[1] * variance + share[2] * given$variance +
      prod(share) * gap^2
    mean <- share[1] * mean + share[2] * given$mean
    terms[[i]] <- given$terms
    mass[[i]] <- given$mass
  }
  weight <- normalise_logs(log_mass)
  components <- new_components(
    rep(prior$q, lengths(terms)), 1, rep(weight, lengths(terms)) * unlist(mass),
    as.double(unlist(terms))
  )
  list(
    at_end = at_end - log_sum_exp(log_mass),
    posterior = list(
      model = model, components = components, mean = mean,
      covariance = model$gram, variance = variance
    ),
    tuned = list(
      best = list(freedom = sum(variance * model$information)),
      components = new_components(prior$q, 1, weight),
      log_evidence = log_sum_exp(log_mass), learnt = 0, edge = character()
    )
  )
}

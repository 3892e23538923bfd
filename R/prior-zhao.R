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

zhao_family <- function(prior) {
  list(
    title = "Zhao", models = "sequence",
    details = function() c(format_smoothnesses(prior$q), "random truncation"),
    fit_coordinates = function(model) fit_zhao(prior, model),
    # Remark 2.2.
    slope = function(smoothness, model) {
      q <- prior$q[prior$weights > 0]
      minimax_if(isTRUE(all.equal(q, smoothness)), smoothness)
    }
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

# The posterior and its tuning. Only leading coordinates are looked at, as many
# as leave the later truncation points no mass that a number can hold.
fit_zhao <- function(prior, model) {
  size <- length(model$shift)
  squares <- function(rows) coordinate_squares(subset_tail(model, rows))
  each_q <- new_components(prior$q, 1, prior$weights)
  for (reach in unique(pmin(8^(5:11), size))) {
    leading <- subset_tail(model, seq_len(reach))
    found <- .Call(
      C_truncated_posterior, leading, each_q,
      zhao_log_weights(prior$truncation, reach)
    )
    rest <- sum_blocks(size - reach, function(rows) squares(reach + rows))
    roughest <- list(smoothness = min(prior$q), scale = 1)
    last <- prior_deviations(subset_tail(model, reach), roughest)
    share <- min(max(model$information) * last^2, 1)
    if (found$log_whole + share * rest / 2 < -750) break
  }
  weight <- normalise_logs(found$log_mass)
  points <- lengths(found$points)
  list(
    posterior = list(
      model = model,
      components = new_components(
        rep(prior$q, points), 1, rep(weight, points) * unlist(found$mass),
        unlist(found$points)
      ),
      mean = pad_to(found$mean, size), covariance = model$gram,
      variance = pad_to(found$variance, size)
    ),
    tuned = list(
      best = list(effective_df = sum(found$variance * leading$information)),
      components = new_components(prior$q, 1, weight),
      log_evidence = log_sum_exp(found$log_mass) - rest / 2, learnt = 0,
      edge = character()
    )
  )
}

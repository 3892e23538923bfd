#' Exact risks in the sequence model
#'
#' Yardsticks for `x[i] ~ N(theta[i], 1 / n)`. Risk is the expected sum of
#' squared errors.
#'
#' * `pinsker_risk()` is the least worst-case risk over the ellipsoid
#'   `sum(i^(2 q) * theta[i]^2) <= bound`, in the limit of large `n`: equation
#'   1.1 of Belitser and Ghosal (2003).
#' * `pinsker_filter()` gives the weights `w` for which `w * x` has the least
#'   worst-case risk among linear estimators at this `n`. That risk is
#'   `sum(w) / n`, and its ratio to `pinsker_risk()` tends to 1.
#' * `posterior_mean_risk()` is the risk at `theta` of the posterior mean under
#'   [belitser_ghosal_prior()] with one `q`, when all the infinitely many
#'   coordinates are observed.
#'
#' @param n A vector of positive precisions; for `pinsker_filter()`, one.
#' @param q A positive number: the smoothness of the ellipsoid or of the prior.
#' @param bound A positive number: the ellipsoid's size, the paper's `Q`.
#' @param theta A numeric vector of the true means, zero beyond its end, or a
#'   truth such as [sobolev_truth()] gives.
#' @return A numeric vector: a risk for each `n`, or the filter's weights up to
#'   the last that is positive (at most 1e7 of them).
#' @inherit belitser_ghosal_prior references
#' @examples
#' pinsker_risk(1e4, q = 1)
#' sum(pinsker_filter(1e4, q = 1)) / 1e4
#' posterior_mean_risk(sobolev_truth(1), n = c(1e2, 1e4), q = 1)
#' @export
pinsker_risk <- function(n, q, bound = 1) {
  n <- check_numbers(n, above = 0)
  q <- check_number(q, 0, 100)
  power <- 2 * q + 1
  (check_number(bound, 0) * power)^(1 / power) *
    (q / (q + 1) / n)^(2 * q / power)
}

#' @rdname pinsker_risk
#' @export
pinsker_filter <- function(n, q, bound = 1) {
  n <- check_number(n, 0)
  q <- check_number(q, 0, 100)
  bound <- check_number(bound, 0)
  expected <- (n * bound * (2 * q + 1) * (q + 1) / q)^(1 / (2 * q + 1))
  if (expected > 1e7) {
    abort("The filter has over 1e7 weights. Lower `n` or `bound`.")
  }
  axes <- seq_len(ceiling(expected) + 2)^q
  # The weights are 1 - slope * axes, with the slope that puts the least
  # favourable means on the ellipsoid if only that many are positive.
  slope <- cumsum(axes) / (n * bound + cumsum(axes^2))
  kept <- max(which(slope * axes < 1 & is.finite(axes^2)), 1)
  1 - slope[kept] * axes[seq_len(kept)]
}

#' @rdname pinsker_risk
#' @export
posterior_mean_risk <- function(theta, n, q) {
  if (inherits(theta, "seriesbayes_truth")) theta <- stats::coef(theta)
  theta <- check_numbers(theta)
  power <- 2 * check_number(q, 0, 100) + 1
  size <- max(length(theta), 1e4)
  theta <- pad_to(theta, size)
  vapply(check_numbers(n, above = 0), function(n) {
    near <- sum_blocks(size, function(i) {
      precision <- i^power
      (theta[i] / (1 + n / precision))^2 + (n / (n + precision))^2 / n
    })
    # The later variances as an integral, which is an incomplete beta function.
    shapes <- c(2 - 1 / power, 1 / power)
    later <- n^(1 / power) / power * beta(shapes[1], shapes[2]) *
      stats::pbeta(n / (n + (size + 0.5)^power), shapes[1], shapes[2])
    near + later / n
  }, 1)
}

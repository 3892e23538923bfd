# From the noise of a signal's sites (R/likelihood-sites.R) to that of its
# points (R/noise.R), and back.

# What a `correlation` of points means for the sites: the `inflation` of a bin
# mean's variance, and the correlation of means that keeps the long-run
# variance.
site_noise <- function(sites, count, domain, correlation) {
  if (is.null(sites$within) || correlation == 0) {
    return(list(correlation = correlation, inflation = 1))
  }
  size <- max(max(sites$bin) * domain$span / point_gap(domain, count), 1)
  long_run <- (1 + correlation) / (1 - correlation)
  inflation <- long_run -
    2 * correlation * (1 - correlation^size) / (size * (1 - correlation)^2)
  list(
    correlation = (long_run - inflation) / (long_run + inflation),
    inflation = inflation
  )
}

point_gap <- function(domain, count) diff(domain$window) / (count - 1)

# The fit's `observation`, from the noise that was `found` at the sites.
describe_noise <- function(job, found, points, sigma, correlation) {
  sites <- job$sites
  noise <- found$noise
  variance <- found$variance * sites$unit^2
  gap <- sites$gap * job$domain$span
  if (isFALSE(sites$within$pooled) && sites$within$dof > 0) {
    own <- point_noise(sites, variance, noise$correlation, length(points$y))
    variance <- own$variance
    noise$correlation <- job$correlated * own$correlation
    gap <- point_gap(job$domain, length(points$y))
  }
  varies <- length(noise$profile) > 1
  rows <- which(!duplicated(sites$u))
  rows <- rows[even_rows(length(rows), tolerances$profile_rows)]
  learnt <- is.null(correlation) * (noise$correlation > 0)
  list(
    sigma = sigma %||% sqrt(variance), gap = gap,
    correlation = correlation %||% noise$correlation,
    profile = if (varies) {
      list(
        x = from_standard(job$domain, sites$u[rows]), y = noise$profile[rows],
        period = if (max(sites$bin) > 0) domain_period(job$domain) else Inf
      )
    },
    parameters = is.null(sigma) + learnt + (attr(noise$profile, "df") %||% 0)
  )
}

# The points' variance and correlation, from those of the bins' means. Means
# that vary more than the points about them show correlation; if less, the curve
# bends within a bin. Schwarz's criterion weighs each against neither.
point_noise <- function(sites, variance, correlation, count) {
  means <- sites$places
  within <- sites$within
  long_run <- variance * (1 + correlation) / (1 - correlation)
  excess <- log(long_run * within$dof / within$squares)
  if (excess^2 < log(means) * (2 / means + 2 / within$dof)) {
    variance <- (within$squares + means * variance) / (within$dof + means)
    excess <- 0
  }
  if (excess <= 0 || !is.finite(excess)) {
    return(list(variance = variance, correlation = 0))
  }
  # The share of an AR(1) variance that a bin's own line leaves.
  size <- max(round(count / means), 3)
  lag <- seq_len(size - 1)
  taken <- 2 - 4 * lag / size + 2 * lag * (lag^2 - 1) / (size^3 - size)
  left <- function(r) 1 - 2 * sum(taken * r^lag) / (size - 2)
  gap <- function(r) 2 * atanh(r) - log(max(left(r), 1e-9)) - excess
  r <- stats::uniroot(
    gap, c(0, tanh(min(excess / 2, 15))), extendInt = "upX", tol = 1e-8
  )$root
  list(variance = long_run * (1 - r) / (1 + r), correlation = r)
}

# The log density of the points given their bins' means, as if independent.
within_evidence <- function(sites, points, sigma, known) {
  if (is.null(sites$within) || sites$within$dof == 0) {
    return(0)
  }
  count <- length(points$y)
  within <- sites$within
  weights <- sites$weights * if (known) (sigma / sites$unit)^2 else 1
  left <- count - length(weights) - (within$pooled && !known) * within$dof
  (count * mean(log(points$weights)) - sum(log(weights)) -
     left * (log(2 * pi * sigma^2) + within$squares / within$dof / sigma^2)) / 2
}

#' Belitser and Ghosal's hierarchical prior
#'
#' Given the smoothness `q`, the coordinates are independent
#' `N(0, i^(-2q - 1))`. `belitser_ghosal_prior()` puts weights on a finite set
#' of `q` (section 3 of the paper); a single `q` is section 2.
#' `continuum_prior()` spreads `q` over an interval (section 7).
#'
#' With `countable = FALSE`, `q` has a density (Remark 7.2). The integral is
#' refined until it changes by less than one part in 1e9, however narrow the
#' posterior; if the density jumps, let `range` end there. With `countable = TRUE`, `q` lies in a dense countable set
#' (Theorem 7.1): the points that first appear when the range is halved `l`
#' times share the mass `2^-l` equally, and `density` reweights them. The sum
#' runs over single points until they are much closer than the posterior is
#' wide, and over the remaining levels as an integral.
#'
#' For a signal the prior applies to the sines and cosines in turn, in the units
#' of `y`; for a drift, in the standard units of [waaij_prior()].
#'
#' @param q A vector of positive numbers: the smoothnesses.
#' @param weights A vector of their prior weights, which need not sum to 1, or
#'   `NULL` for equal ones.
#' @param density A vectorised function of `q`, which need not integrate to 1,
#'   or `NULL` for a uniform density.
#' @param range Two rising numbers, at least 0: the ends of the interval.
#' @param countable `TRUE` for a dense countable set in place of a density.
#' @return A prior, for [fit_sequence()], [fit_signal()] or [fit_drift()].
#' @references Belitser, E. and Ghosal, S. (2003). Adaptive Bayesian inference
#'   on the mean of an infinite-dimensional normal distribution. *The Annals of
#'   Statistics* 31(2), 536-559. \doi{10.1214/aos/1051027880}
#' @family priors
#' @examples
#' x <- (1:200)^-1.5 + rnorm(200, sd = 0.01)
#' fit <- fit_sequence(x, 1e4, belitser_ghosal_prior(q = c(0.5, 1, 2)))
#' hyperparameters(fit)
#' fit_sequence(x, 1e4, continuum_prior(dexp))
#' @export
belitser_ghosal_prior <- function(q, weights = NULL) {
  q <- check_smoothnesses(q)
  new_prior(
    "belitser_ghosal",
    q = q, weights = check_weights(weights, length(q), "`q`")
  )
}

#' @rdname belitser_ghosal_prior
#' @export
continuum_prior <- function(density = NULL, range = c(0.05, 20),
                            countable = FALSE) {
  if (!is.null(density) && !is.function(density)) {
    abort("`density` must be a function or NULL; it is ", describe(density), ".")
  }
  range <- check_numbers(range)
  if (length(range) != 2 || is.unsorted(c(0, range, 100)) || diff(range) == 0) {
    abort("`range` must be two rising numbers from 0 to 100.")
  }
  new_prior(
    "continuum",
    density = density, range = range, countable = check_flag(countable)
  )
}

check_smoothnesses <- function(q) {
  if (missing(q)) abort("`q` is missing: give one or more smoothnesses.")
  q <- check_numbers(q, above = 0)
  if (max(q) > 100) abort("`q` must be at most 100; it reaches ", max(q), ".")
  q
}

# Returns weights that sum to 1.
check_weights <- function(weights, size, of,
                          name = deparse(substitute(weights))) {
  values <- check_numbers(weights %||% rep(1, size), name = name)
  if (length(values) != size) {
    abort(
      "`", name, "` has length ", length(values), " but ", of, " has length ",
      size, "."
    )
  }
  if (min(values) < 0 || max(values) == 0) {
    abort("`", name, "` must not be negative, nor all zero.")
  }
  values / sum(values)
}

tune_mixture <- function(prior, problem, setting, ...) {
  scale <- 1 / setting$prior_unit
  evidence <- drop(log_evidence(problem, prior$q, scale))
  mix_smoothness(problem, prior$q, scale, log(prior$weights) + evidence)
}

mix_smoothness <- function(problem, q, scale, log_mass) {
  limits <- function(smoothness) c(scale, scale)
  list(
    best = search_scale(problem, q[which.max(log_mass)], limits)[[1]],
    components = new_components(q, scale, normalise_logs(log_mass)),
    log_evidence = log_sum_exp(log_mass), learnt = 0, edge = character()
  )
}

tune_continuum <- function(prior, problem, setting, ...) {
  scale <- 1 / setting$prior_unit
  log_prior <- function(q) log(prior_density(prior, q))
  log_joint <- function(q) log_prior(q) + drop(log_evidence(problem, q, scale))
  joint <- refine_integral(log_joint, prior$range)
  alone <- refine_integral(log_prior, prior$range)
  marginal <- list(
    smoothness = joint$node,
    density = normalise_logs(joint$log_mass) / joint$weight
  )
  if (prior$countable) {
    joint <- dyadic_sum(log_joint, prior$range, joint)
    alone <- dyadic_sum(log_prior, prior$range, alone)
  }
  kept <- which(joint$log_mass > max(joint$log_mass) - 45)
  kept <- kept[order(joint$node[kept])]
  tuned <- mix_smoothness(
    problem, joint$node[kept], scale,
    joint$log_mass[kept] - log_sum_exp(alone$log_mass)
  )
  tuned$marginal <- if (!prior$countable) marginal
  tuned
}

prior_density <- function(prior, q) {
  if (is.null(prior$density)) {
    return(rep(1, length(q)))
  }
  value <- prior$density(q)
  if (!is.numeric(value) || !length(value) %in% c(1, length(q)) ||
        !all(is.finite(value) & value >= 0)) {
    abort("`density` must return a finite number, at least 0, for each q.")
  }
  rep_len(value, length(q))
}

# Gauss-Legendre panels, each halved until that changes the integral of
# exp(log_f) by less than 1e-10 of the whole. A panel that may hide a narrow
# peak is halved as well. Returns the nodes in rising order.
refine_integral <- function(log_f, range) {
  rule <- legendre_rule(8)
  panels <- function(from, width) {
    node <- outer(rule$node, width) + rep(from, each = 8)
    weight <- outer(rule$weight, width)
    list(node = node, weight = weight, value = matrix(log_f(c(node)), 8))
  }
  edges <- range[1] + diff(range) * seq(0, 1, length.out = 13)^2
  from <- edges[-13]
  width <- diff(edges)
  open <- panels(from, width)
  if (max(open$value) == -Inf) abort("`density` is zero over all of `range`.")
  done <- list()
  for (round in 1:40) {
    width <- rep(width / 2, each = 2)
    from <- rep(from, each = 2) + c(0, 1) * width
    halves <- panels(from, width)
    top <- max(halves$value, open$value, done$value)
    mass <- function(p) colSums(matrix(p$weight * exp(p$value - top), 8))
    finer <- colSums(matrix(mass(halves), 2))
    whole <- sum(finer, if (length(done) > 0) mass(done))
    by_panel <- matrix(pmax(halves$value, -1e300), 16)
    highest <- apply(by_panel, 2, max)
    fall <- pmin(apply(abs(diff(by_panel)), 2, max), 1e100)
    hidden <- fall > 8 & fall < 1e100 & highest + fall > top - 30
    again <- (abs(finer - mass(open)) > 1e-10 * whole | hidden) & round < 40
    again <- rep(again & length(from) < 2000, each = 2)
    for (part in names(halves)) {
      done[[part]] <- c(done[[part]], halves[[part]][, !again])
    }
    if (!any(again)) break
    open <- lapply(halves, function(part) part[, again])
    from <- from[again]
    width <- width[again]
    if (length(done$node) == 0) done <- list()
  }
  done <- lapply(done, `[`, order(done$node))
  c(done, list(log_mass = done$value + log(done$weight)))
}

# The sum of exp(log_f) over the dyadic points, from its integral: levels finer
# than a sixteenth of the integrand's width add up to the integral's share.
dyadic_sum <- function(log_f, range, integral) {
  share <- normalise_logs(integral$log_mass)
  place <- (integral$node - range[1]) / diff(range)
  width <- sqrt(sum(share * (place - sum(share * place))^2))
  depth <- clamp(ceiling(log2(16 / width)), 10, 40)
  felt <- range(place[integral$value > max(integral$value) - 45 - 2 * depth])
  felt <- clamp(felt + c(-2, 2) * width, 0, 1)
  depth <- min(depth, floor(log2(2048 / diff(felt))))
  levels <- lapply(seq_len(depth), function(level) {
    ends <- round(felt * 2^(level - 1) - 0.5)
    points <- (ends[1]:ends[2] + 0.5) / 2^(level - 1)
    points[points > 0 & points < 1]
  })
  node <- range[1] + diff(range) * unlist(levels)
  level <- rep(seq_len(depth), lengths(levels))
  list(
    node = c(node, integral$node),
    log_mass = c(
      log_f(node) - (2 * level - 1) * log(2),
      integral$log_mass - log(diff(range)) - depth * log(2)
    )
  )
}

# Checks on normal scores, which are independent standard normals if the fit is
# right. A check returns its `statistic`, its `p_value` (NA if the data are too
# few) and whatever its plot needs.

untested <- list(statistic = NA_real_, p_value = NA_real_)

# How many standard errors an effect lies beyond its tolerance.
beyond_tolerance <- function(effect, error, tolerance) {
  pmax(abs(effect) - tolerance, 0) / error
}

chi_square_p <- function(z) {
  stats::pchisq(sum(z^2), length(z), lower.tail = FALSE)
}

# Bonferroni's bound for the smallest of several p-values.
smallest_p <- function(p) min(1, length(p) * min(p))

too_few_pairs <- function(paths, lag) {
  sum((paths$runs[3, ] - 1) %/% lag) < diagnosis_tolerances$least[["scores"]]
}

# All of 1 to `total`, or beyond `most` of them, evenly spread stretches: the
# tests of correlation need neighbours.
stretch_rows <- function(total, most) {
  if (total <= most) {
    return(seq_len(total))
  }
  count <- diagnosis_tolerances$stretches
  size <- most %/% count
  starts <- floor(seq(0, total - size, length.out = count))
  as.vector(outer(seq_len(size), starts, `+`))
}

# Paths with a run for each of at `most` so many pairs `lag` steps apart that do
# not overlap, and those pairs' `order` along the paths and `run`.
disjoint_runs <- function(paths, lag, most) {
  before <- cumsum(c(0, (paths$runs[3, ] - 1) %/% lag))
  order <- stretch_rows(before[length(before)], most) - 1
  run <- findInterval(order, before)
  first <- paths$runs[2, run] + (order - before[run]) * lag
  paths$runs <- rbind(paths$runs[1, run], first, rep(lag + 1, length(run)))
  c(paths, list(order = order, run = run))
}

disjoint_pairs <- function(process, paths, lag, most) {
  paths <- disjoint_runs(paths, lag, most)
  pairs <- standard_pairs(process, sample_pairs(paths, lag, Inf))
  c(pairs, paths[c("order", "run")])
}

scored_pairs <- function(process, paths, lag, most) {
  pairs <- disjoint_pairs(process, paths, lag, most)
  c(pairs, list(score = normal_scores(process, pairs)))
}

# The checks of the scored `pairs` of one coordinate.
test_scores <- function(pairs, nearest, dropped) {
  score <- pairs$score
  list(
    spread = test_spread(score), shape = test_shape(score),
    jumps = test_jumps(score, dropped),
    memory = test_correlation(score, pairs, nearest),
    volatility = test_volatility(score, pairs, nearest)
  )
}

test_spread <- function(score) {
  size <- sqrt(mean(score^2))
  z <- beyond_tolerance(
    log(size), sqrt(0.5 / length(score)), diagnosis_tolerances$spread
  )
  list(statistic = size, p_value = chi_square_p(z))
}

# Neyman's smooth test, on four waves made orthogonal to location and scale.
test_shape <- function(score) {
  design <- function(z) cbind(1, z, z^2, cospi(outer(stats::pnorm(z), 1:4)))
  normal <- design(stats::qnorm(stats::ppoints(20000)))
  z <- (score - mean(score)) / max(stats::sd(score), 1e-12)
  effect <- backsolve(
    chol(crossprod(normal) / nrow(normal)), colMeans(design(z)),
    transpose = TRUE
  )[4:7]
  error <- 1 / sqrt(length(z))
  ranks <- unique(c(log_rows(length(z) / 2, 200), even_rows(length(z), 200)))
  ranks <- sort(unique(c(ranks, length(z) + 1 - ranks)))
  list(
    statistic = sqrt(sum(effect^2)),
    p_value = chi_square_p(
      beyond_tolerance(effect, error, diagnosis_tolerances$shape)
    ),
    picture = new_frame(
      normal = stats::qnorm((ranks - 0.5) / length(z)),
      score = sort(score)[ranks]
    )
  )
}

# Many moderate jumps show in the count of large scores, and one large jump in
# the maximum. Steps that the fit `dropped` are jumps for certain.
test_jumps <- function(score, dropped) {
  size <- abs(score)
  tail <- function(limit) {
    chance <- 2 * diagnosis_tolerances$tail_mass * stats::pnorm(-limit)
    stats::pbinom(sum(size >= limit) - 1, length(size), chance, FALSE)
  }
  p_value <- smallest_p(c(tail(diagnosis_tolerances$jump), tail(max(size, 1))))
  list(statistic = max(size), p_value = if (dropped > 0) 0 else p_value)
}

# Autocorrelations of `values` up to 20 pairs apart. The test is of the first
# from `nearest` on, and of the sum of the nine after it.
test_correlation <- function(values, pairs, nearest,
                             tolerance = diagnosis_tolerances$correlation) {
  values <- (values - mean(values)) / max(stats::sd(values), 1e-12)
  # Zeros between the stretches keep them from meeting at any gap.
  gaps <- 20
  apart <- c(FALSE, diff(pairs$order) != 1 | diff(pairs$run) != 0)
  place <- seq_along(values) + gaps * cumsum(apart)
  lagged <- function(x) {
    x <- replace(numeric(max(place) + gaps), place, x)
    found <- stats::acf(x, gaps, "covariance", plot = FALSE, demean = FALSE)
    length(x) * found$acf[-1]
  }
  sums <- rbind(lagged(values), round(lagged(1)))
  groups <- cbind(sums[, nearest], rowSums(sums[, nearest + 1:9]))
  enough <- groups[2, ] >= diagnosis_tolerances$least[["products"]]
  groups <- groups[, enough, drop = FALSE]
  if (ncol(groups) == 0) {
    return(untested)
  }
  effect <- groups[1, ] / groups[2, ]
  z <- beyond_tolerance(effect, 1 / sqrt(groups[2, ]), tolerance)
  list(
    statistic = effect[which.max(z)], p_value = chi_square_p(z),
    picture = new_frame(
      gap = seq_len(gaps), correlation = sums[1, ] / sums[2, ],
      error = sums[2, ]^-0.5
    )
  )
}

test_volatility <- function(score, pairs, nearest) {
  size <- pmin(abs(score), diagnosis_tolerances$volatile)
  test_correlation(size, pairs, nearest)
}

# The scores' mean and spread in the two halves of the data, compared within
# bins of position so that it does not matter where each half went.
test_halves <- function(pairs, domain) {
  count <- length(pairs$score)
  bins <- clamp(floor(count / 100), 1, 8)
  x <- window_position(domain, pairs$u)
  bin <- factor(ceiling(rank(x, ties.method = "first") / count * bins))
  half <- factor(seq_len(count) > count / 2, c(FALSE, TRUE))
  by_cell <- function(values, f) tapply(values, list(bin, half), f)
  sizes <- unclass(table(bin, half))
  least <- diagnosis_tolerances$least[["bin"]]
  shared <- pmin(sizes[, 1], sizes[, 2]) >= least
  if (!any(shared)) {
    return(untested)
  }
  limit <- diagnosis_tolerances$changed
  score <- clamp(pairs$score, -limit, limit)
  compare <- function(values) {
    means <- by_cell(values, mean)
    error <- tapply(values, bin, stats::sd) * sqrt(rowSums(1 / sizes))
    ((means[, 2] - means[, 1]) / pmax(error, 1e-12))[shared]
  }
  z <- cbind(drift = compare(score), sigma = compare(abs(score)))
  picture <- new_frame(
    x = as.vector(by_cell(x, stats::median)),
    half = rep(1:2, each = bins), count = as.vector(sizes),
    mean = as.vector(by_cell(score, mean)),
    spread = as.vector(by_cell(score, stats::sd))
  )
  parts <- apply(z, 2, chi_square_p)
  list(
    statistic = sqrt(max(colMeans(z^2))), p_value = smallest_p(parts),
    changed = 2 * parts < false_alarms[["halves"]],
    picture = picture[picture$count >= least, ]
  )
}

# Where a new feature is worth proposing. The scan of the residuals only names
# candidates, whose Bayes factors are then exact.

# Boxes `from` and `to` around candidates and around the `start` state's own
# features, with their `weight` in the sampler's births; and the `candidates`,
# each with its log Bayes factor as `gain` and the posterior `odds` of a feature
# in its box. `score` is Q times the residuals, and `also` holds further
# candidates.
feature_births <- function(likelihood, model, start, prior, score,
                           also = NULL) {
  limits <- c(prior$lower[1, 2], prior$upper[1, 2])
  places <- 2 * diff(limits) / exp(prior$lower[5, 3])
  cells <- power_of_two(places)
  u <- if (likelihood$periodic) likelihood$u %% 1 else likelihood$u
  cell <- (u - limits[1]) * (cells * (1 - 1e-12) / diff(limits))
  cell[cell < 0] <- 0
  score <- tally(cell, score, cells)
  count <- nrow(start$features)
  each <- 2 + count %/% 4
  found <- rbind(
    scan_breaks(score, limits),
    scan_bumps(score, tally(cell, likelihood$main, cells), limits, each),
    scan_waves(score, limits, likelihood, places / 2, each), also
  )
  lower <- prior$lower[found[, 1], , drop = FALSE]
  upper <- prior$upper[found[, 1], , drop = FALSE]
  found[, 2:3] <- clamp(found[, 2:3], lower[, 2:3], upper[, 2:3])
  found[, 4] <- (lower[, 4] + upper[, 4]) / 2
  gain <- .Call(C_feature_gains, likelihood, model, start, found)

  centres <- rbind(found, start$features)
  reach <- feature_reach(centres, diff(limits))
  sides <- 2 * reach[seq_along(gain), ] / (upper - lower)
  odds <- exp(pmin(gain, 100) + diff(prior$log_count)[count + 1]) *
    sides[, 2] * sides[, 3] * proportions(prior$shares)[found[, 1]]
  odds[is.na(odds)] <- 0
  # Likely candidates share the births about evenly, half of them in a tight
  # box, and a fifth come from the prior.
  weight <- c(sqrt(pmin(odds, 1)), rep(0.1, count)) + 1e-3
  tight <- reach / repeat_each(c(1, 8, 8, 1), nrow(reach))
  tight[centres[, 1] == 1, 2] <- diff(limits) / cells / 2
  tight[centres[, 1] <= 2, 3] <- 1
  list(
    from = rbind(centres - reach, centres - tight),
    to = rbind(centres + reach, centres + tight),
    weight = 0.4 * rep(proportions(weight), 2), candidates = found, gain = gain,
    odds = odds
  )
}

# Half the sides of the box that a candidate stands for: about as far as its
# Bayes factor holds. Jumps and kinks have no width, and take all its range.
feature_reach <- function(features, range) {
  kind <- features[, 1]
  width <- exp(features[, 3])
  row <- cbind(seq_along(kind), kind)
  cbind(
    0, cbind(range / 256, range / 48, width / 4, width / 4, 0.05)[row],
    cbind(1, 1, log(2) / 2, log(2) / 2, width / 3)[row], 0
  )
}

# The places of the `count` highest local maxima that stand out.
peaks <- function(x, count) {
  top <- which(x >= min(2 * mean(x), max(x)))
  top <- top[x[top] >= x[pmax(top - 1, 1)] & x[top] >= x[pmin(
    top + 1, length(x)
  )]]
  if (length(top) <= count) {
    return(top)
  }
  least <- -sort.int(-x[top], partial = count)[count]
  utils::head(top[x[top] >= least], count)
}

# A jump's score is the sum of the scores before it, so the largest in each
# stretch is taken. A kink's changes slowly.
scan_breaks <- function(score, limits) {
  stretches <- min(16, length(score) / 4)
  sums <- matrix(abs(cumsum(score)), stretches, byrow = TRUE)
  cell <- (seq_len(stretches) - 1) * ncol(sums) + max.col(sums, "first")
  share <- c(cell / length(score), (1:24 - 0.5) / 24)
  new_features(
    rep(c("jump", "kink"), c(stretches, 24)), limits[1] + diff(limits) * share
  )
}

# At dyadic widths, by the scores under a triangle.
scan_bumps <- function(score, information, limits, count) {
  place <- width <- numeric()
  while (length(score) >= 16) {
    size <- length(score)
    near <- function(x, own) own * x + c(0, x[-size]) + c(x[-1], 0)
    top <- peaks(near(score, 2)^2 / (near(information, 4) + 1e-300), count)
    place <- c(place, (top - 0.5) / size)
    width <- c(width, rep(2.5 / size, length(top)))
    score <- .colSums(score, 2, size / 2)
    information <- .colSums(information, 2, size / 2)
  }
  new_features(
    rep(c("bump", "spike"), each = length(place)),
    limits[1] + diff(limits) * place,
    log(diff(limits) * c(width, 1.5 * width))
  )
}

# The periodogram's peaks, up to `most` cycles over the data. On the line they
# are placed between its frequencies by a parabola.
scan_waves <- function(score, limits, likelihood, most, count) {
  periodic <- likelihood$periodic
  cells <- length(score)
  padding <- 2 - periodic
  sums <- stats::fft(pad_to(score, padding * cells))
  frequency <- (seq_len(most * padding + 2) - 1) / padding / diff(limits)
  height <- Mod(sums[seq_along(frequency)]) /
    sqrt(noise_precision(likelihood, frequency))
  k <- (4 * padding):floor(most * padding)
  k <- k[peaks(height[k + 1], count)]
  bend <- pmin(height[k] - 2 * height[k + 1] + height[k + 2], -1e-300)
  off <- clamp((height[k] - height[k + 2]) / (2 * bend), -0.5, 0.5) * !periodic
  phase <- -Arg(sums[k + 1]) / (2 * pi) - k / padding * (0.5 - 0.5 / cells)
  new_features(
    rep("wave", length(k)), 0.25 + (phase - 0.25) %% 0.5,
    log(diff(limits) * padding / (k + off))
  )
}

# Single coordinates as features. In units of its sd under the series alone, an
# observation is the score s = d + N(0, 1). With probability 1/2 every d is 0.
# Otherwise the odds that it is not 0 are a number that is log uniform from
# 1 / (number observed) to 1, plus `offset` for the first coordinate,
# where a constant goes. Such a d is +-size + N(0, (size * `blur`)^2). The sizes
# rise by factors of `ratio`, from `faint` steps below the `least` that shows.
# Their logs have a t law with `df` degrees of freedom, whose scale is one of
# `scales` and whose centre is a size that shows. The last two numbers are the
# most nodes for that centre and for the odds.
coordinate_prior <- list(
  offset = 0.5, blur = 1 / 6, ratio = 1.3, least = 2.5, faint = 5, df = 3,
  scales = c(0.1, 0.4, 1.6), centres = 12, odds = 16
)

# The posterior is variational: independent between the series' hyperparameters
# and the d. It adds to the model `coordinates`, each one's `probability` of
# being a feature, and its `mean` and `variance` if it is.

# The log Bayes factor against no features of these `count`s of absolute scores,
# and at each score what the posterior says of d. The `censored` others are
# known only to lie below `cut`. `extra` is each score's own share of its odds.
weigh_scores <- function(score, count, extra, censored = 0, cut = 0) {
  prior <- coordinate_prior
  steps <- ceiling(log(max(score / prior$least, 4), prior$ratio))
  size <- prior$least * prior$ratio^(-prior$faint:steps)
  centres <- size[prior$faint + log_rows(steps + 1, prior$centres)]
  shapes <- stats::dt(
    log(outer(size, repeat_each(centres, length(prior$scales)), `/`)) /
      repeat_each(prior$scales, length(size)),
    prior$df
  )
  shapes <- proportions(shapes, 2)
  odds <- log_grid(1 / (sum(count) + censored), 1, prior$odds)

  signed <- repeat_each(c(size, -size), length(score))
  variance <- 1 + (signed * prior$blur)^2
  density <- matrix(
    stats::dnorm(score, signed, sqrt(variance)), length(score)
  ) / 2
  slab <- pmax(density %*% rbind(shapes, shapes), 1e-300)
  null <- stats::dnorm(score)
  spread <- sqrt(1 + (size * prior$blur)^2)
  below <- (stats::pnorm(cut, size, spread) - stats::pnorm(
    -cut, size, spread
  )) %*% shapes
  log_mass <- vapply(odds, function(odds) {
    lump <- if (censored > 0) {
      censored * log1p(odds * below / (2 * stats::pnorm(cut) - 1))
    } else {
      0
    }
    drop(count %*% log(null + (odds + extra) * slab) + lump) -
      sum(count * log1p(odds + extra)) - censored * log1p(odds)
  }, numeric(ncol(shapes)))

  # The posterior mean of the sizes' weights times the odds.
  mass <- matrix(normalise_logs(log_mass), nrow(log_mass))
  weight <- rbind(shapes, shapes) %*% mass %*% cbind(odds, 1)
  density <- density * tcrossprod(cbind(1, extra), weight)
  total <- pmax(rowSums(density), 1e-300)
  average <- function(x) rowSums(density * x) / total
  noise <- (score - signed) / variance
  log_density <- log_sum_exp(log_mass) - log(length(log_mass))
  list(
    log_density = log_density,
    log_factor = log_density - sum(count * stats::dnorm(score, log = TRUE)),
    log_odds = log(total) - stats::dnorm(score, log = TRUE),
    noise = average(noise),
    variance = pmax(average(noise^2 + 1 - 1 / variance) - average(noise)^2, 0)
  )
}

# The same for the scores of the coordinates `index`, most of them counted in
# cells of log(1 + score). `at(part)` gives a part of the result at each.
weigh_many <- function(score, index, ...) {
  first <- which(index == 1)
  cell <- floor(log1p(score) / tolerances$score_cell)
  cell[first] <- -1
  count <- tabulate(cell + 1, max(cell + 1, 1))
  used <- which(count > 0)
  # A cell's root mean square keeps its normal density exact.
  centre <- sqrt(tally(cell, score^2, length(count))[used] / count[used])
  found <- weigh_scores(
    c(centre, score[first]), c(count[used], rep(1, length(first))),
    c(0 * used, coordinate_prior$offset + 0 * first), ...
  )
  found$at <- function(part) {
    cells <- found[[part]][seq_along(used)]
    values <- if (length(used) > 1) {
      stats::approx(centre, cells, score, rule = 2, ties = "ordered")$y
    } else {
      rep(cells[1], length(score))
    }
    replace(values, first, found[[part]][length(used) + seq_along(first)])
  }
  found
}

# The series' moments mixed with the features'.
with_coordinates <- function(moments, coordinates) {
  if (is.null(coordinates)) {
    return(moments)
  }
  chance <- coordinates$probability
  gap <- coordinates$mean - moments$mean
  moments$mean <- moments$mean + chance * gap
  moments$variance <- (1 - chance) * (moments$variance + chance * gap^2) +
    chance * coordinates$variance
  moments
}

# Replaces entries of the series' draws, one a row, by the features'.
draw_coordinates <- function(draws, coordinates, seed) {
  if (is.null(coordinates)) {
    return(draws)
  }
  normals <- function(count, stream) {
    .Call(C_normals, count, if (!is.null(seed)) seed + 2^40 * stream)
  }
  limit <- stats::qnorm(coordinates$probability[seq_len(ncol(draws))])
  hit <- which(normals(length(draws), 1) < repeat_each(limit, nrow(draws)))
  column <- (hit - 1) %/% nrow(draws) + 1
  draws[hit] <- coordinates$mean[column] +
    sqrt(coordinates$variance[column]) * normals(length(hit), 2)
  draws
}

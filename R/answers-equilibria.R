#' Stable and unstable points of the drift
#'
#' The zeros of the estimated drift, over a period or within the data. The drift
#' falls through a stable one and rises through an unstable one. If sigma
#' varies, or on a circle the drift has a mean, they are not the peaks and
#' troughs of the density. On an arc where no path went they are extrapolated,
#' and the density leaves such wells out; see [drift-curves].
#'
#' A stable point exists in a posterior draw if the draw's potential is lower
#' there than at the estimate's zero, or the end of the data, on either side; an
#' unstable one if it is higher. A mere ripple through zero does not count. The
#' interval is that of the draws' crossings in the same sense, no further away
#' than half-way between the estimate's next zero and the one after it. Of
#' several, the deepest well or highest summit counts. On a circle the interval
#' may reach beyond the period in which the data are written.
#'
#' With two coordinates a zero is `"stable"`, a `"saddle"` or a `"source"`. Its
#' place is `x` and `y`, with the limits `x_lower`, `x_upper`, `y_lower` and
#' `y_upper` from the delta method. It exists in a draw whose drift winds round
#' a circle about it in the same way, and flows in or out alike.
#'
#' @inheritParams passage_time
#' @return A data frame with a row for each zero, in rising order, and columns
#'   `type` (`"stable"` or `"unstable"`), `estimate`, `lower`, `upper` and
#'   `probability`, the posterior probability that it exists. The data's unit,
#'   if they state one, is its attribute `unit`.
#' @seealso [passage_time()], [barrier_height()]
#' @examples
#' set.seed(1)
#' path <- simulate_diffusion(function(x) x - x^3, 500, 0.1, period = Inf)
#' equilibria(fit_drift(path))
#' @export
equilibria <- function(fit, level = 0.95) {
  fit <- check_fit(fit, "drift", field = TRUE)
  level <- check_number(level, 0, 1)
  if (is_field(fit)) {
    return(field_equilibria(fit, level))
  }
  domain <- fit$domain
  limits <- to_standard(domain, domain$window)
  sample <- generator_sample(fit, level, limits)
  # A draw of no drift at all is zero only up to rounding.
  size <- colSums(abs(sample$user_drift))
  sample$drift <- sample$user_drift <- sample$user_drift *
    repeat_each(size > 1e-9 * max(size), length(sample$grid))
  sample$potential <- sample_potential(sample, domain)
  # A zero on the seam is then found exactly once.
  if (domain$periodic) sample$drift[length(sample$grid), ] <- sample$drift[1, ]
  crossings <- zero_crossings(sample, domain$periodic)
  zeros <- crossings[crossings$column == 1, ]
  drawn <- crossings[crossings$column > 1, ]
  reach <- zero_reach(zeros$u, limits, domain$periodic)
  exists <- zeros_exist(sample, zeros, domain$periodic)
  rows <- lapply(seq_len(nrow(zeros)), function(i) {
    u <- zeros$u[i]
    found <- matching_zeros(drawn, zeros[i, ], reach[i, ], domain$periodic)
    cbind(
      type = if (zeros$stable[i]) "stable" else "unstable",
      interval_row(from_standard(domain, c(u, found)), level),
      probability = mean(exists[i, -1])
    )
  })
  none <- data.frame(
    type = character(), estimate = numeric(), lower = numeric(),
    upper = numeric(), probability = numeric()
  )
  structure(
    do.call(rbind, c(list(none), rows)), unit = fit$data$labels[["unit"]]
  )
}

# Where each column's drift changes sign, with the potential there and, on a
# circle, its rise over a whole `turn`.
zero_crossings <- function(sample, periodic) {
  drift <- sample$drift
  last <- nrow(drift)
  positive <- drift > 0
  at <- which(positive[-1, ] != positive[-last, ], arr.ind = TRUE)
  before <- drift[at]
  after <- drift[cbind(at[, 1] + 1, at[, 2])]
  potential <- sample$potential
  new_frame(
    column = at[, 2],
    u = sample$grid[at[, 1]] + sample$spacing * before / (before - after),
    stable = before > 0, potential = potential[at],
    turn = periodic * potential[last, at[, 2]]
  )
}

# A row for each zero and a column for each draw.
zeros_exist <- function(sample, zeros, periodic) {
  count <- nrow(zeros)
  if (count == 0) {
    return(NULL)
  }
  ends <- sample$potential[c(1, length(sample$grid)), ]
  at <- interpolate_rows(sample$grid, sample$potential, zeros$u)
  if (periodic) ends <- rbind(at[count, ] - ends[2, ], at[1, ] + ends[2, ])
  rise <- diff(rbind(ends[1, ], at, ends[2, ]))
  sign <- ifelse(zeros$stable, 1, -1)
  sign * rise[-1, , drop = FALSE] > 0 &
    sign * rise[-(count + 1), , drop = FALSE] < 0
}

# A row for each zero: the offsets between which a draw's zero is the same one.
zero_reach <- function(u, limits, periodic) {
  count <- length(u)
  padded <- if (periodic) {
    c(utils::tail(u, 2) - 1, u, utils::head(u, 2) + 1)
  } else {
    c(limits[c(1, 1)], u, limits[c(2, 2)])
  }
  middle <- (padded[-1] + padded[-length(padded)]) / 2
  cbind(middle[seq_len(count)], middle[seq_len(count) + 3]) - u
}

# The position of `zero` in each draw that has it.
matching_zeros <- function(drawn, zero, reach, periodic) {
  turns <- periodic * round(zero$u - drawn$u)
  offset <- drawn$u + turns - zero$u
  depth <- (drawn$potential + turns * drawn$turn) * if (zero$stable) -1 else 1
  near <- which(
    drawn$stable == zero$stable & offset >= reach[1] & offset <= reach[2]
  )
  near <- near[order(-depth[near])]
  zero$u + offset[near[!duplicated(drawn$column[near])]]
}

#' Mean first-passage time
#'
#' The mean time that the fitted diffusion takes to reach `to` for the first
#' time, starting at `from`, beside the passages that the data hold. On a circle
#' it may arrive either way round, and if `to` is whole turns from `from`, the
#' time is that of making so many turns either way. On the real line it is
#' turned back at a wall, or else where the stationary density ends, a sixth of
#' the data's range beyond them (see [drift-curves]), which matters only if the
#' drift does not hold it within the data.
#'
#' The estimate is that of the mean coefficients. The interval has equal tails,
#' includes the doubt about sigma, and comes from over a thousand posterior
#' draws that are the same on every call.
#'
#' The counted time is the time for which `from` was the last of the two states
#' that a path crossed, over the number of passages. Sampling misses brief
#' touches, which makes it too long, and noise adds false ones. If it is far
#' shorter than the model's, as with inertia, a fit at a long lag has left out
#' quick returns.
#'
#' @param fit A fit from [fit_drift()].
#' @param from,to Numeric vectors of states, in the units of the data. They have
#'   the same length, or one has length 1. On the real line they must lie where
#'   the stationary density does.
#'   For two coordinates, one [region][field-regions] each, and the result has
#'   no `from` and `to`.
#' @param level The posterior mass of each interval, a number between 0 and 1.
#' @return A data frame with a row for each pair of states, and columns `from`,
#'   `to`, `estimate`, `lower`, `upper`, `passages` (their number in the data),
#'   `counted` (their mean time) and `unit`, the data's unit of time. What a fit
#'   cannot say is `NA`.
#' @seealso [barrier_height()], [committor()], and [equilibria()] to find the
#'   states.
#' @examples
#' set.seed(1)
#' path <- simulate_diffusion(function(x) x - x^3, 500, 0.1, period = Inf)
#' passage_time(fit_drift(path), from = -1, to = 1)
#' @export
passage_time <- function(fit, from, to, level = 0.95) {
  fit <- check_fit(fit, "drift", field = TRUE)
  level <- check_number(level, 0, 1)
  if (is_field(fit)) {
    return(field_passage_time(fit, from, to, level))
  }
  if (!fit$observation$time_scale_known) {
    inform(
      "The data do not fix the time scale: times may be any amount shorter ",
      "than shown."
    )
  }
  over_pairs_of_states(fit, from, to, level, function(sample, start, end) {
    cbind(
      interval_row(passage_times(sample, fit$domain, start, end), level),
      counted_passages(fit, start, end),
      unit = fit$data$labels[["time_unit"]] %||% "time units"
    )
  })
}

# A time for each column of a sample with its free energy. The process moves
# between `end` and either a wall or another copy of `end`.
passage_times <- function(sample, domain, start, end) {
  if (abs(end - start) < 1e-12) {
    return(0)
  }
  other <- generator_limits(domain)[1 + (end < start)]
  if (domain$periodic) {
    turn <- turn_between(start, end)
    other <- if (turn == 0) 2 * start - end else end - 1
    if (turn > 0) start <- end - turn
  }
  parts <- c("free_energy", "log_variance")
  sample <- sample_between(sample, domain, other, end, parts)
  times <- .Call(C_passage_times, sample, domain$periodic)
  drop(interpolate_rows(sample$grid, times, start))
}

has_free_paths <- function(fit) {
  !is.null(fit$data$paths) && fit$observation$windows == 0
}

# The passages between two standard positions, at every `lag`th point.
counted_passages <- function(fit, start, end, lag = 1) {
  domain <- fit$domain
  same <- if (domain$periodic) turn_between(start, end) == 0 else start == end
  passage_row(if (has_free_paths(fit) && !same) {
    .Call(C_path_passages, fit$data$paths, list(
      start = from_standard(domain, start), end = from_standard(domain, end),
      period = domain$periodic * domain$span, lag = lag
    ))
  })
}

# From the `time` and the `count` of src/passages.h, or NULL if there are none.
passage_row <- function(found) {
  count <- as.double(found$count %||% NA)
  new_frame(
    passages = count,
    counted = if (isTRUE(count > 0)) found$time / count else NA_real_
  )
}

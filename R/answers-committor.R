#' The committor
#'
#' The probability that the fitted diffusion, started at a point, reaches `to`
#' before `from`. The transition state is where it is 1/2. Each interval holds
#' its own value, and comes from draws as those of [passage_time()] do.
#'
#' @inheritParams passage_time
#' @param from,to Two different states: one number each, in the units of the
#'   data. For two coordinates, [regions][field-regions].
#' @param at A numeric vector of up to 5,000 starting points, or `NULL` for an
#'   even grid from `from` to `to`, which on a circle goes up. For two
#'   coordinates, a matrix of points, or `NULL` for a grid over the data.
#' @return A data frame with columns `x` (and `y`), `estimate`, `lower` and
#'   `upper`.
#' @seealso [passage_time()], [free_energy_difference()]
#' @examples
#' set.seed(1)
#' path <- simulate_diffusion(function(x) x - x^3, 500, 0.1, period = Inf)
#' committor(fit_drift(path), from = -1, to = 1, at = c(-0.5, 0, 0.5))
#' @export
committor <- function(fit, from, to, at = NULL, level = 0.95) {
  fit <- check_fit(fit, "drift", field = TRUE)
  level <- check_number(level, 0, 1)
  if (is_field(fit)) {
    return(field_committor(fit, from, to, at, level))
  }
  if (missing(from) || missing(to)) abort("`from` and `to` must both be given.")
  domain <- fit$domain
  start <- to_standard(domain, check_states(fit, check_number(from), "from"))
  end <- to_standard(domain, check_states(fit, check_number(to), "to"))
  if (domain$periodic) end <- start + turn_between(start, end)
  if (start == end) abort("`from` and `to` are the same state.")
  x <- if (is.null(at)) {
    seq(from, from_standard(domain, end), length.out = 101)
  } else {
    check_numbers(at)
  }
  check_count(length(x), most = 5000, name = "length(at)")
  sample <- with_free_energy(generator_sample(fit, level), domain)
  towards <- function(end, u) {
    parts <- c("free_energy", "log_variance")
    way <- sample_between(sample, domain, start, end, parts)
    u <- clamp(u, min(start, end), max(start, end))
    interpolate_rows(way$grid, .Call(C_committor, way), u)
  }
  u <- to_standard(domain, x)
  if (domain$periodic) u <- start + (u - start) %% 1
  values <- towards(end, u)
  back <- domain$periodic & u > end
  if (any(back)) values[back, ] <- towards(end - 1, u[back] - 1)
  rows <- lapply(seq_along(x), function(i) interval_row(values[i, ], level))
  cbind(x = x, list2DF(bind_parts(rows)))
}

expect_refused <- function(code, cause) {
  testthat::expect_error(code, cause, class = "seriesbayes_error")
}

two_modes <- function(x) 3 * sin(2 * pi * x) + 2 * cos(6 * pi * x)

root_mean_square <- function(x) sqrt(mean(x^2))

holds <- function(band, truth) {
  all(band$lower <= truth(band$x) & truth(band$x) <= band$upper)
}

# Van Waaij's basis, written out from the paper.
paper_basis <- function(x, terms) {
  vapply(seq_len(terms), function(j) {
    wave <- if (j %% 2 == 1) sin else cos
    sqrt(2) * wave(2 * pi * ceiling(j / 2) * x)
  }, x)
}

# An exactly sampled Ornstein-Uhlenbeck process with unit stationary variance.
sample_ou <- function(n, rate_times_step) {
  keep <- exp(-rate_times_step)
  shocks <- stats::rnorm(n, sd = sqrt(1 - keep^2))
  as.vector(stats::filter(shocks, keep, "recursive", init = stats::rnorm(1)))
}

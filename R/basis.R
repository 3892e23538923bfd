# The series basis. In the standard coordinate u it is a constant, on the real
# line also u - 1/2, and the waves sqrt(2) sin(2 pi u), sqrt(2) cos(2 pi u),
# sqrt(2) sin(4 pi u), ...

#   trend         how many of the constant and the line there are
#   unit          one standard unit of a coefficient, in the user's units
#   prior_unit    the unit in which the prior's scale is stated, likewise
#   centre        what was taken from the curve first, likewise
#   anchors       on the line, the standard ends of a chord; beyond the data
#   continuation  the curve goes on with this share of the chord's slope,
#   spread        give or take this
# A signal may add `slope`, the standard line that was taken from it first.
# A drift whose sigma varies may add `sigma_centre`, the averages that are taken
# from the functions of log(sigma^2).
new_basis <- function(trend, unit = 1, prior_unit = 1, centre = 0,
                      anchors = NULL, continuation = 0) {
  list(
    trend = trend, unit = unit, prior_unit = prior_unit, centre = centre,
    anchors = anchors, continuation = continuation, spread = 0
  )
}

wave_frequency <- function(waves) ceiling(seq_len(waves) / 2)

# Below, `order` is 0 for values, 1 for derivatives and -1 for antiderivatives.

wave_design <- function(u, waves, order = 0) {
  if (order == 0) {
    return(.Call(C_fourier_design, waves, u))
  }
  wave_design(u, waves + waves %% 2)[, wave_partners(waves), drop = FALSE] *
    repeat_each(wave_factors(waves, order), length(u))
}

# A wave's derivative or antiderivative is a multiple of its partner, the other
# wave of its frequency.
wave_partners <- function(waves) seq_len(waves) + rep_len(c(1, -1), waves)

wave_factors <- function(waves, order) {
  rep_len(c(order, -order), waves) * (2 * pi * wave_frequency(waves))^order
}

# The constant and the line, in two columns.
trend_design <- function(u, order = 0) {
  v <- u - 0.5
  one <- rep(1, length(u))
  switch(order + 2,
    cbind(v, v^2 / 2, deparse.level = 0),
    cbind(one, v, deparse.level = 0),
    cbind(0 * one, one, deparse.level = 0)
  )
}

# `trend` is 0, 1 or 2: no constant, a constant, or a constant and a line.
series_design <- function(u, trend, waves, order = 0) {
  cbind(
    trend_design(u, order)[, seq_len(trend), drop = FALSE],
    wave_design(u, waves, order)
  )
}

series_values <- function(coefficients, u, trend, order = 0) {
  line <- pad_to(coefficients[seq_len(trend)], 2)
  polynomial <- switch(order + 2,
    c(0, line[1], line[2] / 2),
    c(line, 0),
    c(line[2], 0, 0)
  )
  waves <- if (trend > 0) coefficients[-seq_len(trend)] else coefficients
  if (order != 0) {
    size <- length(waves)
    waves <- c(waves * wave_factors(size, order), 0)
    waves <- waves[wave_partners(size + size %% 2)]
  }
  .Call(C_fourier_values, waves, polynomial, u)
}

# Continues a series beyond the data along its chord.
# `inside(u, order)` gives its values or its design, a row for each u.
continue_series <- function(inside, domain, basis, u, order) {
  if (within_data(domain, u)) {
    return(inside(u, order))
  }
  edge <- clamp(u, domain$lower, domain$upper)
  out <- inside(edge, order)
  far <- which(u < domain$lower - 1e-9 | u > domain$upper + 1e-9)
  beyond <- (u - edge)[far]
  ends <- inside(basis$anchors, 0)
  slope <- basis$continuation * (ends[2, ] - ends[1, ]) / diff(basis$anchors)
  out[far, ] <- switch(order + 2,
    out[far, ] + inside(edge[far], 0) * beyond + outer(beyond^2 / 2, slope),
    out[far, ] + outer(beyond, slope),
    outer(rep(1, length(far)), slope)
  )
  out
}

# Two terms that are zero over the data and grow linearly below and above them.
outside_design <- function(domain, u, order) {
  below <- pmax(domain$lower - u, 0)
  above <- pmax(u - domain$upper, 0)
  switch(order + 2,
    cbind(-below^2, above^2) / 2,
    cbind(below, above),
    cbind(-(below > 1e-9), above > 1e-9)
  )
}

series_kinds <- function(trend, waves, prefix = "") {
  paste0(prefix, c(c("constant", "line")[seq_len(trend)], rep("wave", waves)))
}

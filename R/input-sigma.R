# A sigma that the user gives.

is_known <- function(sigma) is.numeric(sigma) || is.function(sigma)

# A function's log(sigma^2) on an even grid over the window, or NULL. A fit
# keeps these numbers, so that it cannot change with the function's variables.
tabulate_sigma <- function(sigma, domain) {
  if (!is.function(sigma)) {
    return(NULL)
  }
  x <- seq(domain$window[1], domain$window[2], length.out = 4097)
  # The end of a period is its start again, where the function may jump.
  if (domain$periodic) x[4097] <- x[4097] - 1e-12 * domain$span
  values <- call_on_positions(sigma, x, "sigma")
  bad <- which(!is.finite(values) | values <= 0)[1]
  if (!is.na(bad)) {
    abort("`sigma` must be positive; at ", x[bad], " it is ", values[bad], ".")
  }
  2 * log(values)
}

call_on_positions <- function(f, x, name) {
  values <- tryCatch(f(x), error = function(e) {
    abort("`", name, "` fails on a vector of positions: ", conditionMessage(e))
  })
  if (!is.numeric(values) || !length(values) %in% c(1, length(x))) {
    abort("`", name, "` must return one number for each position.")
  }
  rep_len(as.double(values), length(x))
}

# The table as a function of the standard position.
known_log_variance <- function(table, domain) {
  curve <- stats::splinefun(seq(0, 1, length.out = length(table)), table)
  function(u) {
    curve((window_position(domain, u) - domain$window[1]) / diff(domain$window))
  }
}

# Its root mean square `level` over the weighted positions `u`, and the function
# `log_relative` for log(sigma^2 / level^2).
known_sigma <- function(data, sigma, u, weight) {
  if (is.numeric(sigma)) {
    return(list(level = sigma, log_relative = function(u) 0 * u))
  }
  log_variance <- known_log_variance(data$known, data$domain)
  variance <- sum(weight * exp(log_variance(u))) / sum(weight)
  list(
    level = sqrt(variance),
    log_relative = function(u) log_variance(u) - log(variance)
  )
}

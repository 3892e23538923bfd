# Simulation programs write at equal steps, but print rounded times, and GROMACS
# keeps them in single precision. Taken as printed, they are uneven or tied.

# c(absolute, relative) error of a layout's times, which have a fixed number of
# decimals or else six significant digits. Delimited text may truly be uneven,
# so its times are taken as rounded only if a minority are tied.
time_precision <- function(layout) {
  text <- cells_at(layout$sample, layout$time)
  decimals <- unique(nchar(sub("^[^.]*[.]?", "", text, perl = TRUE)))
  fixed <- length(decimals) == 1 && isTRUE(decimals > 0) &&
    !any(grepl("[eE]", text))
  ties <- mean(text == c("", utils::head(text, -1)))
  if (layout$format != "delimited") {
    if (fixed) c(10^-decimals / 2, 2^-23) else c(0, 5e-6)
  } else if (isTRUE(fixed && ties > 0 && ties < 1 / 3)) {
    c(10^-decimals / 2, 0)
  }
}

# A block's times, with each stretch that is an arithmetic progression up to
# rounding replaced by that progression. reader$grid carries the last one on.
even_times <- function(reader, rows) {
  time <- rows$time
  at <- probe_rows(length(time))
  error <- sum(reader$layout$precision * c(1, max(abs(time[at]))))
  at <- at[at > 1 & !repeats_row(rows, pmax(at, 2))]
  steps <- time[at] - time[at - 1]
  wobble <- abs(steps - stats::median(steps))
  near <- wobble < 3 * error
  # Rounding moves many steps a little; missing frames move few, or by more.
  rounded <- sum(near & wobble > 1e-4 * error) >= max(2, sum(near) / 100) &&
    mean(near) > input_tolerances$near_steps
  if (is.null(reader$grid) && !rounded) return(time)
  fit_progression(time, error, reader) %||% {
    steps <- diff(time)
    breaks <- steps < 0 | abs(steps - stats::median(steps)) > 3 * error
    unlist(use.names = FALSE, lapply(
      split(time, cumsum(c(0, breaks))),
      function(time) fit_progression(time, error, reader) %||% time
    ))
  }
}

# Rows from all over, and from the end, where rounding is coarsest.
probe_rows <- function(n) {
  unique(c(round(seq(1, n, length.out = 500)), max(n - 500, 1):n))
}

# The progression within `error` of all times, or NULL. It carries on the last
# one if it can. Otherwise its step has the fewest digits, and it starts at a
# multiple of the step if it can.
fit_progression <- function(time, error, reader) {
  n <- length(time)
  k <- probe_rows(n) - 1
  slack <- input_tolerances$time_slack * error
  slope <- if (n > 2) stats::cov(k, time[k + 1]) / stats::var(k) else 0
  for (step in c(reader$grid[2], if (slope > 0) signif(slope, 1:12))) {
    offsets <- time[k + 1] - k * step
    middle <- mean(range(offsets))
    starts <- c(reader$grid[1], round(middle / step) * step, middle)
    start <- Find(function(x) all(abs(offsets - x) <= slack), starts)
    if (is.null(start)) next
    # Whole numbers over a power of ten equal the decimals that they stand for.
    scale <- 10^(14 - ceiling(log10(abs(start) + n * step)))
    by <- signif(step * scale, 13)
    even <- seq.int(round(start * scale), by = by, length.out = n) / scale
    if (max(abs(even - time)) <= slack) {
      reader$grid <- c(even[n] + step, step)
      return(even)
    }
  }
}

# The fitted process seen from observed pairs. Lengths are in standard units and
# times in the user's.

# The normal score of each pair at the fit's lag.
transition_residuals <- function(fit) {
  lag <- fit$observation$lag
  over_windows(fit_paths(fit), fitted_process(fit), function(paths, process) {
    list(unlist(lapply(pair_blocks(paths, lag), function(own) {
      pairs <- standard_pairs(process, sample_pairs(own, lag, Inf))
      normal_scores(process, pairs)
    })))
  }, lag)[[1]]
}

# Joins the results of `each(paths, process)` for the windows that have pairs
# `lag` steps apart, each under its own bias.
over_windows <- function(paths, process, each, lag) {
  bind_parts(lapply(paired_windows(paths, lag), function(own) {
    each(own, if (is.null(own$bias)) process else biased_process(process, own))
  }))
}

some_starts <- function(paths, domain) {
  to_standard(domain, sample_pairs(paths, 1, tolerances$spread_pairs)$from)
}

# Beyond the paths, the bias's force is held within twice what they felt.
biased_process <- function(process, paths) {
  width <- process$grid[2] - process$grid[1]
  slope <- function(u) bias_rise(paths$bias, process$domain, u, width) / width
  u <- some_starts(paths, process$domain)
  most <- 2 * max(abs(slope(u)))
  slope <- clamp(slope(process$grid), -most, most)
  curves <- process$curves
  energy <- cumsum(slope) * width
  with_curves(
    process, curves$drift - curves$sigma^2 / 2 * slope, curves$sigma,
    curves$density * exp(min(energy) - energy), u
  )
}

# The drift and variance on a grid, the variance of an observation's `error`,
# and the sizes that they take where the data lie.
fitted_process <- function(fit) {
  domain <- fit$domain
  limits <- if (domain$periodic) {
    generator_limits(domain)
  } else {
    within_walls(domain)
  }
  sample <- estimated_process(fit, limits, least = 4096)
  rounding <- fit$observation$rounding / domain$span
  process <- list(
    domain = domain, grid = sample$grid, wraps = fit_paths(fit)$wrap > 0,
    # Rounding counts twice: once itself, once for the spreading that undoes it.
    rounding = rounding,
    error = fit$observation$error / domain$span^2 + rounding^2 / 6,
    dither = sqrt(fit$observation$dither) / domain$span, lost = lost_time(fit)
  )
  with_curves(
    process, drop(sample$drift), exp(drop(sample$log_variance) / 2),
    sample$density, some_starts(fit$data$paths, domain)
  )
}

with_curves <- function(process, drift, sigma, density, u) {
  slope <- function(values) {
    steps <- diff(values) / (process$grid[2] - process$grid[1])
    (c(steps[1], steps) + c(steps, steps[length(steps)])) / 2
  }
  process$curves <- list(
    drift = drift, sigma = sigma, drift_slope = slope(drift),
    sigma_slope = slope(sigma), density = density
  )
  at <- function(name) process_values(process, name, u)
  size <- function(x, share) stats::quantile(abs(x), share, names = FALSE)
  process$sizes <- list(
    least_sigma = size(at("sigma"), 0.1), most_sigma = size(at("sigma"), 1),
    steepness = size(at("drift") / at("sigma")^2, 0.9),
    rate = size(at("drift_slope"), 0.9) + 4 * size(at("sigma_slope"), 0.9)^2
  )
  process
}

process_values <- function(process, name, u) {
  ends <- process$grid[c(1, length(process$grid))]
  if (process$domain$periodic) u <- u - floor(u - ends[1])
  u <- clamp(u, ends[1], ends[2])
  drop(interpolate_rows(process$grid, as.matrix(process$curves[[name]]), u))
}

# list(u, move, duration). Rounded values are spread over their step, and
# blurred ones given their dither, always in the same way.
standard_pairs <- function(process, pairs) {
  u <- to_standard(process$domain, pairs$from)
  move <- if (is.null(process$domain$lamperti)) {
    pairs$move / process$domain$span
  } else {
    to_standard(process$domain, pairs$from + pairs$move) - u
  }
  if (process$rounding + process$dither > 0) {
    spread <- function(seed) {
      normals <- function(seed) .Call(C_normals, length(u), seed)
      process$rounding * (stats::pnorm(normals(seed)) - 0.5) +
        process$dither * normals(seed + 2)
    }
    first <- spread(1)
    u <- u + first
    move <- move + spread(2) - first
  }
  if (process$domain$periodic) u <- u - floor(u)
  # The shortened time does not hold below the lag, where it could vanish.
  duration <- pmax(pairs$duration - process$lost, pairs$duration / 2)
  list(u = u, move = move, duration = duration)
}

# The chain's law is not resolved beyond a probability of 1e-10.
largest_score <- -stats::qnorm(1e-10)

normal_scores <- function(process, pairs) {
  limited <- function(score) clamp(score, -largest_score, largest_score)
  over_laws(
    process, pairs,
    short = function(law, pairs) {
      z <- (pairs$move - law$mean) / law$deviation
      limited(z - law$skew / 6 * (limited(z)^2 - 1))
    },
    long = function(pairs, duration) {
      limited(stats::qnorm(chain_scores(process, pairs, duration)))
    }
  )
}

# The mean square of the change in `observable` for each pair, given its start.
expected_squares <- function(process, pairs, observable) {
  over_laws(
    process, pairs,
    short = function(law, pairs) {
      at <- function(z) {
        observable(pairs$u + law$mean + z * law$deviation) - observable(pairs$u)
      }
      (at(-1)^2 + at(1)^2) / 2
    },
    long = function(pairs, duration) {
      chain_scores(process, pairs, duration, observable)
    }
  )
}

# A number for each pair, from `short(short_law(), pairs)` where an expansion in
# time is enough, and else from `long(pairs, duration)`. Between durations
# at most half an octave apart it is interpolated.
over_laws <- function(process, pairs, short, long) {
  take <- function(rows) {
    if (length(rows) < length(pairs$u)) take_rows(pairs, rows) else pairs
  }
  out <- numeric(length(pairs$u))
  is_short <- is_short_step(process, pairs$duration)
  if (any(is_short)) {
    some <- take(which(is_short))
    out[is_short] <- short(short_law(process, some), some)
  }
  rows <- which(!is_short)
  if (length(rows) == 0) {
    return(out)
  }
  limits <- log2(range(pairs$duration[rows]))
  gaps <- ceiling(2 * diff(limits) - 1e-3)
  if (gaps == 0) {
    return(replace(out, rows, long(take(rows), 2^limits[1])))
  }
  place <- (log2(pairs$duration[rows]) - limits[1]) * gaps / diff(limits)
  for (knot in 0:gaps) {
    weight <- 1 - abs(place - knot)
    near <- which(weight > 1e-6)
    if (length(near) == 0) next
    duration <- 2^(limits[1] + diff(limits) * knot / gaps)
    out[rows[near]] <- out[rows[near]] +
      weight[near] * long(take(rows[near]), duration)
  }
  out
}

# Drift fields of two coordinates with known truths. Each has
# its `drift`, a function of x and y; its `period`, `sigma` and `start`; whether
# it is `reversible`; and the `time` by which its steps are scaled.

new_field <- function(drift, period = c(1, 1), sigma = 1, reversible = FALSE,
                      start = c(0, 0), time = 1) {
  as.list(environment())
}

# Minus the gradient of a potential.
downhill <- function(potential, h = 1e-6) {
  function(x, y) {
    cbind(
      potential(x - h, y) - potential(x + h, y),
      potential(x, y - h) - potential(x, y + h)
    ) / (2 * h)
  }
}

three_waves <- downhill(function(x, y) {
  0.5 * cospi(2 * x) + 0.4 * cospi(2 * (x - y)) + 0.3 * sinpi(4 * y)
})

# Every wave up to frequency 6, with sizes that fall as this `power` of it.
many_waves <- function(size, power, seed) {
  k <- as.matrix(expand.grid(0:6, -6:6))
  k <- k[(k[, 1] > 0 | k[, 2] > 0) & rowSums(k^2) <= 36, ]
  # The phases need only be unlike each other.
  phase <- (seq_len(nrow(k))^2 * sqrt(seed)) %% 1
  amplitude <- size * rowSums(k^2)^(-power / 2)
  function(x, y) {
    wave <- sinpi(2 * (outer(x, k[, 1]) + outer(y, k[, 2]) +
                         rep(phase, each = length(x))))
    wave %*% (amplitude * k)
  }
}

muller_brown <- function(x, y) {
  term <- function(size, a, b, c, x0, y0) {
    size * exp(a * (x - x0)^2 + b * (x - x0) * (y - y0) + c * (y - y0)^2)
  }
  term(-200, -1, 0, -10, 1, 0) + term(-100, -1, 0, -10, 0, 0.5) +
    term(-170, -6.5, 11, -6.5, -0.5, 1.5) + term(15, 0.7, 0.6, 0.7, -1, 1)
}

fields <- list(
  three_waves_sheared = new_field(function(x, y) {
    three_waves(x, y) + cbind(sinpi(2 * y), 0)
  }),
  three_waves = new_field(three_waves, reversible = TRUE),
  many_waves = new_field(many_waves(2, 3, 2), reversible = TRUE),
  many_waves_stirred = new_field(function(x, y) {
    many_waves(2, 3, 3)(x, y) +
      many_waves(1.5, 3.5, 5)(x, y) %*% rbind(0:1, -1:0)
  }),
  narrow_well = new_field(downhill(function(x, y) {
    -1.5 * exp(2.5 * (cospi(2 * x) + cospi(2 * y) - 2))
  }), reversible = TRUE),
  # At kT = 25, with a diffusion coefficient of 1/2.
  muller_brown = new_field(
    downhill(function(x, y) muller_brown(x, y) / 50), c(Inf, Inf),
    reversible = TRUE, start = c(-0.5, 1.5), time = 0.3
  ),
  limit_cycle = new_field(function(x, y) {
    (1 - x^2 - y^2) * cbind(x, y) + 1.5 * cbind(-y, x)
  }, c(Inf, Inf), 0.5, start = c(1, 0), time = 5)
)

simulate_path <- function(field, duration, dt) {
  simulate_diffusion(
    field$drift, duration * field$time, dt * field$time, field$period,
    field$sigma, start = field$start
  )
}

# The peer: for each component, REML on the mean moves in 32 by 32 bins,
# weighted by the time spent, with 10 by 10 terms and known scale.
field_gam <- function(x, dt, period = c(1, 1), sigma = 1) {
  torus <- all(is.finite(period))
  last <- nrow(x)
  from <- x[-last, ]
  move <- x[-1, ] - from
  if (torus) {
    from <- from %% 1
    move <- move - round(move)
  }
  ends <- if (torus) cbind(0:1, 0:1) else apply(from, 2, range)
  place <- function(axis) {
    as.integer((from[, axis] - ends[1, axis]) * (31.999 / diff(ends[, axis])))
  }
  sums <- rowsum(cbind(1, from, move), place(1) + 32L * place(2))
  bins <- data.frame(x = sums[, 2] / sums[, 1], y = sums[, 3] / sums[, 1])
  time <- sums[, 1] * dt
  lapply(4:5, function(column) {
    mgcv::gam(
      rate ~ te(x, y, bs = if (torus) "cc" else "cr", k = 10),
      data = cbind(bins, rate = sums[, column] / time, time = time),
      weights = time, scale = sigma^2, method = "REML",
      knots = if (torus) list(x = 0:1, y = 0:1)
    )
  })
}

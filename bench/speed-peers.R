# Each call beside a peer's on the same data. `ratio` is the peer's time over
# ours.

source("bench/truths.R")

side_by_side <- function(job, ours, peer) {
  ours <- measure(substitute(ours), parent.frame())
  peer <- measure(substitute(peer), parent.frame())
  data.frame(
    job = job, seconds = ours[[1]], megabytes = ours[[2]],
    peer_seconds = peer[[1]], ratio = peer[[1]] / ours[[1]]
  )
}

increments <- function(x, dt) {
  move <- diff(x)
  data.frame(u = x[-length(x)], rate = (move - round(move)) / dt)
}

cyclic <- rate ~ s(u, bs = "cc", k = 20)

time_drift <- function(n, dt) {
  x <- simulate_diffusion(timing_drift, n * dt, dt, wrap = TRUE)$x
  ours <- function(...) credible_band(fit_drift(x, dt, period = 1, ...))
  job <- function(text) paste0(text, ", n = ", n, ", dt = ", dt)
  rbind(
    if (n >= 1e6) {
      rbind(
        side_by_side(job("default : binned GAM"), ours(), binned_gam(x, dt)),
        side_by_side(
          job("continuous : binned GAM"), ours(likelihood = "continuous"),
          binned_gam(x, dt)
        )
      )
    },
    if (n == 1e6) {
      rbind(
        side_by_side(
          job("default : bam"), ours(),
          mgcv::bam(cyclic, data = increments(x, dt), discrete = TRUE)
        ),
        if (requireNamespace("Langevin", quietly = TRUE)) {
          side_by_side(
            job("default : Langevin1D"), ours(),
            Langevin::Langevin1D(x, 50, 1:3, sf = 1 / dt)
          )
        }
      )
    },
    if (n <= 1e5) {
      rbind(
        side_by_side(
          job("default : gam"), ours(),
          mgcv::gam(cyclic, data = increments(x, dt), method = "REML")
        ),
        if (requireNamespace("sde", quietly = TRUE)) {
          side_by_side(
            job("default : ksdrift"), ours(), sde::ksdrift(ts(x, deltat = dt))
          )
        }
      )
    }
  )
}

time_signal <- function(n) {
  x <- runif(n)
  y <- timing_signal(x) + rnorm(n, sd = 0.5)
  ours <- function() credible_band(fit_signal(y, x))
  rbind(
    side_by_side(
      paste("signal : smooth.spline, n =", n), ours(), smooth.spline(x, y)
    ),
    if (n <= 1e5) {
      side_by_side(
        paste("signal : gam, n =", n), ours(),
        mgcv::gam(y ~ s(x), method = "REML")
      )
    }
  )
}

# A drift's fit and band beside gam(), on the small inputs that cost most.
time_hard <- function(n) {
  job <- function(text) paste0(text, " : gam, n = ", n)
  drift <- function(text, x, time) {
    side_by_side(
      job(text), credible_band(fit_drift(x, time = time, period = 1)),
      mgcv::gam(cyclic, data = increments(x, diff(time)), method = "REML")
    )
  }
  path <- function(steps, dt) {
    simulate_diffusion(timing_drift, steps * dt, dt, wrap = TRUE)
  }
  coarse <- path(n, 0.1)
  uneven <- path(10 * n, 0.001)[sort(sample(10 * n, n)), ]
  rbind(
    drift("drift, dt = 0.1", coarse$x, coarse$time),
    drift("drift, random times", uneven$x, uneven$time)
  )
}

# Fit and band of the `shapes` that cost a signal most, beside `peer(y, x)`.
time_shapes <- function(n, shapes, name, peer) {
  x <- runif(n)
  truths <- alist(
    kink = 6 * abs(x - 0.6), step = 2 * (x > 0.3),
    spike = x + 3 / (1 + ((x - 0.7) / 0.01)^2),
    rough = rough_curve(1, 1, 3)(x),
    Doppler = 6 * sqrt(x - x^2) * sin(6.6 / (x + 0.05))
  )
  do.call(rbind, lapply(shapes, function(shape) {
    y <- eval(truths[[shape]]) + rnorm(n, sd = 0.3)
    side_by_side(
      paste0("signal, ", shape, " : ", name, ", n = ", n),
      credible_band(fit_signal(y, x)), peer(y, x)
    )
  }))
}

time_signals <- function() {
  shapes <- c("kink", "step", "spike", "rough", "Doppler")
  gam <- function(y, x) mgcv::gam(y ~ s(x), method = "REML")
  rbind(
    do.call(rbind, lapply(10^(6:3), time_signal)),
    time_shapes(1e3, shapes, "gam", gam), time_shapes(1e4, shapes, "gam", gam),
    time_shapes(2000, "step", "adaptive gam", function(y, x) {
      mgcv::gam(y ~ s(x, bs = "ad"), method = "REML")
    }),
    time_shapes(1e6, c("step", "rough"), "smooth.spline", function(y, x) {
      smooth.spline(x, y)
    })
  )
}

# A field that no default was tuned on, with a rotation.
timing_field <- function(x, y) {
  cbind(
    2 * cospi(2 * x) - sinpi(2 * y) * exp(sinpi(2 * x)), 3 * sinpi(2 * (x + y))
  )
}

time_field <- function(n, dt) {
  x <- simulate_diffusion(timing_field, n * dt, dt, c(1, 1), wrap = TRUE)$x
  side_by_side(
    paste0("two axes : binned te() GAM, n = ", n, ", dt = ", dt),
    credible_band(fit_drift(x, dt, period = c(1, 1))), field_gam(x, dt)
  )
}

time_fields <- function() {
  do.call(rbind, Map(
    time_field, c(1e4, 1e5, 1e5, 1e5, 1e6, 1e6, 1e7, 1e7),
    c(0.01, 0.001, 0.01, 0.03, 0.001, 0.01, 1e-4, 0.01)
  ))
}

vectorised_mixture <- function(x, n, q) {
  i <- seq_along(x)
  evidence <- vapply(q, function(q) {
    sum(dnorm(x, sd = sqrt(1 / n + i^(-2 * q - 1)), log = TRUE))
  }, 1)
  weight <- proportions(exp(evidence - max(evidence)))
  mean <- square <- 0
  for (k in which(weight > 1e-18)) {
    variance <- 1 / (n + i^(2 * q[k] + 1))
    mean <- mean + weight[k] * n * x * variance
    square <- square + weight[k] * (variance + (n * x * variance)^2)
  }
  list(weight = weight, mean = mean, variance = square - mean^2)
}

time_peers <- function() {
  z <- timing_sequence(1e6)
  q <- seq(0.1, 5, length.out = 100)
  long <- simulate_diffusion(timing_drift, 1e4, 0.002)
  square <- crossprod(matrix(rnorm(3e4), 10)) + diag(3000)
  treering <- data.frame(y = c(datasets::treering), x = 1:7980)
  rbind(
    do.call(rbind, Map(
      time_drift, c(1e7, 1e7, 1e6, 1e6, 1e5, 1e4, 1e3),
      c(1e-4, 0.01, 1e-4, 0.01, 0.01, 0.01, 0.01)
    )),
    time_signals(),
    time_hard(1e4), time_hard(1e3),
    side_by_side(
      "signal : gam, treering", credible_band(fit_signal(y ~ x, treering)),
      mgcv::gam(y ~ s(x), data = treering, method = "REML")
    ),
    side_by_side(
      "sequence : vectorised R, 1e6 by 100",
      fit_sequence(z, 1e4, belitser_ghosal_prior(q)),
      vectorised_mixture(z, 1e4, q)
    ),
    side_by_side(
      "waaij_prior(), T = 1e4 : chol(3000)",
      credible_band(fit_drift(
        long, sigma = 1, prior = waaij_prior(), likelihood = "continuous"
      )),
      chol(square)
    )
  )
}

# Random inputs with the awkward features of real ones.

awkward_values <- function(x) {
  size <- length(x)
  if (runif(1) < 0.25) x <- round(x / sd(x), sample(0:2, 1))
  if (runif(1) < 0.2) x[sample(size, ceiling(size * runif(1, 0, 0.6)))] <- NA
  if (runif(1) < 0.15) x[sample(size, 1)] <- 10^runif(1, 0, 4)
  if (runif(1) < 0.1) x <- rep(x, each = 3)[seq_len(size)]
  x
}

awkward_size <- function() sample(c(2:8, 20, 100, 500, 3000), 1)

awkward_drift <- function(size = awkward_size()) {
  x <- switch(sample(5, 1),
    cumsum(rnorm(size, sd = 10^runif(1, -4, 0))),
    sample_ou(size, 10^runif(1, -2, 1)) * 10^runif(1, -2, 0),
    sample(c(0, 0.25, 0.5, 1), size, replace = TRUE),
    seq_len(size) * runif(1) + rnorm(size, sd = 10^runif(1, -6, -1)),
    cumsum(rt(size, 1.5)) / 50
  )
  unit <- 10^sample(c(-12, 0, 0, 12), 1)
  arguments <- list(
    x = (awkward_values(x) + sample(c(0, 1e6), 1)) * unit,
    period = sample(c(1, Inf), 1) * unit,
    likelihood = sample(c("auto", "auto", "continuous", "transition"), 1),
    sigma = sample(list(NULL, NULL, "constant"), 1)[[1]]
  )
  step <- 10^sample(c(-12, -2, 12), 1)
  if (runif(1) < 0.25) {
    c(arguments, list(time = cumsum(rexp(size)^sample(1:3, 1) + 1e-4) * step))
  } else {
    c(arguments, list(dt = step))
  }
}

# Two axes from two draws of `awkward(size)`.
awkward_pair <- function(awkward) {
  function(size = min(awkward_size(), 500)) {
    axes <- list(awkward(size), awkward(size))
    both <- function(part) sapply(axes, `[[`, part)
    replace(axes[[1]], c("x", "period"), list(both("x"), both("period")))
  }
}

awkward_signal <- function(size = min(awkward_size(), 500)) {
  x <- switch(sample(4, 1),
    seq_len(size), runif(size), sample(6, size, TRUE), exp(rnorm(size, sd = 3))
  )
  y <- sin(5 * x / max(x)) + rnorm(size, sd = 10^runif(1, -3, 1))
  unit <- 10^sample(c(-12, 0, 12), 2)
  list(
    y = (awkward_values(y) + sample(c(0, 1e6), 1)) * unit[1], x = x * unit[2],
    period = sample(c(max(x), Inf), 1) * unit[2],
    weights = if (runif(1) < 0.3) rexp(size)^4 * 10^runif(1, -12, 12)
  )
}

awkward_sequence <- function() {
  size <- awkward_size() - 1
  unit <- 10^sample(c(-12, 0, 12), 1)
  n <- 10^runif(sample(c(1, size), 1), -2, 12)
  x <- rnorm(size) * seq_len(size)^-runif(1, 0, 3) * (runif(1) < 0.8)
  priors <- list(
    sobolev_prior(), sobolev_prior(tuning = "empirical"),
    zhao_prior(c(0.05, 20)), belitser_ghosal_prior(c(0.05, 1, 20)),
    sobolev_prior(terms = 3)
  )
  list(
    x = awkward_values(x + rnorm(size) / sqrt(n)) * unit, n = n / unit^2,
    prior = sample(priors, 1)[[1]]
  )
}

# "finite", "refused", or what went wrong.
outcome <- function(model, arguments) {
  tryCatch(
    {
      fit <- suppressMessages(do.call(model, arguments))
      numbers <- c(
        unlist(Filter(is.numeric, credible_band(fit))), logLik(fit),
        if (!is_field(fit)) credible_ball(fit)$radius,
        if (is_drift(fit)) predict(fit, fit$data$start, "density")
      )
      if (is_drift(fit)) diagnose(fit, plot = FALSE)
      if (all(is.finite(numbers))) "finite" else "not finite"
    },
    seriesbayes_error = function(e) "refused",
    condition = conditionMessage
  )
}

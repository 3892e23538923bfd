# The search's starting state for a path, with the parts that a test sets.
transition_state <- function(x, dt, period, sigma = NULL, noise = NULL) {
  request <- list(prior = sobolev_prior(), sigma = sigma)
  data <- drift_data(x, dt, NULL, period, request)
  task <- transition_task(data, request, list(lag = 1, noise = noise))
  state <- first_state(task)
  state$lattices <- lapply(state$lattices, with_origins, state$parts)
  c(state, list(basis = data$basis))
}

chain_law <- function(state) {
  lattice <- state$lattices[[1]]
  lattice$origins <- rep(1, length(lattice$u))
  chain <- new_chain(lattice, state$parts, 1e-9)
  list(
    law = .Call(C_transition_score, lattice, chain, TRUE)$law,
    move = (lattice$lowest + seq_len(nrow(lattice$counts)) - 1) * lattice$width,
    width = lattice$width, u = lattice$u
  )
}

test_that("a constant drift gives the wrapped normal law", {
  set.seed(1)
  for (dt in c(0.002, 0.03)) {
    x <- cumsum(rnorm(5000, 5 * dt, sqrt(dt))) %% 1
    state <- transition_state(x, dt, 1, sigma = 1)
    state$parts$drift <- replace(0 * state$parts$drift, 1, 5)
    found <- chain_law(state)
    deviation <- sqrt(dt + found$width^2 / 6)
    exact <- rowSums(dnorm(outer(found$move, -2:2, `+`), 5 * dt, deviation))
    cell <- which.max(state$lattices[[1]]$starts)
    expect_lt(sum(abs(found$law[, cell] - exact * found$width)) / 2, 0.01)
  }
})

test_that("a linear drift gives the Ornstein-Uhlenbeck law", {
  set.seed(2)
  state <- transition_state(sample_ou(2e4, 0.5), 0.5, Inf, sigma = sqrt(2))
  span <- state$basis$span
  centre <- to_standard(state$basis, 0)
  slope <- -span^2 / 2
  state$parts$drift <- replace(
    0 * state$parts$drift, 1:2, slope * c(0.5 - centre, 1)
  )
  found <- chain_law(state)
  for (start in c(-2, 0.5)) {
    cell <- which.min(abs(from_standard(state$basis, found$u) - start))
    start <- from_standard(state$basis, found$u[cell])
    end <- start + found$move * span
    cells <- (found$width * span)^2 / 12 * (1 + exp(-1))
    exact <- dnorm(end, start * exp(-0.5), sqrt(1 - exp(-1) + cells))
    expect_lt(
      sum(abs(found$law[, cell] - exact * found$width * span)) / 2, 0.01
    )
  }
})

test_that("the gradient and the information match numerical derivatives", {
  set.seed(3)
  tilted <- function(x) 4 + two_modes(x)
  cases <- list(
    list(simulate_diffusion(tilted, 100, 0.01)$x, 0.01, 1),
    list(simulate_diffusion(tilted, 5, 5e-4)$x, 5e-4, 1),
    list(sample_ou(5000, 0.2), 0.2, Inf)
  )
  for (case in cases) {
    state <- transition_state(
      case[[1]], case[[2]], case[[3]], noise = case[[2]] / 20
    )
    state$parts$shape <- state$parts$shape +
      rnorm(length(state$parts$shape), 0, 0.02)
    theta <- unlist(state$parts)
    direction <- rnorm(length(theta), sd = 1e-5)
    moved <- function(sign) relist(theta + sign * direction, state$parts)
    value <- function(sign) {
      transition_score(state$lattices, moved(sign), 1e-6)$log_likelihood
    }
    gradient <- transition_score(state$lattices, state$parts, 1e-6)$gradient
    expect_equal(sum(gradient * direction), (value(1) - value(-1)) / 2,
                 tolerance = 1e-3)

    lattice <- state$lattices[[1]]
    lattice$group_starts <- which(lattice$starts > 0) - 1
    lattice$group_moves <- lattice$starts[lattice$starts > 0]
    law <- function(sign) {
      chain <- new_chain(lattice, moved(sign), 1e-6)
      .Call(C_transition_score, lattice, chain, TRUE)$law
    }
    terms <- (law(1) - law(-1))^2 / 4 / (law(0) + 1e-8)
    expected <- lattice$weight * sum(colSums(terms) * lattice$starts)
    along <- function(lattice) {
      information <- transition_information(list(lattice), state$parts, 1e-6)
      sum(direction * (information %*% direction))
    }
    expect_equal(along(lattice) / expected, 1, tolerance = 0.01)
    expect_equal(along(state$lattices[[1]]) / expected, 1, tolerance = 0.1)
  }
})

test_that("the Gaussian approximation agrees with a plain MCMC", {
  set.seed(4)
  dt <- 0.02
  x <- simulate_diffusion(function(x) 3 * sin(2 * pi * x), 60, dt)$x %% 1
  fit <- fit_drift(
    x, dt, period = 1, sigma = "constant", lag = 1, noise = 0,
    prior = sobolev_prior(smoothness = 1, scale = 3, terms = 2)
  )

  # The forward equation in a Fourier basis, solved by its eigenvectors.
  k <- -7:7
  from <- exp(-2i * pi * outer(x[-length(x)], k))
  to <- exp(2i * pi * outer(x[-1], k))
  log_posterior <- function(theta) {
    upper <- complex(real = theta[3], imaginary = -theta[2]) / sqrt(2)
    drift <- theta[1] *
      diag(15) +
      upper * outer(k, k, function(i, j) i == j + 1) +
      Conj(upper) * outer(k, k, function(i, j) i == j - 1)
    operator <- -2i * pi * k * drift - diag(2 * pi^2 * k^2 * exp(theta[4]))
    modes <- eigen(operator * dt, symmetric = FALSE)
    step <- modes$vectors %*% (exp(modes$values) * solve(modes$vectors))
    density <- Re(rowSums((to %*% step) * from))
    sum(log(pmax(density, 1e-12))) - sum((theta[1:3] / c(10, 3, 3))^2) / 2
  }
  theta <- c(0, 2, 0, 0)
  value <- log_posterior(theta)
  chain <- t(replicate(2500, {
    proposal <- theta + rnorm(4, sd = c(0.13, 0.17, 0.15, 0.03))
    proposed <- log_posterior(proposal)
    if (log(runif(1)) < proposed - value) {
      theta <<- proposal
      value <<- proposed
    }
    theta
  }))[-(1:200), 1:3]
  deviation <- unname(sqrt(diag(vcov(fit))))
  expect_lt(max(abs(colMeans(chain) - coef(fit)) / deviation), 0.35)
  expect_lt(max(abs(apply(chain, 2, sd) / deviation - 1)), 0.2)
})

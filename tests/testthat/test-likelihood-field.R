# The transition likelihood on a path, at its first mode.
field_mode_of <- function(x, dt, period, noise = NULL) {
  request <- check_field_request(list(
    prior = sobolev_prior(), likelihood = "transition", kT = 1,
    reversible = FALSE, lag = 1
  ))
  data <- field_data(x, dt, NULL, period, request)
  markov <- choose_field_lag(data, request)
  markov$noise <- noise %||% c(0, 0)
  pilot <- fit_field_continuous(data, request, pilot = c(1, 1))
  task <- field_task(data, request, markov, pilot)
  c(field_mode(task, task$size, NULL), list(domain = data$domain))
}

test_that("the law is the exponential of the generator", {
  withr::local_seed(1)
  root <- rbind(c(1, 0), c(-0.5, 0.8))
  path <- simulate_diffusion(sheared_waves, 10, 0.02, c(1, 1), root)
  found <- field_mode_of(path$x, 0.02, 1)
  likelihood <- found$likelihood
  likelihood$wild <- 1e-12
  likelihood$depth <- 25
  table <- likelihood$lattices[[1]]
  grid <- likelihood$grid
  x <- found$x + (found$terms$series == 3) * rnorm(found$x, sd = 0.05)
  process <- found_process(replace(found, "x", list(x)), found$domain)
  centres <- grid_centres(grid, found$domain)
  fields <- mapply(
    series_at, series = c("energy", "scale", "stream", "stream"),
    order = list(c(0, 0), c(0, 0), 1:0, 0:1),
    MoreArgs = list(process = process, axes = centres, grid = TRUE)
  )
  own <- with_jumps(
    grid, found$domain, found$metric, diffusion_matrix(process)$value
  )
  chain <- .Call(C_field_rates, own, fields, NULL)
  cells <- nrow(fields)
  step <- diag(1 - rowSums(chain$rate) * table$time / 2^16)
  step[cbind(seq_len(cells), c(chain$end))] <- chain$rate * table$time / 2^16
  # With no blur a group's law is that of its starts.
  likelihood$lattices[[1]]$blur <- c(1e-12, 1e-12)
  group <- grid_cell(grid, cell_centres(grid, seq_len(cells) - 1), table$group)
  groups <- sort(unique(table$from))
  law <- proportions(outer(groups, group, `==`) %*% diag(table$observed), 1)
  for (i in 1:8) step <- step %*% step
  for (i in 1:256) law <- law %*% step
  expect_equal(
    .Call(C_likelihood, likelihood, x, x)$log_likelihood,
    sum(
      table$count * log(law[cbind(match(table$from, groups), table$move + 1)])
    ),
    tolerance = 1e-4
  )
})

test_that("the score and the information match numerical derivatives", {
  withr::local_seed(2)
  noisy <- sample_linear(2e4, 0.2) + rnorm(4e4, sd = 0.2)
  cases <- list(
    list(simulate_diffusion(sheared_waves, 300, 0.01, c(1, 1))$x, 0.01, 1),
    list(noisy, 0.2, Inf, c(0.04, 0.04))
  )
  for (case in cases) {
    found <- do.call(field_mode_of, case)
    at <- function(x) .Call(C_likelihood, found$likelihood, found$x, x)
    mode <- at(found$x)
    learnt <- found$variance > 0 | found$terms$series == 3
    direction <- learnt * rnorm(found$x, sd = 0.02) /
      sqrt(diag(mode$information) + 1)
    up <- at(found$x + direction)
    down <- at(found$x - direction)
    expect_equal(
      (up$log_likelihood - down$log_likelihood) / 2,
      sum(mode$gradient * direction), tolerance = 0.02
    )
    expect_equal(
      sum((down$gradient - up$gradient) * direction) / 2,
      drop(direction %*% mode$information %*% direction), tolerance = 0.2
    )
  }
})

test_that("the continuous likelihood is a regression of the moves", {
  withr::local_seed(3)
  x <- sample_linear(4000, 0.01, root = rbind(c(1, 0), c(0.3, 2)))
  request <- list(prior = sobolev_prior(), sigma = "constant", kT = 1)
  data <- field_data(x, 0.01, NULL, Inf, request)
  found <- fit_field_continuous(data, request)
  process <- found_process(found, data$domain)
  u <- standard_points(data$domain, x)
  log_likelihood <- function(coefficients) {
    process$x <- coefficients
    left <- diff(u) - 0.01 * field_drift(process, point_axes(u[-4000, ]))
    -sum((left %*% solve(2 * 0.01 * found$metric)) * left) / 2
  }
  model <- found$whole
  drift <- found$x * (found$terms$series > 0)
  for (factor in c(1, -1)) {
    b <- factor * drift
    expect_equal(
      sum(b * model$shift) - drop(b %*% model$gram %*% b) / 2,
      log_likelihood(b) - log_likelihood(0 * b), tolerance = 0.01
    )
  }
})

test_that("the expansion has the mean of a linear diffusion's move", {
  terms <- field_terms(c(FALSE, FALSE), c(energy = 1, stream = 1, scale = 0), 1)
  x <- replace(
    0 * terms$factor, which(
      terms$series > 0 & terms$functions[, 1] == 3
    ), c(3, 2)
  )
  process <- list(
    terms = terms, x = x, periodic = c(FALSE, FALSE), metric = diag(2)
  )
  slope <- t(field_drift(process, list(c(1.5, 0.5), c(0.5, 1.5))))
  centres <- list(1:5 / 6, 1:4 / 5)
  found <- step_expansion(process, centres, 0.01)
  expect_equal(found$jacobian[7, ], c(slope))
  expect_equal(
    found$higher,
    (grid_points(centres) - 0.5) %*% t(
      0.01 / 2 * slope %*% slope + 0.01^2 / 6 * slope %*% slope %*% slope
    )
  )
})

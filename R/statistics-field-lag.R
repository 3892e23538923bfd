# The lag and the noise on two axes: each axis is judged as in
# R/statistics-lag.R, given both coordinates of the point between two moves.

# list(lag, holds, memory, noise), with a first guess at each axis's noise
# variance, and the `test` of both axes as a function of the lag.
choose_field_lag <- function(data, request) {
  test <- field_markov_tests(data)
  judge <- function(axis, lag = request$lag) {
    own <- c(data$axes[[axis]], data["longest_lag"])
    if (!is.null(data$paths)) own$paths <- axis_paths(data$paths)[[axis]]
    request[c("lag", "noise")] <- list(lag, request$noise[axis])
    choose_lag(own, request, function(lag) test(lag)[[axis]])
  }
  each <- lapply(1:2, judge)
  memory <- each[[1]]$memory || each[[2]]$memory
  lags <- pluck_numbers(each, "lag")
  if (lags[1] != lags[2]) {
    shorter <- which.min(lags)
    each[[shorter]]$noise <- judge(shorter, max(lags))$noise
  }
  list(
    lag = max(lags), holds = each[[1]]$holds && each[[2]]$holds,
    memory = memory, test = test,
    noise = vapply(each, function(axis) sum(axis$noise), 1)
  )
}

field_markov_tests <- function(data) {
  known <- list()
  windows <- field_windows(data)
  least <- least_triples(windows)
  function(lag) {
    key <- as.character(lag)
    if (is.null(known[[key]])) {
      each <- lapply(windows, function(window) {
        triples <- if (is.null(window$paths)) {
          window$triples[[key]]
        } else {
          field_triples(window$paths, lag, data$grid)
        }
        field_correlations(triples, data$domain, least)
      })
      known[[key]] <<- lapply(1:2, function(axis) {
        pool_tests(lapply(each, `[[`, axis))
      })
    }
    known[[key]]
  }
}

# The test of src/markov.h along each axis. The function of the point is a
# series with as many terms as one axis has in its straight pieces.
field_correlations <- function(triples, domain, least) {
  unknown <- list(correlation = 0, error = Inf, variance = NaN, retained = 1)
  if (!isTRUE(triples$effective >= least)) {
    return(list(unknown, unknown))
  }
  count <- min(2 / 3 * sqrt(triples$effective), tolerances$markov_terms)
  terms <- bind_terms(
    tensor_terms(tensor_trend(domain$periodic, 0:1), "line"),
    wave_terms(sqrt(count / pi), "wave")
  )
  box <- occupied_box(triples, domain)
  designs <- axis_designs(terms, domain$periodic, box$centres)
  gram <- tensor_gram(terms, designs, designs, box$column(1))
  root <- cholesky(gram + diag(1e-9 * max(gram), nrow(gram)))
  total <- colSums(triples$sums)
  lapply(1:2, function(axis) {
    own <- 5 * axis - 4 + 1:5
    explained <- crossprod(vapply(own[1:2], function(column) {
      sums <- tensor_sums(terms, designs, box$column(column))
      backsolve(root, sums, transpose = TRUE)
    }, gram[, 1]))
    left <- pmax(total[own[4:5]] - diag(explained), 0)
    variance <- prod(sqrt(left))
    if (variance <= 1e-9 * total[own[5]] || triples$fourth[axis] == 0) {
      return(unknown)
    }
    # The two moves' means differ by the part of the drift that turns them back.
    whole <- left[2] + sum(explained * c(1, -1, -1, 1)) / 4
    list(
      correlation = (total[own[3]] - explained[1, 2]) / variance,
      error = sqrt(triples$fourth[axis] * total[1] / triples$effective) /
        prod(sqrt(total[own[4:5]])),
      variance = variance / total[1], retained = max(2 * left[2] / whole - 1, 0)
    )
  })
}

# The lines of a grid that hold some of these sums: their standard `centres`,
# and functions that `spread` a value for each cell, or a `column` of the sums,
# over them.
occupied_box <- function(sums, domain) {
  place <- cell_places(sums$grid, sums$cell) + 1
  used <- lapply(1:2, function(axis) {
    tabulate(place[, axis], sums$grid$cells[axis]) > 0
  })
  size <- vapply(used, sum, 1)
  index <- cumsum(used[[1]])[place[, 1]] +
    size[1] * (cumsum(used[[2]])[place[, 2]] - 1)
  spread <- function(values) {
    replace(matrix(0, size[1], size[2]), index, values)
  }
  list(
    centres = Map(`[`, grid_centres(sums$grid, domain), used), index = index,
    spread = spread, column = function(i) spread(sums$sums[, i])
  )
}

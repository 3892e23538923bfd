# Small numerical helpers.

log_sum_exp <- function(x) {
  top <- max(x)
  if (is.finite(top)) top + log(sum(exp(x - top))) else top
}

normalise_logs <- function(x) {
  weight <- exp(x - max(x))
  weight / sum(weight)
}

clamp <- function(x, lower, upper) {
  `attributes<-`(pmin.int(pmax.int(x, lower), upper), attributes(x))
}

# The values of these `ranks`, from 1, in a vector or in each row of a matrix.
order_statistics <- function(x, ranks) .Call(C_order_statistics, x, ranks)

# As median(), for doubles with no NA, at a tenth of its cost.
median_of <- function(x) {
  half <- (length(x) + 1) / 2
  sum(order_statistics(x, c(floor(half), ceiling(half)))) / 2
}

power_of_two <- function(at_least) 2^ceiling(log2(at_least) - 1e-9)

# 1 / x, but 0 for 0.
reciprocal <- function(x) replace(1 / x, x <= 1e-300, 0)

# The weighted sum of the unit vectors at these shares of a turn.
resultant <- function(turns, weight = 1) {
  sum(weight * complex(argument = 2 * pi * turns))
}

# Its direction, as a share of a turn.
mean_direction <- function(turns, weight = 1) {
  Arg(resultant(turns, weight)) / (2 * pi)
}

weighted_quantile <- function(x, weight, probability) {
  order <- order(x)
  mass <- cummax(cumsum(weight[order]))
  x[order][findInterval(probability * mass[length(mass)], mass) + 1]
}

# The Gauss rule of a discrete distribution: at most `size` nodes that share its
# first 2 * size - 1 moments (Golub and Welsch).
gauss_rule <- function(x, weight, size) .Call(C_gauss_rule, x, weight, size)

# The Gauss-Legendre rule on [0, 1].
legendre_rule <- function(size) {
  k <- seq_len(size - 1)
  jacobi <- matrix(0, size, size)
  jacobi[cbind(k + 1, k)] <- k / sqrt(4 * k^2 - 1)
  found <- eigen(jacobi, symmetric = TRUE)
  list(node = rev(found$values + 1) / 2, weight = found$vectors[1, ]^2)
}

# Linear interpolation of the rows of `values`, which stand at the even `grid`.
interpolate_rows <- function(grid, values, at) {
  place <- (at - grid[1]) / (grid[2] - grid[1])
  below <- clamp(floor(place), 0, length(grid) - 2)
  share <- place - below
  values[below + 1, , drop = FALSE] * (1 - share) +
    values[below + 2, , drop = FALSE] * share
}

# Reflects values into the interval between two limits, which may be infinite.
mirror <- function(x, limits) {
  if (min(x) >= limits[1] && max(x) <= limits[2]) {
    return(x)
  }
  if (!all(is.finite(limits))) {
    return(pmin(pmax(x, 2 * limits[1] - x), 2 * limits[2] - x))
  }
  limits[2] - abs((x - limits[1]) %% (2 * diff(limits)) - diff(limits))
}

# Matrix work that is shared among threads and can be interrupted, as base R's
# is not; see src/dense.h.

# left %*% right, or left %*% t(right).
product <- function(left, right, transposed = FALSE) {
  .Call(C_product, left, right, transposed)
}

# As chol(), for a matrix that may be singular.
cholesky <- function(x) or_indefinite(.Call(C_cholesky, x))

# The rising eigenvalues of a covariance, and the columns of `of` in the
# coordinates of its eigenvectors.
principal_axes <- function(x, of = diag(nrow(x))) {
  size <- max(diag(x), 1e-300)
  found <- or_indefinite(.Call(C_eigen, x / size, of))
  list(
    variance = pmax(found$values * size, 0), of = product(found$axes, found$of)
  )
}

# Quasi-Newton ascent from the Fisher information, in units of the prior's
# standard deviations. `moved` and `remaining` are the squared distances, in
# units of the posterior's, that it went and that are left to the mode.
climb <- function(state) {
  deviation <- sqrt(state$variances)
  precision <- state$information * tcrossprod(deviation)
  diag(precision) <- diag(precision) * (1 + 1e-12) + 1
  inverse <- chol2inv(chol(precision))
  part <- factor(
    rep(names(state$parts), lengths(state$parts)), names(state$parts)
  )
  at <- function(z, score = NULL) {
    parts <- split(z * deviation, part)
    score <- score %||% score_at(state, parts)
    if (!is.null(score)) {
      list(
        z = z, parts = parts, score = score,
        value = score$log_likelihood - sum(z^2) / 2,
        gradient = score$gradient * deviation - z
      )
    }
  }
  z <- unlist(state$parts, use.names = FALSE) / deviation
  # Terms whose prior has just shrunk restart from zero.
  here <- if (all(abs(z) < 50)) at(z, state$score) else at(z * (abs(z) < 50))
  if (is.null(here)) abort_unconverged()
  for (step in 0:8) {
    direction <- drop(inverse %*% here$gradient)
    state$remaining <- sum(direction * here$gradient)
    if (state$remaining < 0.05 || step == 8) break
    there <- line_search(at, here, direction, state$remaining)
    if (is.null(there)) break
    inverse <- bfgs_update(
      inverse, there$z - here$z, here$gradient - there$gradient
    )
    here <- there
  }
  state[c("parts", "score")] <- here[c("parts", "score")]
  change <- (here$z - z) * deviation
  state$moved <- sum(change * state$information %*% change, (here$z - z)^2)
  state
}

bfgs_update <- function(inverse, step, change) {
  curvature <- sum(step * change)
  if (curvature <= 0) {
    return(inverse)
  }
  image <- drop(inverse %*% change)
  inverse +
    (1 + sum(change * image) / curvature) * tcrossprod(step) / curvature -
    (outer(image, step) + outer(step, image)) / curvature
}

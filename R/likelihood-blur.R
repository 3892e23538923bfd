# A camera averages the path over its `exposure`. Successive moves then have
# covariance sigma^2 * exposure / 6 (Berglund, 2010), as if the observations had
# noise of negative variance. No law can be convolved with that, but the data
# can be given its opposite: they get half as much again of fixed normal noise,
# and what is left over is learnt as measurement noise, with any that was there.

# The `data` and the verdict `markov` to fit, which are the given ones unless an
# exposure is stated. The data gain the `dither` and the `blur`, both variances.
undo_blur <- function(data, request, markov) {
  if (!isTRUE(request$exposure > 0)) {
    return(list(data = data, markov = markov))
  }
  blur <- exposure_variance(data, request$exposure, markov$test(1))
  data$blur <- blur
  data$dither <- 1.5 * blur
  paths <- data$paths
  sizes <- lengths(paths$values)
  normals <- sqrt(data$dither) * .Call(C_normals, sum(sizes), 4)
  paths$values <- Map(
    function(x, first) as.vector(x) + normals[first + seq_along(x)],
    paths$values, cumsum(sizes) - sizes
  )
  data$paths <- with_extent(paths)
  request["noise"] <- list(NULL)
  markov <- choose_lag(data, request)
  markov$noise <- max(markov$noise, blur / 2 + data$rounding^2 / 6)
  markov$distortion <- NULL
  list(data = data, markov = markov)
}

exposure_variance <- function(data, exposure, test) {
  if (is.null(data$paths)) {
    abort("`exposure` needs the paths themselves, not drift_statistics().")
  }
  if (exposure > data$paths$extent$shortest * (1 + 1e-6)) {
    abort(
      "`exposure` is ", exposure, ", longer than the shortest step, ",
      format(data$paths$extent$shortest), ". Give it in the same unit."
    )
  }
  variance <- if (is.finite(test$error)) {
    test$variance / max(test$retained, 0.5)
  } else {
    data$spread^2
  }
  variance / (data$duration / data$steps - exposure / 3) * exposure / 6
}

# The measurement noise's variance, given the variance of the whole `error`.
net_noise <- function(data, request, error, sigma) {
  if (is.null(data$dither)) {
    return(error)
  }
  net <- error - data$dither + sigma^2 * sum(request$exposure) / 6
  # What is within the error's own doubt is not reported.
  if (net > data$blur / 2) net else 0
}

# An exposure that is not stated can hardly be told from inertia, and in a short
# path from neither. The pairs follow a diffusion whose drift and sigma^2 are
# the true ones over two factors, and judge_lag() gives the moments of their
# logs as the `distortion`. This integrates them out of the Gaussian likelihood
# `model`, in which the drift has the coefficients `x`, and adds the factor that
# that leaves out as `log_factor`.
undistort <- function(model, x, distortion) {
  series <- is_series(model$kind) * x
  level <- model$kind == "sigma_constant"
  # The series is the drift over sigma^2.
  slopes <- cbind(-series, series - level)
  offset <- drop(slopes %*% distortion$mean)
  shift <- model$shift - drop(model$gram %*% offset)
  axes <- eigen(distortion$covariance, symmetric = TRUE)
  spread <- slopes %*% axes$vectors %*% diag(sqrt(pmax(axes$values, 0)))
  pushed <- model$gram %*% spread
  root <- chol(diag(2) + crossprod(spread, pushed))
  pushed <- backsolve(root, t(pushed), transpose = TRUE)
  explained <- backsolve(root, crossprod(spread, shift), transpose = TRUE)
  model$log_factor <- sum(offset * (model$shift + shift)) / 2 +
    sum(explained^2) / 2 - sum(log(diag(root)))
  model$gram <- model$gram - crossprod(pushed)
  model$shift <- shift - drop(crossprod(pushed, explained))
  model
}

# The fit of the diffusion that the observed pairs follow.
as_observed <- function(fit) {
  logs <- fit$observation$distortion$mean
  if (is.null(logs)) {
    return(fit)
  }
  own <- c(series_terms(fit), which(fit$posterior$model$kind == "feature"))
  fit$posterior$mean[own] <- fit$posterior$mean[own] * exp(diff(logs))
  fit$observation$sigma <- fit$observation$sigma * exp(-logs[[2]] / 2)
  fit
}

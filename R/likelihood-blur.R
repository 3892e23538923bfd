# A camera averages the path over its `exposure`. Successive moves then have
# covariance sigma^2 * exposure / 6 (Berglund, 2010), as if the observations had
# noise of negative variance. No law can be convolved with that, but the data
# can be given its opposite: they get half as much again of fixed normal noise,
# and what is left over is learnt as measurement noise, with any that was there.

# fit_transition() under any exposure. One that is not stated is first taken to
# shorten the time, as inertia does; see undistort(). But where the drift bends,
# each of the two makes sigma seem to vary, in opposite senses. With a sigma
# that varies they fit about equally well, so their Bayes factor is the inverse
# ratio of its posterior probabilities under them.
fit_blurred <- function(data, request, markov) {
  fit <- function(request) {
    sharp <- undo_blur(data, request, markov)
    fit_transition(sharp$data, request, sharp$markov)
  }
  varies <- function(found) found$observation$sigma_varies %||% NA
  found <- fit(request)
  distortion <- found$observation$distortion
  if (isTRUE(all(
    is_distorted(found$observation), varies(found) > 0.5, markov$lag == 1,
    is.null(request$exposure), !is.null(data$paths), sum(distortion$mean) > 0
  ))) {
    # An exposure takes a third of itself off the time.
    request$exposure <- data$paths$extent$shortest *
      min(-3 * expm1(-distortion$mean), 1)
    blurred <- fit(request)
    if (isTRUE(varies(found) > tolerances$blur_odds * varies(blurred))) {
      found <- blurred
    }
  }
  found
}

# The `data` and the verdict `markov` to fit, which are the given ones unless an
# exposure is stated. The data gain the `dither` and the `blur`, both variances.
undo_blur <- function(data, request, markov) {
  if (!isTRUE(request$exposure > 0)) {
    return(list(data = data, markov = markov))
  }
  blur <- exposure_variance(data, request$exposure, markov$test(1))
  data$blur <- blur
  data$dither <- tolerances$dither * blur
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
  markov$noise <- max(markov$noise, data$dither - blur + data$rounding^2 / 6)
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
  if (net > data$dither - data$blur) net else 0
}

# An exposure that is not stated can hardly be told from inertia, and in a short
# path from neither. Both shorten the time between the pairs, by a factor whose
# log is normal with the moments `distortion`; see judge_lag(). This integrates
# it out of the Gaussian likelihood `model`, whose log time scale it shifts, and
# adds the factor that that leaves out as `log_factor`.
undistort <- function(model, distortion) {
  level <- which(model$kind == "sigma_constant")
  column <- model$gram[, level]
  shift <- model$shift + column * distortion$mean
  widening <- 1 + distortion$variance * column[level]
  share <- distortion$variance / widening
  model$log_factor <- (share * shift[level]^2 - log(widening) -
                         distortion$mean * (model$shift + shift)[level]) / 2
  model$gram <- model$gram - share * tcrossprod(column)
  model$shift <- shift - share * shift[level] * column
  model
}

# The time that that takes off a pair, at the fit's lag or a longer one.
lost_time <- function(fit) {
  observation <- fit$observation
  -expm1(-sum(observation$distortion$mean)) * observation$lag *
    fit$data$duration / fit$data$nobs
}

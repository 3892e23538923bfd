# fit_signal() with two predictors: a series of R/basis-tensor.R, with
# independent noise whose level is integrated out. Two more hyperparameters take
# their most probable values on a grid: the `aspect` of tensor_waves(), and the
# `interaction`, a factor on the terms that vary along both axes.

fit_surface <- function(signal, period, prior, sigma, correlation, call) {
  check_field_prior(prior)
  if (isTRUE(correlation > 0)) {
    abort("A surface's noise is independent: leave `correlation` out.")
  }
  period <- vapply(check_periods(period), function(one) one %||% Inf, 1)
  points <- surface_points(signal)
  domain <- field_domain(lapply(1:2, function(axis) {
    limits <- range(points$x[, axis])
    if (is.finite(period[axis])) check_resolution(limits, period[axis], "x")
    signal_domain(list(x = limits), period[axis])
  }))
  sites <- surface_sites(points, domain, sigma)
  found <- grow_terms(
    given_frequency(prior) %||% tolerances$first_field_waves[["energy"]],
    function(top, last) tune_surface(sites, domain, prior, top, last$shape),
    function(found) {
      best <- found$tuned$best
      model <- found$model
      model$fixed <- prior_deviations(model, best)^2
      given_frequency(prior) %||% more_frequencies(
        model, model$kind == "wave", found$top, best$smoothness,
        highest_frequency("energy", length(sites$y))
      )
    }
  )
  problem <- found$problem
  tuned <- tune(prior, problem, found$setting, earlier = found$tuned)
  if (count_waves(found$model) > costly_waves) {
    tuned$components <- mean_scales(tuned$components)
  }
  components <- list2DF(with_noise_level(tuned, problem))
  variance <- noise_variance(tuned, problem)
  components$log_dispersion <- components$log_dispersion - log(variance)
  components$scale <- components$scale * sqrt(variance)
  tuned$components <- components
  model <- found$model
  for (part in c("gram", "shift")) model[[part]] <- model[[part]] / variance
  tuned$log_evidence <- tuned$log_evidence + sites$constant
  rest <- omitted_waves(
    wave_terms(3 * found$top, "wave"), found$top, tuned$best
  )
  new_fit(
    c("signal", "field"), call, prior, domain,
    list(
      terms = found$terms, unit = sites$unit, prior_unit = 1,
      centre = sites$centre, rest = variance * sum(rest$variance),
      trend = sum(found$terms$kind == "line"), shape = found$shape
    ),
    new_posterior(widen_trend(model, components), components), tuned,
    list(
      sigma = sites$unit * sqrt(variance),
      parameters = as.double(is.null(sigma))
    ),
    c(list(nobs = length(points$y)), signal)
  )
}

surface_points <- function(signal) {
  weights <- rep_len(signal$weights %||% 1, length(signal$y))
  used <- which(!is.na(signal$y + signal$x[, 1] + signal$x[, 2]) & weights > 0)
  points <- list(
    x = signal$x[used, , drop = FALSE], y = signal$y[used],
    weights = weights[used]
  )
  some <- points$x[even_rows(length(used), 1000), , drop = FALSE]
  if (length(used) < 8 || qr(scale(some, scale = FALSE))$rank < 2) {
    abort(
      "A surface needs 8 points that do not lie on one line; there are ",
      length(used), "."
    )
  }
  if (min(points$y) == max(points$y)) {
    abort("`y` is constant, so its noise level cannot be estimated.")
  }
  points
}

# The standard points `u`, responses and weights. Many points are reduced to
# their means in cells. `constant` is what the log evidence leaves out.
surface_sites <- function(points, domain, sigma) {
  centre <- stats::weighted.mean(points$y, points$weights)
  unit <- sigma %||% stats::sd(points$y)
  values <- cbind(
    1, (points$y - centre) / unit, standard_points(domain, points$x)
  )
  for (axis in which(domain$periodic)) {
    values[, 2 + axis] <- values[, 2 + axis] %% 1
  }
  weights <- points$weights
  if (length(weights) > tolerances$field_nodes^2) {
    grid <- domain_grid(
      domain, tolerances$field_nodes, domain$lower, domain$upper
    )
    values <- rowsum(weights * values, as.integer(grid_cell(grid, points$x)))
    weights <- values[, 1]
    values <- values / weights
  }
  residual <- sum(weights * values[, 2]^2)
  list(
    u = values[, 3:4], y = values[, 2], weights = weights, centre = centre,
    unit = unit, noise = if (is.null(sigma)) list(residual, length(weights)),
    constant = sum(log(weights)) / 2 -
      length(weights) * log(sqrt(2 * pi) * unit) +
      if (is.null(sigma)) {
        lgamma(length(weights) / 2) + length(weights) / 2 * log(2)
      } else {
        -residual / 2
      }
  )
}

# The most probable shape for waves up to the frequency `top`, by steps from the
# last one.
tune_surface <- function(sites, domain, prior, top, shape) {
  shape <- shape %||% c(aspect = 1, interaction = 1)
  periodic <- domain$periodic
  trend <- tensor_trend(periodic, 0:2)
  square <- rowSums(trend == 3) > 0
  terms <- bind_terms(
    tensor_terms(trend[!square, , drop = FALSE], "line", fixed = Inf),
    tensor_terms(trend[square, , drop = FALSE], "wave"),
    wave_terms(top, "wave", aspect = shape[["aspect"]])
  )
  root <- sqrt(sites$weights)
  design <- root * tensor_design(
    replace(terms, "factor", list(1 + 0 * terms$factor)),
    axis_designs(terms, periodic, point_axes(sites$u))
  )
  gram <- crossprod(design)
  shift <- drop(crossprod(design, root * sites$y))
  fit <- function(shape, near = NULL) {
    own <- shaped_terms(terms, shape)
    model <- new_model(
      gram * tcrossprod(own$factor), shift * own$factor, own$kind,
      own$log_index, own$fixed
    )
    problem <- do.call(evidence_problem, c(list(model), sites$noise))
    setting <- c(signal_setting(1), list(spare = problem$dof, near = near))
    tuned <- tune(prior, problem, setting, quick = TRUE)
    list(
      terms = own, model = model, problem = problem, setting = setting,
      tuned = tuned, shape = shape, top = top,
      objective = tuned$best$objective + problem$offset -
        surface_prior$step_cost * sum(abs(log(shape) / log(surface_prior$step)))
    )
  }
  best <- fit(shape)
  for (move in list(c(1, 0), c(-1, 0), c(0, 1), c(0, -1))) {
    repeat {
      shape <- best$shape * surface_prior$step^move
      if (any(shape < surface_prior$least, shape > surface_prior$most)) break
      found <- fit(shape, best$tuned$best$smoothness)
      if (found$objective <= best$objective) break
      best <- found
    }
  }
  best
}

# The aspect and the interaction lie on a geometric grid, and each step from 1
# costs this much log prior probability.
surface_prior <- list(
  step = c(1.5, 4), least = c(1 / 12, 1 / 300), most = c(12, 1), step_cost = 0.7
)

# A power of the position counts as half a cycle.
shaped_terms <- function(terms, shape) {
  cycles <- c(0, 0.5, 0.5, wave_frequency(max(terms$functions)))
  along <- matrix(cycles[terms$functions], ncol = 2)
  frequency <- sqrt(drop(along^2 %*% shape[["aspect"]]^c(1, -1)))
  waves <- terms$kind == "wave"
  both <- along[, 1] > 0 & along[, 2] > 0
  terms$log_index[waves] <- log(frequency[waves])
  terms$factor[waves] <- (shape[["interaction"]]^both / sqrt(frequency))[waves]
  terms
}

surface_curve <- function(fit, x, design) {
  terms <- fit$basis$terms
  designs <- axis_designs(
    terms, fit$domain$periodic, point_axes(standard_points(fit$domain, x))
  )
  curve <- list(mean = tensor_values(terms, fit$posterior$mean, designs))
  if (design) {
    curve$design <- tensor_design(terms, designs)
    curve$rest <- rep(fit$basis$rest, nrow(x))
  }
  curve <- scale_curve(curve, fit$basis$unit)
  curve$mean <- curve$mean + fit$basis$centre
  curve
}

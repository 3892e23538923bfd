# The terms and priors of a diffusion on two axes; see src/generator_field.h.
# The energy, the stream function and the log scale are series with their own
# smoothness and scale. The last two may be absent.

field_series <- c(energy = 1, stream = 2, scale = 3)

# `size` holds each series' highest frequency; at 0 the series is left out. Then
# come the diffusion matrix and the noise, with these prior `variances`.
field_terms <- function(periodic, size, variances) {
  trend <- tensor_trend(periodic, 1:2)
  # A force round a circle is a stream function that is linear in the other
  # axis, and a rotation in the plane one that is quadratic.
  flux <- rbind(c(1, 2), c(2, 1), c(3, 1), c(1, 3))[
    c(periodic, !periodic) & size[["stream"]] > 0, , drop = FALSE
  ]
  slopes <- tensor_trend(periodic, if (size[["scale"]] > 0) 1)
  bind_terms(
    tensor_terms(
      trend, "line", fixed = diffusion_prior$line_trend[rowSums(trend) - 2]^2
    ),
    wave_terms(size[["energy"]], "wave", 1, -1),
    tensor_terms(flux, "flux", 2, 2 * (rowSums(flux) - 2)^2, -log(2)),
    wave_terms(size[["stream"]], "flux", 2, -1),
    tensor_terms(slopes, "sigma_line", 3, 1, -log(2)),
    wave_terms(size[["scale"]], "sigma_wave", 3),
    field_parameters(variances)
  )
}

field_parameters <- function(variances) {
  kind <- rep(c("sigma_matrix", "noise"), 3:2)
  tensor_terms(cbind(1:5, 1), kind, 0, fixed = variances)
}

field_setting <- function() {
  list(unit = 1, prior_unit = 1, roughest = 0.5, tilt = 0.5)
}

# The search sets of the series that `terms` has, named as in field_series.
field_sets <- function(terms, prior, reversible) {
  set <- family_of(prior)$search_set(field_setting())
  flux_odds <- if (isFALSE(reversible)) tolerances$certain_odds else 0
  Filter(function(set) set$terms > 0, list(
    energy = over_terms(set, terms$kind == "wave"),
    stream = over_terms(
      set, terms$kind == "flux" & !isTRUE(reversible), flux_odds
    ),
    scale = sigma_search_set(terms$kind)
  ))
}

check_field_prior <- function(prior) {
  if (prior$family != "sobolev" || !is.null(prior$scale)) {
    abort(
      "On two axes `prior` must be a sobolev_prior() with no `scale`, since ",
      "the axes have their own units."
    )
  }
  most <- length(tensor_waves(tolerances$field_waves[["energy"]])$frequency)
  if (isTRUE(prior$terms > most)) {
    abort(
      "`terms` can be at most ", most, " on two axes; it is ", prior$terms, "."
    )
  }
  prior
}

# The lowest frequency that gives at least the prior's number of terms, or NULL.
given_frequency <- function(prior) {
  if (!is.null(prior$terms)) {
    tensor_waves(tolerances$field_waves[["energy"]])$frequency[prior$terms]
  }
}

first_field_size <- function(request) {
  size <- tolerances$first_field_waves
  size[c("energy", "stream")] <- given_frequency(request$prior) %||%
    size[c("energy", "stream")]
  size * c(1, !isTRUE(request$reversible), is.null(request$sigma))
}

# The highest frequency to use next for the waves `own` of a `model` with its
# prior variances: enough that the data would hardly move the last ones.
more_frequencies <- function(model, own, top, smoothness, most) {
  last <- own & model$log_index > log(max(top - 1, 0.5))
  snr <- mean(diag(model$gram)[last] * model$fixed[last])
  factor <- (snr / tolerances$last_field_wave)^(1 / (2 * smoothness + 2))
  max(top, min(ceiling((top - 0.5) * min(factor, 2)), most))
}

# A series of so many observations has about as many terms at the most.
highest_frequency <- function(series, count) {
  min(tolerances$field_waves[[series]], ceiling(sqrt(count / 2)))
}

# The same for each series of a result of laplace() for `count` moves.
field_wants <- function(found, size, prior, count,
                        growing = names(field_series)) {
  for (name in intersect(growing, names(found$sets))) {
    smoothness <- found$best[[match(name, names(found$sets))]]$smoothness
    if (!is.null(smoothness) && (is.null(prior$terms) || name == "scale")) {
      size[[name]] <- more_frequencies(
        found$whole, found$terms$series == field_series[[name]], size[[name]],
        smoothness, highest_frequency(name, count)
      )
    }
  }
  size
}

# The point at which to start laplace() for these terms and sets, from an
# earlier result. New terms start at zero.
field_start <- function(terms, sets, last) {
  if (is.null(last)) {
    return(list(
      x = numeric(length(terms$kind)),
      effective_df = rep(4 * tolerances$first_df, length(sets))
    ))
  }
  key <- function(terms) drop(cbind(terms$functions, terms$series) %*% 64^(0:2))
  x <- last$x[match(key(terms), key(last$terms))]
  x[terms$fixed %in% 0] <- 0
  choice <- last$choice[, match(names(sets), names(last$sets)), drop = FALSE]
  lapply(list(x = x, choice = choice), function(x) replace(x, is.na(x), 0))
}

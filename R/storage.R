# Fits and statistics from saveRDS() open in every later release.

storage_format <- 2L

upgrade <- function(object) {
  if (identical(object$format, 1L)) {
    convert <- if (inherits(object, "seriesbayes_fit")) {
      fit_from_format_1
    } else {
      statistics_from_format_1
    }
    object <- convert(object)
  }
  if (!identical(object$format, storage_format)) {
    abort(
      "This object is in storage format ", describe(object$format), ", from a ",
      "newer seriesbayes. Update the package."
    )
  }
  object
}

# The posterior is kept as it is. Format 1 has no call.
fit_from_format_1 <- function(old) {
  field <- function(name) unclass(old)[[name]]
  domain <- old$basis[c("periodic", "origin", "span", "lower", "upper")]
  domain$window <- old$basis$window %||% c(0, 1)
  basis <- new_basis(
    old$basis$trend, old$unit, old$prior_unit, field("centre") %||% 0,
    old$basis$anchors, old$basis$continuation %||% 0
  )
  basis$spread <- old$basis$spread %||% 0
  tuned <- old$tuning
  tuned$best$effective_df <- tuned$freedom
  tuned$freedom <- NULL
  old$posterior$components$variant <- 0
  tuned$components$variant <- 0
  observation <- list(sigma = field("sigma"))
  data <- list(nobs = old$nobs, labels = old$labels)
  if (is_sequence(old)) {
    data <- c(data, list(y = field("x"), precision = field("n")))
  } else if (!is_drift(old)) {
    data <- c(data, old$signal[c("y", "x", "weights")])
  } else {
    data <- c(data, unclass(old)[c("duration", "start", "occupation", "paths")])
    pairs <- if (!is.null(old$paths)) sample_pairs(old$paths)
    domain$visited <- visited_stretch(domain, old$occupation, pairs)
    basis$sigma_centre <- old$basis$shape_centre
    method <- old$method
    observation <- new_observation(
      old$sigma, known = tabulate_sigma(old$known_sigma, domain),
      likelihood = method$likelihood, lag = method[["lag"]],
      markov = method$holds %||% NA, memory = isTRUE(method$lag_for_memory),
      noise = sum(method[["noise"]]), error = sum(method[["noise"]])^2,
      rounding = method$rounding %||% 0,
      wiener = method$likelihood == "continuous", outliers = method$strays,
      dropped = old$spikes,
      time_scale_known = !isFALSE(method$time_scale_known)
    )
  }
  new_fit(
    model_name(old), NULL, old$prior, domain, basis, old$posterior, tuned,
    observation, data
  )
}

# Format 1 has the steps' logs and the wild values only in its tables of moves.
statistics_from_format_1 <- function(old) {
  tables <- Filter(function(table) table$lag == 1, old$moves)
  pairs <- pluck_numbers(tables, "pairs")
  steps <- pluck_numbers(tables, "duration") / pairs
  old$log_steps <- old$steps * stats::weighted.mean(log(steps), pairs)
  span <- shared_frame(old$lowest, old$highest, old$period)$span
  ordinary <- vapply(tables, function(table) {
    sum(ordinary_entries(describe_moves(table, span), span)$count)
  }, 1)
  old$wild <- old$jumps * sum(pairs - ordinary) / 2
  old$stuck <- 0
  names(old)[names(old) == "spikes"] <- "dropped"
  new_statistics(old)
}

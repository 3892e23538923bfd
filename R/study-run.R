# What the studies share: a checked design, a seeded job for each data set, and
# a row for each fit.

study_design <- function(truth, sizes, priors, replicates, model, level, dt,
                         likelihood, sigma) {
  if (missing(truth) || missing(sizes)) {
    abort("`truth` and `sizes` must both be given.")
  }
  model <- check_choice(model, c("sequence", "drift"))
  sizes <- check_distinct(sizes)
  if (!length(replicates) %in% c(1, length(sizes))) {
    abort("`replicates` must be one whole number, or one for each of `sizes`.")
  }
  replicates <- vapply(replicates, check_count, 1, 1, 1e6, name = "replicates")
  if (model == "sequence" && !is.null(dt)) {
    abort("`dt` is for a diffusion. Pass `model = \"drift\"`, or leave it out.")
  }
  list(
    truths = study_truths(truth), priors = study_priors(priors, model),
    sizes = sizes, replicates = rep_len(replicates, length(sizes)),
    model = model, level = check_number(level, 0, 1),
    intervals = if (is.null(dt)) NA_real_ else check_distinct(dt),
    likelihood = check_choice(
      likelihood, c("auto", "continuous", "transition")
    ),
    sigma = check_sigma(sigma)
  )
}

check_distinct <- function(x, name = deparse(substitute(x))) {
  values <- check_numbers(x, above = 0, name = name)
  if (anyDuplicated(values)) {
    abort("`", name, "` holds ", values[anyDuplicated(values)], " twice.")
  }
  values
}

is_plain_list <- function(x) is.list(x) && !is.object(x) && length(x) > 0

study_truths <- function(truths) {
  if (!is_plain_list(truths)) truths <- list(truths)
  for (truth in truths) {
    if (!inherits(truth, "seriesbayes_truth")) {
      abort(
        "`truth` must come from sobolev_truth() or series_truth(); it is ",
        describe(truth), "."
      )
    }
  }
  with_labels(truths, vapply(truths, format, ""))
}

# Each element becomes a list of candidates.
study_priors <- function(priors, model) {
  if (!is_plain_list(priors)) priors <- list(priors)
  priors <- lapply(priors, function(candidates) {
    if (!is_plain_list(candidates)) candidates <- list(candidates)
    lapply(candidates, check_prior, model)
  })
  with_labels(priors, vapply(priors, function(candidates) {
    count <- length(candidates)
    if (count == 1) format(candidates[[1]]) else paste("best of", count)
  }, ""))
}

with_labels <- function(x, defaults) {
  given <- names(x) %||% character(length(x))
  stats::setNames(x, make.unique(ifelse(nzchar(given), given, defaults), " #"))
}

# Evaluates `code` from `seed`, with R's default generators whatever the session
# or the worker uses, and puts the stream back.
with_own_seed <- function(seed, code) {
  before <- globalenv()$.Random.seed
  on.exit(if (is.null(before)) {
    rm(".Random.seed", envir = globalenv())
  } else {
    assign(".Random.seed", before, globalenv()) # nolint: object_name_linter.
  })
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  code
}

study_jobs <- function(design, seed) {
  jobs <- expand.grid(
    replicate = seq_len(max(design$replicates)), interval = design$intervals,
    size = design$sizes, truth = seq_along(design$truths)
  )
  wanted <- design$replicates[match(jobs$size, design$sizes)]
  jobs <- jobs[jobs$replicate <= wanted, ]
  most <- .Machine$integer.max
  jobs$seed <- if (is.null(seed)) {
    sample.int(most, nrow(jobs))
  } else {
    seed <- check_count(seed, -most, most)
    with_own_seed(seed, sample.int(most, nrow(jobs)))
  }
  jobs
}

# `measure(fit, truth, design)` gives a fit's own columns as named numbers.
run_study <- function(design, measure, seed) {
  jobs <- study_jobs(design, seed)
  # Dealt like cards, so that the long paths fall into different batches.
  batch <- seq_len(nrow(jobs)) %% 16
  done <- run_tasks(
    split(jobs, batch), run_batch, design, measure,
    label = "Simulating and fitting"
  )
  values <- do.call(rbind, unsplit(done, batch))
  each <- length(design$priors)
  jobs <- jobs[rep(seq_len(nrow(jobs)), each = each), ]
  labelled <- function(index, of) factor(index, seq_along(of), names(of))
  data.frame(
    model = design$model, truth = labelled(jobs$truth, design$truths),
    jobs[c("size", "interval", "replicate")],
    prior = labelled(seq_len(each), design$priors), level = design$level,
    values, row.names = NULL
  )
}

# A matrix for each job, with a row for each prior.
run_batch <- function(jobs, design, measure) {
  lapply(seq_len(nrow(jobs)), function(i) {
    truth <- design$truths[[jobs$truth[i]]]
    observe <- if (design$model == "drift") observe_drift else observe_sequence
    data <- with_own_seed(jobs$seed[i], observe(truth, jobs[i, ], design))
    do.call(rbind, lapply(unname(design$priors), function(candidates) {
      fits <- suppressMessages(lapply(candidates, data$fit))
      fit <- fits[[which.max(vapply(fits, stats::logLik, 1))]]
      c(
        dt = data$dt, unlist(summary(fit)[c("smoothness", "scale", "terms")]),
        error = mean_error(fit, truth), measure(fit, truth, design)
      )
    }))
  })
}

# The truth in the order of coef(fit). A constant that the fit lacks goes to the
# far end, where it counts as missed.
true_coefficients <- function(fit, truth) {
  if (is_sequence(fit)) {
    return(stats::coef(truth))
  }
  if (fit$basis$trend == 1) {
    return(c(truth$constant %||% 0, truth$waves))
  }
  size <- max(length(truth$waves), length(stats::coef(fit)))
  c(pad_to(truth$waves, size), truth$constant)
}

mean_error <- function(fit, truth) {
  estimate <- stats::coef(fit)
  center <- true_coefficients(fit, truth)
  size <- max(length(estimate), length(center))
  sqrt(sum((pad_to(unname(estimate), size) - pad_to(center, size))^2))
}

#' Summarise and plot a study
#'
#' A study is a data frame with a row for each fit. Its rows can be subset, and
#' studies of one kind joined with [rbind()]; `as.data.frame()` shows the rows.
#'
#' A slope is that of the least-squares line through the mean log radius at each
#' log size. Its standard error comes from the scatter among replicates, so it
#' measures simulation noise, and not how far the sizes are from the limit.
#'
#' The plot of a contraction study has a panel for each truth, with the
#' geometric mean of the radius for each prior. Labelled dashed lines have the
#' slopes that theorems give for these priors, and the minimax slope; only their
#' slope is theory, not their height. The plot of a coverage study shows
#' coverage, with its interval, beside width.
#'
#' @param object,x A result of [contraction_study()] or [coverage_study()].
#' @param ... For `plot()`, passed to [plot.default()]. Otherwise ignored.
#' @return `summary()` gives a data frame. For contraction it has a row for each
#'   truth, interval and prior: the radius's `slope` and its `se`, `theory`,
#'   `minimax`, the `error_slope` of the posterior mean, and the median
#'   `smoothness`, `scale` and `terms` at the largest size. For coverage it has
#'   a row for each size too: the number of `runs`, the band's `coverage` with
#'   Wilson's 95% binomial interval (`lower`, `upper`) and its `se` (which is 0,
#'   and no guide, if all runs agree), the means of `share` and `width`, the
#'   `ball`'s coverage, the mean `error` and the median `smoothness`. `plot()`
#'   returns the numbers drawn, invisibly.
#' @name study-methods
#' @examples
#' study <- coverage_study(sobolev_truth(1), c(100, 1e4), replicates = 5)
#' summary(study)
#' head(as.data.frame(study))
NULL

new_study <- function(runs, kind) {
  class(runs) <- c(
    paste0("seriesbayes_", kind), "seriesbayes_study", "data.frame"
  )
  runs
}

# Without all its columns a study is a plain data frame.
#' @export
`[.seriesbayes_study` <- function(x, ...) {
  part <- NextMethod()
  whole <- identical(names(part), names(x))
  if (is.data.frame(part) && !whole) as.data.frame(part) else part
}

# A row for each combination of the columns `by`, in order, followed by the list
# that `each` makes of its runs. An interval that was never set is left out.
summarise_runs <- function(runs, by, each) {
  runs <- as.data.frame(runs)
  if (nrow(runs) == 0) abort("The study has no rows.")
  if (all(is.na(runs$interval))) by <- setdiff(by, "interval")
  keys <- lapply(runs[rev(by)], function(key) as.integer(addNA(key)))
  rows <- lapply(split(runs, keys, drop = TRUE), function(group) {
    data.frame(as.list(group[1, by, drop = FALSE]), each(group))
  })
  `rownames<-`(do.call(rbind, rows), NULL)
}

log_log_slope <- function(size, value) {
  groups <- split(log(value), size)
  centred <- log(sort(unique(size))) - mean(log(unique(size)))
  weight <- centred / sum(centred^2)
  noise <- vapply(groups, stats::var, 1) / lengths(groups)
  list(
    slope = sum(weight * vapply(groups, mean, 1)),
    se = sqrt(sum(weight^2 * noise))
  )
}

#' @rdname study-methods
#' @export
summary.seriesbayes_contraction <- function(object, ...) {
  summarise_runs(object, c("truth", "interval", "prior"), function(runs) {
    last <- runs[runs$size == max(runs$size), c("smoothness", "scale", "terms")]
    c(
      log_log_slope(runs$size, runs$radius), runs[1, c("theory", "minimax")],
      error_slope = log_log_slope(runs$size, runs$error)$slope,
      lapply(last, stats::median)
    )
  })
}

#' @rdname study-methods
#' @export
summary.seriesbayes_coverage <- function(object, ...) {
  by <- c("truth", "size", "interval", "prior")
  summarise_runs(object, by, function(runs) {
    coverage <- mean(runs$covered)
    limits <- wilson_interval(coverage, nrow(runs))
    list(
      runs = nrow(runs), coverage = coverage,
      lower = limits[1], upper = limits[2],
      se = sqrt(coverage * (1 - coverage) / nrow(runs)),
      share = mean(runs$share), width = mean(runs$width),
      ball = mean(runs$ball_covered), error = mean(runs$error),
      smoothness = stats::median(runs$smoothness)
    )
  })
}

# The 95% score interval for a proportion, which has a width also at 0 and 1.
wilson_interval <- function(proportion, runs) {
  added <- stats::qnorm(0.975)^2 / runs
  half <- sqrt(added * proportion * (1 - proportion) + added^2 / 4)
  clamp((proportion + added / 2 + c(-half, half)) / (1 + added), 0, 1)
}

size_symbol <- function(study) if (study$model[1] == "drift") "T" else "n"

#' @rdname study-methods
#' @export
print.seriesbayes_study <- function(x, ...) {
  if (nrow(x) == 0) {
    writeLines("A study with no rows")
    return(invisible(x))
  }
  kind <- if (inherits(x, "seriesbayes_coverage")) "Coverage" else "Contraction"
  sizes <- paste(format_count(unique(range(x$size))), collapse = " to ")
  writeLines(paste0(
    kind, " study of a ", x$model[1], ": ", format_count(nrow(x)), " fits, ",
    size_symbol(x), " = ", sizes, ", posterior mass ", x$level[1]
  ))
  table <- summary(x)
  if (kind == "Coverage") table$se <- NULL
  rounded <- intersect(names(table), c("slope", "se", "error_slope"))
  table[rounded] <- lapply(table[rounded], round, 3)
  print(table, digits = 3, row.names = FALSE)
  invisible(x)
}

# diagnose() for a signal: checks of the noise's scores (see R/noise.R).

# For each check, what a pass means, and what a failure suggests.
signal_check_words <- list(
  shape = c(
    "The residuals are normal.",
    "The residuals are not normal: heavy tails, skew or ties. Transform `y`."
  ),
  outliers = c(
    "No residual is too large.",
    paste(
      "Some residuals are too large. Find them with residuals(), and set false",
      "values to NA."
    )
  ),
  memory = c(
    "No correlation is left in the residuals.",
    paste(
      "The residuals are correlated in a way that the fit does not describe,",
      "so the band may be too narrow or too wide."
    )
  ),
  volatility = c(
    "Large residuals do not cluster.",
    "Large residuals cluster. Give `weights`, or transform `y`."
  )
)

diagnose_signal <- function(fit, plot, most = 1e5) {
  noise <- noise_scores(fit, sorted = TRUE)
  score <- noise$score / max(sqrt(mean(noise$score^2)), 1e-300)
  order <- stretch_rows(length(score), most)
  places <- list(order = order, run = 0 * order)
  # Fitting a curve takes about this much from its residuals' correlation.
  fitted_away <- 2 * (fit$tuning$effective_df + fit$basis$trend) / length(score)
  enough <- length(score) >= diagnosis_tolerances$least[["scores"]]
  tests <- list(
    shape = test_shape(score[order]), outliers = test_jumps(score, 0),
    memory = untested, volatility = untested
  )
  if (enough) {
    tests$memory <- test_correlation(score[order], places, 1, fitted_away)
    tests$volatility <- test_volatility(score[order], places, 1)
  }
  p_value <- unname(pluck_numbers(tests, "p_value"))
  if (!enough) p_value[] <- NA
  checks <- new_frame(
    name = names(tests), statistic = pluck_numbers(tests, "statistic"),
    p_value = p_value, pass = p_value >= 0.05 / length(tests)
  )
  shown <- even_rows(length(score), 5000)
  pictures <- Filter(Negate(is.null), lapply(tests, `[[`, "picture"))
  pictures$outliers <- new_frame(
    x = as_user_positions(fit, fit$data$x[noise$rows[shown]]),
    score = score[shown]
  )
  diagnosis <- structure(
    list(
      pass = all(checks$pass, na.rm = TRUE), checks = checks, lag = 1,
      pictures = pictures, labels = curve_labels(fit, "signal")
    ),
    class = c("seriesbayes_noise_checks", "seriesbayes_diagnosis")
  )
  if (check_flag(plot)) graphics::plot(diagnosis)
  diagnosis
}

#' @export
print.seriesbayes_noise_checks <- function(x, ...) {
  checks <- x$checks
  failed <- checks$name[checks$pass %in% FALSE]
  words <- mapply(`[`, signal_check_words, 2 - checks$pass)
  mark <- ifelse(is.na(checks$pass), "-", ifelse(checks$pass, "ok", "FAIL"))
  writeLines(c(
    if (all(is.na(checks$pass))) {
      least <- diagnosis_tolerances$least[["scores"]]
      paste("Nothing was tested: there are under", least, "points.")
    } else if (x$pass) {
      "The data are consistent with the fitted signal and noise."
    } else {
      paste0("The fit fails on ", toString(failed), ".")
    },
    formatDL(
      paste(" ", format(mark, width = 4), checks$name),
      replace(words, is.na(words), "These data cannot tell."),
      width = max(getOption("width"), 50), indent = 20
    )
  ))
  invisible(x)
}

#' @export
plot.seriesbayes_noise_checks <- function(x, ...) {
  old <- graphics::par(mfrow = c(1, 3))
  on.exit(graphics::par(old))
  open <- function(x, y, labels) open_plot(x, y, labels, ...)
  scores <- x$pictures$outliers
  open(range(scores$x), range(scores$score), list(
    xlab = x$labels$xlab, ylab = "Residual (normal score)"
  ))
  graphics::abline(h = 0, col = ink[["line"]], lwd = 2)
  graphics::points(scores, pch = 16, cex = 0.6, col = ink[["data"]])
  draw_quantiles(x$pictures$shape, open, x)
  if (!is.null(x$pictures$memory)) draw_correlations(x$pictures$memory, open, x)
  invisible(x)
}

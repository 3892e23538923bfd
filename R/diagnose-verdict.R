# The words of a diagnosis.

# What the fit itself found against a diffusion at the data's step, or NULL.
step_finding <- function(fit) {
  observation <- fit$observation
  remedies <- c(
    if (observation$memory) {
      paste("pairs", observation$lag, "steps apart")
    },
    if (observation$dither > 0) "an exposure",
    if (is_distorted(observation)) "a time shortened by inertia or blur",
    if (any(observation$noise > 0)) {
      paste("measurement noise of sd", each_brief(observation$noise))
    }
  )
  if (isFALSE(observation$markov)) {
    paste0(
      "Moves are correlated at lag ", observation$lag, ", and the fit found ",
      "no lag that holds. Try a longer `lag` or another coordinate."
    )
  } else if (length(remedies) > 0) {
    paste0(
      "Successive moves are not independent, so the fit uses ",
      paste(remedies, collapse = " and "), "."
    )
  }
}

# For each check, what a pass means, and what a failure suggests.
check_words <- list(
  step = c(
    "Successive moves are independent.",
    paste(
      "Successive moves are correlated: inertia if positive, noise if",
      "negative. Leave `likelihood`, `lag` and `noise` at their defaults."
    )
  ),
  spread = c(
    "The moves have the fitted size.",
    paste(
      "The moves are not of the fitted size. Leave `sigma` and `likelihood` at",
      "their defaults, and look for jumps."
    )
  ),
  shape = c(
    "The residuals are normal.",
    paste(
      "The residuals are not normal: jumps, ties or a sigma that changes. Try",
      "`sigma = NULL` or a longer `lag`."
    )
  ),
  jumps = c(
    "No move is too large.",
    paste(
      "Some moves are too large: jumps or outliers. Find them with",
      "residuals(), and set false values to NA."
    )
  ),
  memory = c(
    "The residuals are uncorrelated.",
    paste(
      "The residuals are correlated: inertia, noise or a hidden variable.",
      "Try a longer `lag`."
    )
  ),
  volatility = c(
    "Large moves do not cluster.",
    paste(
      "Large moves cluster: sigma depends on time or on a hidden variable. Try",
      "`sigma = NULL`, a longer `lag` or a shorter stretch."
    )
  ),
  density = c(
    "The histogram is within chance of the fitted density.",
    paste(
      "The fitted density misses the histogram: a biased drift, or a path out",
      "of equilibrium. Try the default `likelihood`, or drop the transient."
    )
  ),
  relaxation = c(
    "The fit predicts longer lags.",
    paste(
      "The data relax at another rate than the fit: slow hidden motion. Try a",
      "longer `lag` before trusting rates or passage times."
    )
  ),
  passages = c(
    "The fit is no slower between its wells than the data.",
    paste(
      "The data cross between the wells more often than the fit: inertia or",
      "quick returns. Compare the times in passage_time()."
    )
  ),
  overlap = c(
    "The windows overlap.",
    paste(
      "The windows leave a gap, across which the free energy rests on the",
      "prior. Add a window there."
    )
  ),
  halves = c(
    "The two halves agree.",
    paste(
      "The two halves differ: a change of regime. Fit them apart, and compare",
      "them with difference_band()."
    )
  )
)

overall_verdict <- function(x) {
  failed <- x$checks$name[x$checks$pass %in% FALSE]
  others <- setdiff(failed, "step")
  fit <- paste0("The fit", if (x$lag > 1) paste(" at lag", x$lag))
  if (all(is.na(x$checks$pass))) {
    return("Nothing was tested: the fit holds no path, or under 30 moves.")
  }
  if (x$pass) {
    return("The data are consistent with the fitted diffusion.")
  }
  paste(c(
    if ("step" %in% failed) "The data are not a diffusion at their own step.",
    if (length(others) == 0) {
      paste(fit, "passes the other checks.")
    } else {
      paste0(fit, " fails on ", toString(others), ".")
    }
  ), collapse = " ")
}

#' @rdname diagnose
#' @export
print.seriesbayes_diagnosis <- function(x, ...) {
  checks <- x$checks
  words <- check_words
  words$step[2] <- x$finding %||% words$step[2]
  mark <- ifelse(is.na(checks$pass), "-", ifelse(checks$pass, "ok", "FAIL"))
  heads <- paste0("  ", format(mark, width = 4), " ", format(checks$name), "  ")
  lines <- lapply(seq_along(heads), function(i) {
    pass <- checks$pass[i]
    text <- words[[checks$name[i]]][2 - pass]
    if (is.na(pass)) text <- "These data cannot tell."
    indent <- nchar(heads[i])
    text <- strwrap(text, max(getOption("width") - indent, 30))
    paste0(c(heads[i], rep(strrep(" ", indent), length(text) - 1)), text)
  })
  writeLines(c(strwrap(overall_verdict(x), getOption("width")), unlist(lines)))
  invisible(x)
}

# Measured slopes of the posterior radius against the papers' theorems. Exits
# with status 1 if one misses its target: 0.04 for a sequence, 0.06 for a drift.
#   Rscript bench/rates.R [workers] [sequence | drift]

library(seriesbayes)

arguments <- commandArgs(trailingOnly = TRUE)
workers <- as.integer(c(arguments, 1)[1])
models <- if (length(arguments) > 1) arguments[2] else c("sequence", "drift")
if (workers > 1) future::plan("multisession", workers = workers)
options(width = 120)

sequence_study <- function(smoothness) {
  priors <- list(
    "p = 0.5" = belitser_ghosal_prior(0.5),
    "p = 1" = belitser_ghosal_prior(1),
    "p = 2" = belitser_ghosal_prior(2),
    mixture = belitser_ghosal_prior(seq(0.25, 3, by = 0.25)),
    "dense set" = continuum_prior(range = c(0.25, 3), countable = TRUE),
    Zhao = zhao_prior(smoothness)
  )
  contraction_study(sobolev_truth(smoothness), 10^(2:7), priors, 10, seed = 1)
}

drift_study <- function(smoothness) {
  cases <- function(discrete) {
    list(
      waaij_prior(alpha = 1.5, discrete = discrete),
      waaij_prior(s = 1, discrete = discrete), waaij_prior(discrete = discrete)
    )
  }
  priors <- c(cases(FALSE), cases(TRUE))
  names(priors) <- paste0("case ", 1:3, rep(c("", ", discrete"), each = 3))
  contraction_study(
    sobolev_truth(smoothness), c(30, 200, 1500, 1e4, 3e4), priors,
    replicates = c(30, 12, 4, 3, 2), model = "drift", seed = 1
  )
}

plans <- list(
  sequence = list(run = sequence_study, truths = c(0.5, 1, 2), target = 0.04),
  drift = list(run = drift_study, truths = c(1, 2), target = 0.06)
)

missed <- 0
for (model in match.arg(models, names(plans), several.ok = TRUE)) {
  plan <- plans[[model]]
  table <- summary(do.call(rbind, lapply(plan$truths, plan$run)))
  table$gap <- table$slope - table$theory
  table$met <- abs(table$gap) <= plan$target
  shown <- c("slope", "se", "theory", "gap", "error_slope")
  table[shown] <- round(table[shown], 3)
  cat("\n", model, ": target ", plan$target, "\n", sep = "")
  print(table[c("truth", "prior", shown, "met")], row.names = FALSE)
  missed <- missed + sum(!table$met, na.rm = TRUE)
}
cat("\n", missed, " slopes miss their target\n", sep = "")
quit(status = as.integer(missed > 0))

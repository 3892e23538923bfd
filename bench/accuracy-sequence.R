# Squared error of fit_sequence() beside the same prior without features and
# EbayesThresh's posterior median, for 1,000 means observed with unit noise.
#   Rscript bench/accuracy-sequence.R [runs for each truth, 40]

source("bench/common.R")

index <- 1:1000
decaying <- function(power) 100 * sin(index) / index^power
sparse <- function(count, size) {
  replace(0 * index, sample(index, count), size * sample(c(-1, 1), count, TRUE))
}
truths <- alist(
  "decaying, power 1" = decaying(1), "decaying, power 1.5" = decaying(1.5),
  "decaying, power 3" = decaying(3), "none" = 0 * index,
  "1 of 5" = sparse(1, 5), "1 of 10" = sparse(1, 10),
  "5 of 3" = sparse(5, 3), "5 of 5" = sparse(5, 5),
  "5 of 7" = sparse(5, 7), "50 of 3" = sparse(50, 3), "50 of 5" = sparse(50, 5),
  "50 of 7" = sparse(50, 7), "500 of 4" = sparse(500, 4),
  "50 of sd 6" = sparse(50, rnorm(50, sd = 6)),
  "decaying and 10 of 6" = decaying(1.5) + sparse(10, 6),
  "decaying, first + 1000" = decaying(1.5) + 1000 * (index == 1)
)

cases <- expand.grid(run = seq_len(replicates(40)), truth = names(truths))
results <- run_cases(cases, seed = 8000, function(case) {
  theta <- eval(truths[[case$truth]])
  x <- theta + rnorm(length(theta))
  fit <- fit_sequence(x, 1)
  plain <- fit_sequence(x, 1, sobolev_prior(features = FALSE))
  covered <- function(fit) score_band(credible_band(fit), theta)[["covered"]]
  data.frame(
    case, error = sum((coef(fit) - theta)^2),
    plain = sum((coef(plain) - theta)^2),
    peer = sum((EbayesThresh::ebayesthresh(x, sdev = 1) - theta)^2),
    covered = covered(fit), plain_covered = covered(plain)
  )
})
means <- t(sapply(split(results[-(1:2)], results$truth), colMeans))
show_table("By truth", cbind(
  means,
  over_better = means[, "error"] / pmin(means[, "plain"], means[, "peer"])
))

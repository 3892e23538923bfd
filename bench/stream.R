# Fits 1e9 points, made and reduced a million at a time, and reports the
# process's peak memory (Linux only).
#   Rscript bench/stream.R [chunks, 1000]

chunks <- as.integer(c(commandArgs(trailingOnly = TRUE), 1000)[1])
library(seriesbayes)
set.seed(1)
drift <- function(x) 3 * sin(2 * pi * x) + 2 * cos(6 * pi * x)
statistics <- NULL
last <- 0
seconds <- system.time({
  for (chunk in seq_len(chunks)) {
    path <- simulate_diffusion(drift, 100, dt = 1e-4, start = last %% 1)
    last <- path$x[nrow(path)]
    statistics <- c(drift_statistics(path), statistics)
  }
  fit <- fit_drift(statistics)
  band <- credible_band(fit)
})[["elapsed"]]

print(fit)
truth <- drift(band$x)
cat(
  "seconds:", seconds, "\nerror:", sqrt(mean((band$estimate - truth)^2)),
  "\ncovered:", all(band$lower <= truth & truth <= band$upper),
  "\nsummary:", format(object.size(statistics), "MB"), "\n"
)
writeLines(grep("VmHWM", readLines("/proc/self/status"), value = TRUE))

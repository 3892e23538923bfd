# Lints every R file and vignette, and fails on any finding.

folders <- c("R", "tests", "bench", "tools", "vignettes", ".ci")
files <- list.files(folders, "[.](R|Rmd)$", full.names = TRUE, recursive = TRUE)
# Tests and benchmarks call testthat and their shared helpers without a prefix.
library(testthat)
shared <- attach(NULL, name = "shared")
helpers <- Sys.glob(
  c("tests/testthat/helper-*.R", "bench/common.R", "bench/fields.R",
    "bench/truths.R")
)
for (file in helpers) sys.source(file, shared)
findings <- lapply(files, lintr::lint)
for (found in Filter(length, findings)) print(found)
cat(sum(lengths(findings)), "lints in", length(files), "files\n")
quit(status = as.integer(sum(lengths(findings)) > 0))

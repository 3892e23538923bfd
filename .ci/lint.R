# Lints every R file and vignette, and fails on any finding.

folders <- c("R", "tests", "bench", "tools", "vignettes", ".ci")
files <- list.files(folders, "[.](R|Rmd)$", full.names = TRUE, recursive = TRUE)
# Test helpers call testthat without a prefix.
library(testthat)
findings <- lapply(files, lintr::lint)
for (found in Filter(length, findings)) print(found)
cat(sum(lengths(findings)), "lints in", length(files), "files\n")
quit(status = as.integer(sum(lengths(findings)) > 0))

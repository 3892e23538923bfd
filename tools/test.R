# Installs the package and what its tests need, then runs the tests.
#   Rscript tools/test.R [--no-vignettes]

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
# Rscript writes a space in the script's path as ~+~.
root <- dirname(dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE))))
source(file.path(root, "tools", "setup.R"))
set_up(root, c("testthat", "withr"), !"--no-vignettes" %in% commandArgs())

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  file.path(root, "tests", "testthat"),
  package = "seriesbayes", load_package = "installed",
  reporter = "summary", stop_on_failure = FALSE
))
passed <- sum(results$passed)
failed <- sum(results$failed) + sum(results$error)
cat(sprintf(
  "%d passed, %d failed, %d skipped\n", passed, failed, sum(results$skipped)
))
quit(status = as.integer(failed > 0 || passed == 0))

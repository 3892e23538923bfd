# Installs the package, fits a trajectory's drift, prints the summary and writes
# the plot to drift.png. Without a file it uses the simulated example.
#   Rscript tools/run.R [file [column]] [dt=0.2] [period=360] [--no-vignettes]

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
# Rscript writes a space in the script's path as ~+~.
root <- dirname(dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE))))
source(file.path(root, "tools", "setup.R"))

fail <- function(...) {
  message(...)
  quit(status = 1)
}

words <- commandArgs(trailingOnly = TRUE)
vignettes <- !"--no-vignettes" %in% words
words <- words[words != "--no-vignettes"]
named <- grepl("^[a-z_]+=", words) & !file.exists(words)
inputs <- words[!named]
settings <- suppressWarnings(as.numeric(sub("^[^=]*=", "", words[named])))
names(settings) <- sub("=.*", "", words[named])
if (length(inputs) > 2 || anyNA(settings)) {
  fail(
    "Usage: Rscript tools/run.R [file [column]] [dt=NUMBER] [period=NUMBER] ",
    "[--no-vignettes]"
  )
}

set_up(root, vignettes = vignettes)
library(seriesbayes)

file <- if (length(inputs) > 0) {
  inputs[1]
} else {
  system.file("extdata", "simulated_dihedral.COLVAR", package = "seriesbayes")
}
column <- if (length(inputs) > 1) inputs[2]
if (isTRUE(grepl("^[0-9]+$", column))) column <- as.numeric(column)

fit <- tryCatch(
  {
    trajectory <- read_trajectory(file, column)
    do.call("fit_drift", c(quote(trajectory), as.list(settings)))
  },
  seriesbayes_error = function(error) fail(conditionMessage(error))
)
print(summary(fit))
png("drift.png", width = 1200, height = 800, res = 150)
plot(fit)
invisible(dev.off())
message("Wrote ", normalizePath("drift.png"))

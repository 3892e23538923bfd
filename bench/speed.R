# Times the package beside its peers, then every export and method at three
# sizes, the fits at 1e8 points (8 GB), and the wait for an interrupt.
#   Rscript bench/speed.R [peers] [files] [fields] [everything] [largest]
#     [interrupts] [BLAS ...]
# It runs with R's own BLAS, and on Linux again with each shared library named.

arguments <- commandArgs(trailingOnly = TRUE)
libraries <- grep("[.]so", arguments, value = TRUE)
parts <- setdiff(arguments, libraries)
wanted <- function(part) length(parts) == 0 || part %in% parts

source("bench/common.R")
source("bench/fields.R")
source("bench/speed-peers.R")
source("bench/speed-everything.R")
source("bench/speed-interrupts.R")

cat(R.version.string, "\nBLAS:", extSoftVersion()[["BLAS"]], "\n")
set.seed(1)
options(width = 130, cli.progress_show_after = Inf)
if (wanted("peers")) {
  show_table("Beside the peers", time_peers())
}
if (wanted("files")) {
  source("bench/simulate.R")
  source("bench/read.R")
}
if (wanted("fields")) show_table("On two axes", time_fields())
if (wanted("everything")) {
  show_table("Seconds and peak megabytes, by size", time_everything())
  show_table("The same on two axes", time_field_calls())
}
if (wanted("largest")) show_table("At 1e7 and 1e8 points", time_largest())
if (wanted("interrupts")) show_table("Longest waits", time_interrupts())
for (library in libraries) {
  Sys.setenv(LD_PRELOAD = library)
  system2(file.path(R.home("bin"), "Rscript"), c("bench/speed.R", parts))
}

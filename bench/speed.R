# Times the package beside its peers, then every export and method at three
# sizes, with whichever BLAS R is using.
#   Rscript bench/speed.R [peers] [everything]

source("bench/common.R")
source("bench/speed-peers.R")
source("bench/speed-everything.R")

parts <- commandArgs(trailingOnly = TRUE)
cat(R.version.string, "\nBLAS:", extSoftVersion()[["BLAS"]], "\n")
set.seed(1)
options(width = 120, cli.progress_show_after = Inf)
if (length(parts) == 0 || "peers" %in% parts) {
  show_table("Beside the peers", time_peers())
  source("bench/simulate.R")
  source("bench/read.R")
}
if (length(parts) == 0 || "everything" %in% parts) {
  show_table("Seconds and peak megabytes, by size", time_everything())
}

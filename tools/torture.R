# Runs tools/exercise.R with gctorture() on during the first calls of each C
# routine. Torturing the R code around them would take hours and test only R.

root <- commandArgs(trailingOnly = TRUE)
package <- new.env(parent = asNamespace("seriesbayes"))
for (file in list.files(file.path(root, "R"), full.names = TRUE)) {
  sys.source(file, package)
}

calls <- character()
assign(".Call", envir = package, function(routine, ...) {
  arguments <- list(routine, ...)
  calls <<- c(calls, routine$name)
  gctorture(sum(calls == routine$name) <= 5)
  on.exit(gctorture(FALSE))
  do.call(base::.Call, arguments)
})
sys.source(file.path(root, "tools", "exercise.R"), package)

missed <- setdiff(names(getDLLRegisteredRoutines("seriesbayes")$.Call), calls)
if (length(missed) > 0) stop("Never called: ", toString(missed))

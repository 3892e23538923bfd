# Threads, and for long jobs a progress bar and the user's future::plan().

# Holds a threaded BLAS to one thread until the calling function returns. Its
# idle threads spin, and would compete with the package's own.
local_serial_blas <- function(frame = parent.frame()) {
  if (!isTRUE(getOption("seriesbayes.threaded_blas"))) {
    before <- .Call(C_blas_threads, 1)
    restore <- as.call(list(function() .Call(C_blas_threads, before)))
    do.call(on.exit, list(restore, add = TRUE), envir = frame)
  }
}

has_workers <- function() {
  isNamespaceLoaded("future") && future::nbrOfWorkers() > 1
}

# Calls task(item, ...) for each item and returns the results in order. `task`
# must be a function of this package, so that a worker needs nothing else.
run_tasks <- function(items, task, ..., label) {
  bar <- cli::cli_progress_bar(label, total = length(items))
  arguments <- list(...)
  finished <- function(result) {
    force(result)
    cli::cli_progress_update(id = bar)
    result
  }
  if (!has_workers()) {
    return(lapply(items, function(item) finished(task(item, ...))))
  }
  settings <- options("seriesbayes.threads", "seriesbayes.threaded_blas")
  futures <- lapply(items, function(item) {
    finished(future::future(
      quote(run(task, arguments, settings)), substitute = FALSE, seed = NULL,
      globals = list(
        run = run_with_options, task = task, settings = settings,
        arguments = c(list(item), arguments)
      )
    ))
  })
  future::value(futures)
}

run_with_options <- function(task, arguments, settings) {
  before <- options(settings)
  on.exit(options(before))
  do.call(task, arguments)
}

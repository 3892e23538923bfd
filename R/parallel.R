# Long jobs: a progress bar, and the user's future::plan() if there is one.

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
  futures <- lapply(items, function(item) {
    finished(future::future(
      quote(do.call(task, arguments)), substitute = FALSE, seed = NULL,
      globals = list(task = task, arguments = c(list(item), arguments))
    ))
  })
  future::value(futures)
}

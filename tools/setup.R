# The set-up that run.R and test.R share. It needs only R and a C compiler.

# The packages that the given fields of DESCRIPTION name.
declared_packages <- function(root, fields) {
  entries <- read.dcf(file.path(root, "DESCRIPTION"), fields)
  entries <- unlist(strsplit(entries[!is.na(entries)], ","))
  trimws(sub("[(].*", "", entries))
}

missing_packages <- function(packages) {
  found <- vapply(packages, function(name) system.file(package = name), "")
  packages[!nzchar(found)]
}

# R's first library if it can be written, else the user's own, made if need be.
writable_library <- function() {
  if (file.access(.libPaths()[1], 2) != 0) {
    own <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1]
    dir.create(own, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(own, .libPaths()))
  }
  .libPaths()[1]
}

install_missing <- function(packages) {
  packages <- missing_packages(packages)
  if (length(packages) == 0) {
    return(invisible())
  }
  if ("@CRAN@" %in% getOption("repos")) {
    # The first mirror in R's own list redirects to one nearby.
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  cores <- max(1, parallel::detectCores(), na.rm = TRUE)
  utils::install.packages(packages, lib = writable_library(), Ncpus = cores)
  failed <- missing_packages(packages)
  if (length(failed) > 0) {
    stop("Could not install ", toString(failed), ".", call. = FALSE)
  }
}

# Installs the package at `root`, after its imports and the packages `also`.
set_up <- function(root, also = character()) {
  install_missing(c(declared_packages(root, "Imports"), also))
  target <- writable_library()
  message("Installing seriesbayes in ", target)
  log <- tempfile()
  status <- system2(
    file.path(R.home("bin"), "R"),
    c("CMD INSTALL --preclean --clean -l", shQuote(target), shQuote(root)),
    stdout = log, stderr = log
  )
  if (status != 0) {
    writeLines(readLines(log), stderr())
    stop("Could not install seriesbayes.", call. = FALSE)
  }
}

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

count_cores <- function() max(1, parallel::detectCores(), na.rm = TRUE)

install_from_cran <- function(packages, library) {
  if ("@CRAN@" %in% getOption("repos")) {
    # The first mirror in R's own list redirects to one nearby.
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  utils::install.packages(packages, library, Ncpus = count_cores())
}

install_missing <- function(packages) {
  packages <- missing_packages(packages)
  if (length(packages) > 0) install_from_cran(packages, writable_library())
  failed <- missing_packages(packages)
  if (length(failed) > 0) {
    stop("Could not install ", toString(failed), ".", call. = FALSE)
  }
}

# Whether a child R can build the vignettes. What it lacks for that goes in a
# temporary library, so that the user's own packages keep their versions.
provide_vignette_builder <- function() {
  builder <- c("knitr", "markdown")
  if (length(missing_packages(builder)) == 0) {
    return(TRUE)
  }
  library <- tempfile()
  dir.create(library)
  install_from_cran(builder, library)
  libraries <- paste(c(library, .libPaths()), collapse = .Platform$path.sep)
  Sys.setenv(R_LIBS = libraries)
  found <- all(dir.exists(file.path(library, builder)))
  if (!found) message("No vignettes: could not install ", toString(builder))
  found
}

# Checksums of all that an installation is made from.
source_checksums <- function(root) {
  folders <- file.path(root, c("R", "src", "man", "inst", "vignettes"))
  files <- c(
    file.path(root, c("DESCRIPTION", "NAMESPACE", "NEWS.md")),
    list.files(folders, full.names = TRUE, recursive = TRUE)
  )
  unname(tools::md5sum(files))
}

r_cmd <- function(...) {
  log <- tempfile()
  words <- shQuote(c(...))
  r <- file.path(R.home("bin"), "R")
  if (system2(r, c("CMD", words), stdout = log, stderr = log) != 0) {
    writeLines(readLines(log), stderr())
    stop("Could not install seriesbayes.", call. = FALSE)
  }
}

# Only a tarball carries vignettes, so the package is built and then installed.
install_tarball <- function(root, library, vignettes) {
  root <- normalizePath(root)
  work <- tempfile()
  dir.create(work)
  before <- setwd(work)
  on.exit(setwd(before))
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = paste0("-j", count_cores()))
  }
  r_cmd("build", if (!vignettes) "--no-build-vignettes", root)
  r_cmd("INSTALL", "-l", library, Sys.glob("seriesbayes_*.tar.gz"))
}

# Installs the package at `root`, after its imports and the packages `also`,
# unless these very sources are installed already.
set_up <- function(root, also = character(), vignettes = TRUE) {
  install_missing(c(declared_packages(root, "Imports"), also))
  library <- writable_library()
  installed <- file.path(library, "seriesbayes")
  record <- file.path(installed, "sources.md5")
  sources <- source_checksums(root)
  current <- file.exists(record) && identical(readLines(record), sources)
  complete <- current && length(dir(file.path(installed, "doc"), "html$")) > 0
  vignettes <- vignettes && !complete && provide_vignette_builder()
  if (current && !vignettes) {
    return(invisible())
  }
  message("Installing seriesbayes in ", library)
  if (vignettes) {
    message("The vignettes take a few minutes; --no-vignettes leaves them out.")
  }
  install_tarball(root, library, vignettes)
  writeLines(sources, record)
}

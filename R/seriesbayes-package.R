#' @section Where to start:
#' [fit_drift()] estimates a diffusion from what [read_trajectory()] reads,
#' [fit_signal()] smooths a noisy curve and [fit_sequence()] fits normal means.
#' All three give a fit for [credible_band()], [plot()][plot.seriesbayes_fit]
#' and the [model methods][fit-methods]. See
#' `vignette("getting-started", "seriesbayes")`, and the
#' [glossary][seriesbayes-glossary] for the terms that these pages use.
#'
#' @section Threads and vector instructions:
#' Long loops use two threads where OpenMP is available, and one in a forked
#' process. `options(seriesbayes.threads = )` or else `OMP_NUM_THREADS` changes
#' the number, up to `OMP_THREAD_LIMIT`; the option reaches the workers of a
#' [future::plan()] too. On Linux, OpenBLAS is held to one thread during a fit
#' or a band, so that its threads do not compete with these. Matrix work is
#' instead left to the BLAS's threads if
#' `options(seriesbayes.threaded_blas = )` is `TRUE`, as it is by default for a
#' threaded BLAS that cannot be held (MKL, BLIS, Accelerate). AVX2 is used
#' where the processor has it, unless the environment variable
#' `SERIESBAYES_AVX2` is `false` when the package loads.
#'
#' @section Limits:
#' A request past one of these is refused at once with a `seriesbayes_error`.
#'
#' | what | limit |
#' | --- | --- |
#' | values in one vector | 2e9; [drift_statistics()] merges more |
#' | points simulated in one call | 5e8 |
#' | terms of [sobolev_prior()] for a curve | 2048; 256 for transitions |
#' | terms of [waaij_prior()] | 1e6 |
#' | cells of the transition likelihood | 16,384, and 1.5 to a move's sd |
#' | coordinates of a diffusion, or predictors | 2 |
#' | terms and cells on [two axes][two-dimensions] | 612; 192 a side |
#' | draws times terms or positions | 2e8 |
#' | positions of [posterior_draws()] | 1e5 |
#' | coefficients in [vcov()] | 1e4 |
#' | distance of an angle from zero | 1e11 periods |
#'
#' @keywords internal
#' @useDynLib seriesbayes, .registration = TRUE, .fixes = "C_"
#' @importFrom stats coef confint fitted logLik nobs predict residuals simulate
#'   update vcov
"_PACKAGE"

.onLoad <- function(libname, pkgname) {
  if (is.null(getOption("seriesbayes.threaded_blas"))) {
    blas <- tolower(extSoftVersion()[["BLAS"]])
    threaded <- grepl("openblas|mkl|blis|flexiblas|accelerate|veclib", blas)
    held <- .Call(C_blas_threads, 0) > 0
    options(seriesbayes.threaded_blas = threaded && !held)
  }
}

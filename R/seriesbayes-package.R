#' @keywords internal
#' @useDynLib seriesbayes, .registration = TRUE, .fixes = "C_"
#' @importFrom stats coef confint fitted logLik nobs predict residuals simulate
#'   vcov
"_PACKAGE"

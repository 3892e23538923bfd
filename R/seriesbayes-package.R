#' @keywords internal
#' @useDynLib seriesbayes, .registration = TRUE, .fixes = "C_"
"_PACKAGE"

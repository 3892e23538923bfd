# Half the distance between the fitted density and a 36-bin histogram.
total_variation <- function(fit, degrees) {
  observed <- tabulate((degrees + 180) %% 360 %/% 10 + 1, 36) / length(degrees)
  fitted <- colSums(matrix(predict(fit, -179.5:179.5, "density"), 10))
  sum(abs(fitted - observed)) / 2
}

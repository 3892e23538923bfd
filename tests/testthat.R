library(testthat)
library(seriesbayes)

test_check("seriesbayes")

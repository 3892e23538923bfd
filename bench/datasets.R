# Every univariate series in R's datasets package, and five regressions, fitted
# with defaults and drawn beside mgcv's fit.
#   Rscript bench/datasets.R [folder for the pictures, .]

source("bench/common.R")

everything <- mget(ls("package:datasets"), as.environment("package:datasets"))
series <- Filter(function(x) is.ts(x) && NCOL(x) == 1, everything)
sets <- c(
  lapply(series, function(y) data.frame(u = c(time(y)), y = c(y))),
  lapply(
    list(
      cars = cars, women = women, longley = longley[c("GNP", "Employed")],
      faithful = faithful, mcycle = MASS::mcycle
    ),
    setNames, c("u", "y")
  )
)

folder <- c(commandArgs(trailingOnly = TRUE), ".")[1]
png(file.path(folder, "datasets-%d.png"), 1800, 1500, pointsize = 18)
par(mfrow = c(6, 4), mar = c(2, 2.5, 1.5, 0.5))
rows <- lapply(names(sets), function(name) {
  data <- na.omit(sets[[name]])
  seconds <- system.time(fit <- fit_signal(y ~ u, data))[["user.self"]]
  band <- plot(fit, main = name, lwd = 1)
  limits <- par("usr")[3:4]
  basis <- min(40, length(unique(data$u)) - 1)
  peer <- gam_band(
    gam(y ~ s(u, k = basis), data = data, method = "REML"), band$x
  )
  plot(
    data, pch = 16, cex = 0.4, col = "grey50", ylim = limits, yaxs = "i",
    main = "mgcv"
  )
  matlines(band$x, as.data.frame(peer), lty = c(1, 2, 2), col = "black")
  data.frame(
    name, n = nrow(data), seconds, sigma = sigma(fit),
    correlation = fit$observation$correlation,
    features = sum(local_features(fit)$probability > 0.5),
    width_over_gam = mean(band$upper - band$lower) /
      mean(peer$upper - peer$lower)
  )
})
invisible(dev.off())
show_table("R's data sets", do.call(rbind, rows))

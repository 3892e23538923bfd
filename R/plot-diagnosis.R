#' @rdname diagnose
#' @export
plot.seriesbayes_diagnosis <- function(x, ...) {
  old <- graphics::par(c("mfrow", "mar", "mgp", "cex"))
  on.exit(graphics::par(old))
  if (!is.null(x[["axes"]])) {
    plot_field_diagnosis(x, ...)
    return(invisible(x))
  }
  biased <- "overlap" %in% x$checks$name
  hops <- !is.null(x$pictures$passages)
  graphics::par(
    mfrow = c(2, 3), mar = c(3.6, 3.6, 2.4, 0.8), mgp = c(2.3, 0.7, 0)
  )
  if (biased) graphics::layout(matrix(c(1, 3, 2, 3), 2))
  if (hops) graphics::layout(rbind(rep(1:3, each = 4), rep(4:7, each = 3)))
  panel <- function(title, checks, draw, failed = NULL) {
    diagnosis_panel(x, title, checks, draw, ..., failed = failed)
  }
  panel("Residuals", c("shape", "spread", "jumps"), draw_quantiles)
  panel("Autocorrelation", c("memory", "volatility"), draw_correlations)
  if (biased) {
    panel("Overlap", "overlap", draw_overlap)
    return(invisible(x))
  }
  panel("Density", "density", draw_densities)
  panel("Relaxation", "relaxation", draw_relaxation)
  if (hops) panel("Passages", "passages", draw_round_trips)
  halves <- function(part, draw) {
    panel(paste("Halves,", part), "halves", draw, x$changed[[part]])
  }
  halves("drift", halves_drawer("mean", 0, 1))
  halves("sigma", halves_drawer("spread", 1, 0.5))
  invisible(x)
}

# `draw(picture, open, diagnosis)` calls `open(x, y, labels)` for its axes.
diagnosis_panel <- function(x, title, checks, draw, ..., failed = NULL) {
  failed <- failed %||% (FALSE %in% x$checks$pass[x$checks$name %in% checks])
  heading <- list(
    main = paste0(title, if (failed) ": fails"), font.main = 1 + failed,
    col.main = if (failed) ink[["accent"]] else "black"
  )
  picture <- x$pictures[[checks[1]]]
  if (NROW(picture) == 0) {
    graphics::plot.new()
    do.call(graphics::title, heading)
    graphics::text(0.5, 0.5, "Not resolved by the data", col = ink[["data"]])
  } else {
    open <- function(x, y, labels) open_plot(x, y, c(labels, heading), ...)
    draw(picture, open, x)
  }
}

# Extends a range upwards, to leave room for a key.
with_headroom <- function(...) {
  limits <- range(..., finite = TRUE)
  limits + c(0, 0.25) * diff(limits)
}

draw_key <- function(names, colours, ...) {
  graphics::legend("topleft", names, col = ink[colours], bty = "n", ...)
}

draw_fit_key <- function(pch) {
  draw_key(c("observed", "fitted"), c("data", "line"), lty = 0:1, pch = pch)
}

draw_quantiles <- function(picture, open, diagnosis) {
  open(range(picture$normal), range(picture), list(
    xlab = "Normal quantile", ylab = "Residual (normal score)"
  ))
  graphics::abline(0, 1, col = ink[["line"]], lwd = 2)
  graphics::points(picture, pch = 16, cex = 0.6, col = ink[["data"]])
}

draw_correlations <- function(picture, open, diagnosis) {
  sizes <- diagnosis$pictures$volatility$correlation
  lags <- picture$gap * diagnosis$lag
  limit <- 2 * picture$error
  open(
    range(lags), with_headroom(picture$correlation, sizes, limit, -limit),
    list(xlab = "Lag (steps)", ylab = "Autocorrelation")
  )
  graphics::polygon(
    c(lags, rev(lags)), clamp(c(-limit, rev(limit)), -1, 1),
    col = ink[["band"]], border = NA
  )
  graphics::lines(lags, picture$correlation, "h", col = ink[["line"]], lwd = 2)
  graphics::points(lags, sizes, col = ink[["accent"]])
  draw_key(
    c("residuals", "their sizes"), c("line", "accent"),
    lty = c(1, NA), lwd = c(2, 1), pch = c(NA, 1)
  )
}

draw_densities <- function(picture, open, diagnosis) {
  open(
    range(picture$left, picture$right),
    with_headroom(0, picture$observed, picture$fitted),
    diagnosis$labels[c("xlab", "ylab")]
  )
  graphics::rect(
    picture$left, 0, picture$right, picture$observed,
    col = ink[["faint"]], border = ink[["data"]]
  )
  middle <- (picture$left + picture$right) / 2
  graphics::lines(middle, picture$fitted, col = ink[["line"]], lwd = 2)
  draw_fit_key(pch = c(0, NA))
}

draw_relaxation <- function(picture, open, diagnosis) {
  unit <- diagnosis$labels$time_unit %||% "time units"
  limits <- range(picture$observed, picture$fitted) * c(0.6, 2.5)
  open(range(picture$duration), limits, list(
    xlab = with_unit("Lag", unit), ylab = with_unit("Relaxation time", unit),
    log = "xy"
  ))
  graphics::lines(
    picture$duration, picture$fitted, "o", pch = 3, col = ink[["line"]], lwd = 2
  )
  graphics::segments(
    picture$duration, picture$lower,
    y1 = pmin(picture$upper, 10 * limits[2]), col = ink[["data"]]
  )
  graphics::points(
    picture$duration, picture$observed, pch = 16, col = ink[["data"]]
  )
  draw_fit_key(pch = c(16, 3))
}

draw_round_trips <- function(picture, open, diagnosis) {
  unit <- diagnosis$labels$time_unit %||% "time units"
  open(range(picture$duration), with_headroom(0, unlist(picture[-1])), list(
    xlab = with_unit("Lag", unit), ylab = with_unit("Round trip", unit),
    log = "x"
  ))
  graphics::abline(h = picture$fitted[1], col = ink[["line"]], lwd = 2)
  graphics::points(picture[1:2], pch = 16, col = ink[["data"]])
  draw_fit_key(pch = c(16, NA))
}

# Draws a column of the halves' picture, which should be `expected` with
# `variance` for each residual.
halves_drawer <- function(column, expected, variance) {
  function(picture, open, diagnosis) {
    value <- picture[[column]]
    limit <- 2 * sqrt(variance / picture$count)
    lower <- value - limit
    upper <- value + limit
    open(range(picture$x), with_headroom(lower, upper, expected), list(
      xlab = diagnosis$labels$xlab, ylab = paste("Residuals'", column)
    ))
    colours <- c("line", "accent")
    colour <- ink[colours][picture$half]
    graphics::abline(h = expected, col = ink[["data"]], lty = 3)
    graphics::segments(picture$x, lower, y1 = upper, col = colour)
    graphics::points(picture$x, value, pch = 15 + picture$half, col = colour)
    draw_key(c("first half", "second half"), colours, pch = 16:17)
  }
}

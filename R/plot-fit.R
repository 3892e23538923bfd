#' Plot a fit
#'
#' Draws a curve with its credible band, over the data for a signal or a
#' sequence. Under a diffusion's curve a strip shows where the path spent its
#' time, and behind its density stands the histogram of the data. Triangles mark
#' the [local features][local_features()] that are likelier than not, each on a
#' bar over the credible interval of its place.
#'
#' @inheritParams credible_band
#' @param x A fit from [fit_drift()], [fit_signal()] or [fit_sequence()].
#' @param what A curve, as for [credible_band()]; `"evidence"` for the marginal
#'   likelihood over smoothness and scale; `"smoothness"` for the posterior of
#'   the smoothness; or, for a sequence, `"shrinkage"` for the share of each
#'   observation that the posterior mean keeps.
#' @param ... For a curve: `col` and `lwd`, its colour and width, and `add`,
#'   `TRUE` to draw it and its band over the present plot. Others are passed to
#'   [plot.default()], as `xlim`, `ylab` or `main` are.
#' @return The numbers drawn, invisibly.
#' @examples
#' fit <- fit_signal(Nile)
#' plot(fit)
#' plot(fit, what = "evidence")
#' plot(fit, what = "smoothness")
#' @export
plot.seriesbayes_fit <- function(x, what = NULL, at = NULL, level = 0.95,
                                 type = c("simultaneous", "pointwise"), ...) {
  fit <- upgrade(x)
  choices <- c(
    curve_choices(fit), "evidence", "smoothness",
    if (is_sequence(fit)) "shrinkage"
  )
  what <- check_choice(what %||% choices, choices, "what")
  invisible(switch(what,
    evidence = plot_evidence(fit, ...),
    smoothness = plot_smoothness(fit, ...),
    shrinkage = plot_shrinkage(fit, ...),
    plot_band(band_picture(fit, what, at, level, type), ...)
  ))
}

# Okabe and Ito's colours, which stay distinct under colour blindness.
ink <- c(
  line = "#0072B2", band = "#BBDCF0", data = "#777777", accent = "#D55E00",
  faint = "#DDDDDD"
)

# Opens a plot with `defaults` for what the user's arguments leave out.
open_plot <- function(x, y, defaults, ...) {
  arguments <- utils::modifyList(c(defaults, type = "n", bty = "l"), list(...))
  do.call(graphics::plot, c(list(x, y), arguments), quote = TRUE)
}

with_unit <- function(name, unit) {
  if (is.null(unit)) name else paste0(name, " (", unit, ")")
}

curve_labels <- function(fit, what) {
  if (is_drift(fit)) {
    return(drift_labels(fit, what))
  }
  labels <- fit$data$labels
  name <- labels[["name"]] %||% "Function"
  list(
    xlab = labels[["axis"]] %||% "t",
    ylab = if (what == "derivative") paste("Derivative of", name) else name
  )
}

# What a plot of a band shows: `band`, `labels`, and the data as `points` or as
# `visits`, a histogram.
band_picture <- function(fit, what, at, level, type) {
  band <- credible_band(fit, at, level, type, what)
  if (is.unsorted(band$x)) band <- band[order(band$x), ]
  picture <- list(what = what, band = band, labels = curve_labels(fit, what))
  if (!is_sequence(fit) || is.null(at)) picture$features <- marked_features(fit)
  if (is_drift(fit)) {
    picture$visits <- visit_histogram(fit)
    # A biased run's histogram is no estimate of the density.
    picture$histogram <- what == "density" && fit$observation$windows == 0
  } else if (what == "signal" && !is_sequence(fit)) {
    rows <- even_rows(length(fit$data$y), 2e4)
    picture$points <- new_frame(
      x = as_user_positions(fit, fit$data$x[rows]), y = fit$data$y[rows]
    )
  } else if (what == "signal" && is.null(at)) {
    rows <- sort(union(log_rows(nrow(band), 2000), picture$features$place))
    if (nrow(band) <= 5000) rows <- seq_len(nrow(band))
    picture$band <- list2DF(take_rows(band, rows))
    picture$points <- new_frame(x = rows, y = fit$data$y[rows])
    picture$labels <- list(xlab = "Coordinate", ylab = "Mean", log = "x")
  }
  picture
}

# Where a path never went its band can be huge, and is let run off the plot.
band_limits <- function(picture) {
  band <- picture$band
  visits <- picture$visits
  limits <- range(unlist(band[-1]), picture$points$y, finite = TRUE)
  if (is.null(visits)) {
    return(limits)
  }
  if (picture$what == "density") {
    highest <- max(band$estimate, visits$density)
    return(c(0, clamp(limits[2], highest, 2.5 * highest)))
  }
  # A barrier is seldom visited, and is what a free energy is drawn for.
  share <- if (picture$what %in% c("free_energy", "potential")) 0 else 0.02
  often <- visits[visits$density > share * max(visits$density), ]
  inside <- outer(band$x, often$left, ">=") & outer(band$x, often$right, "<=")
  seen <- rowSums(inside) > 0
  if (sum(seen) < 2) {
    return(limits)
  }
  inner <- range(unlist(band[seen, -1]), finite = TRUE)
  clamp(limits, inner[1] - diff(inner) / 3, inner[2] + diff(inner) / 3)
}

plot_band <- function(picture, ..., col = NULL, lwd = 2, add = FALSE) {
  band <- picture$band
  if (!check_flag(add)) {
    open_plot(range(band$x), band_limits(picture), picture$labels, ...)
  }
  limits <- graphics::grconvertY(c(-1e3, 1e3), "npc")
  fill <- if (is.null(col) && !add) {
    ink[["band"]]
  } else {
    grDevices::adjustcolor(col %||% ink[["line"]], alpha.f = 0.25)
  }
  graphics::polygon(
    c(band$x, rev(band$x)),
    clamp(c(band$lower, rev(band$upper)), min(limits), max(limits)),
    col = fill, border = NA
  )
  if (!add) draw_data(picture)
  graphics::lines(
    band$x, band$estimate, col = col %||% ink[["line"]], lwd = lwd
  )
  band
}

draw_data <- function(picture) {
  visits <- picture$visits
  if (picture$what %in% c("drift", "derivative", "difference")) {
    graphics::abline(h = 0, col = ink[["data"]], lty = 3)
  }
  if (isTRUE(picture$histogram)) {
    graphics::rect(
      visits$left, 0, visits$right, visits$density, border = ink[["data"]]
    )
  } else if (!is.null(visits)) {
    frame <- graphics::par("usr")
    height <- 0.035 * diff(frame[3:4]) * visits$density / max(visits$density)
    graphics::rect(
      visits$left, frame[3], visits$right, frame[3] + height,
      col = ink[["data"]], border = NA
    )
  }
  if (!is.null(picture$points)) {
    size <- clamp(8 / nrow(picture$points)^0.4, 0.15, 0.8)
    graphics::points(picture$points, pch = 16, cex = size, col = ink[["data"]])
  }
  features <- picture$features
  if (NROW(features) > 0) {
    top <- rep(graphics::grconvertY(0.99, "npc"), nrow(features))
    graphics::segments(
      features$place_lower, top, features$place_upper, col = ink[["accent"]],
      lwd = 2
    )
    graphics::points(
      features$place, top, pch = 25, col = NA, bg = ink[["accent"]]
    )
  }
}

plot_shrinkage <- function(fit, ...) {
  rows <- log_rows(length(fit$data$y), 2000)
  kept <- new_frame(
    x = rows, kept = fit$posterior$mean[rows] / fit$data$y[rows]
  )
  open_plot(range(rows), c(0, 1), list(
    xlab = "Coordinate", ylab = "Posterior mean / observation", log = "x"
  ), ...)
  graphics::lines(kept[is.finite(kept$kept), ], col = ink[["line"]], lwd = 2)
  kept
}

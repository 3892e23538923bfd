#' Plot a fit of two coordinates
#'
#' Draws a map. A diffusion's fades to white where the data say little: where
#' the free energy's posterior standard deviation grows from 0.5 to 2 kT. On a
#' line the map covers the data's range, and on a circle one period.
#'
#' | `what` | colour | lines |
#' | --- | --- | --- |
#' | `"drift"` | free energy | streamlines of the drift |
#' | `"free_energy"`, `"density"` | that | contours |
#' | `"current"` | density | streamlines of the probability current |
#' | `"sigma"`, `"diffusion"` | that, a panel for each axis | contours |
#' | `"signal"` | a surface | contours, and the data's places |
#' | `"width"` | the width of the band of the drift or the surface | contours |
#'
#' Where the drift outweighs the noise so far that no lattice resolves the free
#' energy, the streamlines are drawn over minus the log of the time spent.
#'
#' @param x,object A fit of two coordinates from [fit_drift()] or
#'   [fit_signal()].
#' @param what One of the above, or `NULL` for the drift or the surface.
#' @inheritParams credible_band
#' @param ... For `plot()`, passed to [plot.default()], as `xlab`, `main` or
#'   `asp` are. For `autoplot()` it must be empty.
#' @return `plot()` returns the numbers drawn, invisibly, and `autoplot()` a
#'   `ggplot`.
#' @examples
#' set.seed(1)
#' cycle <- function(x, y) (1 - x^2 - y^2) * cbind(x, y) + cbind(-y, x)
#' path <- simulate_diffusion(cycle, 200, 0.05, c(Inf, Inf), sigma = 0.5)
#' fit <- fit_drift(path)
#' plot(fit)
#' plot(fit, what = "width")
#' @export
plot.seriesbayes_field <- function(x, what = NULL, level = 0.95,
                                   type = c("simultaneous", "pointwise"), ...) {
  picture <- field_picture(upgrade(x), what, level, type)
  panels <- split(picture$cells, picture$cells$panel)
  old <- graphics::par(mar = pmax(graphics::par("mar"), c(0, 0, 0, 6)))
  if (length(panels) > 1) old <- c(old, graphics::par(mfrow = c(1, 2)))
  on.exit(graphics::par(old))
  for (panel in panels) draw_map(picture, panel, ...)
  invisible(picture$cells)
}

map_colours <- function(count = 64) grDevices::hcl.colors(count, "viridis")

# The `axes`, the `labels`, the `cells` (x, y, value, opacity, and as `panel`
# the value's name), and any `lines` and `points`.
field_picture <- function(fit, what, level, type) {
  local_serial_blas()
  choices <- c(curve_choices(fit), "width")
  what <- check_choice(what %||% choices, choices, "what")
  level <- check_number(level, 0, 1)
  type <- check_choice(type, c("simultaneous", "pointwise"))
  axes <- default_axes(fit, tolerances$map_grid)
  x <- grid_points(axes)
  shown <- switch(what, drift = "free_energy", current = "density", what)
  if (what == "drift" && is.null(chain_grid(fit))) shown <- "visits"
  energy <- if (shown == "visits") {
    visit_energy(fit, axes)
  } else if (is_drift(fit) && what != "width") {
    field_band(fit, x, level, "deviation", "free_energy")
  }
  value <- switch(shown,
    width = Reduce(`-`, field_band(fit, x, level, type, choices[1])[3:2]),
    free_energy = , visits = energy$estimate,
    field_values(fit, x, shown)
  )
  opacity <- 1
  if (!is.null(energy)) {
    deviation <- c(energy$upper - energy$estimate) / fit$observation$kT
    sure <- max(tolerances$sure_energy, 1.5 * min(deviation))
    opacity <- clamp(1 - log(deviation / sure, 4), 0, 1)
  }
  names <- map_titles(fit, shown)
  cells <- new_frame(
    x = rep(x[, 1], ncol(value)), y = x[, 2], value = c(value),
    opacity = opacity, panel = factor(repeat_each(names, nrow(x)), names)
  )
  picture <- list(axes = axes, labels = field_axis_labels(fit), cells = cells)
  if (shown %in% c("free_energy", "visits")) {
    picture$cells$value <- c(value) - min(value[opacity >= max(opacity) / 2])
  }
  picture$highest <- if (shown == "free_energy") {
    # No state much higher than this was seen.
    fit$observation$kT * (log(fit$data$nobs / fit$observation$lag) + 1)
  }
  if (what %in% c("drift", "current")) {
    picture$lines <- streamlines(axes, field_values(fit, x, what), opacity)
  }
  if (!is_drift(fit)) {
    picture$points <- fit$data$x[even_rows(nrow(fit$data$x), 2000), ]
  }
  picture
}

# As a band of the free energy: minus the log of the steps taken near each point
# of the map, with a Poisson count's error.
visit_energy <- function(fit, axes) {
  domain <- fit$domain
  occupation <- fit$data$occupation
  near <- lapply(1:2, function(column) {
    axis <- domain$order[column]
    u <- to_standard(domain_axis(domain, axis), axes[[column]])
    period <- if (domain$periodic[axis]) 1 else Inf
    exp(
      -(short_way(
        outer(u, occupation$u[, axis], `-`), period
      ) / (u[2] - u[1]))^2
    )
  })
  steps <- fit$data$nobs * c(
    near[[1]] %*% (occupation$share * t(near[[2]]))
  ) + 1e-3
  energy <- -fit$observation$kT * as.matrix(log(steps))
  list(estimate = energy, upper = energy + fit$observation$kT / sqrt(steps))
}

field_axis_labels <- function(fit) {
  units <- fit$data$labels[["unit"]] %||% c(NA, NA)
  labels <- ifelse(
    is.na(units), axis_names(fit), with_unit(axis_names(fit), units)
  )
  list(xlab = labels[1], ylab = labels[2])
}

map_titles <- function(fit, what) {
  names <- axis_names(fit)
  switch(what,
    free_energy = with_unit("Free energy", energy_unit(fit)),
    visits = "Minus log of the time spent", density = "Stationary density",
    signal = fit$data$labels$name,
    sigma = paste("Sigma of", names), diffusion = paste("Diffusion of", names),
    width = if (is_drift(fit)) {
      paste("Band's width, drift of", names)
    } else {
      "Band's width"
    }
  )
}

# The values that the colours span: those of the cells that are not faded.
map_limits <- function(cells, highest = NULL) {
  limits <- range(
    cells$value[cells$opacity >= max(cells$opacity) / 4], finite = TRUE
  )
  limits[2] <- min(limits[2], highest)
  size <- max(abs(limits), 1e-300)
  if (diff(limits) > 1e-9 * size) limits else limits + c(-1, 1) * size / 100
}

draw_map <- function(picture, cells, ...) {
  axes <- picture$axes
  size <- lengths(axes)
  limits <- map_limits(cells, picture$highest)
  open_plot(
    range(axes[[1]]), range(axes[[2]]),
    c(picture$labels, xaxs = "i", yaxs = "i"), ...
  )
  share <- clamp((cells$value - limits[1]) / diff(limits), 0, 1)
  colour <- grDevices::colorRamp(map_colours())(share) / 255
  colour <- grDevices::rgb(1 - cells$opacity * (1 - colour))
  edges <- lapply(axes, function(x) range(x) + c(-0.5, 0.5) * (x[2] - x[1]))
  graphics::rasterImage(
    t(matrix(colour, size[1]))[size[2]:1, ], edges[[1]][1], edges[[2]][1],
    edges[[1]][2], edges[[2]][2]
  )
  if (is.null(picture$lines)) {
    values <- matrix(replace(cells$value, cells$opacity < 0.25, NA), size[1])
    if (isTRUE(stats::sd(values, TRUE) > diff(limits) / 100)) {
      graphics::contour(
        axes[[1]], axes[[2]], values, levels = pretty(limits, 8), add = TRUE,
        col = "#FFFFFFAA", drawlabels = FALSE
      )
    }
  } else {
    draw_streamlines(picture$lines)
  }
  graphics::points(picture$points, pch = 16, cex = 0.3, col = "#00000066")
  graphics::box()
  draw_colour_bar(limits, as.character(cells$panel[1]))
}

draw_streamlines <- function(lines) {
  colour <- grDevices::rgb(1, 1, 1, lines$opacity)
  graphics::segments(lines$x, lines$y, lines$xend, lines$yend, col = colour)
  heads <- lines[lines$head, ]
  graphics::arrows(
    heads$x, heads$y, heads$xend, heads$yend, length = 0.05,
    col = colour[lines$head]
  )
}

draw_colour_bar <- function(limits, title) {
  frame <- graphics::par("usr")
  right <- graphics::grconvertX(1, "npc", "inches")
  x <- graphics::grconvertX(
    right + c(0.6, 1.4) * graphics::par("csi"), "inches"
  )
  graphics::rasterImage(
    as.matrix(rev(map_colours())), x[1], frame[3], x[2], frame[4], xpd = TRUE
  )
  ticks <- pretty(limits)
  ticks <- ticks[ticks >= limits[1] & ticks <= limits[2]]
  graphics::axis(
    4, frame[3] + (ticks - limits[1]) / diff(limits) * diff(frame[3:4]), ticks,
    pos = x[2], lwd = 0, lwd.ticks = 1
  )
  graphics::mtext(title, 4, 4, cex = graphics::par("cex"))
}

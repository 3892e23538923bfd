#' Plot a fit or a study with ggplot2
#'
#' The pictures of [plot()][plot.seriesbayes_fit] for a curve and its band, and
#' of the [studies][study-methods], as objects to which layers and themes can be
#' added.
#'
#' @param object A fit, or a result of [contraction_study()] or
#'   [coverage_study()].
#' @inheritParams credible_band
#' @param ... Must be empty.
#' @return A `ggplot`.
#' @name autoplot.seriesbayes_fit
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' ggplot2::autoplot(fit_signal(Nile)) + ggplot2::theme_minimal()
NULL

# The linter does not see the generic of a suggested package.
# nolint start: object_name_linter, object_length_linter.

#' @rdname autoplot.seriesbayes_fit
#' @exportS3Method ggplot2::autoplot
autoplot.seriesbayes_fit <- function(object, what = NULL, at = NULL,
                                     level = 0.95,
                                     type = c("simultaneous", "pointwise"),
                                     ...) {
  check_dots_empty(...)
  object <- upgrade(object)
  what <- check_what(object, what)
  picture <- band_picture(object, what, at, level, type)
  ggplot2::ggplot(picture$band) +
    ggplot2::geom_ribbon(
      map_columns(x = "x", ymin = "lower", ymax = "upper"), fill = ink[["band"]]
    ) +
    data_layer(picture) +
    ggplot2::geom_line(
      map_columns(x = "x", y = "estimate"), colour = ink[["line"]]
    ) +
    (if (NROW(picture$features) > 0) {
      ggplot2::geom_rug(
        map_columns(x = "place"), picture$features, sides = "t",
        colour = ink[["accent"]]
      )
    }) +
    (if (identical(picture$labels$log, "x")) ggplot2::scale_x_log10()) +
    ggplot2::labs(x = picture$labels$xlab, y = picture$labels$ylab)
}

#' @rdname plot.seriesbayes_field
#' @exportS3Method ggplot2::autoplot
autoplot.seriesbayes_field <- function(object, what = NULL, level = 0.95,
                                       type = c("simultaneous", "pointwise"),
                                       ...) {
  check_dots_empty(...)
  picture <- field_picture(upgrade(object), what, level, type)
  cells <- picture$cells
  limits <- map_limits(cells, picture$highest)
  cells$value <- clamp(cells$value, limits[1], limits[2])
  panels <- levels(cells$panel)
  segments <- function(lines, ...) {
    ggplot2::geom_segment(
      map_columns(xend = "xend", yend = "yend"), lines, colour = "white",
      linewidth = 0.3, ...
    )
  }
  ggplot2::ggplot(cells, map_columns(x = "x", y = "y", alpha = "opacity")) +
    ggplot2::geom_raster(map_columns(fill = "value"), interpolate = TRUE) +
    (if (NROW(picture$lines) > 0) {
      head <- ggplot2::arrow(length = ggplot2::unit(0.05, "inches"))
      lines <- picture$lines
      list(segments(lines), segments(lines[lines$head, ], arrow = head))
    }) +
    (if (length(panels) > 1) ggplot2::facet_wrap("panel")) +
    ggplot2::scale_alpha_identity() +
    ggplot2::scale_fill_gradientn(
      if (length(panels) == 1) panels, colours = map_colours()
    ) +
    ggplot2::coord_cartesian(expand = FALSE) +
    ggplot2::labs(x = picture$labels$xlab, y = picture$labels$ylab) +
    ggplot2::theme_classic()
}

#' @rdname autoplot.seriesbayes_fit
#' @exportS3Method ggplot2::autoplot
autoplot.seriesbayes_contraction <- function(object, ...) {
  check_dots_empty(...)
  means <- contraction_picture(object)
  labels <- contraction_labels(object)
  plot_by_prior(means, x = "size", y = "radius") +
    ggplot2::geom_line(
      map_columns(y = "guide"), means[!is.na(means$guide), ], linetype = 2
    ) +
    ggplot2::geom_line() +
    ggplot2::geom_point() +
    ggplot2::scale_x_log10() +
    ggplot2::scale_y_log10() +
    ggplot2::facet_wrap("panel", scales = "free_y") +
    ggplot2::labs(x = labels$xlab, y = labels$ylab)
}

#' @rdname autoplot.seriesbayes_fit
#' @exportS3Method ggplot2::autoplot
autoplot.seriesbayes_coverage <- function(object, ...) {
  check_dots_empty(...)
  plot_by_prior(coverage_picture(object), x = "width", y = "coverage") +
    ggplot2::geom_hline(yintercept = object$level[1], linetype = 2) +
    ggplot2::geom_pointrange(map_columns(ymin = "lower", ymax = "upper")) +
    ggplot2::expand_limits(x = 0, y = c(0, 1)) +
    ggplot2::facet_wrap("setting") +
    ggplot2::labs(
      x = coverage_labels[["width"]], y = coverage_labels[["coverage"]]
    )
}

# nolint end

# aes() from the columns' names, which R CMD check does not take for variables.
map_columns <- function(...) do.call(ggplot2::aes, lapply(list(...), as.name))

plot_by_prior <- function(table, ...) {
  marks <- prior_marks(nlevels(table$prior))
  ggplot2::ggplot(table, map_columns(..., colour = "prior", shape = "prior")) +
    ggplot2::scale_colour_manual("Prior", values = marks$col) +
    ggplot2::scale_shape_manual("Prior", values = marks$pch)
}

# The observations, or where a path spent its time: behind a density at its true
# height, and otherwise as a strip under the band.
data_layer <- function(picture) {
  if (!is.null(picture$points)) {
    return(ggplot2::geom_point(
      map_columns(x = "x", y = "y"), picture$points,
      colour = ink[["data"]], size = 0.7, na.rm = TRUE
    ))
  }
  bars <- picture$visits
  if (is.null(bars)) {
    return(NULL)
  }
  bars$bottom <- 0
  bars$top <- bars$density
  if (!picture$histogram) {
    limits <- range(unlist(picture$band[-1]), finite = TRUE)
    height <- 0.04 * diff(limits)
    bars$bottom <- limits[1] - height
    bars$top <- bars$bottom + height * bars$density / max(bars$density)
  }
  ggplot2::geom_rect(
    map_columns(xmin = "left", xmax = "right", ymin = "bottom", ymax = "top"),
    bars, fill = ink[["data"]], alpha = 0.4
  )
}

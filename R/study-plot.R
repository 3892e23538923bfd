# Plots of studies. Priors differ in symbol as well as in colour.

prior_marks <- function(count) {
  colours <- grDevices::palette.colors(9, "Okabe-Ito")
  list(
    col = rep_len(unname(colours[c(6, 7, 4, 8, 2, 3, 1, 9)]), count),
    pch = rep_len(c(16, 17, 15, 1, 2, 0, 5), count)
  )
}

# A label for each row, from those of the `columns` that vary.
setting_labels <- function(table, columns, symbol, truth = "") {
  prefix <- c(truth = truth, size = paste(symbol, "= "), interval = "dt = ")
  columns <- intersect(columns, names(table))
  varying <- columns[lengths(lapply(table[columns], unique)) > 1]
  parts <- lapply(if (length(varying) > 0) varying else "truth", function(by) {
    paste0(prefix[[by]], table[[by]])
  })
  labels <- do.call(paste, c(parts, sep = ", "))
  factor(labels, unique(labels))
}

# Splits the device into panels above a strip for the legend, calls `draw()`,
# and puts the graphical parameters back.
with_prior_legend <- function(priors, panels, draw) {
  old <- graphics::par(no.readonly = TRUE)
  on.exit(graphics::par(old))
  widest <- max(graphics::strwidth(priors, "inches", cex = 0.85)) + 0.5
  columns <- clamp(floor(graphics::par("din")[1] / widest), 1, length(priors))
  graphics::par(
    mfrow = panels, oma = c(ceiling(length(priors) / columns) + 0.5, 0, 0, 0),
    mar = c(3.5, 3.8, 2, 1), mgp = c(2.3, 0.7, 0)
  )
  graphics::par(cex = 0.85)
  marks <- prior_marks(length(priors))
  draw(marks)
  graphics::par(fig = c(0, 1, 0, 1), oma = rep(0, 4), mar = rep(0, 4))
  graphics::par(new = TRUE)
  graphics::plot.new()
  graphics::legend(
    "bottom", priors,
    col = marks$col, pch = marks$pch, ncol = columns, bty = "n",
    text.width = max(graphics::strwidth(paste0(priors, "m")))
  )
}

# What the plots of a contraction study show: the mean `radius`, the `guide` of
# the theoretical slope through the middle of it, and the `panel`.
contraction_picture <- function(study) {
  by <- c("truth", "interval", "prior")
  means <- summarise_runs(study, by, function(runs) {
    size <- sort(unique(runs$size))
    radius <- exp(unname(vapply(split(log(runs$radius), runs$size), mean, 1)))
    list(
      size = size, radius = radius,
      guide = power_law(size, radius, runs$theory[1]),
      theory = runs$theory[1], minimax = runs$minimax[1]
    )
  })
  means$panel <- setting_labels(means, c("truth", "interval"), "", "truth: ")
  means$prior <- droplevels(means$prior)
  means
}

# The line of a given slope through the middle of the points, on log axes.
power_law <- function(size, radius, slope) {
  exp(mean(log(radius)) + slope * (log(size) - mean(log(size))))
}

# A line for each slope that a theorem gives for some of a panel's priors, and
# for the minimax slope, as list(size, radius, label, prior). `prior` is NA
# unless the line belongs to just one.
panel_guides <- function(panel) {
  minimax <- panel$minimax[1]
  lapply(sort(unique(c(panel$theory, minimax)), TRUE), function(slope) {
    rows <- which(panel$theory == slope)
    owners <- unique(as.integer(panel$prior[rows]))
    if (length(rows) == 0) rows <- panel$prior == lowest_prior(panel)
    size <- panel$size[rows]
    ends <- c(which.min(size), which.max(size))
    list(
      size = size[ends],
      radius = power_law(size, panel$radius[rows], slope)[ends],
      label = paste0(sprintf("%.2f", slope), if (slope == minimax) " minimax"),
      prior = if (length(owners) == 1) owners else NA_integer_
    )
  })
}

lowest_prior <- function(panel) {
  panel$prior[order(-panel$size, panel$radius)[1]]
}

draw_guides <- function(guides, marks) {
  col <- marks$col[pluck_numbers(guides, "prior")]
  col[is.na(col)] <- "black"
  for (i in seq_along(guides)) {
    graphics::lines(guides[[i]]$size, guides[[i]]$radius, col = col[i], lty = 2)
  }
  graphics::legend(
    "bottomleft", vapply(guides, `[[`, "", "label"),
    col = col, lty = 2, bty = "n", cex = 0.85, seg.len = 1.5, x.intersp = 0.4,
    title = " Slope in theory", title.adj = 0
  )
}

contraction_labels <- function(study) {
  list(
    xlab = if (study$model[1] == "drift") "Duration T" else "Precision n",
    ylab = "Posterior radius (L2 distance)"
  )
}

#' @rdname study-methods
#' @export
plot.seriesbayes_contraction <- function(x, ...) {
  means <- contraction_picture(x)
  count <- nlevels(means$panel)
  rows <- ceiling(count / 3)
  draw <- function(marks) {
    for (panel in split(means, means$panel)) {
      guides <- panel_guides(panel)
      limits <- range(panel$radius, lapply(guides, `[[`, "radius"))
      # Room for the slopes' labels.
      limits[1] <- limits[1] * (limits[1] / limits[2])^0.15
      open_plot(range(panel$size), limits, c(contraction_labels(x), list(
        log = "xy", main = as.character(panel$panel[1]), font.main = 1
      )), ...)
      if (length(guides) > 0) draw_guides(guides, marks)
      for (line in split(panel, panel$prior, drop = TRUE)) {
        i <- as.integer(line$prior[1])
        graphics::lines(
          line$size, line$radius, "o", col = marks$col[i], pch = marks$pch[i]
        )
      }
    }
  }
  with_prior_legend(levels(means$prior), c(rows, ceiling(count / rows)), draw)
  invisible(means)
}

# The summary, with a `setting` to label each row.
coverage_picture <- function(study) {
  table <- summary(study)
  table$setting <- setting_labels(
    table, c("truth", "size", "interval"), size_symbol(study)
  )
  table$prior <- droplevels(table$prior)
  table
}

coverage_labels <- c(
  coverage = "Bands that hold the whole truth",
  width = "Mean of upper less lower limit"
)

#' @rdname study-methods
#' @export
plot.seriesbayes_coverage <- function(x, ...) {
  table <- coverage_picture(x)
  settings <- levels(table$setting)
  i <- as.integer(table$prior)
  y <- -as.integer(table$setting) - 0.6 * ((i - 0.5) / max(i) - 0.5)
  draw <- function(marks) {
    left <- max(graphics::strwidth(settings, "inches")) + 0.25
    graphics::par(omi = graphics::par("omi") + c(0, left, 0, 0))
    graphics::par(mar = c(3.5, 0.5, 2, 1))
    panel <- function(values, most, title, label) {
      open_plot(
        c(0, most), -c(length(settings) + 0.4, 0.6),
        list(main = title, font.main = 1, xlab = label, ylab = "", yaxt = "n"),
        ...
      )
      graphics::abline(h = -seq_along(settings) - 0.5, col = ink[["faint"]])
      graphics::points(values, y, col = marks$col[i], pch = marks$pch[i])
    }
    panel(table$coverage, 1, "Coverage", coverage_labels[["coverage"]])
    graphics::segments(table$lower, y, table$upper, y, col = marks$col[i])
    graphics::abline(v = x$level[1], lty = 2, col = ink[["data"]])
    graphics::axis(2, -seq_along(settings), settings, las = 1, tick = FALSE)
    panel(table$width, max(table$width), "Width", coverage_labels[["width"]])
  }
  with_prior_legend(levels(table$prior), c(1, 2), draw)
  invisible(table)
}

# Plots of what the data say about the smoothness and the scale.

plot_smoothness <- function(fit, ...) {
  marginal <- fit$tuning$marginal
  labels <- list(xlab = "Smoothness", ylab = "Posterior density")
  if (!is.null(marginal)) {
    shown <- range(which(marginal$density > 1e-4 * max(marginal$density)))
    marginal <- list2DF(marginal)[shown[1]:shown[2], ]
    open_plot(
      range(marginal$smoothness), c(0, max(marginal$density)), labels, ...
    )
    graphics::polygon(
      marginal$smoothness[c(1, seq_len(nrow(marginal)), nrow(marginal))],
      c(0, marginal$density, 0), col = ink[["band"]], border = NA
    )
    graphics::lines(marginal, col = ink[["line"]], lwd = 2)
    return(marginal)
  }
  tuned <- hyperparameters(fit)
  masses <- new_frame(
    smoothness = sort(unique(tuned$smoothness)),
    weight = unname(rowsum(tuned$weight, tuned$smoothness)[, 1])
  )
  labels$ylab <- "Posterior probability"
  open_plot(range(masses$smoothness), c(0, max(masses$weight)), labels, ...)
  graphics::lines(masses, type = "h", col = ink[["line"]], lwd = 2)
  graphics::points(masses, pch = 16, col = ink[["line"]])
  masses
}

# The log evidence, less its maximum, around the fitted hyperparameters.
evidence_surface <- function(fit) {
  components <- main_components(list(components = fit$tuning$components))
  range <- range(components$smoothness) * c(0.4, 1.8)
  smoothness <- seq(range[1], range[2], length.out = 24)
  model <- fit$posterior$model
  # A signal's further waves took no part in the evidence.
  if (model_name(fit) == "signal") model$information <- 0
  if (!is.null(model$coordinates)) {
    model$count <- 1 - model$coordinates$probability
  }
  problem <- evidence_problem(model)
  ends <- search_scale(problem, new_search_set(smoothness[c(1, 18)]))
  ridge <- pluck_numbers(ends, "scale")
  limits <- log(range(components$scale))
  limits <- clamp(log(range(ridge, components$scale)), limits - 5, limits + 5)
  scale <- exp(seq(limits[1] - 1.5, limits[2] + 1, length.out = 80))
  value <- t(log_evidence(problem, smoothness, scale))
  list(
    smoothness = smoothness,
    scale = scale * fit$basis$unit / fit$basis$prior_unit,
    log_evidence = value - max(value)
  )
}

plot_evidence <- function(fit, ...) {
  surface <- evidence_surface(fit)
  family <- family_of(fit$prior)
  open_plot(range(surface$smoothness), range(surface$scale), list(
    xlab = family$axes[1], ylab = family$axes[2], log = "y", xaxs = "i",
    yaxs = "i",
    main = "Log evidence, less its maximum", font.main = 1, cex.main = 1
  ), ...)
  levels <- -c(50, 20, 10, 5, 2, 1)
  value <- pmax(surface$log_evidence, -1e4)
  graphics::.filled.contour(
    surface$smoothness, surface$scale, value, c(-2e4, levels, 1),
    grDevices::hcl.colors(10, "Blues", rev = TRUE)[1:7]
  )
  graphics::contour(
    surface$smoothness, surface$scale, value,
    levels = levels, add = TRUE, col = "grey25", labcex = 0.7
  )
  if (!is.null(family$outline)) {
    duration <- standard_duration(
      fit$data$duration, fit$observation$sigma, fit$domain
    )
    graphics::polygon(
      family$outline(duration), border = ink[["accent"]], lty = 2
    )
  }
  tuned <- hyperparameters(fit)
  graphics::points(
    tuned$smoothness, tuned$scale,
    pch = 21, bg = ink[["accent"]], col = "white",
    cex = 1.6 * sqrt(tuned$weight / max(tuned$weight))
  )
  surface
}

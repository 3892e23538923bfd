# What a plot of a drift fit shows besides its band.

drift_labels <- function(fit, what) {
  labels <- fit$data$labels
  unit <- labels[["unit"]] %||% paste(labels[["name"]] %||% "x", "units")
  time <- labels[["time_unit"]] %||% "time"
  list(
    xlab = with_unit(labels[["name"]] %||% "x", labels[["unit"]]),
    ylab = switch(what,
      drift = with_unit("Drift", paste(unit, "/", time)),
      sigma = with_unit("Sigma", paste0(unit, " / sqrt(", time, ")")),
      diffusion = with_unit(
        "Diffusion coefficient", paste0(unit, "^2 / ", time)
      ),
      potential = with_unit("Potential", paste0(unit, "^2 / ", time)),
      density = with_unit("Stationary density", paste("1 /", unit)),
      free_energy = with_unit("Free energy", "kT")
    )
  )
}

visit_histogram <- function(fit, bins = 64) {
  domain <- fit$domain
  centre <- (seq_len(bins) - 0.5) / bins
  share <- colSums(matrix(fit$data$occupation, ncol = bins))
  x <- state_position(domain, centre)
  half <- domain$span / bins / 2
  bars <- new_frame(
    left = x - half, right = x + half, density = share / (2 * half)
  )
  bars[share > 0, ]
}

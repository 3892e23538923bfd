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
      free_energy = with_unit("Free energy", energy_unit(fit))
    )
  )
}

visit_histogram <- function(fit, bins = 64) {
  domain <- fit$domain
  share <- colSums(matrix(spread_occupation(fit), ncol = bins))
  left <- (seq_len(bins) - 1) / bins
  width <- from_standard(domain, left + 1 / bins) - from_standard(domain, left)
  middle <- from_standard(domain, left + 0.5 / bins)
  left <- from_standard(domain, left) +
    state_position(domain, left + 0.5 / bins) - middle
  bars <- new_frame(left = left, right = left + width, density = share / width)
  bars[share > 0, ]
}

# The occupation with each rounded value spread over its step, lest bins hold
# unequal numbers of levels.
spread_occupation <- function(fit) {
  share <- fit$data$occupation
  size <- length(share)
  step <- fit$observation$rounding / fit$domain$span * size
  if (step == 0) {
    return(share)
  }
  gap <- outer(seq_len(size), seq_len(size), `-`)
  if (fit$domain$periodic) gap <- short_way(gap, size)
  overlap <- clamp((max(step, 1) + 1) / 2 - abs(gap), 0, 1)
  drop(proportions(overlap, 2) %*% share)
}

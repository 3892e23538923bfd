# Whether the windows of a biased run overlap.

# Two windows overlap by the share that their histograms have in common. The
# statistic is the weakest overlap that is needed to link all the windows, and
# the check fails if that is none.
test_overlap <- function(fit, bins = 96) {
  domain <- fit$domain
  shares <- vapply(window_paths(fit$data$paths), function(paths) {
    x <- window_position(domain, to_standard(domain, sample_pairs(paths)$from))
    bin <- floor((x - domain$window[1]) / diff(domain$window) * bins)
    tabulate(clamp(bin, 0, bins - 1) + 1, bins) / length(x)
  }, numeric(bins))
  common <- apply(shares, 2, function(share) colSums(pmin(shares, share)))
  # Single linkage joins all the windows by their best overlaps.
  least <- if (ncol(shares) > 1) {
    1 - max(stats::hclust(stats::as.dist(1 - common), "single")$height)
  } else {
    1
  }
  list(
    statistic = least, p_value = as.double(least > 1e-9),
    picture = list(
      x = domain$window[1] + (seq_len(bins) - 0.5) / bins * diff(domain$window),
      density = shares * bins / diff(domain$window)
    )
  )
}

draw_overlap <- function(picture, open, diagnosis) {
  open(range(picture$x), range(picture$density), list(
    xlab = diagnosis$labels$xlab, ylab = "Each window's density"
  ))
  graphics::matlines(
    picture$x, picture$density, lty = 1, col = ink[c("line", "accent", "data")]
  )
}

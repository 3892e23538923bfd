# One scale must serve the whole curve, and the evidence picks it for a typical
# place; the band would then miss a lone kink. This is the factor by which the
# scale must grow for the roughest place to be plausible too. The test is the
# white noise that the prior would need to produce the posterior mean.
roughest_place <- function(prior, model, best, moments) {
  if (!identical(prior$tuning, "hierarchical") || !is.null(prior$scale)) {
    return(1)
  }
  waves <- which(model$kind == "wave")
  deviation <- prior_deviations(model, best)[waves]
  # Terms that the data do not move add nothing.
  moved <- diag(model$gram)[waves] * deviation^2 > 0.02
  size <- min(max(which(moved), 2), 256)
  deviation <- deviation[seq_len(size)]
  waves <- waves[seq_len(size)]
  u <- seq_len(2 * size) / (2 * size)
  design <- wave_design(u, size)
  explained <- diag(size) -
    moments$covariance[waves, waves] / tcrossprod(deviation)
  variance <- rowSums(wave_values(explained, u, 0) * design)
  noise <- drop(design %*% (moments$mean[waves] / deviation))
  largest <- max(abs(noise) / sqrt(pmax(variance, max(variance, 1e-9) / 4)))
  usual <- sqrt(2 * log(max(best$effective_df, 8))) - 0.2
  # At a kink the test falls as the effective number of terms to the power 3/2.
  clamp((largest / usual)^1.5, 1, 2.2)^(best$smoothness + 0.5)
}

# Gives a share of the posterior to scales raised by this factor. The mean
# hardly moves, and the band widens most where the two parts disagree. If there
# must be `few` components, each smoothness keeps its mean log scale, which many
# waves leave in little doubt, and only the most probable is raised.
with_raised <- function(components, raise, few = FALSE) {
  if (few && length(unique(components$smoothness)) > 1) {
    weight <- components$weight
    sums <- rowsum(
      cbind(weight, weight * log(components$scale)), components$smoothness
    )
    components <- new_components(
      sort(unique(components$smoothness)), exp(sums[, 2] / sums[, 1]), sums[, 1]
    )
  }
  if (raise == 1) {
    return(components)
  }
  raised <- if (few) components[which.max(components$weight), ] else components
  raised$scale <- raised$scale * raise
  both <- rbind(components, raised)
  both$weight <- c(0.8 * components$weight, 0.2 * proportions(raised$weight))
  both[order(both$smoothness, both$scale), ]
}

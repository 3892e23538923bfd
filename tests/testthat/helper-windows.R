# Umbrella windows from a known system, and WHAM as a reference.

# `system` has the free energy's `slope`, in kT, the `diffusion` coefficient,
# its `diffusion_slope`, and the `period`.
simulate_windows <- function(system, centers, stiffness, steps, dt,
                             start = centers) {
  period <- system$period
  Map(function(center, start) {
    drift <- function(x) {
      distance <- x - center
      if (is.finite(period)) {
        distance <- distance - period * round(distance / period)
      }
      system$diffusion_slope(x) -
        system$diffusion(x) * (system$slope(x) + stiffness * distance)
    }
    simulate_diffusion(
      drift, steps * dt, dt, period, function(x) sqrt(2 * system$diffusion(x)),
      start = start
    )
  }, centers, start)
}

# A barrier of 6 kT between wells at -1 and 1, on which diffusion is slower.
double_well_system <- list(
  period = Inf, free_energy = function(x) 6 * (x^2 - 1)^2,
  slope = function(x) 24 * x * (x^2 - 1),
  diffusion = function(x) 1 - 0.4 * exp(-x^2),
  diffusion_slope = function(x) 0.8 * x * exp(-x^2)
)

torsion_system <- list(
  period = 2 * pi, free_energy = function(x) 4 * cos(3 * x) + 2 * sin(x),
  slope = function(x) -12 * sin(3 * x) + 2 * cos(x),
  diffusion = function(x) exp(0.3 * cos(x)),
  diffusion_slope = function(x) -0.3 * sin(x) * exp(0.3 * cos(x))
)

# The weighted histogram analysis method, with the biases in kT.
# Empty bins are left out.
wham <- function(values, biases, edges, period = Inf) {
  x <- (edges[-1] + edges[-length(edges)]) / 2
  counts <- sapply(values, function(path) {
    if (is.finite(period)) path <- edges[1] + (path - edges[1]) %% period
    tabulate(findInterval(path, edges), length(x))
  })
  seen <- rowSums(counts) > 0
  factors <- sapply(biases, function(bias) exp(-bias(x[seen], period)))
  normalisers <- rep(1, length(biases))
  for (pass in 1:5000) {
    mass <- rowSums(counts)[seen] /
      drop(factors %*% (colSums(counts) / normalisers))
    normalisers <- drop(mass %*% factors)
  }
  list(x = x[seen], free_energy = -log(mass))
}

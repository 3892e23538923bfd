# What diagnose() tests, and the effects that it takes as none.

# Each check's share of the 5%. The fit itself nearly settles those with little.
false_alarms <- c(
  step = 0.0005, spread = 0.0005, shape = 0.009, jumps = 0.009, memory = 0.009,
  volatility = 0.009, density = 0.001, relaxation = 0.002, passages = 0.001,
  halves = 0.009
)

diagnosis_tolerances <- list(
  # Effects that the numerical error of the fitted law can make, and on which a
  # long path must not fail: of the scores' log spread, of their shape and their
  # correlation, of the density's distribution function, and relative ones of
  # the relaxation and of a passage time.
  spread = 0.01, shape = 0.001, correlation = 0.002, density = 0.01,
  relaxation = 0.03, passages = 0.1,
  # The same error can make a normal tail this many times heavier.
  tail_mass = 1.05,
  # One score in 2,000 lies beyond `jump`. Scores are cut at `volatile` and
  # `changed` for the tests of volatility and of halves, so that one jump fails
  # its own test alone.
  jump = 3.5, volatile = 3, changed = 4,
  # The normal approximations need so many scores in all, products in a
  # correlation, scores in each half of a bin, independent draws from the
  # density, and passages.
  least = c(scores = 30, products = 20, bin = 10, draws = 20, passages = 10),
  # A density is not tested if settling alone may move it by this much.
  unsettled = 0.25,
  # Beyond a lag with this autocorrelation, the rest is mostly noise.
  relaxed = 0.25,
  # A long series is tested on so many evenly spread stretches.
  stretches = 50
)

# The numerical tolerances of a signal's or a sequence's fit. The priors' own
# constants are in R/features.R, R/noise-learn.R and R/sequence-features.R.

signal_tolerances <- list(
  # Occam's window: a model with lower odds than this against the best is left
  # out, which moves no probability by more than 5%.
  window = 1 / 20,
  # Features cost time at every site, so more points than `sites` become `bins`
  # means, of at least four points each. The noise is learnt from the means
  # alone if the share `filled` of the bins holds one.
  sites = 16384, bins = 4096, filled = 0.25,
  # Noise and features are learnt in turn, until a round gains less log evidence
  # than `gain`, which one more feature would cost.
  rounds = 12, gain = 5,
  # Residuals below this share of the data's variance are the arithmetic's own,
  # and nothing is learnt from them.
  exact = 1e-10,
  # A feature's prior is scaled to at most this many of the noise's sds, so that
  # data with no noise leave a residual that is above rounding.
  most_spread = 1e3,
  # Nearer to 1 the noise is a random walk, which the series can be too, and its
  # precision is a difference that loses too many digits.
  most_correlation = 0.995,
  # With correlation or features, G is exact to about the inverse of this, which
  # so bounds the prior's variance times the information.
  condition = 1e11,
  # The lattice of asin(correlation) has steps of this many posterior standard
  # deviations, at most `widest_step`, and ends this far below its peak.
  correlation_step = 1.5, widest_step = 0.2, correlation_depth = 3,
  # From these many degrees of freedom on, 4, 2 and 1 nodes of a Gauss rule give
  # the noise level's share of a band's width to within 1%.
  sigma_nodes = c(4, 2, 1), sigma_dof = c(0, 40, 300),
  # The posterior keeps at most this many states of the sampler, at least that
  # many, and about this many features in all; its cost grows as their square.
  most_states = 64, least_states = 16, kept_features = 640,
  # The sampler's moves between two states, and more for each feature: enough to
  # change each feature a few times.
  moves = 24, moves_each = 10,
  # With fewer sites than this moves are cheaper and features in more doubt, so
  # it makes up to eight times as many.
  effort_sites = 2048,
  # The algebra between two states is held to about 20 ms, which binds from some
  # 40 features or 300 terms on.
  state_operations = 2e7,
  # It runs only if the scan's candidates have these odds together. It costs ten
  # times the rest of a fit, and below them finds no feature likelier than not.
  scan_odds = 0.1,
  # The fewest different positions at which a feature is told from the series.
  feature_places = 16,
  # A band's quantiles are those that would serve this many independent places.
  band_places = 25,
  # A long sequence's standardised values are counted in cells this wide, and
  # this many leading ones are searched alone for a lone large coordinate.
  score_cell = 1 / 128, leading = 128
)

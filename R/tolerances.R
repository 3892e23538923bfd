# The numerical tolerances of a fit. The priors' own constants are in R/prior-*,
# R/features.R, R/noise-learn.R and R/sequence-features.R, and those of input
# and of diagnose() in R/tolerances-*.

tolerances <- list(
  # The Laplace loop stops when a round promises less log evidence than `gain`,
  # since the last Newton step is taken in any case. It undoes a round that
  # costs more than `loss`, the size of the terms that the approximation leaves
  # out. Its line search stops at this squared Newton `decrement`.
  rounds = 12, gain = 0.5, loss = 1, decrement = 0.05,

  # The search starts from a drift with no more degrees of freedom than this, so
  # that a rough drift does not come to stand in for a varying sigma.
  first_df = 6,

  # Waves are added until the last one's prior variance is this share of the
  # variance that the data leave it: the data then hardly move it.
  last_wave = 0.15, last_sigma_wave = 0.5,
  # Time grows as the cube of the terms. These many are reached by roughness
  # alone; `terms` or a clear pattern can ask for more.
  signal_waves = 512, continuous_waves = 256, transition_waves = 128,
  sigma_waves = 48,

  # The last wave's variance is a rough guide, so one step multiplies the waves
  # by at most this. There are at most so many for each different position, as
  # the data fill two thirds of the period.
  most_growth = 3, waves_a_place = 1.5,
  # The residuals show a pattern in an octave whose mean power is this many
  # standard errors too high, or at a frequency whose power is these multiples
  # of the noise's, the typical and the highest. The waves then go `beyond_peak`
  # times as far. A head with this share of degrees of freedom is fully in use:
  # all that the data's two thirds of a period allow, less a sixth.
  clear_octave = 8, lone_peak = c(noise = 50, typical = 200, highest = 1 / 8),
  beyond_peak = 1.1, head_in_use = 0.55,
  # Further waves keep their prior until this share of its variance beyond the
  # head is left, or they are `most_tail` times the head.
  tail_variance = 0.1, most_tail = 6,
  # A flat prior becomes one of these many times the variances of the curve and
  # of the constant's error, which shrinks nothing by as much as a digit shows.
  flat_variance = c(curve = 1e4, error = 1e12),

  # The chain's error grows as the square of a cell's width over a move's
  # standard deviation, and of its Peclet number. Cells are refined to reach the
  # first of each pair, and are of no use beyond the second. The longest wave
  # may reach far more where no path goes, round a narrow well.
  cells_per_move = c(wanted = 3, least = 1.5),
  peclet = c(wanted = 0.25, most = 0.6, longest_wave = 16),
  # A lattice has at least and at most this many cells. One window's cells times
  # its terms are limited too, which bounds the memory at 64 bytes each.
  least_cells = 64, most_cells = 16384, window_size = 2^18,
  # Beyond this ratio of sigmas over the data, the lattice is laid in Lamperti's
  # coordinate.
  sigma_ratio = 4,
  # Ito's term is infinite at a wall there. A simulation holds it constant
  # within this share of the span.
  wall_margin = 1 / 512,
  # That coordinate is tried where an end of the data is quiet, among at most so
  # many groups of at least so many pairs, which give a spread to an eighth.
  quiet_groups = 25, quiet_pairs = 40,
  # Values within this share of the range are at a wall, if within half a move
  # too. A stated wall within the second share is near enough to bound a cell.
  near_wall = 1 / 40, reached_wall = 1 / 8,
  # A wave needs this many cells, and this many levels of rounded values.
  shortest_wave = c(cells = 4, levels = 2.5),
  # Fewer pairs than this do not show their own spread to a tenth.
  few_pairs = 100,
  # Pairs this many times shorter or longer than usual say almost nothing. A
  # class of durations is rare if it has under `rare_pairs` of the largest one's
  # pairs, and is then not followed for more than `longest_jumps` either.
  duration_ratio = c(common = 4096, rare = 256), rare_pairs = 0.05,
  longest_jumps = 2000,

  # "auto" takes the continuous likelihood if its bias is below this many
  # posterior standard deviations. It is not tried unless a move is within this
  # share of the span, and the rounding step within this share of a move.
  continuous_bias = 0.2, continuous_move = 1 / 40, continuous_rounding = 1 / 25,
  # Every move informs sigma, so its sd is tiny, and a bias of some sds of it
  # moves no band visibly. It counts for this share of the drift's.
  sigma_bias = 0.1,

  # A net move of so many standard errors is not that of a process that returns.
  # A correlation of the residuals shows at the second number.
  clear_move = 5, clear_correlation = 3,
  # Euler's fit is taken by choice only if the drift changes by less than this
  # share in a step, which biases it by half as much.
  euler_change = 0.025,
  # Sums on nodes give the moves' squares about a drift only to this share of
  # the drift's own, which is so left in them.
  least_unexplained = 1e-6,

  # So many pairs show the moves' spread to a few per cent.
  spread_pairs = 2048,
  # From this many steps on, the passes over a path are most of a fit's time.
  long_path = 1e6,

  # A correlation r of successive moves changes the time scale by about 2r. So
  # little is taken as none, and a faint one is borne rather than lose data to a
  # longer lag. Ornstein and Uhlenbeck's formulas give that of a double well to
  # within the share `linear_error`.
  no_correlation = 0.004, faint_correlation = 0.02, linear_error = 0.1,
  # The true starts' density is found again while the noise's log variance moves
  # by more than this. A fit that keeps less than `least_noise` of the variance
  # that the correlation asked for has not explained that correlation.
  noise_change = 0.3, least_noise = 0.4,
  # Noise is learnt if it has this many times the variance that rounding alone
  # would give. The first guess leaves the process at least the share
  # `least_own` of a move's variance.
  own_noise = 1.5, least_own = 1 / 5,
  # Blurred data get noise of this many times the blur's variance, so that some
  # is left to learn. Blur replaces inertia at these odds, since it costs that
  # noise and their Bayes factor is only approximate.
  dither = 1.5, blur_odds = 2,
  # A step that retains half its start by so many standard errors shows the time
  # scale beyond doubt.
  clear_memory = 5,
  # A lag must leave this many pairs that do not overlap, and its test this many
  # triples, and in any window of several the next number. Each lag tried costs
  # a pass over the data.
  lag_pairs = 200, lag_triples = 50, window_triples = 10, longest_lag = 4096,
  # Moves must span the rounding in every stretch with this share of the data.
  quiet_share = 1 / 32,
  # Steps must range over this factor for the moves' growth with them to show
  # noise. The shortest and the longest class hold at least so many.
  uneven_steps = 4, class_pairs = 12,
  # Only so many octaves of steps are used, since over more a process with two
  # time scales passes for noise. Its variance still rises over the first few.
  step_classes = 6, rising_classes = 4,
  # Moves under this share of the span would need too many cells. Their lag is
  # doubled while that multiplies their variance by at least this, so that under
  # a tenth of the information on the drift is lost.
  shortest_move = 1 / 512, diffusive_growth = 1.82,
  # Samples that are independent pass any test, so a longer lag holds only if
  # its step retains this share of the start.
  least_retained = 0.1,

  # The score's variance is estimated from this many blocks, each of at most
  # this many pairs that do not overlap. An adjustment whose log is smaller than
  # the last would move a band by under 3%.
  blocks = 16, block_pairs = 1000, least_adjustment = 0.05,
  # A block needs so many pairs for its score to be near normal.
  least_block_pairs = 5,
  # This share of the prior's precision moves no adjustment by a visible amount.
  ridge = 0.01,
  # So few blocks cannot tell inflations apart within this factor.
  same_inflation = 2,
  # A model with less posterior weight than this is dropped, and a smoothness
  # with less than that, since each costs a factorisation in every band.
  least_weight = 0.01, least_profile = 0.02,

  # A drift's features are projected on its waves from two sites a wave and this
  # many more, weighted by the time spent there plus this share of its mean. The
  # first `slow_waves` frequencies are candidates for single waves. The
  # posterior keeps this many states of the sampler.
  feature_sites = 64, least_occupation = 1e-3, slow_waves = 8,
  feature_states = 48,

  # A recorded bias may differ from a function of the state by this many kT.
  bias_error = 0.1,

  # Below this standard deviation the log time scale enters a band linearly.
  linear_time_scale = 0.1,

  # Signals, sequences and local features.
  # Occam's window: a model with lower odds than this against the best is left
  # out, which moves no probability by more than 5%.
  window = 1 / 20,
  # Features cost time at every site, so more points than `sites` become `bins`
  # means, of at least four points each. The noise is learnt from the means
  # alone if the share `filled` of the bins holds one.
  sites = 16384, bins = 4096, filled = 0.25,
  # Detail is sought in the means of this many cells, against the noise of so
  # many frequencies or bins about it. Noise alone gives this many cycles, which
  # are costly, and splits, which are not. A cycle gets `bins_a_cycle` bins, and
  # at most `split_bins` places keep their cells.
  cells = 65536, periodogram_band = 256, usual_bins = 65, false_cycles = 1e-3,
  false_splits = 0.25, bins_a_cycle = 3, split_bins = 64,
  # Noise and features are learnt in turn, until a round gains less log evidence
  # than one more feature would cost.
  feature_cost = 5,
  # Correlation is learnt before features if a robust estimate of it, times the
  # root of the sites, is above this: some two standard errors. The estimate
  # clips values at this many times their median, which is 2.7 sds.
  persistent = 3.5, clipped_medians = 4,
  # More waves are tried first if their spectrum promises this much more log
  # evidence than a correlation does: twice what its free steps gain by chance.
  clear_roughness = 20,
  # From the first series that promise may fall short by a fifth.
  whittle_margin = 1.2,
  # The residuals of a rough series seldom have a kurtosis above this. If they
  # do, the features are pursued in vain, which costs only time.
  normal_kurtosis = 3.25,
  # Residuals below this share of the data's variance are the arithmetic's own,
  # and nothing is learnt from them.
  exact = 1e-10,
  # A feature's prior is stated in the noise's sds, so it is scaled again when
  # the noise's variance has fallen by this factor.
  stale_noise = 4,
  # That prior is scaled to at most this many of the noise's sds, so that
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
  # Within this many steps of 0, none is a rival. Residuals tell the evidence of
  # a correlation if the fit took under this share of their degrees of freedom.
  near_no_correlation = 8, few_terms = 1 / 8,
  # From these many degrees of freedom on, 4, 2 and 1 nodes of a Gauss rule give
  # the noise level's share of a band's width to within 1%.
  sigma_nodes = c(4, 2, 1), sigma_dof = c(0, 40, 300),
  # The posterior keeps at most this many states of the sampler and at least
  # that many. Its cost grows as the square of their features, which are held to
  # about `kept_features`, and as the cube of any waves beyond `cheap_waves`.
  most_states = 64, least_states = 16, kept_features = 640, cheap_waves = 96,
  # One pursuit adds at most this many features before the noise is learnt
  # again, and so many before it is first. Beside a series of this smoothness, a
  # kink stands out.
  pursued = 16, first_pursued = 3, pursuit_smoothness = 3,
  # It tries this many of the periodogram's peaks, if they are this far above
  # the highest that noise would give, in units of the mean power.
  scanned_waves = 6, clear_peak = 3,
  # The search sees features as polygons that miss the whole curve by this many
  # of the noise's sds, mostly in the sizes, which are free. They have sides of
  # at most `coarsest_polygon` of the scale on which they bend. The posterior's
  # have sides `final_polygon` times as long.
  polygon_error = 4, coarsest_polygon = 0.5, final_polygon = 0.25,
  # The sampler's moves between two states, more for each feature, and how many
  # of them go to a series of the fewest waves.
  moves = 16, moves_each = 6, series_moves = 3,
  # With fewer sites than this it makes more, as this power of the ratio, up to
  # `most_effort` times as many. With less, a hundred points keep a trace of the
  # sampler's start. A drift's sites are few however long its path; a quarter of
  # `drift_effort` would add a tenth to its error where it has features.
  effort_sites = 1000, effort_power = 1.5, most_effort = 32, drift_effort = 8,
  # With more than this it makes fewer for waves, which are then in little
  # doubt.
  wave_sites = 4096,
  # It runs only if the scan's candidates have these odds together. Below them
  # it finds no feature likelier than not.
  scan_odds = 0.1,
  # The fewest different positions at which a feature is told from the series.
  feature_places = 16,
  # local_features() gathers breaks within this share of the data, and starts
  # from where they crowd, by a kernel that falls as this power.
  break_reach = 0.1, crowding = 8,
  # The noise's profile is fitted to at most this many groups of at least so
  # many sites, with at most so many cosines, until a step is below this squared
  # number of standard errors. A fit keeps it at so many positions.
  profile_groups = 64, group_sites = 4, profile_terms = 24, profile_step = 0.01,
  profile_rows = 256,
  # So many draws put the standard error of a 95% band's mass near 0.003. At
  # least `outside_draws` lie outside it, up to the level `top_level`.
  band_draws = 1280, outside_draws = 12, top_level = 0.999,
  # A band's width varies slowly, so beyond `exact_band` points it is
  # interpolated between so many by rank and as many by position.
  exact_band = 2048, support_points = 768,
  # Terms that hold this share of a curve's variance enter a band as a constant.
  band_tail = 3e-4,
  # A band's quantiles are those that would serve this many independent places.
  band_places = 25,
  # Newton's last step to a quantile starts this near, in the log of its mass.
  # It lands within about 1e-5 standard deviations; or 0.01 for the shape of a
  # simultaneous band, whose margin then sets the mass.
  near_quantile = c(limits = 2e-4, shape = 3e-3),
  # A long sequence's standardised values are counted in cells this wide, and
  # this many leading ones are searched alone for a lone large coordinate.
  score_cell = 1 / 128, leading = 128,
  # A coordinate stands out beyond this many sds of so many neighbours.
  outstanding = 3, neighbours = 9,
  # Bands and balls take from the prior the coordinates that the data move by
  # less than this squared number of sds, after a whole number of these blocks.
  unmoved = 1e-6, moved_block = 2048,
  # A long series treats jointly as many leading terms as hold the log
  # evidence's error below these: in a search, with all terms in reach, and at
  # the end.
  split_error = c(search = 1e-2, exact = 1e-4, final = 0.05),

  # Two axes. A line's span is this many times the data's range. Sums are kept
  # on so many nodes a side, and a bias on so many.
  field_padding = 1.25, field_nodes = 128, bias_nodes = 129,
  # Each series' highest frequency, at first and at most. A frequency brings a
  # whole ring of waves, so the last ring may matter more than a last wave.
  first_field_waves = c(energy = 4, stream = 3, scale = 2),
  field_waves = c(energy = 14, stream = 10, scale = 6), last_field_wave = 0.4,
  # So many moves show how long and how steep they are, to a few per cent.
  typical_moves = 512,
  # The test of the lag regresses the moves on at most so many terms.
  markov_terms = 120,
  # Fisher scoring stops when the log variances change by less than this, and
  # beyond this correlation two coordinates are one. The Ito-Taylor expansion
  # holds if its last term is under so many posterior standard deviations.
  scoring_change = 0.05, largest_correlation = 0.995, expansion_bias = 1,
  # Log odds that no evidence of interest overturns. The search starts with a
  # rotation if its mean square is this share of the gradient's.
  certain_odds = 50, strong_rotation = 0.25,
  # A lattice has so many cells to a move and to the shortest wave, and so many
  # a side. Its error falls as the square of their width, so beyond
  # `lattice_moves` the least number grows as this power of the moves, which
  # keeps that error under the posterior's up to 1e8 of them. Beyond
  # `search_cells` only the search's last step uses them. A lattice is laid
  # again only for this many times more cells. Under the least cells to a move,
  # a longer lag is taken.
  field_cells_per_move = 2.5, least_field_cells_per_move = 2,
  cells_per_wave = 3,
  field_cells = c(least = 24, most = 192), lattice_moves = 3e4,
  lattice_growth = 0.2, search_cells = 32, lattice_change = 1.3,
  stored_cells = c(64, 128),
  # Until it reaches those, the search's lattice is coarser than the last step's
  # by the second factor. Under the first, the finer one is not worth laying.
  last_refinement = c(least = 1.15, most = 1.6),
  # A window's cells times its terms are limited, and all of a table's windows
  # to so many of the largest. Where a step forgets its start, nothing holds
  # sigma down, so half the jumps in a step level off at so many, or at so many
  # times the first estimate.
  field_window_size = 2^21, field_windows = 24, fastest_jumps = 200,
  faster_than_first = 10,
  # Starts are followed together in groups of at most this share of a move's
  # standard deviation, which loses a twelfth of its square in information. An
  # axis has at least so many groups.
  start_group = 0.85, least_groups = 12,
  # A move is wild if the pairs would hold one like it once in so many data
  # sets, and at most this share is.
  wild_margin = 100, most_wild = 0.05,
  # The information takes so many starts to the shortest wave, and so many
  # functions of the end times the root of the terms. It stands until the law of
  # a move changes by this Kullback-Leibler divergence.
  starts_per_wave = 2.6, information_functions = 180, information_change = 2e-3,
  # The score's variance is estimated from so many blocks of so many pairs.
  field_blocks = 8, field_block_pairs = 4000,
  # Rates follow from a lattice of so many cells a side, or for a fast rotation
  # up to the third number. A basin is this many kT deep.
  generator_cells = c(48, 96, 160), basin_depth = 1,
  # An equilibrium lies within this share of the span of some data, and exists
  # in a draw that has it within the second.
  equilibrium_reach = 0.02, equilibrium_radius = 0.1,
  # A band's and a map's points a side; the points that set a band's multiple of
  # the standard deviation; and the free energy's at which a map starts to fade.
  band_grid = 25, map_grid = 65, band_points = 2600, sure_energy = 0.5,
  # A simulation's table has so many nodes a side, which cubics must follow to
  # this relative error. A step is this share of the fastest local time.
  simulation_nodes = c(least = 128, most = 512), simulation_error = 1e-3,
  simulation_step = 0.1
)

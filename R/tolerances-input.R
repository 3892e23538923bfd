# The limits by which input is read: what counts as a gap, as even steps, as
# rounded values or as motion round a circle.

input_tolerances <- list(
  # A step this many times the usual one is nearer to two steps than to one.
  gap = 1.5,
  # Steps this alike move sigma by under half a per cent if taken as even. Blur
  # and inertia are told only where the steps' relative variance is below
  # `step_variance`: even to a tenth.
  even_steps = 1.01, step_variance = 0.01,
  # Times count frames if all lie within this share of one, which printing to a
  # few digits leaves them. More missing frames than `longest_gap` are stored as
  # that many, since no lag spans them.
  frame_error = 0.1, longest_gap = 1000,
  # A printed time lies within this multiple of its rounding error, the excess
  # being the arithmetic's. Rounding leaves this share of the steps near their
  # median; restarts and missing frames make the rest.
  time_slack = 1.05, near_steps = 0.9,
  # Time's direction is judged after so many steps, so that a long file that
  # runs backwards is refused early.
  ordered_steps = 1000,

  # Values are rounded if at most this share of them differ (fewer among under
  # five levels), and the share `on_levels` of the gaps between those lie within
  # `level_error` of a multiple of the step. The step is the gap at the quantile
  # `least_gap`, so that a few values with more digits do not set it. One under
  # `finest_level` of the span is within two of the finest cells.
  distinct = c(few = 0.2, many = 0.9), on_levels = 0.85, level_error = 0.05,
  least_gap = 0.05, finest_level = 1 / 8192,

  # A range or a move of this share of the period reaches round the circle.
  whole_turn = 0.9,
  # Moves with an sd under this share of the period are within half a turn by
  # four sds, so the short way round is the way that they went.
  short_move = 1 / 8,
  # Under this share, five sds, even the longest is, and any whole turns in them
  # are a way of writing.
  written_turns = 1 / 10,
  # A bias on the line is tabulated this many times the data's range either way,
  # which covers the lattice, and in one dimension at so many points.
  bias_reach = 1.5, bias_points = 1025
)

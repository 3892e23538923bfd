# The curves that the accuracy benchmarks try to recover.

# A series on the circle whose coefficients decay as in a Sobolev class, with
# signs and sizes that follow no pattern.
rough_curve <- function(smoothness, size, phase = 1) {
  k <- 1:300
  amplitude <- size * k^(-smoothness - 0.5) * (1 + 0.6 * sin(phase * k^2))
  grid <- (0:8192) / 8192
  angle <- 2 * pi * outer(k, grid) + phase * k^3
  table <- stats::approxfun(grid, colSums(amplitude * cos(angle)))
  function(x) table(x %% 1)
}

bump <- function(x, centre, width) {
  exp(-((x - centre + 0.5) %% 1 - 0.5)^2 / (2 * width^2))
}

drifts <- list(
  sine = function(x) 2 * sin(2 * pi * x),
  two_modes = function(x) 3 * sin(2 * pi * x) + 2 * cos(6 * pi * x),
  rough = rough_curve(1, 2),
  very_rough = rough_curve(0.6, 1.5, 2),
  bump = function(x) 6 * bump(x, 0.3, 0.03) - 0.45,
  kinked = function(x) 12 * abs(x %% 1 - 0.5) - 3,
  tilted = function(x) 4 + 3 * sin(2 * pi * x),
  double_well = function(x) 14 * sin(4 * pi * x) + 2 * cos(2 * pi * x),
  # The default prior was settled before these were tried.
  three_wells = function(x) 7 * sin(6 * pi * x) + 2 * sin(2 * pi * x + 1),
  ratchet = function(x) 4 * tanh(3 * sin(2 * pi * x) + 1.5) - 1
)

signals <- list(
  sine = function(x) sin(2 * pi * x),
  wiggly = function(x) sin(11 * pi * x) * (1 + x),
  trend = function(x) 4 * x + 0.5 * sin(7 * x),
  exponential = function(x) exp(3 * x) / 6,
  bump = function(x) 2.5 * exp(-(x - 0.4)^2 / 0.002),
  chirp = function(x) sin(25 * x^2),
  kink = function(x) 5 * abs(x - 0.37),
  hinges = function(x) 6 * pmax(x - 0.3, 0) - 14 * pmax(x - 0.7, 0),
  root = function(x) 3 * sqrt(x + 0.01),
  rough = rough_curve(1, 1),
  very_rough = rough_curve(0.6, 0.7, 2),
  step = function(x) 1.5 * (x > 0.55) + x,
  # The default prior was settled before these were tried.
  logistic = function(x) 2 / (1 + exp(-25 * (x - 0.6))),
  damped = function(x) 2 * exp(-3 * x) * cos(18 * x),
  zigzag = function(x) 4 * abs((2.5 * x) %% 1 - 0.5)
)

#' Terms that the help pages use
#'
#' For a reader who knows regression and Bayes' rule.
#' `vignette("getting-started", "seriesbayes")` shows most of them at work.
#'
#' @section The prior and the posterior:
#' * **Series**: a sum of sines and cosines, whose coefficients are estimated.
#' * **Scale** and **smoothness**: how large the prior expects the coefficients
#'   to be, and how fast it expects them to fall with the frequency. They are
#'   the **hyperparameters**.
#' * **Evidence**, or marginal likelihood: the probability of the data with the
#'   coefficients averaged out. A ratio of two is a **Bayes factor**.
#' * **Hierarchical** tuning averages over the hyperparameters. **Empirical**
#'   tuning, or a plug-in, takes those of the largest evidence as known.
#' * **Effective terms**: the fit's degrees of freedom, in which a term that is
#'   half shrunk counts as a half.
#' * **Band**, **ball**: sets of curves that hold a stated posterior
#'   probability. A band limits the error everywhere, a ball its root mean
#'   square. Their **coverage** is how often they hold a fixed truth.
#' * **Contraction**: the posterior's closing in on the truth as data grow. The
#'   **minimax** rate is the best that any method has for a given smoothness.
#' * **Laplace approximation**: a normal curve in place of a posterior, with the
#'   same peak and the same curvature there.
#'
#' @section Diffusions:
#' * **Diffusion**: in a short time `dt` the state `x` moves by `drift(x) * dt`
#'   plus normal noise with standard deviation `sigma(x) * sqrt(dt)`. Taking
#'   both at the move's start is **Ito's convention**.
#' * **Markov**: the next move depends on the present state alone, as in a
#'   diffusion. Data with **memory** are not; **inertia** is the memory of a
#'   particle that tends to keep going.
#' * **Transition law**: the distribution of where a path is after a given time,
#'   given where it started. The **lag** is that time, in steps of the data.
#' * **Composite likelihood**: a product of likelihoods of parts of the data
#'   that are not really independent, such as overlapping pairs.
#' * **Score**: the slope of the log likelihood. In contrast, a **normal score**
#'   is a value's place in its fitted distribution, as a standard normal.
#' * **Stationary density**: where a path spends its time in the long run. The
#'   **free energy** is minus its logarithm, in a unit called **kT**. Its minima
#'   are **wells**, and the maxima between them **barriers**.
#' * **Flux**: a net flow round a circle, as of a motor. A process without one
#'   is **reversible**.
#' * **Wall**: a bound from which a path is reflected.
#' * **Bias**: a known energy that is added to steer a simulation. A **window**
#'   is one run under one bias; see `vignette("umbrella", "seriesbayes")`.
#'
#' @name seriesbayes-glossary
NULL

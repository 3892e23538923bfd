# Integrating over a continuum of smoothnesses.

continuum_family <- function(prior) {
  ends <- prior$range
  list(
    title = "Belitser-Ghosal", models = c("drift", "signal", "sequence"),
    details = function() {
      c(
        paste("q from", ends[1], "to", ends[2]),
        if (prior$countable) "dense countable set" else "prior density"
      )
    },
    search_set = function(setting) {
      q <- ends[1] + diff(ends) * (1:256 / 257)^2
      density <- prior_density(prior, q)
      if (max(density) == 0) density[] <- 1
      unit_scale_set(q[density > 0], log(density[density > 0]), setting)
    },
    tune = function(...) tune_continuum(prior, ...),
    # Theorem 7.1.
    slope = function(smoothness, model) {
      within <- !is.unsorted(c(ends[1], smoothness, ends[2]))
      minimax_if(model == "sequence" && prior$countable && within, smoothness)
    }
  )
}

tune_continuum <- function(prior, problem, setting, ...) {
  scale <- 1 / setting$prior_unit
  log_prior <- function(q) log(prior_density(prior, q))
  log_joint <- function(q) log_prior(q) + drop(log_evidence(problem, q, scale))
  edges <- prior$range[1] + diff(prior$range) * seq(0, 1, length.out = 13)^2
  edges <- sort(unique(c(edges, density_jumps(prior))))
  joint <- refine_integral(log_joint, edges)
  alone <- refine_integral(log_prior, edges)
  marginal <- list(
    smoothness = joint$node,
    density = normalise_logs(joint$log_mass) / joint$weight
  )
  if (prior$countable) {
    joint <- dyadic_sum(log_joint, prior$range, joint)
    alone <- dyadic_sum(log_prior, prior$range, alone)
  }
  kept <- which(joint$log_mass > max(joint$log_mass) - 45)
  kept <- kept[order(joint$node[kept])]
  tuned <- mix_smoothness(
    problem, joint$node[kept], scale,
    joint$log_mass[kept] - log_sum_exp(alone$log_mass)
  )
  tuned$marginal <- if (!prior$countable) marginal
  tuned
}

prior_density <- function(prior, q) {
  if (is.null(prior$density)) {
    return(rep(1, length(q)))
  }
  value <- prior$density(q)
  if (!is.numeric(value) || !length(value) %in% c(1, length(q)) ||
        !all(is.finite(value) & value >= 0)) {
    abort("`density` must return a finite number, at least 0, for each q.")
  }
  rep_len(value, length(q))
}

# Where the density jumps, by bisection; a panel must not straddle that.
density_jumps <- function(prior) {
  grid <- prior$range[1] + diff(prior$range) * (1:4096 - 0.5) / 4096
  change <- abs(diff(prior_density(prior, grid)))
  around <- c(change[-1], Inf) + c(Inf, change[-4095])
  at <- utils::head(
    which(change > 4 * around & change > 1e-9 * max(change)), 100
  )
  low <- grid[at]
  high <- grid[at + 1]
  for (step in seq_len(45 * (length(at) > 0))) {
    middle <- (low + high) / 2
    value <- prior_density(prior, middle)
    left <- abs(value - prior_density(prior, low)) >
      abs(value - prior_density(prior, high))
    high[left] <- middle[left]
    low[!left] <- middle[!left]
  }
  high
}

# Gauss-Legendre panels, each halved until that changes the integral of
# exp(log_f) by less than 1e-10 of the whole. A panel that may hide a narrow
# peak is halved as well. Returns the nodes in rising order.
refine_integral <- function(log_f, edges) {
  rule <- legendre_rule(8)
  panels <- function(from, width) {
    node <- outer(rule$node, width) + rep(from, each = 8)
    weight <- outer(rule$weight, width)
    list(node = node, weight = weight, value = matrix(log_f(c(node)), 8))
  }
  from <- edges[-length(edges)]
  width <- diff(edges)
  open <- panels(from, width)
  if (max(open$value) == -Inf) abort("`density` is zero over all of `range`.")
  done <- list()
  for (round in 1:40) {
    width <- rep(width / 2, each = 2)
    from <- rep(from, each = 2) + c(0, 1) * width
    halves <- panels(from, width)
    top <- max(halves$value, open$value, done$value)
    mass <- function(p) colSums(matrix(p$weight * exp(p$value - top), 8))
    finer <- colSums(matrix(mass(halves), 2))
    whole <- sum(finer, if (length(done) > 0) mass(done))
    by_panel <- matrix(pmax(halves$value, -1e300), 16)
    highest <- apply(by_panel, 2, max)
    fall <- pmin(apply(abs(diff(by_panel)), 2, max), 1e100)
    hidden <- fall > 8 & fall < 1e100 & highest + fall > top - 30
    again <- (abs(finer - mass(open)) > 1e-10 * whole | hidden) & round < 40
    again <- rep(again & length(from) < 2000, each = 2)
    for (part in names(halves)) {
      done[[part]] <- c(done[[part]], halves[[part]][, !again])
    }
    if (!any(again)) break
    open <- lapply(halves, function(part) part[, again])
    from <- from[again]
    width <- width[again]
    if (length(done$node) == 0) done <- list()
  }
  done <- take_rows(done, order(done$node))
  c(done, list(log_mass = done$value + log(done$weight)))
}

# The sum of exp(log_f) over the dyadic points, from its integral: levels finer
# than a sixteenth of the integrand's width add up to the integral's share.
dyadic_sum <- function(log_f, range, integral) {
  share <- normalise_logs(integral$log_mass)
  place <- (integral$node - range[1]) / diff(range)
  width <- sqrt(sum(share * (place - sum(share * place))^2))
  depth <- clamp(ceiling(log2(16 / width)), 10, 40)
  bulk <- range(place[integral$value > max(integral$value) - 45 - 2 * depth])
  bulk <- clamp(bulk + c(-2, 2) * width, 0, 1)
  depth <- min(depth, floor(log2(2048 / diff(bulk))))
  levels <- lapply(seq_len(depth), function(level) {
    ends <- round(bulk * 2^(level - 1) - 0.5)
    points <- (ends[1]:ends[2] + 0.5) / 2^(level - 1)
    points[points > 0 & points < 1]
  })
  node <- range[1] + diff(range) * unlist(levels)
  level <- rep(seq_len(depth), lengths(levels))
  list(
    node = c(node, integral$node),
    log_mass = c(
      log_f(node) - (2 * level - 1) * log(2),
      integral$log_mass - log(diff(range)) - depth * log(2)
    )
  )
}

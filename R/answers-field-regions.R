# Regions of two coordinates, on the lattice of a stationary_chain().

#' Regions of two coordinates
#'
#' For a fit of two coordinates, `from` and `to` in [passage_time()],
#' [committor()] and [free_energy_difference()] are regions. Each is one of:
#'
#' * **A point**, `c(x, y)`, which stands for the basin of the free energy that
#'   it lies in. Basins that a barrier of under 1 kT parts are one. A difference
#'   in free energy is between whole basins; a passage and a committor end in a
#'   basin's core, the part within 1 kT of its lowest point. A passage starts at
#'   the point itself.
#' * **A box**, `list(c(x1, x2), c(y1, y2))`, or a 2 by 2 matrix with the lower
#'   corner in its first row. On a circle an interval runs up from its first
#'   end, so it may cross the period's end.
#' * **A function** that is `TRUE` inside. It takes a matrix with a row for each
#'   point, or the two coordinates as two vectors.
#'
#' A passage from a box or a function starts from the stationary density within
#' it. The equations are solved on a lattice of 48 to 160 cells a side, with the
#' regions' edges placed between the cells, so a region must be wider than a
#' cell. The intervals are those of the logarithm of a time or a probability, or
#' the logit of a committor, linearised in the posterior's terms.
#'
#' @name field-regions
#' @examples
#' set.seed(1)
#' wells <- function(x, y) cbind(4 * x * (1 - x^2), -2 * y)
#' fit <- fit_drift(simulate_diffusion(wells, 300, 0.02, period = c(Inf, Inf)))
#' passage_time(fit, from = c(-1, 0), to = function(x, y) x > 0.8)
#' free_energy_difference(fit, from = c(-1, 0), to = c(1, 0))
#' committor(fit, c(-1, 0), c(1, 0), at = cbind(c(-0.3, 0, 0.3), 0))
NULL

# A region has the function `holds` of standard points, and the `cells` that it
# holds. If it was given as a `point`, that is kept too, and the region is the
# point's basin, or if `core` its lowest part.
as_region <- function(fit, chain, region, core,
                      name = deparse(substitute(region))) {
  domain <- fit$domain
  found <- if (is.function(region)) {
    list(holds = function(u) {
      call_on_points(region, user_points(domain, u), name)[, 1] %in% 1
    })
  } else if (length(unlist(region)) == 4 && is.numeric(unlist(region))) {
    list(holds = box_region(domain, matrix(unlist(region), 2), name))
  } else if (length(region) == 2 && is.numeric(unlist(region))) {
    point <- standard_points(domain, check_points(unlist(region), fit, name))
    if (beyond_domain(domain, point)) {
      abort("`", name, "` is too far beyond the data.")
    }
    list(holds = basin_region(chain, domain, point, core), point = point)
  } else {
    abort(
      "`", name, "` must be a point, a box or a function (see ",
      "?\"field-regions\"); it is ", describe(region), "."
    )
  }
  found$cells <- found$holds(chain$u)
  if (!any(found$cells)) {
    abort(
      "`", name, "` holds no cell of the lattice: it is beyond the data, or ",
      "narrower than ", toString(brief(chain$grid$width[domain$order])), "."
    )
  }
  found
}

# `ends` has a column for each of the user's axes.
box_region <- function(domain, ends, name) {
  ends <- ends[, domain$order]
  lengths <- ends[2, ] - ends[1, ]
  if (anyNA(lengths) || any(lengths <= 0 & !domain$periodic)) {
    abort("Each side of the box `", name, "` needs a lower and an upper end.")
  }
  function(u) {
    within <- lapply(1:2, function(axis) {
      x <- from_standard(domain_axis(domain, axis), u[, axis])
      period <- domain$span[axis]
      if (!domain$periodic[axis]) {
        return(x >= ends[1, axis] & x <= ends[2, axis])
      }
      lengths[axis] >= period |
        (x - ends[1, axis]) %% period <= lengths[axis] %% period
    })
    within[[1]] & within[[2]]
  }
}

standard_cell <- function(chain, domain, u) {
  x <- by_axis(u, domain$span) + repeat_each(domain$origin, nrow(u))
  grid_cell(chain$grid, x) + 1
}

basin_region <- function(chain, domain, point, core) {
  energy <- -log(pmax(chain$mass, 1e-300))
  basin <- basins(energy, chain$end)
  own <- basin == basin[standard_cell(chain, domain, point)]
  level <- if (core) min(energy[own]) + tolerances$basin_depth else Inf
  function(u) {
    own[standard_cell(chain, domain, u)] &
      drop(interpolate_cells(chain$grid, domain, as.matrix(energy), u)) <= level
  }
}

# Each cell's basin, numbered by its lowest cell. Cells are flooded from the
# lowest up; where two basins meet, the upper one joins the lower if it is
# shallow.
basins <- function(energy, end) {
  basin <- integer(length(energy))
  for (cell in order(energy)) {
    beside <- end[cell, ]
    beside <- beside[basin[beside] > 0]
    if (length(beside) == 0) {
      basin[cell] <- cell
      next
    }
    met <- basin[beside]
    basin[cell] <- met[which.min(energy[beside])]
    lowest <- met[which.min(energy[met])]
    depth <- energy[cell] - energy[met]
    shallow <- met[met != lowest & depth < tolerances$basin_depth]
    if (length(shallow) > 0) basin[basin %in% shallow] <- lowest
  }
  basin
}

# The share of each jump into a region that is made before its edge, by
# bisection; 1 for other jumps.
edge_shares <- function(chain, domain, region) {
  shares <- 1 + 0 * chain$rate
  crossing <- which(
    !region$cells & matrix(region$cells[chain$end], ncol = 6), arr.ind = TRUE
  )
  if (nrow(crossing) == 0) {
    return(shares)
  }
  from <- chain$u[crossing[, 1], , drop = FALSE]
  jump <- standard_offsets(
    domain, chain$u[chain$end[crossing], , drop = FALSE] - from, c(0, 0)
  )
  share <- 0.5
  for (step in 2^-(2:7)) {
    share <- share + ifelse(region$holds(from + share * jump), -step, step)
  }
  replace(shares, crossing, share)
}

# The share of each cell that a region holds, from a finer grid of points.
cell_shares <- function(chain, region) {
  offsets <- grid_points(rep(list((1:4 - 2.5) / 4), 2))
  Reduce(`+`, lapply(seq_len(nrow(offsets)), function(i) {
    shift <- offsets[i, ] / chain$grid$cells
    region$holds(chain$u + repeat_each(shift, nrow(chain$u)))
  })) / nrow(offsets)
}

# `from` and `to` as regions that do not overlap.
two_regions <- function(fit, chain, from, to, core) {
  if (missing(from) || missing(to)) abort("`from` and `to` must both be given.")
  regions <- list(
    from = as_region(fit, chain, from, core), to = as_region(
      fit, chain, to, core
    )
  )
  if (any(regions$from$cells & regions$to$cells)) {
    abort(
      "`from` and `to` overlap, or lie in one basin. Give each as a box or a ",
      "function."
    )
  }
  regions
}

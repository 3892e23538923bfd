# What read_trajectory() and simulate_diffusion() return: a data frame with
#   time  numeric, Date or POSIXct, rising within a path; absent if unknown
#   x     double; NA marks a gap
#   path  integer, changing wherever an independent run starts; absent if one
# and the attributes
#   period  a number, Inf, or NULL if unknown
#   labels  list(name, unit, time_unit), each a string or NULL
#   frames  TRUE if `time` counts frames or steps, so that a `dt` must scale it
new_trajectory <- function(x, time = NULL, path = NULL, period = NULL,
                           labels = list(), frames = FALSE) {
  columns <- Filter(Negate(is.null), list(time = time, x = x, path = path))
  structure(
    columns,
    row.names = .set_row_names(length(x)),
    period = period, labels = labels, frames = frames,
    class = c("seriesbayes_trajectory", "data.frame")
  )
}

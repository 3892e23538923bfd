# A signal's data: list(y, x, weights, labels), with NA left in place.

new_signal <- function(y, x, weights, labels = list(name = "y", axis = "x")) {
  if (NCOL(x) > 1) {
    return(new_surface(y, x, weights, labels))
  }
  series <- as_series(y, "y")
  if (is.null(x)) {
    x <- series$time %||% if (stats::is.ts(y)) stats::time(y)
    labels$axis <- if (is.null(x)) "Index" else "Time"
  }
  y <- check_observations(series$values, "y")
  x <- x %||% seq_along(y)
  labels$dates <- units_like(x)
  x <- check_observations(time_numbers(x, "x"), "x")
  for (other in list(list("x", x), list("weights", weights %||% x))) {
    if (length(other[[2]]) != length(y)) {
      abort(
        "`", other[[1]], "` has length ", length(other[[2]]), " but `y` has ",
        "length ", length(y), "."
      )
    }
  }
  if (!is.null(weights)) {
    weights <- as.double(check_observations(weights))
    if (min(weights, na.rm = TRUE) < 0) {
      abort(
        "`weights` must not be negative; element ", which(weights < 0)[1],
        " is."
      )
    }
  }
  list(y = as.double(y), x = as.double(x), weights = weights, labels = labels)
}

# Its `x` is a matrix, whose columns' names are the `axes` of the labels.
new_surface <- function(y, x, weights, labels) {
  if (ncol(x) > 2) {
    abort("There are ", ncol(x), " predictors, and the limit is two.")
  }
  columns <- lapply(1:2, function(axis) {
    column <- if (is.data.frame(x)) x[[axis]] else x[, axis]
    if (!is.null(units_like(column))) {
      abort("A surface's predictors must be plain numbers: use as.numeric().")
    }
    new_signal(y, column, weights)
  })
  labels$axes <- colnames(x) %||% c("x1", "x2")
  labels$axis <- NULL
  list(
    y = columns[[1]]$y, x = cbind(columns[[1]]$x, columns[[2]]$x),
    weights = columns[[1]]$weights, labels = labels
  )
}

formula_signal <- function(formula, data, weights, caller) {
  columns <- formula_frame(formula, data)
  terms <- attr(columns, "terms")
  if (length(formula) != 3 || ncol(columns) < 2) {
    abort(
      "The formula must have a response and one predictor or two, as in y ~ x ",
      "or z ~ x + y."
    )
  }
  if (attr(terms, "intercept") == 0 || !is.null(attr(terms, "offset"))) {
    abort("A signal has a constant and no offset: write the formula as y ~ x.")
  }
  weights <- tryCatch(eval(weights, data, caller), error = abort_formula)
  if (ncol(columns) > 2) {
    labels <- list(name = names(columns)[1], terms = terms)
    return(new_surface(columns[[1]], columns[-1], weights, labels))
  }
  predictor <- attr(terms, "variables")[[3]]
  variables <- Filter(function(name) {
    NROW(eval(as.name(name), data, environment(terms))) == nrow(columns)
  }, intersect(all.vars(predictor), c(names(data), ls(environment(terms)))))
  new_signal(columns[[1]], columns[[2]], weights, list(
    name = names(columns)[1], axis = names(columns)[2], predictor = predictor,
    terms = terms, columns = if (length(variables) > 0) variables
  ))
}

formula_frame <- function(formula, data) {
  tryCatch(
    stats::model.frame(formula, data, na.action = stats::na.pass),
    error = abort_formula
  )
}

abort_formula <- function(error) {
  abort("The formula fails: ", conditionMessage(error), ".")
}

# The rows that count.
signal_points <- function(signal) {
  points <- signal[c("x", "y")]
  points$weights <- signal$weights %||% 1
  if (anyNA(points, recursive = TRUE) || min(points$weights) == 0) {
    used <- which(!is.na(points$x + points$y) & points$weights > 0)
    points <- lapply(points, function(v) if (length(v) > 1) v[used] else v)
  }
  places <- length(unique(utils::head(points$x, 1000)))
  if (places < 4) places <- length(unique(points$x))
  if (length(points$y) < 5 || places < 4) {
    abort(
      "There are too few points: a signal needs 5, at 4 different `x`, ",
      "and has ", length(points$y), " at ", places, "."
    )
  }
  if (min(points$y) == max(points$y)) {
    abort("`y` is constant, so its noise level cannot be estimated.")
  }
  points
}
